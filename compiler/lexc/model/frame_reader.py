"""Check and read the rules over frames: repairs, constraints, frames, alternations and filters."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from lexc.model.filter_settings import (
    FILTERS,
    DiathesisFilter,
    Filter,
    FrequencyFilter,
    JointDiathesisFilter,
)
from lexc.model.frames import HEADS, VERB, Slot
from lexc.model.names import Names, Sets
from lexc.model.packs import Loaded
from lexc.model.parser import parse
from lexc.model.patterns import GAP, Item, Symbol
from lexc.model.rules import (
    Alternation,
    Correspondence,
    CountConstraint,
    FrameRule,
    NeverConstraint,
    Repair,
)
from lexc.model.source import Code, Findings, RuleError, Source, Syntax


class FrameReader:
    def __init__(self, names: Names, sets: Sets, slot_types: set[str]) -> None:
        self._names = names
        self._sets = sets
        self._slot_types = slot_types
        # Of the statement that is being read.
        self._categories: tuple[str, ...] = ()

    @property
    def _heads(self) -> list[str]:
        return [HEADS[category] for category in self._categories]

    def _named(self, syntax: Syntax) -> dict[str, Any]:
        """Return the parts that all rules over frames have."""
        return {"name": syntax[0].text, "span": syntax.span, "categories": self._categories}

    def repairs(self) -> tuple[Repair, ...]:
        return tuple(map(self._repair, self._defined("repair")))

    def constraints(self) -> tuple[NeverConstraint | CountConstraint, ...]:
        return tuple(map(self._constraint, self._defined("constraint")))

    def frames(self) -> tuple[FrameRule, ...]:
        return tuple(map(self._frame, self._defined("frame")))

    def alternations(self, frames: tuple[FrameRule, ...]) -> tuple[Alternation, ...]:
        known = {frame.name for frame in frames}
        found = []
        for syntax in self._defined("alternation"):
            _, left, right = syntax
            for side in (left, right):
                self._names.require(Code.UNKNOWN_NAME, "frame", side.text, side.span, known)
            sides = (left.text, right.text)
            found.append(Alternation(**self._named(syntax), frames=sides))
        return tuple(found)

    def correspondences(self) -> tuple[Correspondence, ...]:
        """Read them unchecked: their slot types are those of other packs."""
        found = []
        for syntax in self._defined("correspond"):
            name, *sides = syntax
            left, right = (Item(symbols=tuple(map(self._sets.symbol, side))) for side in sides)
            found.append(Correspondence(name=name.text, span=syntax.span, left=left, right=right))
        return tuple(found)

    def _defined(self, kind: str) -> Iterator[Syntax]:
        for statement in self._names.defined(kind).values():
            self._categories = statement.categories
            yield statement.syntax

    def _repair(self, syntax: Syntax) -> Repair:
        _, slots, sequence = syntax
        dropped = Item(symbols=self._symbols(list(slots)))
        context = self._sequence(sequence)
        named = {symbol.type for item in context for symbol in item.symbols}
        for symbol in dropped.symbols:
            if symbol.type in self._heads:
                message = f"a repair cannot drop `{symbol.type}`"
                self._names.findings.add(Code.BAD_FRAME, slots.span, message)
            elif symbol.type not in named and symbol.type in self._slot_types:
                message = f"`{symbol.type}` is not in the sequence after `in`"
                hint = f"show where it stands, as in `drop {symbol.type} in {symbol.type} ... V`"
                self._names.findings.add(Code.BAD_FRAME, slots.span, message, hint)
        return Repair(**self._named(syntax), dropped=dropped, context=context)

    def _constraint(self, syntax: Syntax) -> NeverConstraint | CountConstraint:
        _, body = syntax
        if body.kind == "never":
            sequence = self._sequence(body[0])
            return NeverConstraint(**self._named(syntax), sequence=sequence)
        *symbols, comparison, limit = body
        return CountConstraint(
            **self._named(syntax),
            counted=Item(symbols=self._symbols(symbols)),
            comparison=comparison.text,
            limit=int(limit.text),
        )

    def _frame(self, syntax: Syntax) -> FrameRule:
        sequence, verbs = _without_verb_class(self._sequence(syntax[1]), self._heads)
        sequence = self._with_head(sequence, syntax[1])
        return FrameRule(**self._named(syntax), sequence=sequence, verbs=verbs)

    def roles(self, sequence: Syntax) -> tuple[Item, ...]:
        """Read the frame after a sense's `roles`."""
        self._categories = (VERB,)
        return self._with_head(self._sequence(sequence), sequence)

    def _with_head(self, sequence: tuple[Item, ...], written: Syntax) -> tuple[Item, ...]:
        for category, head in zip(self._categories, self._heads, strict=True):
            if not any(item.accepts(Slot(head)) for item in sequence):
                message = f"the frame has no `{head}`"
                hint = f"write `{head}` where the {category} stands: `NP {head} NP`"
                self._names.findings.add(Code.BAD_FRAME, written.span, message, hint)
        return sequence

    def _sequence(self, syntax: Syntax) -> tuple[Item, ...]:
        return tuple(GAP if item.kind == "GAP" else self._item(item) for item in syntax)

    def _item(self, syntax: Syntax) -> Item:
        repeat = syntax.find("REPEAT")
        role = syntax.find("NAME")
        return Item(
            symbols=self._symbols(list(syntax[0])),
            optional=repeat is not None and repeat.text in "?*",
            repeats=repeat is not None and repeat.text in "+*",
            role=role.text if role else None,
        )

    def _symbols(self, written: list[Syntax]) -> tuple[Symbol, ...]:
        known = self._slot_types.union(self._heads)
        for name, *_ in written:
            self._names.require(Code.UNKNOWN_SLOT, "slot type", name.text, name.span, known)
        return tuple(map(self._sets.symbol, written))


