"""The commands that record verdicts on entries, and answers about arguments."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lexc import api
from lexc.cli.console import (
    FOUND_FAILURES,
    counted,
    marked,
    say,
    say_rest,
    say_table,
    titled,
    write_json,
    write_records,
)
from lexc.cli.options import Encoding, Lemmas, Lexicon, Limit, LinesFormat, Verb, comma_parted
from lexc.errors import LexcError, listed
from lexc.system.numbers import percent
from lexc.system.shell import shell_command

if TYPE_CHECKING:
    from lexc.review.answers import Teacher
    from lexc.review.outcome import Outcome

Frame = Annotated[str, typer.Argument(metavar="FRAME", help='In quotes: "NP V NP PP(to)".')]
Note = Annotated[str | None, typer.Option(help="Why; it is kept with the entry.")]
Reviewer = Annotated[str | None, typer.Option(help="By default, $LEXC_REVIEWER or your login.")]
Undo = Annotated[bool, typer.Option("--undo", help="Leave the entry to the filter again.")]
_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}
_PROMPT = "  An argument? [y]es, [n]o, [s]kip, [q]uit: "
Sentences = Annotated[list[str] | None, typer.Option(metavar="SENT_ID", help="May be repeated.")]


def accept(
    lexicon: Lexicon,
    verb: Verb,
    frame: Frame,
    note: Note = None,
    undo: Undo = False,
    new: Annotated[bool, typer.Option("--new", help="Add an entry that the corpus lacks.")] = False,
    reviewer: Reviewer = None,
) -> None:
    """Accept an entry, whatever the filter says."""
    api.decide(lexicon, verb, frame, None if undo else "accept", note, new=new, reviewer=reviewer)
    say_recorded(lexicon)


def reject(
    lexicon: Lexicon,
    verb: Verb,
    frame: Frame,
    note: Note = None,
    undo: Undo = False,
    reviewer: Reviewer = None,
) -> None:
    """Reject an entry, whatever the filter says."""
    api.decide(lexicon, verb, frame, None if undo else "reject", note, reviewer=reviewer)
    say_recorded(lexicon)


def say_recorded(lexicon: str, what: str = "") -> None:
    say(f"Recorded{what}. To apply it: {_build_command(lexicon)}")


def _build_command(lexicon: str) -> str:
    from lexc.lexicon.version import open_version

    return shell_command("lexc", "build", "-o", open_version(lexicon).lexicon)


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
    lemmas: Lemmas = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first entries.")] = None,
    undecided: Annotated[
        bool, typer.Option("--undecided", help="Leave out entries that have a verdict.")
    ] = False,
    encoding: Encoding = None,
) -> None:
    """Write a sheet of entries to review, or take sheets back."""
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


def _show_outcome(outcome: "Outcome", lexicon: str) -> None:
    for old in outcome.replaced:
        by = f" by {old.reviewer}" if old.reviewer else ""
        say(f"Changed {old.key}, which was {old.decision}ed{by}")
    for key in dict.fromkeys(outcome.unprinted):
        say(f"{key} is rejected, so its gloss and pins are printed only once it is accepted")
    if outcome.outdated:
        say(f"Left out {counted(outcome.outdated, 'mark')} applied before and overruled since")
    for pair in outcome.agreements:
        kappa = "" if pair.kappa is None else f", κ = {pair.kappa:.2f}"
        size = f"{pair.agreed:,} of {counted(pair.both, 'entry', 'entries')}"
        names = " and ".join(pair.reviewers)
        say(f"{names} agree on {size} ({percent(pair.agreed / pair.both)}){kappa}")
    conflicts = outcome.conflicts
    if conflicts:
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
        raise typer.Exit(FOUND_FAILURES)


def edit(
    lexicon: Lexicon,
    verb: Verb,
    frame: Annotated[str | None, typer.Argument(metavar="[FRAME]", help="In quotes.")] = None,
    gloss: Annotated[str | None, typer.Option(help="Its meaning.")] = None,
    merge: Annotated[
        str | None, typer.Option(metavar="FRAME", help="One to share its pattern.")
    ] = None,
    split: Annotated[bool | None, typer.Option(help="Give it a pattern of its own.")] = None,
    obligatory: Annotated[
        str | None, typer.Option(metavar="SLOTS", help="Slots that its pattern cannot lack.")
    ] = None,
    place: Annotated[
        str | None, typer.Option(metavar="N", help="Its pattern's number, or `minor`.")
    ] = None,
    spelling: Annotated[
        str | None, typer.Option(help="Respell the headword, or merge it into another.")
    ] = None,
    roles: Annotated[
        str | None, typer.Option(help='A role for each slot, as "Agent Theme _".')
    ] = None,
    sense: Annotated[
        str | None, typer.Option(help="Gloss or respell this sense, or give roles in it.")
    ] = None,
    pin: Sentences = None,
    ban: Sentences = None,
    misparsed: Annotated[
        list[str] | None, typer.Option(metavar="SENT_ID", help="Take a clause out of the counts.")
    ] = None,
    unmark: Sentences = None,
    reviewer: Reviewer = None,
) -> None:
    """Gloss an entry or a sense, or change how it is printed.

    An empty text, as in --gloss '', withdraws what was said.
    """
    changes: dict[str, Any] = {"gloss": gloss, "merge": merge, "split": split, "place": place}
    changes |= {"obligatory": obligatory, "spelling": spelling, "roles": roles}
    changes |= {"pin": pin, "ban": ban, "misparsed": misparsed, "unmark": unmark}
    given = {name: value for name, value in changes.items() if value is not None}
    if not given:
        raise LexcError(f"say what to do: {listed(f'--{name}' for name in changes)}")
    api.edit(lexicon, verb, frame, sense=sense, reviewer=reviewer, **given)
    say_recorded(lexicon)


def teach(
    lexicon: Lexicon,
    number: Annotated[int, typer.Option("-n", "--number", min=1, help="How many to ask.")] = 20,
    table: Annotated[
        bool, typer.Option("--table", help="Add the questions to the table of answers instead.")
    ] = False,
    format: LinesFormat = "text",
) -> None:
    """Answer the questions on arguments that would settle most."""
    teacher = api.teacher(lexicon)
    if format == "jsonl":
        write_records(*teacher.questions(number))
        return
    if table:
        questions = teacher.questions(number)
        teacher.record((question, None) for question in questions)
        say(f"{teacher.path} has {counted(len(questions), 'open question')}.")
        say("Under `answer`, put `argument` or `adjunct`.")
    else:
        say(f"Recorded {counted(_ask(teacher, number), 'answer')} in {teacher.path}.")
    say(f"To apply the answers: {_build_command(lexicon)}")


def _ask(teacher: "Teacher", number: int) -> int:
    """Each answer is saved at once, and changes which question comes next."""
    recorded = 0
    with suppress(EOFError, KeyboardInterrupt):
        for place in range(1, number + 1):
            questions = teacher.questions(1)
            if not questions:
                say("Nothing is left in doubt.")
                break
            question = questions[0]
            headword = titled(question["verb"], question["category"])
            pair = f"{headword} + {question['marker'] or 'a bare phrase'}"
            say(f"{place}/{number}  ", (pair, "bold cyan"), (f"  {question['reason']}", "dim"))
            for sentence in question["sentences"]:
                say("    ", *marked(sentence["phrases"]))
            typed = ""
            while typed not in (*_ANSWERS, "s", "skip", "q", "quit"):
                typed = input(_PROMPT).strip().lower()
            if typed.startswith("q"):
                break
            if typed in _ANSWERS:
                teacher.record([(question, _ANSWERS[typed])])
                recorded += 1
            say()
    return recorded


def evidence(
    lexicon: Lexicon,
    verb: Annotated[str | None, typer.Argument(metavar="[VERB]")] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="Save all counts, for `--evidence`: .tsv or .parquet."),
    ] = None,
    limit: Limit = 30,
    format: LinesFormat = "text",
) -> None:
    """Show which markers go with a verb's arguments, and why."""
    if verb and output:
        raise LexcError("saved evidence is of all verbs", f"leave out `{verb}`")
    found = api.evidence.polars(lexicon, verb, output)
    if output:
        say(f"Wrote {output}: {counted(len(found), 'pair')} of a verb and a marker")
    elif format == "jsonl":
        write_json(found.write_ndjson())
    else:
        rows = []
        for lemma, marker, count, _, chance, decided_by, why, category in found.head(limit).rows():
            headword = titled(lemma, category)
            rows.append((headword, marker or "_", f"{count:,}", f"{chance:.2f}", decided_by, why))
        say_table(("verb", "marker", "count", "argument", "by", "why"), rows, "<<>><<")
        say_rest(len(found), limit)
