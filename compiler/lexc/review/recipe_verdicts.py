"""Carry the verdicts that stand in a recipe into the log. The recipe itself is left alone.

A line is an edit from when it appears, and is withdrawn when it goes. Such edits are named for
their content, so all clones of a lexicon make the same ones.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from lexc.lexicon.recipe import Recipe
from lexc.lexicon.version import (
    DamagedError,
    latest_version,
    stored_version,
    version_numbers,
)
from lexc.match.entry_key import EntryKey, keys_of
from lexc.review.clause_index import ClauseIndex, sample_of
from lexc.review.log import Edit, Log, Origin, Part, digest_of, unreplaced
from lexc.review.verdicts import COLUMN_OF
from lexc.system.outputs import RECIPE_FILE
from lexc.valency.entries import Decision

_VALUE_PARTS: tuple[Part, ...] = ("decision", "note", "gloss", "merge")


def read_recipe_into(log: Log, making: ClauseIndex | None = None) -> None:
    """Add what has changed in the recipe. `making` has the clauses of a version in the making."""
    written: dict[str, list[Edit]] = defaultdict(list)
    for verdict in _written_verdicts(log):
        for edit in _edits_of(verdict):
            assert edit.origin
            written[edit.origin.place].append(edit)
    known = {edit.origin.place for edit in log.edits.values() if edit.origin and _is_written(edit)}
    history = _History(log, making)
    for place in [*written, *sorted(known - written.keys())]:
        earlier = unreplaced(log.read_from(place))
        for edit in _changes(earlier, written.get(place, [])):
            history.add(edit)


def _is_written(edit: Edit) -> bool:
    return edit.origin is not None and edit.origin.kind == "recipe"


def _written_verdicts(log: Log) -> list[Decision]:
    """If the recipe is gone, the latest version knows what it said."""
    if (log.lexicon / RECIPE_FILE).exists():
        return Recipe(log.lexicon).verdicts()
    latest = latest_version(log.lexicon)
    return latest.manifest.decisions if latest and not log.edits else []


def _edits_of(verdict: Decision) -> Iterator[Edit]:
    doubts = _doubts_by_part(verdict.review)
    for part in _VALUE_PARTS:
        value = getattr(verdict, part)
        if value or part in doubts:
            is_new = verdict.new and part == "decision"
            yield _edit(verdict, part, value, new=is_new, doubt=doubts.get(part))
    for mark in ("pin", "ban"):
        for example in getattr(verdict, mark):
            yield _edit(verdict, "example", mark, example=example)


def _doubts_by_part(review: str | None) -> dict[Part, str]:
    """Read a line's `review`. A doubt that names no other part is settled by a decision."""
    parts = {COLUMN_OF[part]: part for part in _VALUE_PARTS}
    doubts: dict[Part, list[str]] = defaultdict(list)
    for doubt in review.split(" | ") if review else ():
        dispute = re.match(r"reviewers differ on the (\w+):", doubt)
        doubts[parts.get(dispute[1], "decision") if dispute else "decision"].append(doubt)
    return {part: " | ".join(texts) for part, texts in doubts.items()}


def _edit(verdict: Decision, part: Part, value: str | None, **more: Any) -> Edit:
    place = digest_of(*verdict.key.parts, part, more.get("example"))
    origin = Origin(kind="recipe", place=place, text=digest_of(value, more))
    time = verdict.date.isoformat() if verdict.date else ""
    fields = {"by": verdict.reviewer, "time": time, "id": "", "origin": origin, **more}
    return Edit(**verdict.key._asdict(), part=part, value=value, **fields)


def _changes(earlier: list[Edit], written: list[Edit]) -> Iterator[Edit]:
    """Yield the edits that bring one place up to date, and those that still lack their clauses."""
    now = {edit.origin: edit for edit in written}
    before = {edit.origin: edit for edit in earlier}
    gone = [edit for origin, edit in before.items() if origin not in now]
    added = [edit for origin, edit in now.items() if origin not in before]
    yield from (edit for edit in earlier if edit.origin in now and not edit.given_on)
    if not added:
        gone = [edit for edit in gone if edit.value or edit.doubt]
        added = list(map(_withdrawal, gone[:1]))
    replaces = tuple(sorted(edit.id for edit in gone))
    given_on = next((edit.given_on for edit in gone if edit.given_on), None)
    for edit in added:
        assert edit.origin
        name = digest_of(edit.origin.place, edit.origin.text, replaces)
        yield edit.model_copy(update={"id": name, "replaces": replaces, "given_on": given_on})


def _withdrawal(edit: Edit) -> Edit:
    blank = Decision(**edit.key._asdict())
    withdrawal = _edit(blank, edit.part, None)
    assert edit.origin
    origin = edit.origin.model_copy(update={"text": ""})
    return withdrawal.model_copy(update={"example": edit.example, "origin": origin})


class _History:
    """Finds the clauses that a line was written for, which the line itself does not say."""

    def __init__(self, log: Log, making: ClauseIndex | None) -> None:
        self._log = log
        self._making = making
        self._numbers = version_numbers(log.lexicon)[::-1]
        self._version = cache(partial(stored_version, log.lexicon))
        self._sample = cache(lambda number, lemma: sample_of(self._version(number), lemma))
        self._counts = cache(self._counts_in)
        self._verdicts = cache(self._verdicts_in)

    def add(self, edit: Edit) -> None:
        sample = None
        if not edit.given_on:
            with suppress(DamagedError):
                number = self._version_meant(edit)
                sample = self._sample(number, edit.lemma) if number else None
        if edit.id not in self._log.edits:
            self._log.add(edit.model_copy(update={"new": self._is_new(edit)}), sample)
        elif sample:
            self._log.add(edit, sample)

    def _version_meant(self, edit: Edit) -> int | None:
        """A version that was built with the line; or if its entry is gone, the last that had it.

        Any other line may come from someone whose rules are newer, and waits for the next build.
        """
        if not self._numbers:
            return None
        present = self._making.counts if self._making else self._counts(self._numbers[0])
        having = (number for number in self._numbers if self._counts(number).get(edit.key))
        if edit.key not in present:
            return next(having, None)
        return next((number for number in having if self._was_built_with(number, edit)), None)

    def _was_built_with(self, number: int, edit: Edit) -> bool:
        verdict = self._verdicts(number).get(edit.key)
        if verdict is None:
            return False
        if edit.example:
            cited = (*verdict.pin, *verdict.ban)
            return Decision.cited(edit.example)[0] in {Decision.cited(one)[0] for one in cited}
        return bool(getattr(verdict, edit.part) == edit.value)

    def _is_new(self, edit: Edit) -> bool:
        with suppress(DamagedError):
            if edit.value == "accept" and self._numbers and not edit.new:
                return edit.key in self._version(self._numbers[0]).unmarked_new_entries
        return edit.new

    def _counts_in(self, number: int) -> dict[EntryKey, int]:
        with suppress(DamagedError):
            entries = self._version(number).entries
            return dict(zip(keys_of(entries), entries["count"], strict=True))
        return {}

    def _verdicts_in(self, number: int) -> dict[EntryKey, Decision]:
        return {verdict.key: verdict for verdict in self._version(number).manifest.decisions}
