"""What a pack says beside its rules: how slots are read and words filed, and what it has learnt."""

from typing import Annotated

from lexc.model.frames import Slot
from lexc.model.patterns import Frozen, Symbol
from lexc.model.rules import IF_ANY

# In a marker such as `an+Acc`, this parts the word from the case.
MARKER_JOINT = "+"
# In a table of verbs and markers, this stands for a bare phrase.
NO_MARKER = "_"
# A verb, a marker, the probability that it marks an argument, and the count that this rests on.
Prior = tuple[str, str, float, float]


class Description(Frozen):
    """The `meaning` of some slots, and how a learner reads one with a `thing` or `person` in it."""

    symbols: tuple[Symbol, ...]
    meaning: str | None = None
    thing: str | None = None
    person: str | None = None

    def is_of(self, slot: Slot, function: str) -> bool:
        """A symbol names a slot's type or its function, and its marker or a part of that."""
        parts = {slot.marker, *(slot.marker or "").split(MARKER_JOINT)}
        return any(
            symbol.type in (slot.type, function)
            and (symbol.markers is None or symbol.markers.isdisjoint(parts) == symbol.negated)
            for symbol in self.symbols
        )


class Wording(Frozen):
    """A headword is filed without any of the `unsorted` starts."""

    descriptions: Annotated[tuple[Description, ...], IF_ANY] = ()
    unsorted: Annotated[tuple[str, ...], IF_ANY] = ()

    def __bool__(self) -> bool:
        return bool(self.descriptions or self.unsorted)


class Mistake(Frozen):
    """At this `rate`, a clause with one `frame` is `mistaken_for` one with another."""

    frame: str
    mistaken_for: str
    rate: float


class TextRules(Frozen):
    """The `parser` for raw text, and a regular expression that a verb's lemma matches."""

    language: str | None = None
    parser: str | None = None
    headword: str | None = None
