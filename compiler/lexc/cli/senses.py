"""`lexc senses`: see a verb's senses, and declare them by its sentences."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from lexc import api
from lexc.cli.console import cited, counted, say, say_table, some, write_json, write_records
from lexc.cli.options import Encoding, Lemmas, Lexicon, LinesFormat, comma_parted
from lexc.cli.verdicts import Reviewer, say_recorded
from lexc.errors import LexcError
from lexc.system.shell import shell_command

_FRAMES_SHOWN = 3
_HOW_TO_ANSWER = "Type a sense's name or number, or `none`. A new name declares a sense."
_HOW_TO_NAME = "Type a name for each group that is one sense. The same name joins two groups."
_HOW_TO_GO_ON = "Enter skips, and `q` stops."


def senses(
    lexicon: Lexicon,
    named: Annotated[list[str] | None, typer.Argument(metavar="[LEMMA...]")] = None,
    lemmas: Lemmas = None,
    ask: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Ask about N sentences of each verb.")
    ] = None,
    name: Annotated[bool, typer.Option("--name", help="Ask for the names of the groups.")] = False,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Ask on an .xlsx or .csv sheet instead.")
    ] = None,
    apply: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Record its `sent_id`, `id` and `sense`.")
    ] = None,
    format: LinesFormat = "text",
    reviewer: Reviewer = None,
    encoding: Encoding = None,
) -> None:
    """Show a verb's senses, or declare them by its sentences.

    For a verb that has none yet, it proposes groups of sentences that are alike.
    """
    verbs = [*(named or ()), *comma_parted(lemmas)]
    if apply:
        if verbs or ask or name or output:
            raise LexcError("`--apply` takes a whole table back, and asks nothing")
        _apply(lexicon, apply, reviewer, encoding)
    elif ask and (output or format == "jsonl"):
        _hand_out(lexicon, api.sense_questions(lexicon, verbs, ask), output)
    elif ask:
        for verb in verbs or dict.fromkeys(api.senses.polars(lexicon)["lemma"]) or [None]:
            if not _ask(lexicon, [verb] if verb else [], ask, reviewer):
                break
    elif output:
        _hand_out(lexicon, _rows_of(api.sense_groups(lexicon, verbs)), output)
    elif name:
        _name_groups(lexicon, api.sense_groups(lexicon, verbs), reviewer)
    else:
        _show(lexicon, verbs, format)


def _apply(lexicon: str, table: Path, reviewer: str | None, encoding: str | None) -> None:
    outcome = api.assign_senses(lexicon, table, reviewer=reviewer, encoding=encoding)
    for line in outcome.changed:
        say(line)
    if outcome.outdated:
        say(f"Left out {counted(outcome.outdated, 'answer')} applied before and overruled since")
    if outcome.declared:
        say("New senses: ", some([f"{sense} ({lemma})" for lemma, sense in outcome.declared], 20))
    say_recorded(lexicon, f" {counted(outcome.sentences, 'sentence')}")


def _hand_out(lexicon: str, sentences: Sequence[dict[str, Any]], output: Path | None) -> None:
    from lexc.review.sense_sheet import write_sense_sheet

    if output is None:
        write_records(*sentences)
        return
    write_sense_sheet(output, sentences)
    command = shell_command("lexc", "senses", lexicon, "--apply", output)
    say(f"Wrote {output}: {counted(len(sentences), 'sentence')}. Fill in `sense`, then: {command}")


def _title(group: dict[str, Any]) -> str:
    return "; ".join(filter(None, (", ".join(group[part]) for part in ("frames", "fillers"))))


def _rows_of(groups: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        sentence | {"group": f"{group['group']}. {_title(group)}"}
        for group in groups
        for sentence in group["sentences"]
    ]


def _show(lexicon: str, verbs: list[str], format: str) -> None:
    table = api.senses.polars(lexicon, verbs)
    lacking = [verb for verb in verbs if verb not in table["lemma"]]
    groups = api.sense_groups(lexicon, lacking) if lacking or table.is_empty() else []
    if format == "jsonl":
        write_json(table.write_ndjson())
        write_records(*groups)
        return
    rows = [
        (
            lemma,
            sense or "(no sense)",
            f"{count:,}",
            f"{assigned or ''}",
            gloss or "",
            some(frames, _FRAMES_SHOWN),
        )
        for lemma, sense, gloss, count, assigned, frames in table.rows()
        if count or verbs
    ]
    if rows:
        say_table(("verb", "sense", "clauses", "assigned", "gloss", "frames"), rows, "<<>><<")
    for group in groups:
        if group["group"] == 1:
            command = shell_command("lexc", "senses", lexicon, group["lemma"], "--name")
            say((group["lemma"], "bold"), f" has no senses yet. To name these groups: {command}")
        _show_group(group)


def _show_group(group: dict[str, Any]) -> None:
    size = f"  {counted(group['count'], 'clause')}  "
    say("\n", (f"{group['lemma']} {group['group']}", "bold"), size, (_title(group), "cyan"))
    for sentence in group["sentences"]:
        say("    ", *cited(sentence["phrases"], sentence["sent_id"]))


def _typed(names: Sequence[str]) -> str | None:
    """Return a sense's name, nothing to skip, or None to stop."""
    for number, name in enumerate(names, 1):
        say((f"  {number} {name}", "dim"))
    with suppress(EOFError, KeyboardInterrupt):
        typed = input("  Sense: ").strip()
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        return None if typed == "q" else typed if typed in names else numbered.get(typed, typed)
    return None


def _name_groups(lexicon: str, groups: Sequence[dict[str, Any]], reviewer: str | None) -> None:
    """A name goes to the sentences that are shown, and from them to those that are like them."""
    say(_HOW_TO_NAME, " ", _HOW_TO_GO_ON)
    names: dict[str, list[str]] = {}
    recorded = 0
    for group in groups:
        _show_group(group)
        known = names.setdefault(group["lemma"], [])
        sense = _typed(known)
        if sense is None:
            break
        if sense:
            answers = [sentence | {"sense": sense} for sentence in group["sentences"]]
            outcome = api.assign_senses(lexicon, answers, reviewer=reviewer)
            known += [name for _, name in outcome.declared]
            recorded += outcome.sentences
    say_recorded(lexicon, f" {counted(recorded, 'sentence')}")


def _ask(lexicon: str, verbs: list[str], number: int, reviewer: str | None) -> bool:
    """Each answer is saved at once. Return whether the editor wants to go on."""
    questions = api.sense_questions(lexicon, verbs, number)
    names = api.senses.polars(lexicon, verbs)["sense"].drop_nulls().to_list()
    say(_HOW_TO_ANSWER, " ", _HOW_TO_GO_ON)
    recorded = 0
    sense: str | None = ""
    for place, question in enumerate(questions, 1):
        say(f"\n{place}/{len(questions)}  ", *cited(question["phrases"], question["sent_id"]))
        sense = _typed(names)
        if sense is None:
            break
        if sense:
            outcome = api.assign_senses(lexicon, [question | {"sense": sense}], reviewer=reviewer)
            names += [name for _, name in outcome.declared]
            recorded += outcome.sentences
    say_recorded(lexicon, f" {counted(recorded, 'sentence')}")
    return sense is not None
