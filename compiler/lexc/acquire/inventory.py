"""Classify frames by a pack's `frame` definitions, and pair those that alternate."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from lexc.arrays import SchemaDict
from lexc.model.frames import SLOT_SEPARATOR, Shape, split_slot
from lexc.model.rules import FrameRule, RuleSet

_ROLES = pl.List(pl.String)


@dataclass(frozen=True)
class Membership:
    """A frame as a member of a family: the thematic role of each slot, `V` included."""

    family: str
    roles: tuple[str | None, ...]


class Inventory:
    """`entries` has the `lemma` and `shape` of each entry."""

    def __init__(self, rules: RuleSet, entries: pl.DataFrame) -> None:
        self._rules = rules
        self._entries = entries.select("lemma", "shape")
        self._types = {frame.name: _types_of(frame) for frame in rules.frames}
        self._known: dict[tuple[str, tuple[int, ...]], list[str | None] | None] = {}
        self._likeness: dict[tuple[str, str], int] = {}
        rows = [
            (shape, member.family, member.roles, _roleless(shape, member))
            for shape in entries["shape"].unique().sort()
            for member in self._classify(tuple(shape.split(SLOT_SEPARATOR)))
        ]
        schema: SchemaDict = {"shape": pl.String, "family": pl.String, "roles": _ROLES}
        members = pl.DataFrame(rows, {**schema, "rest": pl.String}, orient="row").with_row_index()
        open_to = (
            (pl.col("family") != frame.name)
            | (pl.col("lemma").is_in(list(frame.verbs.markers or ())) != frame.verbs.negated)
            for frame in rules.frames
            if frame.verbs is not None
        )
        self._members = self._entries.join(members, on="shape").filter(pl.lit(True), *open_to)

    def families(self) -> pl.DataFrame:
        """Return each entry with its first `family` and `roles`, and `classified`."""
        first = self._members.sort("index").unique(["lemma", "shape"], keep="first")
        return self._entries.join(
            first.drop("index", "rest"), on=["lemma", "shape"], how="left"
        ).with_columns(classified=pl.col("family").is_not_null() | (not self._rules.frames))

    def alternating_pairs(self) -> pl.DataFrame:
        """Pair each verb's `shape` with each `other` of its own that it alternates with.

        Slots with no role take no part in an alternation, so both frames must have the same.
        """
        alternations = pl.DataFrame(
            [(alternation.name, *alternation.frames) for alternation in self._rules.alternations],
            dict.fromkeys(("alternation", "family", "other_family"), pl.String),
            orient="row",
        )
        others = self._members.select(
            "lemma", "rest", other="shape", other_family="family", other_roles="roles"
        )
        return (
            self._members.join(alternations, on="family")
            .join(others, on=["lemma", "rest", "other_family"])
            .filter(pl.col("shape") != pl.col("other"))
            .select("lemma", "alternation", "shape", "other", "roles", "other_roles")
        )

    def _classify(self, shape: Shape) -> Iterator[Membership]:
        types = {split_slot(slot)[0] for slot in shape}
        for frame in self._rules.frames:
            allowed = self._types[frame.name]
            if (allowed is None or types <= allowed) and (roles := self._roles(frame, shape)):
                yield Membership(frame.name, tuple(roles))

    def _roles(self, frame: FrameRule, shape: Shape) -> list[str | None] | None:
        """Frames whose slots the same items accept, such as `PP(in)` and `PP(on)`, fit alike."""
        for slot in shape:
            if (frame.name, slot) not in self._likeness:
                accepted = (item.accepts(slot) << n for n, item in enumerate(frame.sequence))
                self._likeness[frame.name, slot] = sum(accepted)
        key = frame.name, tuple(self._likeness[frame.name, slot] for slot in shape)
        if key not in self._known:
            self._known[key] = frame.roles(shape) if all(key[1]) else None
        return self._known[key]


def _roleless(shape: str, member: Membership) -> str:
    slots = zip(shape.split(SLOT_SEPARATOR), member.roles, strict=True)
    return SLOT_SEPARATOR.join(sorted(slot for slot, role in slots if role is None))


def _types_of(frame: FrameRule) -> set[str] | None:
    """The slot types that a family allows, as a quick first test; None if it allows any."""
    if not all(item.symbols for item in frame.sequence):
        return None
    return {symbol.type for item in frame.sequence for symbol in item.symbols}
