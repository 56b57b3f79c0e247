"""Classify frames by a pack's `frame` definitions, and pair those that alternate."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from lexc.arrays import SchemaDict
from lexc.model.frames import SLOT_SEPARATOR, Shape, split_slot
from lexc.model.rules import FrameRule, RuleSet

_PAIR_SCHEMA: SchemaDict = {
    "alternation": pl.String,
    "shape": pl.String,
    "other": pl.String,
    "roles": pl.List(pl.String),
    "other_roles": pl.List(pl.String),
}


@dataclass(frozen=True)
class Membership:
    """A frame as a member of a family: the thematic role of each slot, `V` included."""

    family: str
    roles: tuple[str | None, ...]


class Inventory:
    def __init__(self, rules: RuleSet, shapes: Iterable[str]) -> None:
        self._rules = rules
        self._types = {frame.name: _types_of(frame) for frame in rules.frames}
        self.memberships = {
            shape: list(self._classify(tuple(shape.split(SLOT_SEPARATOR)))) for shape in shapes
        }

    def families(self) -> pl.DataFrame:
        """Return each `shape` with its first `family` and `roles`, and `classified`."""
        rows = [
            (shape, found[0].family, found[0].roles, True)
            if found
            else (shape, None, None, not self._rules.frames)
            for shape, found in self.memberships.items()
        ]
        schema: SchemaDict = {"shape": pl.String, "family": pl.String, "roles": pl.List(pl.String)}
        return pl.DataFrame(rows, {**schema, "classified": pl.Boolean}, orient="row")

    def alternating_pairs(self) -> pl.DataFrame:
        """Pair each `shape` with each `other` that it alternates with.

        Slots with no role take no part in an alternation, so both frames must have the same.
        """
        members: dict[str, dict[Shape, list[tuple[str, Membership]]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for shape, memberships in self.memberships.items():
            for member in memberships:
                slots = zip(shape.split(SLOT_SEPARATOR), member.roles, strict=True)
                rest = tuple(sorted(slot for slot, role in slots if role is None))
                members[member.family][rest].append((shape, member))
        rows = [
            (alternation.name, shape, other, member.roles, other_member.roles)
            for alternation in self._rules.alternations
            for rest, found in members[alternation.frames[0]].items()
            for shape, member in found
            for other, other_member in members[alternation.frames[1]].get(rest, ())
            if shape != other
        ]
        return pl.DataFrame(rows, _PAIR_SCHEMA, orient="row")

    def _classify(self, shape: Shape) -> Iterator[Membership]:
        types = {split_slot(slot)[0] for slot in shape}
        for frame in self._rules.frames:
            allowed = self._types[frame.name]
            if (allowed is None or types <= allowed) and (roles := frame.roles(shape)):
                yield Membership(frame.name, tuple(roles))


def _types_of(frame: FrameRule) -> set[str] | None:
    """The slot types that a family allows, as a quick first test; None if it allows any."""
    if not all(item.symbols for item in frame.sequence):
        return None
    return {symbol.type for item in frame.sequence for symbol in item.symbols}
