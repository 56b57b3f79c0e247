"""The commands that read a lexicon, or record decisions about it."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from lexc import api
from lexc.cli.console import Part, counted, say, say_table, write_json
from lexc.cli.options import Lexicon, LinesFormat, TextOrLines, Verb

Frame = Annotated[str, typer.Argument(metavar="FRAME", help="In quotes: 'NP V NP PP(to)'.")]
Note = Annotated[str | None, typer.Option(help="Why; it is kept with the entry.")]
Undo = Annotated[bool, typer.Option("--undo", help="Leave the entry to the filter again.")]
All = Annotated[bool, typer.Option("--all", help="Include the entries that were filtered out.")]


def show(
    lexicon: Lexicon,
    verb: Verb,
    all: All = False,
    examples: Annotated[int, typer.Option(min=0, help="Sentences for each frame.")] = 2,
) -> None:
    """Show a verb's frames, with examples."""
    from lexc.api.lexicons import entry_examples, known_verb
    from lexc.lexicon.version import open_version

    version = open_version(lexicon)
    verb = known_verb(version, verb)
    entries = version.entries.filter(lemma=verb).to_dicts()
    sentences = entry_examples(version, verb)
    say((verb, "bold"), (f"  {counted(entries[0]['verb_count'], 'clause')} in {version}", "dim"))
    shown = [entry for entry in entries if entry["accepted"]]
    others = [entry for entry in entries if not entry["accepted"]]
    for entry in shown + others if all or not shown else shown:
        _show_entry(entry)
        for example in sentences.filter(frame=entry["frame"]).head(examples).to_dicts():
            say("    ", *_marked(example["phrases"]), (f"  ({example['sent_id']})", "dim"))
    if len(alternations := version.alternations.filter(lemma=verb)):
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


def _show_entry(entry: dict[str, Any]) -> None:
    name = " ".join(filter(None, (entry["frame"], entry["vector"])))
    interval = f"{entry['share_low']:.0%}–{entry['share_high']:.0%}"
    say("\n", (name, "bold cyan"), f"  {entry['count']:,}  {entry['share']:.0%} ({interval})")
    verdict = entry["reason"]
    if not entry["decision"]:
        verdict = f"{'accepted' if entry['accepted'] else 'not accepted'}: {verdict}"
    labels = ", ".join(f"{found['label']} {found['count']:,}" for found in entry["labels"])
    details = (entry["family"], labels, verdict, entry["note"])
    say(("  " + "; ".join(filter(None, details)), "dim"))


def _marked(phrases: list[dict[str, Any]]) -> list[Part]:
    """Brackets show the slots where colour cannot."""
    parts: list[Part] = []
    for phrase in phrases:
        words = phrase["text"].rstrip(" ")
        if phrase["type"] is None:
            parts.append(words)
        else:
            parts.append((words, "bold") if phrase["type"] == "V" else (f"[{words}]", "green"))
        parts.append(phrase["text"][len(words) :])
    return parts[:-1]


def export(lexicon: Lexicon, format: LinesFormat = TextOrLines.TEXT, all: All = False) -> None:
    """Write a lexicon's entries to standard output."""
    from lexc.api.lexicons import label_counts, selected_entries
    from lexc.lexicon.version import open_version

    entries = selected_entries(open_version(lexicon), include_filtered=all)
    if format is TextOrLines.TEXT:
        rows = [
            (
                e["lemma"],
                e["frame"],
                f"{e['count']:,}",
                f"{e['share']:.1%}",
                "" if e["accepted"] else e["reason"],
            )
            for e in entries.iter_rows(named=True)
        ]
        say_table(("verb", "frame", "count", "share", "not accepted" if all else ""), rows, "<<>><")
        return
    for entry in entries.iter_rows(named=True):
        entry["labels"] = label_counts(entry["labels"])
        write_json(json.dumps(entry, ensure_ascii=False) + "\n")


def report(
    lexicon: Lexicon,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="By default, the lexicon's report/.")
    ] = None,
) -> None:
    """Write a version's HTML report."""
    say(str(api.report(lexicon, output)))


def accept(
    lexicon: Lexicon, verb: Verb, frame: Frame, note: Note = None, undo: Undo = False
) -> None:
    """Accept an entry, whatever the filter says."""
    api.decide(lexicon, verb, frame, None if undo else "accept", note)
    _say_recorded(lexicon)


def reject(
    lexicon: Lexicon, verb: Verb, frame: Frame, note: Note = None, undo: Undo = False
) -> None:
    """Reject an entry, whatever the filter says."""
    api.decide(lexicon, verb, frame, None if undo else "reject", note)
    _say_recorded(lexicon)


def _say_recorded(lexicon: str) -> None:
    from lexc.lexicon.version import open_version

    say(f"Recorded in the recipe. To apply it: lexc build -o {open_version(lexicon).lexicon}")
