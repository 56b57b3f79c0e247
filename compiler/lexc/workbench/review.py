"""The queue of `lexc review`, and verdicts on its entries."""

from typing import Annotated, Any

from pydantic import Field

from lexc import api
from lexc.valency.entries import Decision
from lexc.workbench.clause_pages import ClausePage
from lexc.workbench.desk import Desk
from lexc.workbench.marks import EntryMark, MarkedChange, entry_evidence, put_mark, undo_mark
from lexc.workbench.rules import Place
from lexc.workbench.search import PageSize

_SHOWN = (
    "lemma",
    "frame",
    "category",
    "count",
    "verb_count",
    "share",
    "accepted",
    "reason",
    "attestation",
)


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


def evidence(desk: Desk, lemma: str, frame: str) -> dict[str, Any]:
    return entry_evidence(desk.latest, lemma, frame)


def sentences(desk: Desk, lemma: str, frame: str, start: Place, size: PageSize) -> ClausePage:
    return desk.clause_pages().of_entry(lemma, frame, start, size)


def mark(desk: Desk, mark: EntryMark, seen: Decision | None) -> MarkedChange:
    return put_mark(desk.latest, mark, seen)


def undo(desk: Desk, change: MarkedChange) -> None:
    undo_mark(desk.latest, change)


CALLS = (queue, lemmas, verdicts, evidence, sentences, mark, undo)
