"""`lexc teach` and `lexc evidence`."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from lexc import api
from lexc.cli.console import counted, marked, say, say_table, titled, write_json
from lexc.cli.options import Lexicon, LinesFormat
from lexc.errors import LexcError
from lexc.system.shell import shell_command

_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}
_PROMPT = "  An argument? [y]es, [n]o, [s]kip, [q]uit: "


def teach(
    lexicon: Lexicon,
    number: Annotated[int, typer.Option("-n", "--number", min=1, help="How many to ask.")] = 20,
    table: Annotated[
        bool, typer.Option("--table", help="Add the questions to the table of answers instead.")
    ] = False,
    format: LinesFormat = "text",
) -> None:
    """Ask whether a verb's marker marks an argument, where the answer would settle most."""
    teacher = api.teacher(lexicon)
    if format == "jsonl":
        questions = teacher.questions(number)
        write_json("".join(json.dumps(own, ensure_ascii=False) + "\n" for own in questions))
        return
    if table:
        questions = teacher.questions(number)
        teacher.record((own, None) for own in questions)
        say(f"{teacher.path} has {counted(len(questions), 'open question')}.")
        say("Under `answer`, put `argument` or `adjunct`.")
    else:
        say(f"Recorded {counted(_ask(teacher, number), 'answer')} in {teacher.path}.")
    command = shell_command("lexc", "build", "-o", api.open_lexicon(lexicon).lexicon)
    say(f"To apply the answers: {command}")


def _ask(teacher: "api.Teacher", number: int) -> int:
    """Each answer is saved at once, and changes which question comes next."""
    recorded = 0
    with suppress(EOFError, KeyboardInterrupt):
        for place in range(1, number + 1):
            if not (next_ones := teacher.questions(1)):
                say("Nothing is left in doubt.")
                break
            (question,) = next_ones
            headword = titled(question["verb"], question["category"])
            pair = f"{headword} + {question['marker'] or 'a bare phrase'}"
            say(f"{place}/{number}  ", (pair, "bold cyan"), (f"  {question['reason']}", "dim"))
            for sentence in question["sentences"]:
                say("    ", *marked(sentence["phrases"]))
            while (typed := input(_PROMPT).strip().lower()) not in (
                *_ANSWERS,
                "s",
                "skip",
                "q",
                "quit",
            ):
                pass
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
    limit: Annotated[int, typer.Option(min=1, help="Rows of text.")] = 30,
    format: LinesFormat = "text",
) -> None:
    """Show which markers go with a verb's arguments, and why; or save the evidence."""
    if verb and output:
        raise LexcError("saved evidence is of all verbs", f"leave out `{verb}`")
    found = api.evidence.polars(lexicon, verb, output)
    if output:
        say(f"Wrote {output}: {counted(len(found), 'pair')} of a verb and a marker")
    elif format == "jsonl":
        write_json(found.write_ndjson())
    else:
        rows = [
            (
                titled(lemma, category),
                marker or "_",
                f"{count:,}",
                f"{chance:.2f}",
                decided_by,
                reason,
            )
            for lemma, marker, count, _, chance, decided_by, reason, category in found.head(
                limit
            ).rows()
        ]
        say_table(("verb", "marker", "count", "argument", "by", "why"), rows, "<<>><<")
        if len(found) > limit:
            say((f"and {len(found) - limit:,} more; --limit shows them", "dim"))
