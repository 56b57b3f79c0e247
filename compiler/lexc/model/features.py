"""Feature rules, and the tables that they look things up in."""

from collections.abc import Iterator
from typing import Literal

from lexc.model.patterns import Field, Frozen, Pattern, Values


class Source(Frozen):
    """The verb whose row is being filled, which across languages is not the token's own."""


class Letter(Frozen):
    """Counted from 1, or from the end if negative."""

    field: Field
    position: int


class Length(Frozen):
    field: Field


class Lookup(Frozen):
    """The last cell of every row that starts with the keys."""

    table: str
    keys: tuple["Term", ...]


Term = str | Field | Source | Letter | Length | Lookup


class Table(Frozen):
    """With a `pattern`, the rows are the `terms` of its matches in the corpus."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...] = ()
    # A spreadsheet's numbers may be written in several ways, unlike those in a rule.
    is_from_file: bool = False
    pattern: Pattern | None = None
    terms: tuple[Term, ...] = ()


class Measure(Frozen):
    """`other` is the second pattern of an overlap; `outcomes` fixes a distribution's columns."""

    kind: Literal["share", "count", "mean", "distribution", "overlap"]
    value: tuple[Term, ...] = ()
    other: Pattern | None = None
    outcomes: Values | None = None
    among: Pattern | None = None


def nested_terms(terms: tuple[Term, ...]) -> Iterator[Term]:
    for term in terms:
        yield term
        if isinstance(term, Lookup):
            yield from nested_terms(term.keys)


def term_fields(terms: tuple[Term, ...]) -> Iterator[Field]:
    for term in nested_terms(terms):
        if isinstance(term, Field | Letter | Length):
            yield term if isinstance(term, Field) else term.field
