"""The verdicts that hold now, worked out from the log."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from lexc.match.clause_table import MISPARSED
from lexc.match.entry_key import EntryKey
from lexc.review.clause_index import ClauseIndex
from lexc.review.log import Edit, Log, Part, digest_of, unreplaced
from lexc.review.placement import Placed, Placement, Topic
from lexc.valency.entries import Decision

# What sheets and messages call the parts.
COLUMN_OF: dict[Part, str] = {
    "decision": "verdict",
    "note": "note",
    "gloss": "gloss",
    "merge": "merge",
    "split": "split",
    "obligatory": "obligatory slots",
    "place": "place",
    "example": "examples",
    "spelling": "spelling",
    "sense": "sense",
    "roles": "roles",
    "done": "done",
}


@dataclass(frozen=True)
class Conflict:
    """`sides` has each reviewer, and what they said on this `part` of the entry's verdict."""

    key: EntryKey
    part: str
    sides: list[tuple[str, str | None]]

    def __str__(self) -> str:
        return ", ".join(f"{who}: {value or 'undo'}" for who, value in self.sides)


@dataclass(frozen=True)
class Standing:
    """How a topic stands: the `edits` on it, the `value` that holds, and any `conflict`."""

    edits: Sequence[Placed] = ()
    value: str | None = None
    conflict: Conflict | None = None
    doubts: Sequence[str] = ()

    @property
    def holding(self) -> list[Placed]:
        """The edits that say what holds."""
        return [p for p in self.edits if p.applies and p.value and p.value == self.value]


def spelling_topic(lemma: str) -> Topic:
    """A spelling is of a whole headword, so its key has no frame."""
    return Topic(EntryKey(lemma, ""), "spelling")


def done_topic(lemma: str) -> Topic:
    """Its value is the outline of the article that the editor called finished."""
    return Topic(EntryKey(lemma, ""), "done")


