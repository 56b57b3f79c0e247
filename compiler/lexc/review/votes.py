"""Read what a reviewer has written on a sheet."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unicodedata import normalize

from lexc.errors import LexcError, did_you_mean
from lexc.lexicon.version import DamagedError, Version, stored_version, version_numbers
from lexc.match.entry_key import PRINTED_LEMMA_FRAME, EntryKey
from lexc.model.frames import Frame
from lexc.review.clause_index import index_of
from lexc.review.ledger import partner
from lexc.review.placement import Topic
from lexc.review.sheet import (
    MARKS,
    PARTS,
    PINNED,
    SENTENCES,
    SOURCES,
    TAB,
    UNDO,
    fingerprint,
    version_stamp,
)
from lexc.system.sheets import INERT_START
from lexc.system.tables import Row, read_table
from lexc.valency.entries import Decision

_REQUIRED = ("lemma", "frame", "verdict")
_OPTIONAL = (*list(PARTS)[1:], *MARKS, *SENTENCES, *SOURCES, "count", "reviewer", "stamp")
_VERDICTS = ("accept", "reject", UNDO)
_PROBLEMS_SHOWN = 20
# An entry of another version is taken for the same while it is under this many times as large.
_SAME_ENTRY = 2

_TO_ADD = "`lexc attest --accept` takes in rows that the corpus lacks"


@dataclass(frozen=True)
class Vote:
    """What one cell says on a `topic` about an entry of a `version`.

    `value` may be the word that withdraws. `saw` is a fingerprint of what the sheet
    showed there. `reviewer` is None if the sheet names nobody.
    """

    version: Version
    topic: Topic
    value: str
    reviewer: str | None
    row: Row
    column: str
    saw: str | None = None
    example: str | None = None

    @property
    def stamp(self) -> str:
        return self.row.cells.get("stamp", "").lower()


def refuse(problems: list[LexcError]) -> None:
    """Raise one error for all the bad cells, if there are any."""
    if not problems:
        return
    lines = [" ".join([error.message, *(f"({h})" for h in error.hints)]) for error in problems]
    shown = lines[:_PROBLEMS_SHOWN]
    if len(lines) > len(shown):
        shown.append(f"and {len(lines) - len(shown):,} more")
    raise LexcError("\n".join(shown), "nothing was applied")


def _loose(lemma: str) -> str:
    """A spreadsheet makes `TRUE` of *true*."""
    return " ".join(lemma.split()).casefold()


class _Names:
    """The lemmas and frames of a version, as a reviewer may have typed them."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._frames: dict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, set[str]] = defaultdict(set)
        for lemma, frame in version.entries.select(PRINTED_LEMMA_FRAME).rows():
            self._frames[lemma].add(frame)
            self._spellings[_loose(lemma)].add(lemma)

    def lemma(self, typed: str) -> str:
        if typed in self._frames:
            return typed
        near = self._spellings.get(_loose(typed), ())
        if len(near) != 1:
            hints = did_you_mean(typed, self._frames) or [_TO_ADD]
            raise LexcError(f"{self._version} has no headword `{typed}`", *hints)
        return next(iter(near))

    def frame(self, lemma: str, typed: str) -> str:
        frame = str(Frame.parse(typed))
        if frame not in self._frames[lemma]:
            hints = did_you_mean(frame, self._frames[lemma]) or [_TO_ADD]
            raise LexcError(f"`{lemma}` has no frame `{typed}`", *hints)
        return frame


