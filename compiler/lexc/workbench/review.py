"""The queue of `lexc review`, and a reviewer's marks, none of which replaces one not seen."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import polars as pl
from pydantic import BaseModel, Field

from lexc import api
from lexc.errors import LexcError
from lexc.lexicon.headwords import ranked_examples
from lexc.match.entry_key import ENTRY_ID, PRINTED_ENTRY, EntryKey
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
_SHOWN = (*PRINTED_ENTRY, "category", *_COUNTS, "accepted", "reason")


class EntryMark(BaseModel):
    """What a reviewer says of one part of an `entry`, which is given by its id.

    An empty `value` withdraws the part. That of `pin`, `ban` or `unmark` is a citation.
    """

    entry: str
    part: Literal["decision", "note", "gloss", "merge", "pin", "ban", "unmark"]
    value: str


@dataclass(frozen=True)
class MarkedChange:
    """The verdicts that a mark changed, as they were and are, by the id of their entry.

    One that is blank says nothing. `edits` has the ids of the edits behind those that were.
    """

    before: dict[str, Decision]
    after: dict[str, Decision]
    edits: dict[str, list[str]]


def mark(desk: Desk, mark: EntryMark, seen: Decision | None) -> MarkedChange:
    """Record a mark. `seen` is the entry's verdict as the reviewer had it before them."""
    marked = EntryKey.from_id(mark.entry)
    with ledger_of(desk.latest) as ledger:
        require_unchanged(ledger, seen or Decision(**marked._asdict()))
        _record(ledger, known_key(ledger, marked), mark)
    before = ledger.verdicts
    after = ledger.verdicts_afterwards()
    change = MarkedChange({}, {}, {})
    for key in ledger.keys_edited:
        if before.verdict(key) != after.verdict(key):
            change.before[key.id] = before.verdict(key)
            change.after[key.id] = after.verdict(key)
            standings = before.on(key).values()
            change.edits[key.id] = [p.edit.id for standing in standings for p in standing.edits]
    return change


def undo(desk: Desk, change: MarkedChange) -> None:
    """Bring back the earlier verdicts, with their reviewers and dates."""
    with ledger_of(desk.latest) as ledger:
        for entry, verdict in change.after.items():
            require_unchanged(ledger, verdict)
            ledger.restore(verdict.key, change.edits.get(entry, []))


def _record(ledger: Ledger, key: EntryKey, mark: EntryMark) -> None:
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


def evidence(desk: Desk, entry: str) -> dict[str, Any]:
    """Return the entry's stored `examples`, the best first, and the `frames` of its headword."""
    key = EntryKey.from_id(entry)
    version = desk.latest
    found, words = ranked_examples(version, key.test())
    entries = version.entries.filter(lemma=key.lemma)
    of_headword = pl.col("category").is_in(entries.filter(key.test())["category"].implode())
    return {
        "examples": cited(example_data(found, words, "priority")),
        "frames": entries.filter(of_headword)
        .select(ENTRY_ID, *PRINTED_ENTRY, "count", "share", "accepted")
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
    shown = found.select(ENTRY_ID, *_SHOWN)
    return {"entries": shown.to_dicts(), "total": len(desk.latest.entries)}


def lemmas(desk: Desk, start: str) -> list[str]:
    return desk.lemmas(start)


def verdicts(desk: Desk) -> dict[str, Decision]:
    return {verdict.key.id: verdict for verdict in desk.verdicts()}


def sentences(desk: Desk, entry: str, start: Place, size: PageSize) -> ClausePage:
    return desk.clause_pages().of_entry(EntryKey.from_id(entry), start, size)


CALLS = (queue, lemmas, verdicts, evidence, sentences, mark, undo)
