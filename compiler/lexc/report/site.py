"""Write a version's report."""

import shutil
from pathlib import Path

import polars as pl

from lexc.errors import LexcError
from lexc.lexicon.version import DamagedError, Version, version_numbers
from lexc.report import tables
from lexc.report.pages import Pages, slug

TEMPLATE_FOLDER = "templates"
_MARK = ".lexc-report"
_VERB_FOLDER = "verbs"


def write_site(version: Version, folder: Path) -> Path:
    """Write the pages, and return the first."""
    entries = version.entries
    words = version.words(version.examples["digest"])
    _prepare(folder)
    pages = Pages(version.lexicon / TEMPLATE_FOLDER, tables.slot_types(entries))
    pages.share(
        name=version.lexicon.resolve().name, version=version.number, manifest=version.manifest
    )
    frames = tables.frame_rows(entries.filter("accepted"))
    unclassified = tables.frame_rows(entries.filter(~pl.col("classified"), ~pl.col("accepted")))
    verbs = tables.verb_rows(entries)
    anchors = {rule.title: slug(rule.title) for rule in version.rules}

    pages.write(folder / "style.css", "style.css")
    pages.write(folder / "report.js", "report.js", rule_anchors=anchors)
    for verb in tables.verb_pages(version, words):
        pages.write(folder / _VERB_FOLDER / f"{slug(verb['lemma'])}.html", "verb.html", **verb)
    pages.write(folder / "verbs.html", "verbs.html", verbs=verbs)
    pages.write(folder / "frames.html", "frames.html", frames=frames, unclassified=unclassified)
    examples = tables.rule_examples(version, words)
    pages.write(folder / "rules.html", "rules.html", rules=version.rules, examples=examples)
    pages.write(
        folder / "index.html", "index.html", frames=frames, verbs=verbs, history=_history(version)
    )
    return folder / "index.html"


def _prepare(folder: Path) -> None:
    if folder.is_dir() and any(folder.glob("[!.]*")) and not (folder / _MARK).exists():
        raise LexcError(
            f"{folder} holds files that are no lexc report",
            "move them, or write the report elsewhere: lexc report LEXICON -o FOLDER",
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
    if (folder / _VERB_FOLDER).exists():
        shutil.rmtree(folder / _VERB_FOLDER)
    (folder / _VERB_FOLDER).mkdir()


def _history(version: Version) -> list[tables.Record]:
    history: list[tables.Record] = []
    for number in reversed(version_numbers(version.lexicon)):
        if number <= version.number:
            try:
                history.append(
                    {"number": number, "manifest": Version(version.lexicon, number).manifest}
                )
            except DamagedError:
                history.append({"number": number, "manifest": None})
    return history
