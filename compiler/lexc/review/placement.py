"""Decide which entry of today each edit is about. An edit follows its clauses, not a name."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lexc.match.entry_key import EntryKey
from lexc.review.clause_index import ClauseIndex, NamedClause
from lexc.review.log import Edit, Log, Part, Sample, SampledEntry
from lexc.valency.entries import Decision

# Clauses move together if this share of them does. A sum of estimates may fall just short of it.
_TOGETHER = 0.9 - 1e-9
_PLACES_NAMED = 3
_EDITED = "edited"


class Topic(NamedTuple):
    """One thing on which people can differ. `clause` is the key of an example.

    With a `sense`, it is about the entry in that sense, or with no frame, about the sense.
    """

    key: EntryKey
    part: Part
    clause: str | None = None
    sense: str | None = None

    @classmethod
    def of(
        cls, key: EntryKey, part: Part, example: str | None, sense: str | None = None
    ) -> "Topic":
        name, clause = Decision.cited(example or "")
        return cls(key, part, clause or name or None, sense)


@dataclass(frozen=True)
class Placed:
    """An edit at an entry of today, with its `value` and `example` in today's names.

    `doubt` says why it needs another look. One that no longer `applies` is only listed, because
    other clauses have its entry's name. An entry `is_held` if it has clauses that were rejected
    as part of another.
    """

    edit: Edit
    key: EntryKey
    value: str | None
    example: str | None = None
    doubt: str | None = None
    applies: bool = True
    is_held: bool = False

    @classmethod
    def by_name(cls, edit: Edit) -> "Placed":
        return cls(edit, edit.key, edit.value, edit.example, edit.doubt)

    @property
    def topic(self) -> Topic:
        return Topic.of(self.key, self.edit.part, self.example, self.edit.sense)


class Placement:
    """Places a log's edits among the clauses of an index."""

    def __init__(self, log: Log, edits: Sequence[Edit], index: ClauseIndex) -> None:
        self._edits = edits
        self._index = index
        wanted = {edit.given_on for edit in edits}
        self._samples = {name: log.samples[name] for name in log.samples if name in wanted}
        self._flows = index.flows(self._samples.values())
        # For each clause, whether it was edited, and the decisions on it.
        self._marks: dict[str, set[str]] = defaultdict(set)
        for edit in edits:
            if edit.value:
                marks = {_EDITED, edit.value} if edit.part == "decision" else {_EDITED}
                for clause in self._clauses_of(edit):
                    self._marks[clause] |= marks
        cited = [Decision.cited(edit.example) for edit in edits if edit.example]
        self._examples = index.locate({key for _, key in cited if key})
        self._sentences = index.named({name for name, key in cited if key not in self._examples})

    def __iter__(self) -> Iterator[Placed]:
        for edit in self._edits:
            placed = self._at_home(edit)
            if edit.example:
                yield from self._with_its_sentence(placed)
                continue
            yield self._with_its_partner(placed) if edit.part == "merge" else placed
            if (edit.part, edit.value) == ("decision", "reject"):
                yield from self._held(placed)

    def _clauses_of(self, edit: Edit) -> list[str]:
        sample = self._samples.get(edit.given_on or "")
        entry = sample and _entry_in(sample, edit.frame)
        return entry.clauses.split() if entry else []

    def _marks_of(self, entry: SampledEntry) -> set[str]:
        """What was said of at least half of an entry's clauses."""
        clauses = entry.clauses.split()
        counts = Counter(mark for clause in clauses for mark in self._marks.get(clause, ()))
        return {mark for mark, count in counts.items() if 2 * count >= len(clauses)}

    def _size(self, sample: Sample, key: EntryKey) -> float:
        """How many of an entry's clauses were there for the editor to see."""
        traced = sum(self._flows[sample.id].into.get(key, {}).values())
        if sample.corpus == self._index.corpus:
            return max(traced, self._index.counts.get(key, 0))
        return traced

    def _destination(self, sample: Sample, frame: str) -> EntryKey | None:
        """The entry that an entry's clauses went to, if they went together."""
        out = self._flows[sample.id].out.get(frame, {})
        return next((key for key in out if out[key] >= _TOGETHER * sum(out.values())), None)

    def _heir(self, sample: Sample, frame: str) -> EntryKey | None:
        """The destination, unless it also has clauses that were judged otherwise, or not at all."""
        destination = self._destination(sample, frame)
        if destination is None:
            return None
        sources = self._flows[sample.id].into[destination]
        entries = {entry.frame: entry for entry in sample.entries if entry.frame in sources}
        alike = sources[frame]
        if len(sources) > 1:
            marks = {source: self._marks_of(entries[source]) for source in sources}
            alike = sum(sources[source] for source in sources if marks[source] == marks[frame])
        return destination if alike >= _TOGETHER * self._size(sample, destination) else None

    def _at_home(self, edit: Edit) -> Placed:
        """An edit that cannot follow its clauses stays under its name."""
        placed = Placed.by_name(edit)
        sample = self._samples.get(edit.given_on or "")
        if sample is None or _entry_in(sample, edit.frame) is None:
            return placed
        heir = self._heir(sample, edit.frame)
        if heir:
            return replace(placed, key=heir)
        flows = self._flows[sample.id]
        out = flows.out[edit.frame]
        if not out and edit.key not in flows.into:
            return placed
        stayed = out.get(edit.key, 0)
        if edit.key not in self._index.counts:
            applies = True
        elif edit.value == "reject":
            applies = stayed > 0 and 2 * stayed >= self._size(sample, edit.key)
        else:
            applies = stayed > 0
        doubt = _what_happened(edit.key, out) if edit.value else edit.doubt
        return replace(placed, doubt=doubt, applies=applies)

    def _held(self, home: Placed) -> Iterator[Placed]:
        """Rejected clauses never make an accepted entry unasked."""
        edit = home.edit
        sample = self._samples.get(edit.given_on or "")
        if sample is None:
            return
        for key in self._flows[sample.id].out.get(edit.frame, ()):
            is_home = key == home.key and home.applies
            if not (is_home or self._was_accepted(sample, key)):
                doubt = f"it has clauses of the rejected {edit.key}"
                yield Placed(edit, key, edit.value, doubt=doubt, is_held=True)

    def _was_accepted(self, sample: Sample, key: EntryKey) -> bool:
        """Whether an entry carries on one that was accepted, whatever else has joined it."""
        flows = self._flows[sample.id]
        sources = flows.into[key]
        if key.lemma != sample.lemma and 2 * sum(sources.values()) < self._index.counts[key]:
            # The sample knows nothing of that word's own clauses, which are the greater part.
            return True
        for entry in sample.entries:
            if 2 * sources.get(entry.frame, 0) > sum(flows.out[entry.frame].values()):
                marks = self._marks_of(entry)
                if "accept" in marks or (entry.accepted and "reject" not in marks):
                    return True
        return False

    def _with_its_partner(self, placed: Placed) -> Placed:
        sample = self._samples.get(placed.edit.given_on or "")
        partner = self._destination(sample, placed.value) if sample and placed.value else None
        if partner is None:
            return placed
        if partner.lemma != placed.key.lemma:
            doubt = f"it was merged with {partner.frame}, which is now of {partner.lemma}"
            return replace(placed, doubt=placed.doubt or doubt)
        return replace(placed, value=partner.frame)

    def _with_its_sentence(self, home: Placed) -> Iterator[Placed]:
        """A sentence is known by its words, and once one of those is corrected, by its name."""
        home = replace(home, doubt=home.edit.doubt, applies=True)
        name, clause_key = Decision.cited(home.example or "")
        if clause_key and clause_key in self._examples:
            places = self._examples[clause_key]
            yield home if home.key in places else replace(home, key=places[0])
            return
        clauses = _likeliest(self._sentences[name], home)
        for clause in clauses:
            yield replace(home, key=clause.entry, example=f"{name} #{clause.key}")
        if not clauses:
            yield home


def _entry_in(sample: Sample, frame: str) -> SampledEntry | None:
    return next((entry for entry in sample.entries if entry.frame == frame), None)


def _what_happened(key: EntryKey, out: dict[EntryKey, float]) -> str:
    if not out:
        return "its clauses are gone, and those of other entries have its name"
    if list(out) == [key]:
        return "the clauses of other entries have joined it"
    others = sorted(out.keys() - {key}, key=lambda other: (-out[other], other))
    return f"its clauses went to {', '.join(map(str, others[:_PLACES_NAMED]))}"


def _likeliest(clauses: list[NamedClause], home: Placed) -> list[NamedClause]:
    """Choose among a sentence's clauses. A ban would rather hide too much than too little."""
    of_entry = [clause for clause in clauses if clause.entry == home.key]
    if home.edit.part == "sense":
        # The sentence may have several clauses of the verb, and each in another sense.
        return of_entry if len(of_entry) == 1 else []
    if of_entry or home.value == "pin":
        return of_entry
    return [clause for clause in clauses if clause.entry.lemma == home.key.lemma] or clauses
