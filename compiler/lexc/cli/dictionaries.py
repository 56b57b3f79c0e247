"""The commands that lead from entries to a dictionary."""

import json
from pathlib import Path
from typing import Annotated

import typer

from lexc import api
from lexc.cli.console import counted, marked, say, say_table, titled, write_json
from lexc.cli.lexicons import Frame, Reviewer, say_recorded
from lexc.cli.options import Encoding, Lexicon, LinesFormat, Verb, comma_parted
from lexc.errors import LexcError
from lexc.system.numbers import percent

_DIFFERENCE_FOUND = 1
Sentences = Annotated[list[str] | None, typer.Option(metavar="SENT_ID", help="May be repeated.")]


def articles(
    lexicon: Lexicon,
    lemma: Annotated[str | None, typer.Argument(metavar="[LEMMA]", help="By default, all.")] = None,
    examples: Annotated[int, typer.Option(min=0, help="Sentences for each pattern.")] = 2,
    format: LinesFormat = "text",
) -> None:
    """Show entries merged into patterns, as a dictionary has them."""
    found = api.articles(lexicon, lemma, examples=examples)
    if format == "jsonl":
        records = (record for article in found for record in article.records())
        write_json("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))
        return
    if lemma and not found:
        say(f"`{lemma}` has no accepted entry; `lexc show` has the others.")
    for number, article in enumerate(found):
        size = counted(article.count, "clause" if article.category == "verb" else "use")
        say(
            "\n" * bool(number),
            (titled(article.lemma, article.category), "bold"),
            (f"  {size}", "dim"),
        )
        for title, patterns in article.sections.items():
            if title:
                say("\n", (title, "bold"))
            for place, pattern in enumerate(patterns, 1):
                _show_pattern(place, pattern)


def _show_pattern(place: int, pattern: "api.ArticlePattern") -> None:
    gloss = f"  ‘{pattern.gloss}’" if pattern.gloss else ""
    say(f"{place:2}. ", (str(pattern), "bold cyan"), f"  {pattern.count:,}{gloss}")
    details = {
        "also": "; ".join(pattern.also),
        "present": pattern.listed_shares,
        "typical": pattern.listed_fillers,
    }
    for name, text in details.items():
        if text:
            say((f"    {name}: {text}", "dim"))
    for example in pattern.examples:
        say("      ", *marked(example.phrases), (f"  ({example.sent_id})", "dim"))


def review(
    lexicon: Lexicon,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The .xlsx or .csv sheet to write.")
    ] = None,
    apply: Annotated[
        list[Path] | None, typer.Option(help="A marked sheet; repeat it for each reviewer.")
    ] = None,
    more: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    reviewer: Annotated[
        str | None, typer.Option(help="Whose sheet it is. By default, the file's name.")
    ] = None,
    lemmas: Annotated[list[str] | None, typer.Option(help="Only these, parted by commas.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first entries.")] = None,
    undecided: Annotated[
        bool, typer.Option("--undecided", help="Leave out entries that have a verdict.")
    ] = False,
    encoding: Encoding = None,
) -> None:
    """Write a sheet of entries to review, or take marked sheets back."""
    if output and not (apply or more):
        only = comma_parted(lemmas)
        size = api.review_sheet(
            lexicon, output, only, limit=limit, undecided=undecided, reviewer=reviewer
        )
        say(f"Wrote {output}: {counted(size, 'entry', 'entries')}")
    elif apply and not (output or lemmas or limit or undecided):
        sheets = [*apply, *(more or ())]
        outcome = api.apply_review(lexicon, sheets, reviewer=reviewer, encoding=encoding)
        _show_outcome(outcome, lexicon)
    else:
        raise LexcError(
            "either write a sheet with `-o SHEET`, or take one back with `--apply SHEET`",
            "`--lemmas`, `--limit` and `--undecided` go with `-o`",
        )


def _show_outcome(outcome: "api.Outcome", lexicon: str) -> None:
    for old in outcome.replaced:
        by = f" by {old.reviewer}" if old.reviewer else ""
        say(f"Changed {old.key}, which was {old.decision}ed{by}")
    for key in dict.fromkeys(outcome.unprinted):
        say(f"{key} is rejected, so its gloss and pins are printed only once it is accepted")
    if outcome.outdated:
        say(f"Left out {counted(outcome.outdated, 'mark')} applied before and overruled since")
    for own in outcome.agreements:
        kappa = "" if own.kappa is None else f", κ = {own.kappa:.2f}"
        size = f"{own.agreed:,} of {counted(own.both, 'entry', 'entries')}"
        names = " and ".join(own.reviewers)
        say(f"{names} agree on {size} ({percent(own.agreed / own.both)}){kappa}")
    if conflicts := outcome.conflicts:
        say(f"{counted(len(conflicts), 'conflict')}, not applied, and first on the next sheet:")
        rows = [(c.key.lemma, c.key.frame, c.part, str(c)) for c in conflicts]
        say_table(("lemma", "frame", "column", "reviewers"), rows, "<<<<")
    if outcome.recorded:
        sizes = (
            counted(n, name, "glosses" if name == "gloss" else None)
            for name, n in outcome.recorded.items()
        )
        say_recorded(lexicon, f" {', '.join(sizes)}")
    else:
        say("Nothing new to record.")
    if conflicts:
        raise typer.Exit(_DIFFERENCE_FOUND)


def edit(
    lexicon: Lexicon,
    verb: Verb,
    frame: Frame,
    gloss: Annotated[str | None, typer.Option(help="Its meaning; '' withdraws it.")] = None,
    merge: Annotated[
        str | None, typer.Option(metavar="FRAME", help="One to share its pattern; '' withdraws it.")
    ] = None,
    pin: Sentences = None,
    ban: Sentences = None,
    unmark: Sentences = None,
    reviewer: Reviewer = None,
) -> None:
    """Gloss an entry, merge it with another, or pin, ban or unmark an example."""
    if gloss is None and merge is None and not (pin or ban or unmark):
        raise LexcError("say what to do: `--gloss`, `--merge`, `--pin`, `--ban` or `--unmark`")
    marks = {"pin": pin or (), "ban": ban or (), "unmark": unmark or ()}
    api.edit(lexicon, verb, frame, gloss=gloss, merge=merge, reviewer=reviewer, **marks)
    say_recorded(lexicon)
