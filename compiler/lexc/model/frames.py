"""A frame: the slots of a clause or an entry, in order."""

import re
from typing import NamedTuple, Self

from lexc.errors import LexcError

VERB = "verb"
# What stands for the predicate in a frame. A pack of verbs is free to call a slot `N` or `A`.
HEADS = {VERB: "V", "noun": "N", "adjective": "A"}
VERB_POSITION = HEADS[VERB]
# Unlike a space, this cannot be part of a marker.
KEY_SEPARATOR = "\t"


class Slot(NamedTuple):
    """A thematic `role` comes from a frame definition, and is no part of what a frame prints."""

    type: str
    marker: str | None = None
    role: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        slot_type, bracket, marker = text.partition("(")
        return cls(slot_type, marker[:-1] if bracket else None)

    def __str__(self) -> str:
        return self.type if self.marker is None else f"{self.type}({self.marker})"


VERB_SLOT = Slot(VERB_POSITION)


class Frame(tuple[Slot, ...]):
    """The predicate's own place is a slot too. Tables group and join frames by their `key`."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a frame as people write it."""
        text = re.sub(r"\s+\)", ")", re.sub(r"\s*\(\s*", "(", text))
        return cls(map(Slot.parse, re.findall(r"[^\s(]+(?:\(.*?\)(?=\s|$))?", text)))

    @classmethod
    def parse_with_roles(cls, text: str) -> Self:
        """Read a frame in which a slot may have a role, as in `NP:Agent V PP(for):Goal`."""
        written = re.findall(r"([^\s(:]+(?:\(.*?\))?)(?:\s*:\s*(\S+))?", text)
        return cls(Slot.parse(slot)._replace(role=role or None) for slot, role in written)

    def given_roles(self, names: str) -> "Frame":
        """Give the slots the roles that are listed in their order, with `_` for none."""
        roles = names.replace(",", " ").split()
        if len(roles) != len(self.arguments):
            raise LexcError(
                f"`{self}` needs a role for each slot, {len(self.arguments)} in all, not `{names}`",
                "part them by spaces, and write `_` for a slot that has none",
            )
        roles.insert(self.index(self.head), "_")
        pairs = zip(self, roles, strict=True)
        return Frame(slot._replace(role=None if role == "_" else role) for slot, role in pairs)

    @property
    def with_roles(self) -> str:
        return " ".join(f"{slot}:{slot.role}" if slot.role else str(slot) for slot in self)

    @classmethod
    def from_key(cls, key: str) -> Self:
        return cls(map(Slot.parse, key.split(KEY_SEPARATOR)))

    @property
    def key(self) -> str:
        return KEY_SEPARATOR.join(map(str, self))

    @property
    def category(self) -> str:
        types = {slot.type for slot in self}
        return next((category for category, head in HEADS.items() if head in types), VERB)

    @property
    def head(self) -> Slot:
        return Slot(HEADS[self.category])

    @property
    def arguments(self) -> list[Slot]:
        head = self.head.type
        return [slot for slot in self if slot.type != head]

    def __str__(self) -> str:
        return " ".join(map(str, self))
