"""The checked, frozen form of a pack."""

import hashlib
import operator
from collections.abc import Iterator
from typing import Annotated, ClassVar

import pydantic
from pydantic import InstanceOf

from lexc.model.filters import Filter
from lexc.model.frames import GAP, Item, Shape, Symbol, align
from lexc.model.patterns import (
    Comparison,
    Frozen,
    Link,
    NamedPattern,
    Node,
    Pattern,
    Text,
    Values,
    text_fields,
)
from lexc.syntax.diagnostics import Source, Span

SURFACE = "..."
_COMPARISONS = {
    "<=": operator.le,
    "<": operator.lt,
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
}


class Rule(Frozen):
    kind: ClassVar[str]
    name: str
    span: Annotated[InstanceOf[Span], pydantic.Field(exclude=True, repr=False)]

    @property
    def title(self) -> str:
        """Unique in its rule set."""
        return f"{self.kind} {self.name}"


class TreeRule(Rule):
    """A rule with a pattern. `text` is the key of a predicate, or the marker of a slot."""

    pattern: Pattern
    text: Text = ()


class PredicateRule(TreeRule):
    kind = "predicate"


class SlotRule(TreeRule):
    kind = "slot"
    slot: str
    type: str | None = None
    unexpressed: bool = False


class AdjunctRule(TreeRule):
    kind = "adjunct"


class TypeRule(TreeRule):
    kind = "type"
    type: str


class ResolveRule(TreeRule):
    kind = "resolve"
    target: str


class LabelRule(TreeRule):
    kind = "label"
    label: str


class Repair(Rule):
    kind = "repair"
    dropped: Item
    context: tuple[Item, ...]

    def drops(self, shape: Shape) -> list[int]:
        """Return the positions of the slots that stand where the context names them."""
        takers = align((GAP, *self.context, GAP), shape) or []
        return [
            position
            for position, items in enumerate(takers)
            if self.dropped.accepts(shape[position]) and any(item.symbols for item in items)
        ]


class NeverConstraint(Rule):
    kind = "constraint"
    sequence: tuple[Item, ...]

    def allows(self, shape: Shape) -> bool:
        return align((GAP, *self.sequence, GAP), shape) is None


class CountConstraint(Rule):
    kind = "constraint"
    counted: Item
    comparison: str
    limit: int

    def allows(self, shape: Shape) -> bool:
        count = sum(map(self.counted.accepts, shape))
        return bool(_COMPARISONS[self.comparison](count, self.limit))


class FrameRule(Rule):
    """A family of frames. The markers of `verbs` are the verbs that it is open to."""

    kind = "frame"
    sequence: tuple[Item, ...]
    verbs: Symbol | None = None

    def roles(self, shape: Shape) -> list[str | None] | None:
        """Return each slot's thematic role, or None if the frame is not of this family."""
        takers = align(self.sequence, shape)
        if takers is None:
            return None
        # Where a slot could go to several items, the earliest that is still free takes it.
        roles: list[str | None] = []
        used: list[Item] = []
        for items in takers:
            free = [item for item in items if item.repeats or all(item is not u for u in used)]
            used.append((free or items)[0])
            roles.append(used[-1].role)
        return roles


class Alternation(Rule):
    kind = "alternation"
    frames: tuple[str, str]


class RuleSet(Frozen):
    """Rules are in the order in which they apply: a pack's own, then those that it imports."""

    name: Annotated[str, pydantic.Field(exclude=True)]
    sources: Annotated[tuple[InstanceOf[Source], ...], pydantic.Field(exclude=True, repr=False)]
    language: str | None
    tags: Values
    relations: Values
    order: tuple[str, ...]
    patterns: dict[str, NamedPattern]
    predicates: tuple[PredicateRule, ...]
    claims: tuple[SlotRule | AdjunctRule, ...]
    types: tuple[TypeRule, ...]
    resolutions: tuple[ResolveRule, ...]
    labels: tuple[LabelRule, ...]
    vector: tuple[str, ...]
    repairs: tuple[Repair, ...]
    constraints: tuple[NeverConstraint | CountConstraint, ...]
    frames: tuple[FrameRule, ...]
    alternations: tuple[Alternation, ...]
    filter: Filter

    @property
    def tree_rules(self) -> tuple[TreeRule, ...]:
        return (*self.predicates, *self.claims, *self.types, *self.resolutions, *self.labels)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (
            *self.tree_rules,
            *self.repairs,
            *self.constraints,
            *self.frames,
            *self.alternations,
        )

    def digest(self) -> str:
        """Unchanged by comments, layout and file names."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def columns(self) -> frozenset[str]:
        """The corpus columns that the rules read."""
        return frozenset(self._columns())

    def _columns(self) -> Iterator[str]:
        for rule in self.tree_rules:
            yield from (field.attribute.column for field in text_fields(rule.text))
        patterns = [named.pattern for named in self.patterns.values()]
        for pattern in (*patterns, *(rule.pattern for rule in self.tree_rules)):
            for clause in pattern.plain_clauses():
                match clause:
                    case Node():
                        yield from (test.attribute.column for test in clause.conditions)
                    case Comparison():
                        yield from (field.attribute.column for field in clause.fields)
                    case Link(kind="enhanced"):
                        yield "deps"
                    case Link(kind="child" | "descendant"):
                        yield from ("head", "deprel") if clause.label else ("head",)
