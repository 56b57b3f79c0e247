"""Record what a lexicographer says of an entry."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal
from unicodedata import normalize

from lexc.errors import ConflictError, LexcError, did_you_mean, listed
from lexc.lexicon.headwords import known_frame, known_verb
from lexc.lexicon.version import Version
from lexc.match.entry_key import EntryKey
from lexc.model.frames import VERB_SLOT, Frame
from lexc.review.clause_index import clauses_named, index_of, samples_of
from lexc.review.log import (
    Edit,
    Log,
    Origin,
    Sample,
    open_log,
    reviewer_name,
    stamp_now,
    unreplaced,
)
from lexc.review.placement import Placed, Topic
from lexc.review.recipe_verdicts import read_recipe_into
from lexc.review.verdicts import Verdicts, spelling_topic
from lexc.system.shell import shell_command
from lexc.valency.entries import MINOR, PLACES, Decision


class Ledger:
    """Adds edits to a log, in terms of one version's entries.

    `verdicts` stay as they were at the start, so edits made together do not see each other.
    """

    def __init__(self, log: Log, version: Version, reviewer: str | None = None) -> None:
        self.version = version
        self.verdicts = Verdicts(log, index_of(version))
        self._log = log
        self._reviewer = reviewer_name(reviewer)
        self._samples: dict[str, Sample] = {}
        self._answered: dict[Topic, set[str | None]] = {}
        self._replaced: set[str] = set()

    def prepare_for(self, lemmas: Collection[str]) -> None:
        """Sample the clauses of many words at once, which is quicker than for each edit."""
        self._samples |= samples_of(self.version, lemmas)

    def _sample(self, lemma: str) -> Sample:
        if lemma not in self._samples:
            self.prepare_for([lemma])
        return self._samples[lemma]

    def put(
        self,
        topic: Topic,
        value: str | None,
        seen: Sequence[Placed],
        also_replaces: Sequence[str] = (),
        **fields: Any,
    ) -> Edit:
        """Add an edit in place of those that its author has `seen` and does not simply share."""
        is_new = fields.get("new", False)
        # A verdict on an entry that is held leaves the verdict on the other entry standing.
        overruled = [
            placed.edit.id
            for placed in seen
            if (placed.doubt or (placed.value, placed.edit.new) != (value, is_new))
            and not (placed.is_held and value)
        ]
        fields = {"by": self._reviewer, **stamp_now(), **fields}
        edit = Edit(
            **topic.key._asdict(),
            part=topic.part,
            sense=topic.sense,
            value=value,
            replaces=tuple(dict.fromkeys([*overruled, *also_replaces])),
            **fields,
        )
        self._log.add(edit, self._sample(topic.key.lemma))
        self._answered.setdefault(topic, set()).add(value)
        self._replaced.update(overruled)
        return edit

    @property
    def keys_edited(self) -> list[EntryKey]:
        return list(dict.fromkeys(topic.key for topic in self._answered))

    def was_last_read(self, origin: Origin) -> bool:
        """Whether a cell said the same when it was last read."""
        last = unreplaced(self._log.read_from(origin.place))
        return any(edit.origin == origin for edit in last[-1:])

    def verdicts_afterwards(self) -> Verdicts:
        return Verdicts(self._log, index_of(self.version))

    def say(self, topic: Topic, value: str | None, **fields: Any) -> None:
        """Overrule all that is said on a topic, unless that would change nothing."""
        standing = self.verdicts[topic]
        authors = {self._log.original(placed.edit).by for placed in standing.holding}
        is_new = any(placed.edit.new for placed in standing.holding)
        is_same = (standing.value, is_new) == (value, fields.get("new", False))
        if standing.doubts or not is_same or (value and self._reviewer not in authors):
            self.put(topic, value, standing.edits, **fields)

    def accept_for_merge(self, key: EntryKey, **fields: Any) -> None:
        """Only accepted entries are in a pattern, so a merge accepts its two."""
        topic = Topic(key, "decision")
        standing = self.verdicts[topic]
        decisions = self._answered.get(topic, {standing.value})
        if decisions == {"reject"}:
            raise LexcError(f"`{key}` is rejected, so it cannot be merged")
        if decisions == {None} and not standing.conflict:
            self.put(topic, "accept", standing.edits, **fields)

    def restore(self, key: EntryKey, earlier: Sequence[str]) -> None:
        """Bring back the edits with these ids, in place of all others on an entry."""
        standings = self.verdicts.on(key)
        now = {placed.edit.id for standing in standings.values() for placed in standing.edits}
        wanted = [self._log.edits[name] for name in earlier if name in self._log.edits]
        copies = [edit for edit in wanted if edit.id not in now]
        for topic, standing in standings.items():
            later = [placed for placed in standing.edits if placed.edit.id not in earlier]
            on_it = [e for e in copies if Topic.of(key, e.part, e.example, e.sense) == topic]
            replaces = tuple(placed.edit.id for placed in later)
            for edit in on_it:
                self._log.add(self._copy(edit, replaces=replaces))
            if later and not on_it:
                self.put(topic, None, later, example=later[0].example)

    def close(self) -> None:
        """Keep what the new edits were not about, and confirm what a new decision settles."""
        for placed in self.verdicts.placed():
            if not placed.value or placed.topic in self._answered:
                continue
            if placed.edit.id in self._replaced:
                self._carry_on(placed, placed.doubt)
            elif placed.doubt and placed.applies and not placed.is_held:
                is_decided = any(self._answered.get(Topic(placed.key, "decision"), ()))
                if is_decided and placed.key in index_of(self.version).counts:
                    self._carry_on(placed, None)

    def _carry_on(self, placed: Placed, doubt: str | None) -> None:
        """Say an edit again in its author's name, of the entry as it is now."""
        if not placed.applies:
            return
        changes = {"value": placed.value, "example": placed.example, "doubt": doubt}
        copy = self._copy(placed.edit, **placed.key._asdict(), **changes)
        self._log.add(copy, self._sample(placed.key.lemma))

    def _copy(self, edit: Edit, **changes: Any) -> Edit:
        links = {"replaces": (edit.id,), "disputes": (), "repeats": edit.repeats or edit.id}
        signature = {"by": self._reviewer, "origin": None, **stamp_now()}
        return edit.model_copy(update=links | signature | changes)