class Verdicts:
    """What a log says of the entries that some clauses are in."""

    def __init__(self, log: Log, index: ClauseIndex) -> None:
        self._log = log
        self._index = index
        edits = [edit for edit in log.live() if edit.part != "answer"]
        by_topic: dict[Topic, list[Placed]] = defaultdict(list)
        for placed in Placement(log, edits, index):
            by_topic[placed.topic].append(placed)
        self._by_key: dict[EntryKey, dict[Topic, Standing]] = defaultdict(dict)
        for topic, on_it in by_topic.items():
            self._by_key[topic.key][topic] = self._standing(topic, on_it)

    def __getitem__(self, topic: Topic) -> Standing:
        return self.on(topic.key).get(topic, Standing())

    def on(self, key: EntryKey) -> dict[Topic, Standing]:
        return self._by_key.get(key, {})

    def standings(self) -> Iterator[tuple[Topic, Standing]]:
        for key in sorted(self._by_key):
            yield from self._by_key[key].items()

    def placed(self) -> Iterator[Placed]:
        for standings in self._by_key.values():
            for standing in standings.values():
                yield from standing.edits

    def all(self) -> list[Decision]:
        """Return a verdict for each entry of which anything is said."""
        verdicts = (self.verdict(key) for key in sorted(self._by_key) if key.frame)
        return [verdict for verdict in verdicts if verdict.is_said]

    def state_of(self, key: EntryKey) -> str:
        """Return a digest of all that holds of an entry or a headword."""
        standings = self.on(key).items()
        return digest_of(*sorted(f"{t} {s.value}" for t, s in standings if s.value or s.doubts))

    def outlines(self) -> dict[str, str]:
        """Return the lemmas that are done, each with the outline that its article then had."""
        said = {key.lemma: self[done_topic(key.lemma)].value for key in self._by_key}
        return {lemma: outline for lemma, outline in said.items() if outline}

    def spellings(self) -> dict[str, str]:
        """Return the spelling that each respelt lemma was given. It may be respelt in its turn."""
        said = {key.lemma: self[spelling_topic(key.lemma)].value for key in sorted(self._by_key)}
        return {lemma: spelling for lemma, spelling in said.items() if spelling}

    def verdict(self, key: EntryKey) -> Decision:
        """Put together all that is said of an entry. It may be blank."""
        standings = self.on(key)
        decision = self[Topic(key, "decision")]
        merge = self[Topic(key, "merge")].value
        examples = [p for t, s in standings.items() if t.part == "example" for p in s.holding]
        said = [p.edit for s in standings.values() for p in s.edits if p.value or p.doubt]
        said = sorted(map(self._log.original, said), key=lambda edit: (edit.time, edit.by or ""))
        names = (name for edit in said if edit.by for name in edit.by.split(", "))
        doubts = (doubt for standing in standings.values() for doubt in standing.doubts)
        return Decision.model_construct(
            lemma=key.lemma,
            frame=key.frame,
            decision=decision.value,
            new=any(placed.edit.new for placed in decision.holding),
            merge=None if merge == key.frame else merge,
            gloss=self[Topic(key, "gloss")].value,
            note=self[Topic(key, "note")].value,
            pin=_citations(examples, "pin"),
            ban=_citations(examples, "ban"),
            misparsed=_citations(examples, MISPARSED),
            split=bool(self[Topic(key, "split")].value),
            obligatory=self[Topic(key, "obligatory")].value,
            place=self[Topic(key, "place")].value,
            roles=self[Topic(key, "roles")].value,
            reviewer=", ".join(dict.fromkeys(names)) or None,
            date=date.fromisoformat(said[-1].time[:10]) if said and said[-1].time else None,
            review=" | ".join(dict.fromkeys(doubts)) or None,
            unsettled=tuple(sorted({COLUMN_OF[t.part] for t, s in standings.items() if s.doubts})),
        )

    def to_review(self) -> list[Decision]:
        """Return those that no longer fit their entries, with the reason as `review`."""
        verdicts = self.all()
        of_headwords = (self.verdict(key) for key in sorted(self._by_key) if not key.frame)
        disputed = [verdict for verdict in of_headwords if verdict.review]
        if not verdicts:
            return disputed
        present = self._index.counts.keys() | {verdict.key for verdict in verdicts if verdict.new}
        cited = (Decision.cited(example) for v in verdicts for example in (*v.pin, *v.ban))
        found = self._index.locate({clause for _, clause in cited if clause})

        def absence(verdict: Decision) -> str | None:
            if verdict.key not in present:
                return "no clause has this entry"
            if verdict.merge and (verdict.lemma, verdict.merge) not in present:
                return f"it is merged with {verdict.merge}, which no clause has"
            for kind, examples in (("pinned", verdict.pin), ("banned", verdict.ban)):
                for name, clause in map(Decision.cited, examples):
                    if clause not in found:
                        return f"the corpus lacks its {kind} sentence {name}"
            return None

        reviewed = (v.changed(review=v.review or absence(v)) for v in verdicts)
        return [*disputed, *(verdict for verdict in reviewed if verdict.review)]

    def moved_since(self, earlier: "Verdicts | None") -> list[tuple[EntryKey, EntryKey]]:
        """Return the entries whose verdicts went to another, by default since they were given."""
        before = {p.edit.id: p.key for p in earlier.placed() if not p.is_held} if earlier else {}
        moves = {
            (before.get(placed.edit.id, placed.edit.key), placed.key)
            for placed in self.placed()
            if placed.value and not placed.is_held
        }
        return sorted((old, new) for old, new in moves if old != new)

    def _standing(self, topic: Topic, edits: list[Placed]) -> Standing:
        direct = [placed for placed in edits if not placed.is_held]
        if any(placed.value and placed.applies for placed in direct):
            # Someone has judged this very entry.
            edits = direct
        counted = [placed for placed in edits if placed.applies]
        if any(placed.value and not placed.doubt for placed in counted):
            counted = [placed for placed in counted if not placed.doubt]
        said = [placed for placed in counted if placed.value]
        values = list(dict.fromkeys(placed.value for placed in said))
        if topic.part == "note":
            values = ["; ".join(map(str, values))] if values else []
        if topic.part == "done":
            # Whoever looked last has seen the most.
            return Standing(edits, edits[-1].value)
        sides = [placed for placed in counted if placed.value or self._objects(placed.edit, said)]
        conflict = None
        value = values[0] if values else None
        if topic.part != "note" and len({placed.value for placed in sides}) > 1:
            conflict = self._conflict(topic, sides)
            value = self._as_it_was(sides)
            if topic.clause and value is None and "ban" in values:
                value = "ban"
        doubts = [self._worded(placed, value) for placed in edits if placed.doubt]
        if conflict:
            doubts.append(f"reviewers differ on the {conflict.part}: {conflict}")
        return Standing(edits, value, conflict, doubts)

    def _objects(self, withdrawal: Edit, said: Sequence[Placed]) -> bool:
        """Whether a withdrawal is at odds with an edit that someone made without seeing it."""
        if withdrawal.origin and withdrawal.origin.kind == "recipe":
            return False
        ancestors = self._log.ancestors(withdrawal)
        return any(
            placed.edit.id in withdrawal.disputes
            or withdrawal.id in placed.edit.disputes
            or not ancestors.isdisjoint(self._log.ancestors(placed.edit))
            for placed in said
        )

    def _conflict(self, topic: Topic, sides: Sequence[Placed]) -> Conflict:
        named = [(self._log.original(p.edit).by or "the recipe", p.value) for p in sides]
        return Conflict(topic.key, COLUMN_OF[topic.part], list(dict.fromkeys(named)))

    def _as_it_was(self, sides: Sequence[Placed]) -> str | None:
        """While people differ, neither wins: what held before they did still holds."""
        ids = {placed.edit.id for placed in sides}
        first = {placed.value for placed in sides if ids.isdisjoint(placed.edit.disputes)}
        if len(first) == 1:
            return first.pop()
        shared = set.intersection(*(self._log.ancestors(placed.edit) for placed in sides))
        values = {edit.value for edit in unreplaced(self._log.edits[name] for name in shared)}
        return values.pop() if len(values) == 1 else None

    def _worded(self, placed: Placed, value: str | None) -> str:
        part = placed.edit.part
        if not placed.value or (placed.applies and (placed.value == value or part == "note")):
            return str(placed.doubt)
        said = placed.value if part == "decision" else f"{part} ‘{placed.value}’"
        return f"an earlier {said} is not applied, as {placed.doubt}"


def _citations(examples: Sequence[Placed], mark: str) -> tuple[str, ...]:
    cited = {p.example for p in examples if p.example and p.value == mark}
    return tuple(sorted(cited))
