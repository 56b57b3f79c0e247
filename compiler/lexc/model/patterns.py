"""Patterns over trees and over frames, as the matcher receives them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Literal

import pydantic
from pydantic import BaseModel, ConfigDict, PlainSerializer

from lexc.model.frames import Slot

PREDICATE = "v"
FILLER = "arg"
# The word that an `attribute` rule describes.
WORD = "w"
# The column of an attribute that rules work out. With its key, it names those rules.
DERIVED = "."
ANY_SUBTYPE = ":*"
# The columns of a sentence's metadata start so.
META = "meta."

# Sorted on the way out, so that equal rules have equal digests.
ValueSet = Annotated[frozenset[str], PlainSerializer(sorted)]
ValueRows = Annotated[frozenset[tuple[str, ...]], PlainSerializer(sorted)]
NO_SLOT = "_"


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

    @property
    def definition(self) -> str | None:
        """Where rules work it out, its name among the named patterns."""
        return f"{DERIVED}{self.key}" if self.column == DERIVED else None


DEPREL = Attribute(column="deprel")
LEMMA = Attribute(column="lemma")
# lexc reads these whether or not a rule does. `ud/grammar/kinds` says what they are for.
KIND, GUESSED_AS, SURROUNDINGS = OF_KINDS = tuple(
    Attribute(column=DERIVED, key=key) for key in ("kind", "guessed_as", "surroundings")
)


class Field(Frozen):
    node: str
    attribute: Attribute


class Condition(Frozen):
    """A test of one value: it is one of `values`, matches `regex`, or keeps within a `bound`.

    With none of these, it must be present.
    """

    attribute: Attribute
    values: ValueSet | None = None
    regex: str | None = None
    negated: bool = False
    # A comparison and its limit. Digests leave it out unless it is used.
    bound: Annotated[tuple[str, str] | None, pydantic.Field(exclude_if=lambda b: not b)] = None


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


class FieldTest(Frozen):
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
Plain = Node | Relational | Precedes | FieldTest
PatternClause = Plain | Alternatives | Exists


class Pattern(Frozen):
    """Clauses in the order in which they apply: `Exists` comes last."""

    clauses: tuple[PatternClause, ...] = ()
    # Each clause in the author's words, for explanations.
    written: Annotated[tuple[str, ...], pydantic.Field(exclude=True)] = ()

    def plain_clauses(self) -> Iterator[Plain]:
        """Every plain clause, however deeply nested."""
        return iter(self._plain_clauses)

    @cached_property
    def _plain_clauses(self) -> tuple[Plain, ...]:
        found: list[Plain] = []
        for clause in self.clauses:
            if isinstance(clause, Alternatives):
                found += (inner for branch in clause.branches for inner in branch.plain_clauses())
            elif isinstance(clause, Exists):
                found += clause.pattern.plain_clauses()
            else:
                found.append(clause)
        return tuple(found)

    def attributes(self) -> Iterator[Attribute]:
        """Those that its node tests and comparisons read."""
        for clause in self.plain_clauses():
            if isinstance(clause, Node):
                yield from (test.attribute for test in clause.conditions)
            elif isinstance(clause, FieldTest):
                yield from (field.attribute for field in clause.fields)


class NamedPattern(Frozen):
    parameters: tuple[str, ...]
    pattern: Pattern
    recursive: bool = False


class SourceVerb(Frozen):
    """The verb whose row is being filled, which across languages is not the token's own."""


class Regex(Frozen):
    regex: str


class Function(Frozen):
    """`texts` are worked out for each match, and `settings` are as the rule wrote them."""

    name: str
    texts: tuple["Term", ...]
    settings: tuple[str | int | Regex, ...] = ()


class Join(Frozen):
    """A text for every word that its nodes match, in sentence order."""

    field: "Term"
    separator: str


class Removal(Frozen):
    """A text without every `removed` in it."""

    field: "Term"
    removed: str


class Lookup(Frozen):
    """The last cell of a row that starts with the keys. A feature gets its `rows` as it runs."""

    table: str
    keys: tuple["Term", ...]
    rows: tuple[tuple[str, ...], ...] | None = None


Term = str | Field | SourceVerb | Function | Join | Removal | Lookup
# Terms written one after another. As one term, they are the function `CONCATENATION`.
Text = tuple[Term, ...]
CONCATENATION = "+"


class Derivation(Frozen):
    pattern: Pattern
    text: Text


class DerivedAttribute(Frozen):
    """The first derivation whose pattern matches a word gives its value."""

    derivations: tuple[Derivation, ...]


Named = NamedPattern | DerivedAttribute


def nested_terms(text: Text) -> Iterator[Term]:
    for term in text:
        yield term
        match term:
            case Function(texts=inner) | Lookup(keys=inner):
                yield from nested_terms(inner)
            case Join() | Removal():
                yield from nested_terms((term.field,))


def text_fields(text: Text) -> list[Field]:
    return [term for term in nested_terms(text) if isinstance(term, Field)]


class Symbol(Frozen):
    """A slot type. Without `markers`, any marker will do; if `negated`, any but those."""

    type: str
    markers: ValueSet | None = None
    negated: bool = False

    def accepts(self, slot: Slot) -> bool:
        if slot.type != self.type:
            return False
        return self.markers is None or (slot.marker in self.markers) != self.negated


class Item(Frozen):
    """One place in a frame pattern. With no symbols it is `...`, which takes any slot."""

    symbols: tuple[Symbol, ...] = ()
    optional: bool = False
    repeats: bool = False
    role: str | None = None

    def accepts(self, slot: Slot) -> bool:
        return not self.symbols or any(symbol.accepts(slot) for symbol in self.symbols)


GAP = Item(optional=True, repeats=True)


def align(items: Sequence[Item], frame: Sequence[Slot]) -> list[list[Item]] | None:
    """Match a whole frame. Return, for each slot, the items that take it in some match."""
    ahead = list(_reachable(items, frame))
    if len(items) not in ahead[-1]:
        return None
    behind = list(_reachable(items[::-1], frame[::-1]))[::-1]
    last = len(items) - 1
    return [
        [
            item
            for index, item in enumerate(items)
            if index in ahead[at] and last - index in behind[at + 1] and item.accepts(slot)
        ]
        for at, slot in enumerate(frame)
    ]


def roles_in(items: Sequence[Item], frame: Sequence[Slot]) -> list[str | None] | None:
    """Return each slot's thematic role, or None if the items do not match the whole frame."""
    takers = align(items, frame)
    if takers is None:
        return None
    # Where a slot could go to several items, the earliest that is still free takes it.
    roles: list[str | None] = []
    used: list[Item] = []
    for rivals in takers:
        free = [item for item in rivals if item.repeats or all(item is not u for u in used)]
        used.append((free or rivals)[0])
        roles.append(used[-1].role)
    return roles


def _reachable(items: Sequence[Item], frame: Sequence[Slot]) -> Iterator[set[int]]:
    """Before each slot and after the last, yield the items that may come next."""

    def skipping_optional(states: set[int]) -> set[int]:
        for index, item in enumerate(items):
            if index in states and item.optional:
                states.add(index + 1)
        return states

    states = skipping_optional({0})
    yield states
    for slot in frame:
        taking = [i for i in states if i < len(items) and items[i].accepts(slot)]
        states = skipping_optional(
            {i + 1 for i in taking} | {i for i in taking if items[i].repeats}
        )
        yield states
