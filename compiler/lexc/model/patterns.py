"""Patterns over trees, as the matcher receives them."""

from collections.abc import Iterator
from typing import Annotated, Literal

import pydantic
from pydantic import BaseModel, ConfigDict, PlainSerializer

PREDICATE = "v"
FILLER = "arg"
ANY_SUBTYPE = ":*"

# Sorted on the way out, so that equal rules have equal digests.
Values = Annotated[frozenset[str], PlainSerializer(sorted)]
ValueRows = Annotated[frozenset[tuple[str, ...]], PlainSerializer(sorted)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def is_anonymous(node: str) -> bool:
    """Each `_` and bare `[...]` gets a name that no author can write."""
    return node.startswith("#")


class Attribute(Frozen):
    """A whole column, or one `key=value` item of it."""

    column: str
    key: str | None = None
    lowered: bool = False


DEPREL = Attribute(column="deprel")
LEMMA = Attribute(column="lemma")


class Field(Frozen):
    node: str
    attribute: Attribute


class Condition(Frozen):
    """A test of one value: is one of `values`, matches `regex`, or with neither, is present."""

    attribute: Attribute
    values: Values | None = None
    regex: str | None = None
    negated: bool = False


class Node(Frozen):
    name: str
    conditions: tuple[Condition, ...] = ()

    @property
    def nodes(self) -> tuple[str, ...]:
        return (self.name,)


class Link(Frozen):
    """Two nodes in a relation. `label` tests the relation of a child or enhanced edge."""

    kind: Literal["child", "enhanced", "descendant", "adjacent"]
    nodes: tuple[str, str]
    label: Condition | None = None


class Precedes(Frozen):
    nodes: tuple[str, str]


class Call(Frozen):
    pattern: str
    nodes: tuple[str, ...]


class Filled(Frozen):
    """An earlier rule filled this slot of the predicate; a second node is the filler."""

    slot: str
    nodes: tuple[str, ...]


class Comparison(Frozen):
    """The fields' values are one of `rows`, or without rows, are the same."""

    fields: tuple[Field, ...]
    rows: ValueRows | None = None
    negated: bool = False

    @property
    def nodes(self) -> tuple[str, ...]:
        return tuple(field.node for field in self.fields)


class Alternatives(Frozen):
    """The matches of every branch, or if `ordered`, of the first branch that has any."""

    branches: tuple["Pattern", ...]
    ordered: bool


class Exists(Frozen):
    pattern: "Pattern"
    negated: bool


Relational = Link | Call | Filled
Plain = Node | Relational | Precedes | Comparison
Clause = Plain | Alternatives | Exists


class Pattern(Frozen):
    """Clauses in the order in which they apply: `Exists` comes last."""

    clauses: tuple[Clause, ...] = ()
    # Each clause in the author's words, for explanations.
    written: Annotated[tuple[str, ...], pydantic.Field(exclude=True)] = ()

    def plain_clauses(self) -> Iterator[Plain]:
        """Every plain clause, however deeply nested."""
        for clause in self.clauses:
            if isinstance(clause, Alternatives):
                for branch in clause.branches:
                    yield from branch.plain_clauses()
            elif isinstance(clause, Exists):
                yield from clause.pattern.plain_clauses()
            else:
                yield clause


class NamedPattern(Frozen):
    parameters: tuple[str, ...]
    pattern: Pattern
    recursive: bool = False


class Join(Frozen):
    """The values of every token that a node matches, in sentence order."""

    field: Field
    separator: str


class Removal(Frozen):
    """A field's value without every `removed` in it."""

    field: Field
    removed: str


TextPart = str | Field | Join | Removal
Text = tuple[TextPart, ...]


def text_fields(text: Text) -> list[Field]:
    return [p if isinstance(p, Field) else p.field for p in text if not isinstance(p, str)]
