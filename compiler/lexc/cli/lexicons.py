"""The commands that read a lexicon, or export it."""

import json
import sys
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import typer

from lexc import api, formats
from lexc.cli.console import (
    cited,
    counted,
    say,
    say_table,
    titled,
    write_data,
    write_json,
    write_records,
)
from lexc.cli.options import Lemmas, Lexicon, LinesFormat, Output, Verb, comma_parted
from lexc.errors import LexcError, listed
from lexc.system.numbers import percent

if TYPE_CHECKING:
    from lexc.dictionary.articles import ArticlePattern
    from lexc.lexicon.headwords import Headword

ExportFormat: TypeAlias = Literal["text", *formats.NAMES]  # type: ignore[valid-type]
All = Annotated[bool, typer.Option("--all", help="Include the entries that were filtered out.")]


def show(
    lexicon: Lexicon,
    verb: Verb,
    all: All = False,
    examples: Annotated[int, typer.Option(min=0, help="Sentences for each frame.")] = 2,
    like: Annotated[bool, typer.Option("--like", help="Add the verbs with like frames.")] = False,
) -> None:
    """Show a verb's frames, with examples."""
    from lexc.lexicon.headwords import look_up
    from lexc.lexicon.version import open_version
    from lexc.review.waiting_verdicts import verdicts_since
    from lexc.senses.counts import with_senses

    version = open_version(lexicon)
    for number, headword in enumerate(look_up(version, verb, verdicts_since(version))):
        if number:
            say()
        entries = with_senses(headword.entries, version).to_dicts()
        _show_headword(headword, entries, examples, all=all)
        if like and headword.category == "verb":
            others = ", ".join(api.like_verbs(lexicon, headword.lemma))
            say("\n", ("Like verbs", "bold"), f"\n  {others or 'none has enough clauses'}")


def _show_headword(
    headword: "Headword", entries: list[dict[str, Any]], examples: int, *, all: bool
) -> None:
    size = counted(entries[0]["verb_count"], "clause" if headword.category == "verb" else "use")
    title = titled(headword.lemma, headword.category)
    say((title, "bold"), (f"  {size} in {headword.version}", "dim"))
    for link in headword.links:
        say(f"  {link['link']}: ", (link["other"], "cyan"))
    shown = [entry for entry in entries if entry["accepted"]]
    others = [entry for entry in entries if not entry["accepted"]]
    waiting = dict(headword.waiting)
    for entry in shown + others if all or not shown else shown:
        _show_entry(entry, headword.documents > 1)
        verdict = headword.verdicts.get(entry["frame"])
        told = verdict.told(built=True) if verdict else None
        if told:
            say((f"  {told}", "dim"))
        verdict = waiting.pop(entry["frame"], None)
        if verdict:
            say((f"  waits for a build: {verdict.told()}", "yellow"))
        for example in headword.examples.filter(frame=entry["frame"]).head(examples).to_dicts():
            say("    ", *cited(example["phrases"], example["sent_id"]))
    for frame, verdict in waiting.items():
        say("\n", (frame, "bold cyan"), (f"  waits for a build: {verdict.told()}", "yellow"))
    alternations = headword.alternations
    if len(alternations):
        say("\n", ("Alternations", "bold"))
        for name, frame, other in alternations.select("alternation", "frame", "other_frame").rows():
            say(f"  {name}: {frame} ↔ {other}")
    if others and shown and not all:
        clauses = counted(sum(entry["count"] for entry in others), "clause")
        size = f"{counted(len(others), 'frame')}, {clauses}"
        say((f"\nNot accepted: {size}; --all shows them.", "dim"))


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
    if entry.get("senses"):
        say("  senses: " + ", ".join(f"{s['sense']} {s['count']:,}" for s in entry["senses"]))


def frames(lexicon: Lexicon, all: All = False, format: LinesFormat = "text") -> None:
    """List the frames, or frame pairs, over all verbs."""
    table = api.frames.polars(lexicon, all=all)
    if format == "jsonl":
        write_json(table.write_ndjson())
    else:
        rows = [
            (frame, f"{count:,}", percent(share, 2), f"{verbs:,}", ", ".join(commonest))
            for frame, count, share, verbs, commonest in table.rows()
        ]
        title = _kind_of_headword(lexicon) + "s"
        say_table(("frame", "clauses", "share", title, "commonest"), rows, "<>>><")


def _kind_of_headword(lexicon: str) -> str:
    from lexc.lexicon.version import open_version

    return "verb" if open_version(lexicon).manifest.categories == ["verb"] else "lemma"


def sentences(
    lexicon: Lexicon,
    verb: Verb,
    frame: Annotated[str | None, typer.Argument(metavar="[FRAME]", help="In quotes.")] = None,
) -> None:
    """List every sentence behind a verb or an entry."""
    for found in api.sentences.polars(lexicon, verb, frame).iter_rows(named=True):
        say((found["frame"], "cyan"), "  ", *cited(found["phrases"], found["sent_id"]))


