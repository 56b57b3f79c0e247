"""Merge a headword's uses into patterns with optional and alternative slots.

A pattern starts as the commonest use that is left, and widens by one slot at a time. It *spells*
one frame for each choice among its slots, and each of those is one of its uses.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from lexc.dictionary.minor import obligatory_positions
from lexc.dictionary.slot_kinds import HEAD
from lexc.dictionary.uses import Place, Use

Texts = tuple[str, ...]
# The column in which each slot of a frame stands.
Layout = tuple[int, ...]
# Whether one reading of a word allows two uses, given the positions at which they correspond.
AreOneReading = Callable[[Use, Use, Sequence[tuple[int, int]]], bool]
_MOST_FRAMES = 16


class PatternColumn(NamedTuple):
    choices: tuple[Place, ...]
    optional: bool = False


Columns = tuple[PatternColumn, ...]


@dataclass
class Merged:
    """A growing pattern. Its `attached` uses belong to it, although it does not spell them."""

    columns: Columns
    layouts: dict[Use, Layout]
    attached: list[Use] = field(default_factory=list)

    @classmethod
    def of(cls, use: Use) -> "Merged":
        columns = tuple(PatternColumn((place,)) for place in use.places)
        return cls(columns, {use: tuple(range(len(columns)))})

    @property
    def first(self) -> Use:
        return next(iter(self.layouts))

    @property
    def uses(self) -> list[Use]:
        return [*self.layouts, *self.attached]

    def choice_counts(self) -> Counter[tuple[int, str | None]]:
        """Count the clauses with each choice in each column; None is for leaving it out."""
        counts = Counter[tuple[int, str | None]]()
        for use, layout in self.layouts.items():
            chosen = dict(zip(layout, use.texts, strict=True))
            for column in range(len(self.columns)):
                counts[column, chosen.get(column)] += use.count
        return counts


def merge_uses(uses: Sequence[Use], are_one_reading: AreOneReading) -> list[Merged]:
    """Put each of a headword's uses, which come commonest first, into exactly one pattern."""
    return [Merged.of(uses[0])] if len(uses) == 1 else _Merger(uses, are_one_reading).patterns()


class _Merger:
    def __init__(self, uses: Sequence[Use], are_one_reading: AreOneReading) -> None:
        self._are_one_reading = are_one_reading
        self._left = list(uses)
        self._partners = _partners(uses)

    def patterns(self) -> list[Merged]:
        found = []
        # The lexicographer's merges have the first choice of uses.
        self._left.sort(key=lambda use: not self._partners[use])
        while self._left:
            pattern = Merged.of(self._left.pop(0))
            for use in self._partners[pattern.first]:
                if use in self._left and not self._widen(pattern, use):
                    self._left.remove(use)
                    pattern.attached.append(use)
            while any(self._widen(pattern, use) for use in list(self._left)):
                pass
            found.append(pattern)
        return found

    def _widen(self, pattern: Merged, use: Use) -> bool:
        """Take a use in, with all the others that the wider pattern would spell."""
        if use.words != pattern.first.words:
            return False
        at_hand = {own.texts: own for own in reversed(self._left) if own.words == use.words}
        at_hand |= {own.texts: own for own in pattern.layouts}
        for columns in _wider(pattern, use):
            spelled = _spelled(columns)
            if not spelled or not spelled.keys() <= at_hand.keys():
                continue
            layouts = {own: spelled[own.texts] for own in pattern.layouts}
            layouts |= {at_hand[texts]: layout for texts, layout in spelled.items()}
            if use in layouts and self._may_stand(pattern, columns, layouts):
                self._left = [own for own in self._left if own not in layouts]
                pattern.columns = columns
                pattern.layouts = layouts
                return True
        return False

    def _may_stand(self, pattern: Merged, columns: Columns, layouts: dict[Use, Layout]) -> bool:
        for use, layout in layouts.items():
            if any(columns[layout[at]].optional for at in obligatory_positions(use)):
                return False
        asked = self._partners[pattern.first]
        unasked = [use for use in layouts if use not in pattern.layouts and use not in asked]
        if unasked and any(use.verdict and use.verdict.split for use in layouts):
            return False
        return all(not self._partners[use] and self._fits(use, layouts, pattern) for use in unasked)

    def _fits(self, use: Use, layouts: dict[Use, Layout], pattern: Merged) -> bool:
        """Compare a new use with each of the pattern's that it differs from in one slot."""
        columns = dict(zip(layouts[use], use.texts, strict=True))
        for other in pattern.layouts:
            if (other.gloss, _place(other)) != (use.gloss, _place(use)):
                return False
            shared = [
                (at, layouts[use].index(column))
                for at, column in enumerate(layouts[other])
                if columns.get(column) == other.texts[at]
            ]
            is_neighbour = len(shared) + 1 == max(len(other.texts), len(use.texts))
            if is_neighbour and not self._are_one_reading(other, use, shared):
                return False
        return True


