"""Patterns over frames, which repairs, constraints and frame definitions share."""

import re
from collections.abc import Iterator, Sequence

from lexc.model.patterns import Frozen, Values

VERB_POSITION = "V"
NO_SLOT = "_"
# Stands between the two verbs, and the two frames, of a bilingual entry.
JOINT = "↔"

# A frame as a tuple of printed slots, such as ("NP", "V", "PP(out of)").
Shape = tuple[str, ...]

# Joins a frame's slots in tables. Unlike a space, it cannot be part of a marker.
SLOT_SEPARATOR = "\t"


def shape_of(frame: str) -> Shape:
    """Split a frame as people write it."""
    frame = re.sub(r"\s+\)", ")", re.sub(r"\s*\(\s*", "(", frame))
    return tuple(re.findall(r"[^\s(]+(?:\(.*?\)(?=\s|$))?", frame))


def split_slot(slot: str) -> tuple[str, str | None]:
    """Return a printed slot's type and marker."""
    slot_type, bracket, marker = slot.partition("(")
    return slot_type, marker[:-1] if bracket else None


class Symbol(Frozen):
    """A slot type. Without `markers`, any marker will do; if `negated`, any but those."""

    type: str
    markers: Values | None = None
    negated: bool = False

    def accepts(self, slot: str) -> bool:
        slot_type, marker = split_slot(slot)
        if slot_type != self.type:
            return False
        return self.markers is None or (marker in self.markers) != self.negated


class Item(Frozen):
    """One place in a frame pattern. With no symbols it is `...`, which takes any slot."""

    symbols: tuple[Symbol, ...] = ()
    optional: bool = False
    repeats: bool = False
    role: str | None = None

    def accepts(self, slot: str) -> bool:
        return not self.symbols or any(symbol.accepts(slot) for symbol in self.symbols)


GAP = Item(optional=True, repeats=True)


def align(items: Sequence[Item], shape: Shape) -> list[list[Item]] | None:
    """Match a whole frame. Return, for each slot, the items that take it in some match."""
    ahead = list(_reachable(items, shape))
    if len(items) not in ahead[-1]:
        return None
    behind = list(_reachable(items[::-1], shape[::-1]))[::-1]
    last = len(items) - 1
    return [
        [
            item
            for index, item in enumerate(items)
            if index in ahead[at] and last - index in behind[at + 1] and item.accepts(slot)
        ]
        for at, slot in enumerate(shape)
    ]


def _reachable(items: Sequence[Item], shape: Shape) -> Iterator[set[int]]:
    """Before each slot and after the last, yield the items that may come next."""

    def skipping_optional(states: set[int]) -> set[int]:
        for index, item in enumerate(items):
            if index in states and item.optional:
                states.add(index + 1)
        return states

    states = skipping_optional({0})
    yield states
    for slot in shape:
        taking = [i for i in states if i < len(items) and items[i].accepts(slot)]
        states = skipping_optional(
            {i + 1 for i in taking} | {i for i in taking if items[i].repeats}
        )
        yield states
