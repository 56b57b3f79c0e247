"""The commands that read a lexicon, or record decisions about it."""

import json
import sys
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import typer

from lexc import api, formats
from lexc.cli.console import counted, marked, say, say_table, titled, write_data, write_json
from lexc.cli.options import Lexicon, LinesFormat, Output, Verb
from lexc.errors import LexcError
from lexc.system.numbers import percent
from lexc.system.shell import shell_command

ExportFormat: TypeAlias = Literal["text", *formats.NAMES]  # type: ignore[valid-type]
Frame = Annotated[str, typer.Argument(metavar="FRAME", help='In quotes: "NP V NP PP(to)".')]
Note = Annotated[str | None, typer.Option(help="Why; it is kept with the entry.")]
Reviewer = Annotated[str | None, typer.Option(help="By default, $LEXC_REVIEWER or your login.")]
Undo = Annotated[bool, typer.Option("--undo", help="Leave the entry to the filter again.")]
All = Annotated[bool, typer.Option("--all", help="Include the entries that were filtered out.")]


def show(
    lexicon: Lexicon,
    verb: Verb,
    all: All = False,
    examples: Annotated[int, typer.Option(min=0, help="Sentences for each frame.")] = 2,
) -> None:
    """Show a verb's frames, with examples."""
    for number, headword in enumerate(api.headwords(lexicon, verb)):
        if number:
            say()
        _show_headword(headword, examples, all=all)


def _show_headword(headword: "api.Headword", examples: int, *, all: bool) -> None:
    entries, sentences = headword.entries.to_dicts(), headword.examples
    size = counted(entries[0]["verb_count"], "clause" if headword.category == "verb" else "use")
    say(
        (titled(headword.lemma, headword.category), "bold"),
        (f"  {size} in {headword.version}", "dim"),
    )
    for link in headword.links:
        say(f"  {link['link']}: ", (link["other"], "cyan"))
    shown = [entry for entry in entries if entry["accepted"]]
    others = [entry for entry in entries if not entry["accepted"]]
    waiting = dict(headword.waiting)
    for entry in shown + others if all or not shown else shown:
        _show_entry(entry, headword.documents > 1)
        if (verdict := headword.verdicts.get(entry["frame"])) and (
            told := verdict.told(built=True)
        ):
            say((f"  {told}", "dim"))
        if verdict := waiting.pop(entry["frame"], None):
            say((f"  waits for a build: {verdict.told()}", "yellow"))
        for example in sentences.filter(frame=entry["frame"]).head(examples).to_dicts():
            say("    ", *marked(example["phrases"]), (f"  ({example['sent_id']})", "dim"))
    for frame, verdict in waiting.items():
        say("\n", (frame, "bold cyan"), (f"  waits for a build: {verdict.told()}", "yellow"))
    if len(alternations := headword.alternations):
        say("\n", ("Alternations", "bold"))
        for name, frame, other in alternations.select("alternation", "frame", "other_frame").rows():
            say(f"  {name}: {frame} ↔ {other}")
    if others and shown and not all:
        clauses = counted(sum(entry["count"] for entry in others), "clause")
        say(
            (
                f"\nNot accepted: {counted(len(others), 'frame')}, {clauses}; --all shows them.",
                "dim",
            )
        )


def _show_entry(entry: dict[str, Any], has_documents: bool) -> None:
    name = " ".join(filter(None, (entry["frame"], entry["vector"])))
    interval = f"{entry['share_low']:.0%}–{entry['share_high']:.0%}"
    say("\n", (name, "bold cyan"), f"  {entry['count']:,}  {percent(entry['share'])} ({interval})")
    verdict = entry["reason"]
    if not entry["decision"]:
        verdict = f"{'accepted' if entry['accepted'] else 'not accepted'}: {verdict}"
    labels = ", ".join(f"{found['label']} {found['count']:,}" for found in entry["labels"])
    spread = None
    if has_documents and entry["documents"]:
        spread = f"{counted(entry['documents'], 'document')}, DP {entry['dispersion']:.2f}"
    details = (entry["family"], labels, spread, entry["attestation"], verdict, entry["note"])
    say(("  " + "; ".join(filter(None, details)), "dim"))


def frames(
    lexicon: Lexicon,
    all: All = False,
    format: LinesFormat = "text",
) -> None:
    """List the frames, or a bilingual lexicon's frame pairs, over all verbs."""
    table = api.frames.polars(lexicon, all=all)
    if format == "jsonl":
        write_json(table.write_ndjson())
    else:
        rows = [
            (frame, f"{count:,}", percent(share, 2), f"{verbs:,}", ", ".join(commonest))
            for frame, count, share, verbs, commonest in table.rows()
        ]
        title = "verbs" if api.open_lexicon(lexicon).manifest.categories == ["verb"] else "lemmas"
        say_table(("frame", "clauses", "share", title, "commonest"), rows, "<>>><")


def sentences(
    lexicon: Lexicon,
    verb: Verb,
    frame: Annotated[str | None, typer.Argument(metavar="[FRAME]", help="In quotes.")] = None,
) -> None:
    """List every sentence behind a verb or an entry, from the corpus."""
    for found in api.sentences.polars(lexicon, verb, frame).iter_rows(named=True):
        say(
            (found["frame"], "cyan"),
            "  ",
            *marked(found["phrases"]),
            (f"  ({found['sent_id']})", "dim"),
        )


def export(
    lexicon: Lexicon,
    format: Annotated[
        ExportFormat | None, typer.Option(help="By default, that of -o, or text.")
    ] = None,
    output: Output = None,
    all: All = False,
    base: Annotated[str | None, typer.Option(help="The start of OntoLex's IRIs.")] = None,
    articles: Annotated[
        bool, typer.Option("--articles", help="Patterns with examples, as in dmlex and html.")
    ] = False,
    sentences: Annotated[bool, typer.Option(help="Whether articles quote the corpus.")] = True,
) -> None:
    """Write a lexicon's entries, or publish its articles."""
    options: dict[str, Any] = {
        "all": all,
        "base": base,
        "articles": articles,
        "sentences": sentences,
    }
    if output:
        api.export(lexicon, output, format, **options)
        say(f"Wrote {output}")
    elif format and format != "text":
        if sys.stdout.isatty() and not formats.load(format).IS_TEXT:
            hint = f"add `-o entries.{formats.load(format).ENDING}`"
            raise LexcError(f"{format} cannot be shown in a terminal", hint)
        write_data(api.export_bytes(lexicon, format, **options))
    elif articles:
        raise LexcError("name a file or a format for the articles", "`lexc articles` shows them")
    else:
        shown = ["lemma", "frame", "count", "share", "attestation", "accepted", "reason"]
        lines = api.export_bytes(lexicon, "jsonl", all=all).splitlines()
        entries = map(itemgetter(*shown), map(json.loads, lines))
        rows = [
            (lemma, frame, f"{count:,}", percent(share, 1), seen or "", "" if accepted else reason)
            for lemma, frame, count, share, seen, accepted, reason in entries
        ]
        title = "verb" if api.open_lexicon(lexicon).manifest.categories == ["verb"] else "lemma"
        header = title, "frame", "count", "share", "attestation", "not accepted" if all else ""
        say_table(header, rows, "<<>><<")


def report(
    lexicon: Lexicon,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="By default, the lexicon's report/.")
    ] = None,
) -> None:
    """Write a version's HTML report."""
    say(str(api.report(lexicon, output)))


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
    folder = api.open_lexicon(lexicon).lexicon
    command = shell_command("lexc", "build", "-o", folder)
    say(f"Recorded{what}. To apply it: {command}")