@contextmanager
def ledger_of(version: Version, reviewer: str | None = None) -> Iterator[Ledger]:
    """All of its edits are saved, or after an error, none."""
    with open_log(version.lexicon) as log:
        read_recipe_into(log)
        ledger = Ledger(log, version, reviewer)
        yield ledger
        ledger.close()


def known_key(ledger: Ledger, typed: EntryKey) -> EntryKey:
    """Return the key of an entry that the version has, or that has a verdict."""
    key = Decision(**typed._asdict()).key
    if not ledger.verdicts.verdict(key).is_said:
        known_frame(ledger.version, key.lemma, key.frame)
    return key


def require_unchanged(ledger: Ledger, seen: Decision) -> None:
    now = ledger.verdicts.verdict(seen.key)
    if now.content != seen.content:
        raise ConflictError(f"`{now.key}` has meanwhile been marked: {now.told()}")


def record_verdict(
    ledger: Ledger,
    typed: EntryKey,
    decision: Literal["accept", "reject"] | None,
    note: str | None = None,
    *,
    new: bool = False,
) -> None:
    """None withdraws the decision, and its note with it."""
    earlier = ledger.verdicts.verdict(Decision(**typed._asdict()).key)
    key = earlier.key
    if decision is None and not earlier.is_said:
        hints = did_you_mean(str(key), (str(verdict.key) for verdict in ledger.verdicts.all()))
        raise LexcError(f"{ledger.version.lexicon} has no verdict on `{key}`", *hints)
    if new and decision == "accept":
        _check_unseen(ledger.version, Frame.parse(key.frame))
    else:
        try:
            known_key(ledger, key)
        except LexcError as error:
            advice = ["`--new` adds an entry that the corpus lacks"] if decision == "accept" else []
            raise LexcError(error.message, *error.hints, *advice) from None
    is_new = (new or earlier.new) and decision == "accept"
    ledger.say(Topic(key, "decision"), decision, new=is_new)
    if decision is None:
        ledger.say(Topic(key, "note"), None)
    elif note is not None:
        ledger.say(Topic(key, "note"), note or None)