def _place(use: Use) -> str | None:
    return use.verdict.place if use.verdict else None


def _wider(pattern: Merged, use: Use) -> Iterator[Columns]:
    """Yield each change of one column by which the pattern would spell a use."""
    columns = pattern.columns

    def changed(column: int, new: PatternColumn) -> Columns:
        return (*columns[:column], new, *columns[column + 1 :])

    for old, layout in pattern.layouts.items():
        for at in _single_changes(old.texts, use.texts):
            if len(old.texts) > len(use.texts):
                if old.places[at].kind != HEAD:
                    yield changed(layout[at], columns[layout[at]]._replace(optional=True))
                continue
            place = use.places[at]
            if len(old.texts) == len(use.texts):
                column = columns[layout[at]]
                if HEAD not in (place.kind, old.places[at].kind):
                    yield changed(layout[at], column._replace(choices=(*column.choices, place)))
            elif place.kind != HEAD:
                start = layout[at - 1] + 1 if at else 0
                end = layout[at] if at < len(layout) else len(columns)
                for gap in range(start, end + 1):
                    yield (*columns[:gap], PatternColumn((place,), True), *columns[gap:])


def _single_changes(old: Texts, new: Texts) -> list[int]:
    """List the positions at which one slot more, less or other makes `new` of `old`, last first."""
    in_old = len(old) >= len(new)
    in_new = len(new) >= len(old)
    if abs(len(old) - len(new)) > 1:
        return []
    return [
        at
        for at in reversed(range(max(len(old), len(new))))
        if old[:at] == new[:at] and old[at + in_old :] == new[at + in_new :]
    ]


def _partners(uses: Sequence[Use]) -> dict[Use, list[Use]]:
    """For each use, the others that a chain of the lexicographer's merges joins it to."""
    judged = {use.frame: use for use in uses if use.verdict or not use.idiom}
    groups = {use: {use} for use in uses}
    for use in uses:
        other = judged.get(use.verdict.merge or "") if use.verdict else None
        if other:
            joined = groups[use] | groups[other]
            groups |= dict.fromkeys(joined, joined)
    found: dict[Use, list[Use]] = defaultdict(list)
    for use in uses:
        for other in groups[use] - {use}:
            found[other].append(use)
    return found


def _spelled(columns: Columns) -> dict[Texts, Layout] | None:
    """None if there are too many frames to take in, or if one can be read in two ways."""
    options: list[list[tuple[tuple[str, int], ...]]] = []
    for at, column in enumerate(columns):
        options.append([((place.text, at),) for place in column.choices])
        if column.optional:
            options[-1].append(())
    frames = [[slot for chosen in one for slot in chosen] for one in product(*options)]
    found = {tuple(text for text, _ in slots): tuple(at for _, at in slots) for slots in frames}
    return found if len(found) == len(frames) <= _MOST_FRAMES else None