def export(
    lexicon: Lexicon,
    format: Annotated[
        ExportFormat | None, typer.Option(help="By default, that of -o, or text.")
    ] = None,
    output: Output = None,
    lemmas: Lemmas = None,
    all: Annotated[
        bool,
        typer.Option(
            "--all", help="Include filtered entries, or headwords with only minor patterns."
        ),
    ] = False,
    base: Annotated[str | None, typer.Option(help="The start of OntoLex's IRIs.")] = None,
    articles: Annotated[
        bool, typer.Option("--articles", help="Patterns with examples, as in dmlex and html.")
    ] = False,
    sentences: Annotated[bool, typer.Option(help="Whether articles quote the corpus.")] = True,
) -> None:
    """Write a lexicon's entries, or publish its articles."""
    from lexc.api.dictionaries import export_bytes

    options: dict[str, Any] = {"all": all, "base": base, "lemmas": comma_parted(lemmas)}
    options |= {"articles": articles, "sentences": sentences}
    if output:
        api.export(lexicon, output, format, **options)
        say(f"Wrote {output}")
    elif format and format != "text":
        if sys.stdout.isatty() and not formats.load(format).IS_TEXT:
            hint = f"add `-o entries.{formats.load(format).ENDING}`"
            raise LexcError(f"{format} cannot be shown in a terminal", hint)
        write_data(export_bytes(lexicon, format, **options))
    elif articles:
        raise LexcError("name a file or a format for the articles", "`lexc articles` shows them")
    else:
        shown = ["lemma", "frame", "count", "share", "attestation", "accepted", "reason"]
        lines = export_bytes(lexicon, "jsonl", **options).splitlines()
        entries = map(itemgetter(*shown), map(json.loads, lines))
        rows = [
            (lemma, frame, f"{count:,}", percent(share, 1), seen or "", "" if accepted else reason)
            for lemma, frame, count, share, seen, accepted, reason in entries
        ]
        title = _kind_of_headword(lexicon)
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


def articles(
    lexicon: Lexicon,
    named: Annotated[
        list[str] | None, typer.Argument(metavar="[LEMMA...]", help="By default, all.")
    ] = None,
    lemmas: Lemmas = None,
    examples: Annotated[int, typer.Option(min=0, help="Sentences for each pattern.")] = 2,
    format: LinesFormat = "text",
) -> None:
    """Show entries merged into patterns, as in a dictionary."""
    wanted = [*(named or ()), *comma_parted(lemmas)]
    found = api.articles(lexicon, wanted, examples=examples)
    if format == "jsonl":
        write_records(*(record for article in found for record in article.records()))
        return
    if wanted and not found:
        say(f"{listed(wanted)} has no accepted entry; `lexc show` has the others.")
    for number, article in enumerate(found):
        size = counted(article.count, "clause" if article.category == "verb" else "use")
        if number:
            say()
        say((titled(article.lemma, article.category), "bold"), (f"  {size}", "dim"))
        for sense in article.senses:
            meaning = f"  ‘{sense.gloss}’" if sense.gloss else ""
            say("\n", (sense.name, "bold"), meaning, (f"  {counted(sense.count, 'clause')}", "dim"))
            for place, pattern in enumerate(sense.patterns, 1):
                _show_pattern(place, pattern)
        if article.senses and article.sections:
            say("\n", ("In no sense", "bold"))
        for title, patterns in article.sections.items():
            if title:
                say("\n", (title, "bold"))
            for place, pattern in enumerate(patterns, 1):
                _show_pattern(place, pattern)
        minor = list(map(_also_attested, article.also_attested))
        for name, items in (("Also attested", minor), ("See also", article.see_also)):
            if items:
                say((f"{name}: {'; '.join(items)}", "dim"))


def _also_attested(pattern: "ArticlePattern") -> str:
    titles = [f"{title}:" for title in (pattern.sense, pattern.subentry) if title]
    return " ".join([*titles, str(pattern), f"{pattern.count:,}"])


def _show_pattern(place: int, pattern: "ArticlePattern") -> None:
    gloss = f"  ‘{pattern.gloss}’" if pattern.gloss else ""
    reading = f"  {pattern.reading}" if pattern.reading else ""
    say(f"{place:2}. ", (str(pattern), "bold cyan"), f"  {pattern.count:,}", reading, gloss)
    details = {
        "in": pattern.subentry if pattern.sense and not pattern.reading else None,
        "kinds": pattern.with_kinds,
        "roles": pattern.sense and pattern.listed_roles,
        "also": "; ".join(pattern.also),
        "voice": "mostly passive" if pattern.mostly_passive else "",
        "present": pattern.listed_shares,
        "typical": pattern.listed_fillers,
    }
    for name, text in details.items():
        if text:
            say((f"    {name}: {text}", "dim"))
    for example in pattern.examples:
        say("      ", *cited(example.phrases, example.sent_id))