def _check_unseen(version: Version, frame: Frame) -> None:
    """A lexicographer may add what the corpus lacks, but a misspelling is not that."""
    # This compiles the rules, for which other commands should not wait.
    from lexc.lexicon.slot_types import slot_types

    types = slot_types(version)
    for slot in frame:
        if slot.type not in types:
            hints = did_you_mean(slot.type, types)
            raise LexcError(f"{version} has no slot of type `{slot.type}`", *hints)
    if frame.head not in frame:
        raise LexcError(f"the frame `{frame}` has no `{VERB_SLOT}`")


@dataclass(frozen=True)
class EntryChanges:
    """What an editor changes in an entry's pattern; None leaves a part as it is.

    `marks` has the mark that each of some sentences gets.
    """

    gloss: str | None = None
    merge: str | None = None
    split: bool | None = None
    obligatory: str | None = None
    place: str | None = None
    roles: str | None = None
    marks: Mapping[str, str | None] = field(default_factory=dict)


def record_changes(ledger: Ledger, key: EntryKey, changes: EntryChanges) -> None:
    if changes.merge and changes.split:
        raise LexcError("an entry cannot be both merged and split")
    if changes.gloss is not None:
        record_gloss(ledger, key, changes.gloss)
    if changes.merge is not None:
        record_merge(ledger, key, changes.merge)
    if changes.split is not None:
        record_split(ledger, key, changes.split)
    if changes.obligatory is not None:
        record_obligatory(ledger, key, changes.obligatory)
    if changes.place is not None:
        record_place(ledger, key, changes.place)
    if changes.roles is not None:
        record_roles(ledger, key, changes.roles)
    for example, mark in changes.marks.items():
        record_example(ledger, key, example, mark)


def record_gloss(ledger: Ledger, key: EntryKey, gloss: str) -> None:
    ledger.say(Topic(key, "gloss"), " ".join(gloss.split()) or None)


def record_merge(ledger: Ledger, key: EntryKey, frame: str) -> None:
    """An empty `frame` withdraws the merge."""
    other = partner(key, known_frame(ledger.version, key.lemma, frame)) if frame else None
    ledger.say(Topic(key, "merge"), other)
    if other:
        for merged in (key.frame, other):
            ledger.say(Topic(key._replace(frame=merged), "split"), None)
        ledger.accept_for_merge(key)
        ledger.accept_for_merge(key._replace(frame=other))


def record_split(ledger: Ledger, key: EntryKey, is_split: bool) -> None:
    """Keep an entry in a pattern of its own. That withdraws its merges."""
    ledger.say(Topic(key, "split"), "yes" if is_split else None)
    for verdict in ledger.verdicts.all() if is_split else ():
        if verdict.lemma == key.lemma and key.frame in (verdict.frame, verdict.merge):
            ledger.say(Topic(verdict.key, "merge"), None)


def record_obligatory(ledger: Ledger, key: EntryKey, slots: str) -> None:
    """`slots` are some of the entry's own, as its frame prints them. None withdraws the mark."""
    wanted = Frame.parse(normalize("NFC", slots))
    present = Frame.parse(key.frame).arguments
    for slot in Counter(wanted) - Counter(present):
        raise LexcError(f"`{key}` has no slot `{slot}`", f"it has {listed(map(str, present))}")
    ledger.say(Topic(key, "obligatory"), str(wanted) or None)


