"""The log as people read it: what was said and when, and what is still to be settled."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lexc.errors import ConflictError
from lexc.match.entry_key import EntryKey
from lexc.review.ledger import Ledger
from lexc.review.log import Log
from lexc.review.placement import Topic
from lexc.review.verdicts import COLUMN_OF, Standing, Verdicts
from lexc.valency.entries import Decision

_TOLD = {"lemma", "frame", "marker", "sense", "part", "value", "by", "time"}


def history(log: Log, lemma: str = "") -> list[dict[str, Any]]:
    """Return the edits of a lemma or of all, the latest first. One that `holds` is not replaced."""
    holding = {edit.id for edit in log.live()}
    edits = [edit for edit in log.edits.values() if lemma in ("", edit.lemma)]
    return [
        edit.model_dump(include=_TOLD)
        | {
            "sentence": edit.example and Decision.cited(edit.example)[0],
            "holds": edit.id in holding,
        }
        for edit in sorted(edits, key=lambda edit: edit.time)[::-1]
    ]


@dataclass(frozen=True)
class OpenPoint:
    """One `part` of a verdict that needs another look. Each of its `sides` is a name and a value.

    `edits` has the ids of the edits on it, by which it is settled.
    """

    part: str
    about: str | None
    sides: list[tuple[str | None, str | None]]
    edits: list[str]


@dataclass(frozen=True)
class Unsettled:
    """A verdict to look at again. Its entry may be `gone`, so that it can only be withdrawn."""

    entry: str
    lemma: str
    frame: str
    reason: str
    is_gone: bool
    points: list[OpenPoint]


def unsettled(verdicts: Verdicts, present: set[EntryKey]) -> Iterator[Unsettled]:
    for verdict in verdicts.to_review():
        standings = verdicts.on(verdict.key)
        doubted = {topic: standing for topic, standing in standings.items() if standing.doubts}
        said = {topic: standing for topic, standing in standings.items() if standing.value}
        points = [_point(topic, standing) for topic, standing in (doubted or said).items()]
        is_gone = bool(verdict.frame) and verdict.key not in present
        yield Unsettled(verdict.key.id, *verdict.key, str(verdict.review), is_gone, points)


def _point(topic: Topic, standing: Standing) -> OpenPoint:
    example = standing.edits[0].example
    about = Decision.cited(example)[0] if example else topic.sense
    sides = list(dict.fromkeys((placed.edit.by, placed.value) for placed in standing.edits))
    return OpenPoint(COLUMN_OF[topic.part], about, sides, [p.edit.id for p in standing.edits])


def settle(ledger: Ledger, key: EntryKey, edits: list[str], value: str | None) -> None:
    """Put one value, or none, in place of the edits of an `OpenPoint`."""
    for topic, standing in ledger.verdicts.on(key).items():
        if [placed.edit.id for placed in standing.edits] == edits:
            is_new = any(placed.edit.new and placed.value == value for placed in standing.edits)
            ledger.put(topic, value, standing.edits, example=standing.edits[0].example, new=is_new)
            return
    raise ConflictError(f"`{key}` has meanwhile been marked by someone else")
