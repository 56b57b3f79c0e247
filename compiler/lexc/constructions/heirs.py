"""Sass's method for one verb: rare skeletons hand their counts down to shorter frames."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import Literal

# A slot is a number whose high bits are its name and whose low bits are its filler, 0 if free.
FILLER_BITS = 32
_FILLER = (1 << FILLER_BITS) - 1
Skeleton = tuple[int, ...]

# These two keep the variants of a clause few, however many slots it has.
MAX_FIXED_IN_VARIANT = 2
MAX_SLOTS = 12


@dataclass(frozen=True)
class SassMethod:
    """`paper` hands down at random and ranks by count; `association` is guided in both."""

    threshold: int = 5
    ranking: Literal["association", "paper"] = "association"
    seed: int = 0


def length(frame: Skeleton) -> int:
    return len(frame) + sum(1 for slot in frame if slot & _FILLER)


def _freed(frame: Skeleton, kept: tuple[int, ...] = ()) -> Skeleton:
    """Free every slot but those at the `kept` places."""
    return tuple(sorted(s if place in kept else s & ~_FILLER for place, s in enumerate(frame)))


def _variants(frame: Skeleton) -> set[Skeleton]:
    fixed = [place for place, slot in enumerate(frame) if slot & _FILLER]
    most = MAX_FIXED_IN_VARIANT if len(frame) <= MAX_SLOTS else 0
    kept = (places for size in range(most + 1) for places in combinations(fixed, size))
    return {frame, *(_freed(frame, places) for places in kept)}


class HandingDown:
    """`counts` has each skeleton of the verb, with its slots sorted."""

    def __init__(self, verb: str, counts: Mapping[Skeleton, int], method: SassMethod) -> None:
        self._method = method
        self._guided = method.ranking == "association"
        self._random = Random(f"{method.seed} {verb}")
        self._slot_counts: Counter[int] = Counter()
        for frame, count in counts.items():
            for slot in set(frame):
                self._slot_counts[slot] += count
        self._start = {frame: self._without_hopeless(frame) for frame in counts}
        self._counts: Counter[Skeleton] = Counter()
        for frame, count in counts.items():
            self._counts[self._start[frame]] += count
        # The list: for each frame, by its hash to save memory, the clauses that it is a variant of.
        self._support: Counter[int] = Counter({hash(()): 0})
        for frame, count in self._counts.items():
            for variant in _variants(frame):
                self._support[hash(variant)] += count
        self._all_free = sorted({_freed(frame) for frame in self._counts})

    def _without_hopeless(self, frame: Skeleton) -> Skeleton:
        """A filler seen less often than the threshold would be freed in the end anyway."""
        if not self._guided:
            return frame
        enough = self._method.threshold
        return tuple(sorted(s if self._slot_counts[s] >= enough else s & ~_FILLER for s in frame))

    def run(self) -> dict[Skeleton, Skeleton]:
        """Return the frame that each skeleton's count ends up in."""
        by_length: dict[int, Counter[Skeleton]] = defaultdict(Counter)
        for frame, count in self._counts.items():
            by_length[length(frame)][frame] = count
        heirs: dict[Skeleton, Skeleton] = {}
        while by_length and (longest := max(by_length)):
            for frame, count in sorted(by_length.pop(longest).items()):
                if count < self._method.threshold:
                    heir = heirs[frame] = self._heir(frame)
                    by_length[length(heir)][heir] += count
        # An heir is shorter, so it was entered later and is resolved first.
        for frame in reversed(heirs):
            heirs[frame] = heirs.get(heirs[frame], heirs[frame])
        return {frame: heirs.get(start, start) for frame, start in self._start.items()}

    def _heir(self, frame: Skeleton) -> Skeleton:
        if len(frame) > MAX_SLOTS:
            options = [_freed(frame)] if length(frame) > len(frame) else self._nearest(frame)
        else:
            options = sorted(set(self._one_shorter(frame))) or self._nearest(frame)
        if self._guided and len(options) > 1:
            merits = list(map(self._merit, options))
            options = [
                option for option, m in zip(options, merits, strict=True) if m == max(merits)
            ]
        return options[0] if len(options) == 1 else self._random.choice(options)

    def _one_shorter(self, frame: Skeleton) -> Iterator[Skeleton]:
        for place, slot in enumerate(frame):
            rest = frame[:place] + frame[place + 1 :]
            if slot & _FILLER:
                # A variant of a frame on the list is on the list.
                yield tuple(sorted((*rest, slot & ~_FILLER)))
            elif hash(rest) in self._support:
                yield rest

    def _nearest(self, frame: Skeleton) -> list[Skeleton]:
        """The longest frames on the list that have only some of these free slots."""
        if len(frame) <= MAX_SLOTS:
            for size in reversed(range(len(frame))):
                if found := {p for p in combinations(frame, size) if hash(p) in self._support}:
                    return sorted(found)
        slots = Counter(frame)
        parts = [(), *(p for p in self._all_free if len(p) < len(frame) and Counter(p) <= slots)]
        longest = max(map(len, parts))
        return [part for part in parts if len(part) == longest]

    def _merit(self, frame: Skeleton) -> tuple[bool, int, int, int]:
        """Prefer a frame that can reach the threshold, then one that keeps its fixed slots."""
        support = self._support.get(hash(frame), 0)
        fixed = [self._slot_counts[slot] for slot in frame if slot & _FILLER]
        return support >= self._method.threshold, len(fixed), support, sum(fixed)
