"""What a pack tells its dictionary: how slots are explained and read, and how words are filed."""

from typing import Annotated

from lexc.model.frames import Slot
from lexc.model.names import Names, Sets
from lexc.model.patterns import Frozen, Symbol
from lexc.model.rules import IF_ANY
from lexc.model.source import Code, Syntax

# In a marker such as `an+Acc`, this parts the word from the case.
MARKER_JOINT = "+"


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


def read_wording(names: Names, sets: Sets) -> Wording:
    """Slots are read unchecked, as a pack may leave out or rename what its imports describe."""
    statements = names.loaded.of_kind("describe")
    alphabet = names.single("alphabet")
    starts = [value.text for value in sets.values(alphabet[0])] if alphabet else []
    return Wording(
        descriptions=tuple(_description(statement.syntax, sets) for statement in statements),
        unsorted=tuple(sorted(starts, key=lambda start: (-len(start), start))),
    )


def _description(syntax: Syntax, sets: Sets) -> Description:
    meaning = syntax.find("STRING")
    readings = [text.text for text in syntax.find("readings") or ()]
    return Description(
        symbols=tuple(map(sets.symbol, syntax[0])),
        meaning=meaning.text if meaning else None,
        thing=readings[0] if readings else None,
        person=readings[-1] if readings else None,
    )


def read_mistakes(names: Names, sets: Sets) -> tuple[Mistake, ...]:
    syntax = names.single("mistakes")
    if syntax is None:
        return ()
    mistakes = []
    for row in sets.body(names.statement(syntax)):
        rate = row[-1].text.replace(",", ".")
        is_number = rate.replace(".", "", 1).isdecimal()
        if len(row) != len(Mistake.model_fields) or not is_number or float(rate) > 1:
            cells = ", ".join(value.text for value in row)
            message = f"`{cells}` is not a frame, the one that it is mistaken for, and a rate"
            hint = 'write a row as `("NP V NP", "NP V", 0.03)`'
            names.findings.add(Code.BAD_TABLE, row[-1].span, message, hint)
            break
        mistakes.append(Mistake(frame=row[0].text, mistaken_for=row[1].text, rate=float(rate)))
    return tuple(mistakes)
