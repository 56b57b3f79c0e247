"""The queue of `lexc review`, and a reviewer's marks, none of which replaces one not seen."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import polars as pl
from pydantic import BaseModel, Field

from lexc import api
from lexc.errors import LexcError
from lexc.lexicon.headwords import ranked_examples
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
from lexc.workbench.clause_pages import ClausePage, cited
from lexc.workbench.desk import Desk
from lexc.workbench.rules import Place
from lexc.workbench.search import PageSize

_COUNTS = ("count", "verb_count", "share", "attestation")
_SHOWN = ("lemma", "frame", "category", *_COUNTS, "accepted", "reason")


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


def mark(desk: Desk, mark: EntryMark, seen: Decision | None) -> MarkedChange:
    """Record a mark. `seen` is the entry's verdict as the reviewer had it before them."""
    with ledger_of(desk.latest) as ledger:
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


def undo(desk: Desk, change: MarkedChange) -> None:
    """Bring back the earlier verdicts, with their reviewers and dates."""
    with ledger_of(desk.latest) as ledger:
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
        case "pin" | "ban" | "unmark" as part, example:
            record_example(ledger, key, example, None if part == "unmark" else part)
        case _:
            raise LexcError(f"`{mark.value}` is no verdict")


def evidence(desk: Desk, lemma: str, frame: str) -> dict[str, Any]:
    """Return the entry's stored `examples`, the best first, and the `frames` of its headword."""
    version = desk.latest
    found, words = ranked_examples(version, pl.col("lemma") == lemma, pl.col("frame") == frame)
    entries = version.entries.filter(lemma=lemma)
    of_headword = pl.col("category").is_in(entries.filter(frame=frame)["category"].implode())
    return {
        "examples": cited(example_data(found, words, "priority")),
        "frames": entries.filter(of_headword)
        .select("frame", "count", "share", "accepted")
        .to_dicts(),
    }


def queue(
    desk: Desk, lemma: str, undecided: bool, limit: Annotated[int, Field(ge=1)]
) -> dict[str, Any]:
    """With a `lemma`, its entries by their counts; otherwise those that most need a look."""
    found = api.review_queue.polars(
        desk.lexicon, lemma or (), limit=limit, examples=0, undecided=undecided
    )
    found = found.sort("count", descending=True, maintain_order=True) if lemma else found
    return {"entries": found.select(_SHOWN).to_dicts(), "total": len(desk.latest.entries)}


def lemmas(desk: Desk, start: str) -> list[str]:
    return desk.lemmas(start)


def verdicts(desk: Desk) -> list[Decision]:
    return desk.verdicts()


def sentences(desk: Desk, lemma: str, frame: str, start: Place, size: PageSize) -> ClausePage:
    return desk.clause_pages().of_entry(lemma, frame, start, size)


CALLS = (queue, lemmas, verdicts, evidence, sentences, mark, undo)