def _without_verb_class(
    items: tuple[Item, ...], heads: list[str]
) -> tuple[tuple[Item, ...], Symbol | None]:
    """In a frame definition, the brackets of `V(@motion)` hold verbs, not markers."""
    for place, item in enumerate(items):
        head = item.symbols[0] if len(item.symbols) == 1 else None
        if head and head.type in heads and head.markers:
            bare = item.model_copy(update={"symbols": (Symbol(type=head.type),)})
            return (*items[:place], bare, *items[place + 1 :]), head
    return items, None


def parse_filter(text: str, origin: str = "filter") -> Filter:
    """Read what follows `filter` in a rule file, such as `frequency(min_share=0.01)`."""
    findings = Findings()
    statements = parse(Source(origin, f"filter {text}"), findings).statements
    for extra in statements[1:]:
        findings.add(Code.BAD_FILTER, extra.span, "only one filter can stand here")
    found = read_filter(statements[0] if statements else None, Names(Loaded(), findings))
    if findings.error_count:
        raise RuleError(findings.in_file_order())
    return found


def read_filter(syntax: Syntax | None, names: Names) -> Filter:
    if syntax is None:
        return FrequencyFilter()
    name, *written = syntax
    if not names.require(Code.BAD_FILTER, "filter", name.text, name.span, FILTERS):
        return FrequencyFilter()
    kind = FILTERS[name.text]
    known = set(kind.model_fields) - {"name"}
    settings: dict[str, Syntax] = {}
    for key, value in written:
        if key.text in settings:
            names.defined_twice(f"`{key.text}`", value.span, settings[key.text].span)
        elif names.require(Code.BAD_FILTER, f"{name.text} setting", key.text, key.span, known):
            settings[key.text] = value
    try:
        found = kind.model_validate({key: value.text for key, value in settings.items()})
    except ValidationError as error:
        for setting in (str(problem["loc"][0]) for problem in error.errors()):
            hint = f"the default is `{setting}={kind.model_fields[setting].default}`"
            message = f"`{setting}` must be {kind.model_fields[setting].description}"
            names.findings.add(Code.BAD_FILTER, settings[setting].span, message, hint)
        return kind()
    if isinstance(found, DiathesisFilter | JointDiathesisFilter) and found.low > found.high:
        message = f"`low` ({found.low:g}) is above `high` ({found.high:g})"
        names.findings.add(Code.BAD_FILTER, name.span, message, "swap them")
    return found
