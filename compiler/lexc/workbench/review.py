"""The queue of `lexc review`, and a reviewer's marks, none of which replaces one not seen."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import polars as pl
from pydantic import BaseModel, Field

from lexc import api
from lexc.dictionary.progress import outline
from lexc.errors import ConflictError, LexcError
from lexc.lexicon.headwords import ranked_examples
from lexc.lexicon.version import Version
from lexc.match.entry_key import ENTRY_ID, PRINTED_ENTRY, EntryKey
from lexc.report.examples import example_data
from lexc.review import history
from lexc.review.ledger import (
    EntryChanges,
    Ledger,
    known_key,
    ledger_of,
    record_changes,
    record_example,
    record_roles,
    record_spelling,
    record_split,
    record_verdict,
    require_unchanged,
)
from lexc.review.placement import Topic
from lexc.review.senses import known_sense, record_sense, record_sense_gloss, record_sense_name
from lexc.review.verdicts import done_topic
from lexc.valency.entries import Decision
from lexc.workbench.clause_pages import ClausePage, cited
from lexc.workbench.desk import Desk
from lexc.workbench.rules import Place
from lexc.workbench.search import PageSize

_COUNTS = ("count", "verb_count", "share", "attestation")
_SUGGESTED = 20
SHOWN = (*PRINTED_ENTRY, "category", *_COUNTS, "accepted", "reason")


class EntryMark(BaseModel):
    """What an editor says of one part of an `entry`, which is given by its id.

    An empty `value` withdraws the part. That of `pin`, `ban`, `misparsed` or `unmark` is a
    citation. The parts from `assign` on are of a whole headword: its `sentences` get a sense, one
    `sense` gets a name or gloss, or the word is respelt or done.
    """

    entry: str
    part: Literal[
        "decision",
        "note",
        "gloss",
        "merge",
        "split",
        "place",
        "obligatory",
        "roles",
        "pin",
        "ban",
        "misparsed",
        "unmark",
        "assign",
        "sense name",
        "sense gloss",
        "spelling",
        "done",
    ]
    value: str
    sense: str | None = None
    sentences: list[str] = []


@dataclass(frozen=True)
class MarkedChange:
    """The verdicts that a mark changed, as they were and are, by the id of their entry.

    One that is blank says nothing. `edits` has the ids of the edits behind what was, and `states`
    tells whether anything has been said since.
    """

    before: dict[str, Decision]
    after: dict[str, Decision]
    edits: dict[str, list[str]]
    states: dict[str, str]


def _version(desk: Desk, as_edited: bool) -> Version:
    """A word's page has the entries of the next build, and the queue those of the latest."""
    return desk.next_version()[0].counted if as_edited else desk.latest


def mark(
    desk: Desk, mark: EntryMark, seen: Decision | None, as_edited: bool = False
) -> MarkedChange:
    """Record a mark. `seen` is the entry's verdict as the reviewer had it before them."""
    marked = EntryKey.from_id(mark.entry)
    with ledger_of(_version(desk, as_edited)) as ledger:
        if marked.frame:
            require_unchanged(ledger, seen or Decision(**marked._asdict()))
            _record(ledger, known_key(ledger, marked), mark)
        else:
            _record_of_headword(desk, ledger, marked.lemma, mark)
    return _change_by(ledger)


def settle(desk: Desk, entry: str, edits: list[str], value: str | None) -> MarkedChange:
    with ledger_of(desk.latest) as ledger:
        history.settle(ledger, EntryKey.from_id(entry), edits, value)
    return _change_by(ledger)


def _change_by(ledger: Ledger) -> MarkedChange:
    before = ledger.verdicts
    after = ledger.verdicts_afterwards()
    change = MarkedChange({}, {}, {}, {})
    for key in ledger.keys_edited:
        standings = before.on(key).values()
        change.edits[key.id] = [p.edit.id for standing in standings for p in standing.edits]
        change.states[key.id] = after.state_of(key)
        if key.frame and before.verdict(key) != after.verdict(key):
            change.before[key.id] = before.verdict(key)
            change.after[key.id] = after.verdict(key)
    return change


def undo(desk: Desk, change: MarkedChange, as_edited: bool = False) -> None:
    """Bring back what was said before, with its reviewers and dates."""
    with ledger_of(_version(desk, as_edited)) as ledger:
        for verdict in change.after.values():
            require_unchanged(ledger, verdict)
        for entry, state in change.states.items():
            key = EntryKey.from_id(entry)
            if ledger.verdicts.state_of(key) != state:
                raise ConflictError(f"`{str(key).strip()}` has meanwhile been edited again")
            ledger.restore(key, change.edits.get(entry, []))


def _record(ledger: Ledger, key: EntryKey, mark: EntryMark) -> None:
    match mark.part, mark.value:
        case "decision", "accept" | "reject" | "" as word:
            decision: Any = word or None
            record_verdict(ledger, key, decision)
        case "note", note:
            ledger.say(Topic(key, "note"), note or None)
        case "split", word:
            record_split(ledger, key, bool(word))
        case "roles", roles:
            record_roles(ledger, key, roles, mark.sense)
        case "gloss" | "merge" | "place" | "obligatory" as part, text:
            changes: dict[str, Any] = {part: text}
            record_changes(ledger, key, EntryChanges(**changes))
        case "pin" | "ban" | "misparsed" | "unmark" as part, example:
            record_example(ledger, key, example, None if part == "unmark" else part)
        case _:
            raise LexcError(f"`{mark.value}` is no verdict")


def _record_of_headword(desk: Desk, ledger: Ledger, lemma: str, mark: EntryMark) -> None:
    match mark.part, mark.sense:
        case "assign", _:
            record_sense(ledger, lemma, mark.sentences, mark.value)
        case "sense name", str(sense):
            record_sense_name(ledger, lemma, known_sense(ledger, lemma, sense), mark.value)
        case "sense gloss", str(sense):
            record_sense_gloss(ledger, lemma, known_sense(ledger, lemma, sense), mark.value)
        case "spelling", _:
            record_spelling(ledger, lemma, mark.value)
        case "done", _:
            upcoming, said = desk.next_version()
            signed = outline(upcoming.articles(said, [lemma])) if mark.value else None
            ledger.say(done_topic(lemma), signed)
        case _:
            raise LexcError(f"a headword has no {mark.part}")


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
    shown = found.select(ENTRY_ID, *SHOWN)
    return {"entries": shown.to_dicts(), "total": len(desk.latest.entries)}


def lemmas(desk: Desk, start: str) -> list[str]:
    """Return those that fit best, and of these the commonest."""
    counts = desk.latest.entries.group_by("lemma").agg(pl.sum("count"))
    found = counts.join(desk.finder(desk.latest).ranks(start), "lemma")
    return found.sort("rank", -pl.col("count"), "lemma")["lemma"].head(_SUGGESTED).to_list()


def verdicts(desk: Desk, as_edited: bool = False) -> dict[str, Decision]:
    said = desk.next_version()[1].all() if as_edited else desk.verdicts()
    return {verdict.key.id: verdict for verdict in said}


def sentences(desk: Desk, entry: str, start: Place, size: PageSize) -> ClausePage:
    return desk.clause_pages().of_entry(EntryKey.from_id(entry), start, size)


CALLS = (queue, lemmas, verdicts, evidence, sentences, mark, settle, undo)
