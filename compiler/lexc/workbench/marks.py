"""A reviewer's marks on entries. None replaces one that its reviewer has not seen."""

from dataclasses import dataclass
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel

from lexc.errors import LexcError
from lexc.lexicon.good_examples import citation
from lexc.lexicon.headwords import ranked_examples
from lexc.lexicon.version import Version
from lexc.match.entry_key import EntryKey
from lexc.report.examples import example_data
from lexc.review.ledger import (
    Ledger,
    known_key,
    ledger_of,
    record_example,
    record_gloss,
    record_merge,
    record_verdict,
    require_unchanged,
)
from lexc.review.placement import Topic
from lexc.valency.entries import Decision


class EntryMark(BaseModel):
    """An empty `value` withdraws a part. That of `pin`, `ban` or `unmark` is a citation."""

    lemma: str
    frame: str
    part: Literal["decision", "note", "gloss", "merge", "pin", "ban", "unmark"]
    value: str


@dataclass(frozen=True)
class MarkedChange:
    """The verdicts that a mark changed, as they were and are. One that is blank says nothing.

    `edits` has the ids of the edits behind each of those that were.
    """

    before: list[Decision]
    after: list[Decision]
    edits: list[list[str]]


def put_mark(version: Version, mark: EntryMark, seen: Decision | None) -> MarkedChange:
    """Record a mark. `seen` is the entry's verdict as the reviewer had it before them."""
    with ledger_of(version) as ledger:
        require_unchanged(ledger, seen or Decision(lemma=mark.lemma, frame=mark.frame))
        _record(ledger, mark)
    before = ledger.verdicts
    after = ledger.verdicts_afterwards()
    keys = [key for key in ledger.keys_edited if before.verdict(key) != after.verdict(key)]
    return MarkedChange(
        list(map(before.verdict, keys)),
        list(map(after.verdict, keys)),
        [
            [p.edit.id for standing in before.on(key).values() for p in standing.edits]
            for key in keys
        ],
    )


def undo_mark(version: Version, change: MarkedChange) -> None:
    """Bring back the earlier verdicts, with their reviewers and dates."""
    with ledger_of(version) as ledger:
        for verdict, earlier in zip(change.after, change.edits, strict=False):
            require_unchanged(ledger, verdict)
            ledger.restore(verdict.key, earlier)


def _record(ledger: Ledger, mark: EntryMark) -> None:
    key = known_key(ledger, EntryKey.of(vars(mark)))
    match mark.part, mark.value:
        case "decision", "accept" | "reject" | "" as word:
            decision: Any = word or None
            record_verdict(ledger, key, decision)
        case "note", note:
            ledger.say(Topic(key, "note"), note or None)
        case "gloss", gloss:
            record_gloss(ledger, key, gloss)
        case "merge", frame:
            record_merge(ledger, key, frame)
        case "pin" | "ban" | "unmark" as part, cited:
            record_example(ledger, key, cited, None if part == "unmark" else part)
        case _:
            raise LexcError(f"`{mark.value}` is no verdict")


def entry_evidence(version: Version, lemma: str, frame: str) -> dict[str, Any]:
    """Return the entry's stored `examples`, the best first, and the `frames` of its headword."""
    found, words = ranked_examples(version, pl.col("lemma") == lemma, pl.col("frame") == frame)
    entries = version.entries.filter(lemma=lemma)
    of_headword = pl.col("category").is_in(entries.filter(frame=frame)["category"].implode())
    return {
        "examples": cited(example_data(found, words, "priority")),
        "frames": entries.filter(of_headword)
        .select("frame", "count", "share", "accepted")
        .to_dicts(),
    }


def cited(examples: pl.DataFrame) -> list[dict[str, Any]]:
    """Give each example the `citation` by which it can be pinned or banned."""
    return [
        {"citation": citation(own["sent_id"], own.pop("priority")), **own}
        for own in examples.to_dicts()
    ]