def record_place(ledger: Ledger, key: EntryKey, place: str) -> None:
    if place and not re.fullmatch(PLACES, place):
        raise LexcError(f"`{place}` is no place in an article", f"give a number, or `{MINOR}`")
    ledger.say(Topic(key, "place"), place or None)


def record_roles(ledger: Ledger, key: EntryKey, roles: str, sense: str | None = None) -> None:
    """`roles` are in the order of the entry's slots, or stand in its frame. None withdraws them."""
    frame = Frame.parse(key.frame)
    typed = normalize("NFC", roles)
    written = Frame.parse_with_roles(typed)
    if ":" in typed and str(written) == key.frame:
        typed = " ".join(slot.role or "_" for slot in written.arguments)
    named = frame.given_roles(typed).arguments if typed.strip() else []
    value = " ".join(slot.role or "_" for slot in named)
    ledger.say(Topic(key, "roles", sense=sense), value or None)


def record_spelling(ledger: Ledger, typed: str, spelling: str) -> None:
    """Respell a headword, which joins any that is spelt so. An empty `spelling` withdraws that."""
    lemma = normalize("NFC", typed.strip())
    spelling = normalize("NFC", " ".join(spelling.split()))
    known = ledger.verdicts.spellings()
    if lemma not in known and lemma not in known.values():
        known_verb(ledger.version, lemma)
    if spelling in ("", lemma):
        respelt = [lemma] if lemma in known else [old for old in known if known[old] == lemma]
        if not respelt:
            raise LexcError(f"`{lemma}` has not been respelt")
        for old in respelt:
            ledger.say(spelling_topic(old), None)
        return
    if spelling in known:
        # This is the later word on which of the two is right.
        ledger.say(spelling_topic(spelling), None)
    ledger.say(spelling_topic(lemma), spelling)


def partner(key: EntryKey, frame: str) -> str:
    """Return a frame that an entry is to be merged with, unless it cannot be."""
    if frame == key.frame:
        raise LexcError(f"`{frame}` cannot be merged with itself")
    if Frame.parse(frame).category != Frame.parse(key.frame).category:
        raise LexcError(f"`{frame}` and `{key.frame}` are of different headwords")
    return frame


def record_example(ledger: Ledger, key: EntryKey, named: str, mark: str | None) -> None:
    """Mark a sentence, named by its `sent_id` or in full; None withdraws the mark."""
    for cited in _clauses_cited(ledger, key, named) if mark else _marks_cited(ledger, key, named):
        ledger.say(Topic.of(key, "example", cited), mark, example=cited)


def _marks_cited(ledger: Ledger, key: EntryKey, named: str) -> list[str]:
    name, clause = Decision.cited(named)
    standings = ledger.verdicts.on(key).values()
    marked = {p.example for standing in standings for p in standing.edits if p.value and p.example}
    found = [
        example
        for example in sorted(marked)
        if Decision.cited(example)[0] == name or (clause and example.endswith(clause))
    ]
    if not found:
        raise LexcError(f"`{key}` has no marked sentence `{named}`")
    return [example for example in found if clause and example.endswith(clause)] or found


def _clauses_cited(ledger: Ledger, key: EntryKey, named: str) -> list[str]:
    version = ledger.version
    index = index_of(version)
    name, clause_key = Decision.cited(named)
    if clause_key:
        found = [named] if key in index.locate([clause_key]).get(clause_key, ()) else []
    else:
        clauses = clauses_named(version, [name])[name]
        found = [f"{name} #{clause.key}" for clause in clauses if clause.entry == key]
    if not found:
        listing = shell_command("lexc", "sentences", version.lexicon, key.lemma)
        raise LexcError(
            f"`{key}` has no sentence `{named}`", f"`{listing}` lists them, with their ids"
        )
    return found