class SheetReader:
    """Reads sheets, each in terms of the version that it was written from."""

    def __init__(self, latest: Version, encoding: str | None) -> None:
        self._latest = latest
        self._encoding = encoding
        self._version = cache(self._version_with)
        self._names = cache(_Names)
        self.problems: list[LexcError] = []

    def _version_with(self, stamp: str) -> Version | None:
        lexicon = self._latest.lexicon
        for number in reversed(version_numbers(lexicon)):
            version = (
                self._latest if number == self._latest.number else stored_version(lexicon, number)
            )
            with suppress(DamagedError):
                if version_stamp(version) == stamp:
                    return version
        return None

    def votes(self, path: Path, reviewer: str | None) -> list[Vote]:
        """Return the cells that were filled in. `reviewer` overrules the sheet's own column."""
        rows = read_table(
            path,
            _REQUIRED,
            _OPTIONAL,
            may_be_empty=True,
            has_gaps=True,
            sheet=TAB,
            encoding=self._encoding,
        )
        found: dict[Topic, Vote] = {}
        for row in rows:
            cells = {name: re.sub(INERT_START, r"\1", cell) for name, cell in row.cells.items()}
            name = (reviewer or cells.get("reviewer", "")).replace(", ", " ")
            try:
                for vote in self._row_votes(replace(row, cells=cells), name or None):
                    first = found.setdefault(vote.topic, vote)
                    if first.value != vote.value:
                        other = first.row.cell(first.column).rpartition(": ")[2]
                        raise LexcError(f"{row.cell(vote.column)}: it contradicts {other}")
            except LexcError as error:
                self.problems.append(error)
        return list(found.values())

    def _row_votes(self, row: Row, reviewer: str | None) -> Iterator[Vote]:
        verdict = normalize("NFKC", row.cells["verdict"]).casefold().rstrip(".")
        cells = row.cells | {"verdict": verdict}
        stamp, *fingerprints = cells.get("stamp", "").lower().split("_")
        seen = dict(zip(PARTS, fingerprints, strict=False))
        filled = [name for name in (*PARTS, *MARKS) if cells.get(name)]
        changed = [name for name in filled if fingerprint(cells[name]) != seen.get(name)]
        if not changed:
            return
        written_from = self._version(stamp) if stamp else None
        version = written_from or self._latest
        names = self._names(version)
        column = "frame"
        try:
            key = None if written_from else self._by_its_examples(cells)
            if key is None:
                column = "lemma"
                lemma = names.lemma(cells["lemma"])
                column = "frame"
                key = EntryKey(lemma, names.frame(lemma, cells["frame"]))
            for column in changed:
                if column in MARKS:
                    for cited, saw in _examples(cells[column], cells):
                        topic = Topic.of(key, "example", cited)
                        yield Vote(version, topic, column, reviewer, row, column, saw, cited)
                    continue
                value = cells[column]
                if column == "verdict" and value not in _VERDICTS:
                    hints = did_you_mean(value, _VERDICTS) or ["write accept or reject, or nothing"]
                    raise LexcError(f"`{row.cells[column]}` is no verdict", *hints)
                if column == "merge" and value.casefold() != UNDO:
                    value = partner(key, names.frame(key.lemma, value))
                topic = Topic(key, PARTS[column])
                yield Vote(version, topic, value, reviewer, row, column, seen.get(column))
        except LexcError as error:
            raise LexcError(f"{row.cell(column)}: {error.message}", *error.hints) from None

    def _by_its_examples(self, cells: dict[str, str]) -> EntryKey | None:
        """Find the entry of a row from a version that is not here, whose names may be others."""
        index = index_of(self._latest)
        cited = (Decision.cited(cells.get(source, ""))[1] for source in SOURCES)
        places = index.locate({clause for clause in cited if clause}).values()
        if not places:
            return None
        shared = set.intersection(*map(set, places))
        named = EntryKey(cells["lemma"], str(Frame.parse(cells["frame"])))
        key = named if named in shared else min(shared, default=None)
        count = cells.get("count", "")
        if key is None or (count.isdecimal() and index.counts[key] >= _SAME_ENTRY * int(count)):
            raise LexcError(
                f"the sheet is of a version that is not here, where `{named}` had other clauses",
                "build with the rules and corpus of the sheet's author first",
            )
        return key


def _examples(text: str, cells: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each example that a cell numbers, with a fingerprint of the mark that it showed."""
    # A spreadsheet may have made a decimal of `1,3`, or of `1`.
    for number in filter(None, re.split(r"[.,]0+$|[\s,;.、]+", normalize("NFKC", text))):
        cited = cells.get(f"source {number}")
        if not cited:
            raise LexcError(f"the row has no example `{number}`", "write numbers, such as 1 3")
        is_pinned = cells.get(f"example {number}", "").startswith(PINNED)
        yield cited, fingerprint("pin" if is_pinned else None)
