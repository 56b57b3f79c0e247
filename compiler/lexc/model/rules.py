"""The checked, frozen form of a pack."""

import hashlib
import operator
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from itertools import starmap
from typing import Annotated, ClassVar

import pydantic
from pydantic import InstanceOf

from lexc.errors import LexcError, did_you_mean, listed
from lexc.model.diagnostics import Source, Span
from lexc.model.features import Measure, Table
from lexc.model.filters import Filter
from lexc.model.frame_patterns import GAP, Item, Symbol, align
from lexc.model.frames import HEADS, VERB, Frame
from lexc.model.packs import Pack
from lexc.model.patterns import (
    FILLER,
    Attribute,
    Call,
    DerivedAttribute,
    Field,
    Filled,
    Frozen,
    Link,
    Named,
    Pattern,
    Text,
    ValueSet,
    text_fields,
)

SURFACE = "..."
# Digests leave out what a pack does not use, as stored lexicons compare them.
_IF_ANY = pydantic.Field(exclude_if=operator.not_)
_IF_NOT_VERBS = pydantic.Field(exclude_if=lambda categories: categories == (VERB,))
COMPARISONS = {
    "<=": operator.le,
    "<": operator.lt,
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
}


# The fields of a `RuleSet` whose rules are for some categories only.
_OF_CATEGORIES = (
    *("predicates", "claims", "types", "resolutions", "labels"),
    *("repairs", "constraints", "frames", "alternations"),
)


class Stage(IntEnum):
    """What a kind of rule acts on, in the order in which the kinds apply."""

    TREE = auto()
    # These say something about a clause, but leave its frame alone.
    NOTE = auto()
    FRAME = auto()
    CUE = auto()
    INVENTORY = auto()
    CONSTRUCTION = auto()
    # No version of a single language depends on these.
    OTHER = auto()


# The stage of each kind. A kind is listed by defining its class.
STAGES: dict[str, Stage] = {}


class Rule(Frozen):
    kind: ClassVar[str]
    stage: ClassVar[Stage] = Stage.TREE

    @classmethod
    def __pydantic_init_subclass__(cls, **_: object) -> None:
        if hasattr(cls, "kind"):
            STAGES[cls.kind] = cls.stage

    name: str
    span: Annotated[InstanceOf[Span], pydantic.Field(exclude=True, repr=False)]
    # Those of the `category` line above it. Rewrites and cues act on all, whatever this says.
    categories: Annotated[tuple[str, ...], _IF_NOT_VERBS] = (VERB,)

    @property
    def title(self) -> str:
        """Unique in its rule set."""
        return f"{self.kind} {self.name}"


class TreeRule(Rule):
    """A rule with a pattern. `text` is the key of a predicate, or the marker of a slot."""

    pattern: Pattern
    text: Text = ()

    @property
    def texts(self) -> Text:
        """Every term that the rule spells."""
        return self.text

    @cached_property
    def seen_slots(self) -> set[str]:
        """Those that it asks about with `filled`."""
        return {c.slot for c in self.pattern.plain_clauses() if isinstance(c, Filled)}


class PredicateRule(TreeRule):
    kind = "predicate"


class SlotRule(TreeRule):
    kind = "slot"
    slot: str
    type: str | None = None
    unexpressed: bool = False
    # From `rename`.
    usual_type: Annotated[str | None, _IF_ANY] = None
    # The corpus's evidence decides each word. It must be likelier than `over`, if that is given.
    candidate: Annotated[bool, _IF_ANY] = False
    over: Annotated[float | None, _IF_ANY] = None

    @property
    def default_type(self) -> str:
        """The slot's type, unless a `type` rule gives it one."""
        return self.type or self.usual_type or self.slot


class AdjunctRule(TreeRule):
    kind = "adjunct"


class TypeRule(TreeRule):
    kind = "type"
    type: str


class ResolveRule(TreeRule):
    kind = "resolve"
    stage = Stage.NOTE
    # None where no word of the sentence fills the slot.
    target: str | None


class LabelRule(TreeRule):
    kind = "label"
    stage = Stage.NOTE
    label: str


class CueRule(TreeRule):
    """A sign that a candidate is an argument, or that it is not."""

    kind = "cue"
    stage = Stage.CUE

    cue: str

    @property
    def is_of_clause(self) -> bool:
        return all(FILLER not in clause.nodes for clause in self.pattern.plain_clauses())


class DependentRule(TreeRule):
    """A word outside the frame that a construction may take in."""

    kind = "dependent"
    stage = Stage.CONSTRUCTION
    type: str


class FreeRule(TreeRule):
    """A filler that is never fixed."""

    kind = "free"
    stage = Stage.CONSTRUCTION


class LiteralRule(TreeRule):
    """A filler that shows its ordinary meaning."""

    kind = "literal"
    stage = Stage.CONSTRUCTION


class FeatureRule(TreeRule):
    kind = "feature"
    stage = Stage.OTHER
    measure: Measure

    @property
    def all_patterns(self) -> list[Pattern]:
        return [p for p in (self.pattern, self.measure.other, self.measure.among) if p]


class Position(Frozen):
    """The `order` of some nodes, or the `distance` between two."""

    measure: str
    nodes: tuple[str, ...]


class Query(TreeRule):
    """A pattern on its own, and what to count its matches `by`.

    `only` keeps the matches of one row of counts. `text` has the fields of both.
    """

    kind = "query"
    stage = Stage.OTHER
    nodes: tuple[str, ...]
    by: tuple[Field | Position, ...]
    only: tuple[tuple[Field | Position, str | None], ...] = ()

    @property
    def needs_slots(self) -> bool:
        return bool(self.seen_slots)


class Attachment(Frozen):
    """Without a `relation`, the dependent keeps its own."""

    head: str
    dependent: str
    relation: str | None


class Replacement(Frozen):
    """`new` takes over the head, the relation and the other dependents of `old`."""

    new: str
    old: str


class Assignment(Frozen):
    """A `value` of None removes the attribute."""

    target: Field
    value: str | Field | None


class RewriteRule(TreeRule):
    kind = "rewrite"
    repeats: bool
    replacements: tuple[Replacement, ...]
    attachments: tuple[Attachment, ...]
    assignments: tuple[Assignment, ...]

    @property
    def texts(self) -> Text:
        return tuple(change.value for change in self.assignments if change.value)

    @property
    def changed_nodes(self) -> tuple[str, ...]:
        names = [name for change in self.replacements for name in (change.old, change.new)]
        names += [change.dependent for change in self.attachments]
        return tuple(dict.fromkeys(names + [change.target.node for change in self.assignments]))

    @property
    def changed_columns(self) -> set[str]:
        moves = {"head", "deprel"} if self.replacements or self.attachments else set()
        return moves | {change.target.attribute.column for change in self.assignments}


class Labels(Frozen):
    """A label scheme. An empty set says nothing."""

    tags: ValueSet
    relations: ValueSet


class Repair(Rule):
    kind = "repair"
    stage = Stage.FRAME
    dropped: Item
    context: tuple[Item, ...]

    def drops(self, frame: Frame) -> list[int]:
        """Return the positions of the slots that stand where the context names them."""
        takers = align((GAP, *self.context, GAP), frame) or []
        return [
            position
            for position, items in enumerate(takers)
            if self.dropped.accepts(frame[position]) and any(item.symbols for item in items)
        ]


class NeverConstraint(Rule):
    kind = "constraint"
    stage = Stage.FRAME
    sequence: tuple[Item, ...]

    def allows(self, frame: Frame) -> bool:
        return align((GAP, *self.sequence, GAP), frame) is None


class CountConstraint(Rule):
    kind = "constraint"
    stage = Stage.FRAME
    counted: Item
    comparison: str
    limit: int

    def allows(self, frame: Frame) -> bool:
        count = sum(map(self.counted.accepts, frame))
        return bool(COMPARISONS[self.comparison](count, self.limit))


class FrameRule(Rule):
    """A family of frames. The markers of `verbs` are the verbs that it is open to."""

    kind = "frame"
    stage = Stage.INVENTORY
    sequence: tuple[Item, ...]
    verbs: Symbol | None = None

    def roles(self, frame: Frame) -> list[str | None] | None:
        """Return each slot's thematic role, or None if the frame is not of this family."""
        takers = align(self.sequence, frame)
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
    stage = Stage.INVENTORY
    frames: tuple[str, str]


class Correspondence(Rule):
    """Slots of one language that can stand for slots of another."""

    kind = "correspond"
    stage = Stage.OTHER
    left: Item
    right: Item


class HeadwordLink(Frozen):
    """Pairs of headwords that belong together, such as the two aspects of a verb."""

    name: str
    pairs: tuple[tuple[str, str], ...]


# The kinds of definition that rules refer to by name.
NAMED = ("set", "pattern", "attribute", "table")


@dataclass(frozen=True)
class Definition:
    """A set, pattern, attribute, table, `order` or `rename`, as written, with a file's rows."""

    kind: str
    name: str
    span: Span
    text: str


class RuleSet(Frozen):
    """Rules are in the order in which they apply: a pack's own, then those that it imports.

    These are the rules for some `categories`, and `whole` has those for all.
    """

    pack: Annotated[InstanceOf[Pack], pydantic.Field(exclude=True)]
    name: Annotated[str, pydantic.Field(exclude=True)]
    sources: Annotated[tuple[InstanceOf[Source], ...], pydantic.Field(exclude=True, repr=False)]
    definitions: Annotated[
        tuple[InstanceOf[Definition], ...], pydantic.Field(exclude=True, repr=False)
    ]
    language: str | None
    declared: Labels
    # What a corpus has before the rewrites, if that is another scheme.
    input: Labels
    order: tuple[str, ...]
    # The orders of the categories other than verbs.
    orders: Annotated[dict[str, tuple[str, ...]], _IF_ANY]
    categories: Annotated[tuple[str, ...], _IF_NOT_VERBS] = tuple(HEADS)
    whole: Annotated["RuleSet | None", pydantic.Field(exclude=True, repr=False)] = None
    patterns: Annotated[dict[str, Named], pydantic.Field(exclude=True)]
    rewrites: tuple[RewriteRule, ...]
    predicates: tuple[PredicateRule, ...]
    claims: tuple[SlotRule | AdjunctRule, ...]
    types: tuple[TypeRule, ...]
    resolutions: tuple[ResolveRule, ...]
    labels: tuple[LabelRule, ...]
    construction_rules: tuple[DependentRule | FreeRule | LiteralRule, ...]
    vector: tuple[str, ...]
    repairs: tuple[Repair, ...]
    constraints: tuple[NeverConstraint | CountConstraint, ...]
    frames: tuple[FrameRule, ...]
    alternations: tuple[Alternation, ...]
    filter: Filter
    pair: tuple[str, ...]
    correspondences: tuple[Correspondence, ...]
    links: Annotated[tuple[HeadwordLink, ...], _IF_ANY] = ()
    cues: Annotated[tuple[CueRule, ...], _IF_ANY] = ()
    # A lexicon does not depend on these three: a key or marker holds the rows that it looks up.
    features: Annotated[tuple[FeatureRule, ...], pydantic.Field(exclude=True)]
    tables: Annotated[dict[str, Table], pydantic.Field(exclude=True)]
    queries: Annotated[tuple[Query, ...], pydantic.Field(exclude=True)] = ()

    def only(self, categories: Collection[str]) -> "RuleSet":
        whole = self.whole or self
        kept = tuple(category for category in HEADS if category in categories)

        def narrowed(rules: tuple[Rule, ...]) -> Iterator[Rule]:
            for rule in rules:
                if own := tuple(category for category in rule.categories if category in kept):
                    is_same = own == rule.categories
                    yield rule if is_same else rule.model_copy(update={"categories": own})

        parts = {name: getattr(whole, name) for name in RuleSet.model_fields}
        parts |= {name: tuple(narrowed(parts[name])) for name in _OF_CATEGORIES}
        orders = {category: own for category, own in whole.orders.items() if category in kept}
        if not any(isinstance(rule, SlotRule) and rule.candidate for rule in parts["claims"]):
            parts["cues"] = ()
        parts |= {"orders": orders, "categories": kept, "whole": whole}
        return RuleSet.model_construct(**parts)

    def chosen(self, categories: Collection[str]) -> "RuleSet":
        """As `only`, for the categories that a user has named. If none is, these rules stay."""
        if not categories:
            return self
        for name in (name for name in categories if name not in HEADS):
            hints = did_you_mean(name, HEADS) or [f"there are {listed(HEADS)}"]
            raise LexcError(f"unknown category `{name}`", *hints)
        rules = self.only(categories)
        for category in rules.categories:
            if not any(category in rule.categories for rule in rules.predicates):
                shared = [f"or add `import ud/grammar/{category}s`"] * (category != VERB)
                raise LexcError(
                    f"no rule of `{self.name}` says which {category}s are predicates",
                    f"write a `predicate` rule under the line `category {category}`",
                    *shared,
                )
        if rules.categories != (VERB,) and (taken := rules.slot_types & {*HEADS.values()}):
            raise LexcError(
                f"`{self.name}` has a slot of type {listed(sorted(taken))}",
                "beside nouns and adjectives, that stands for the predicate: rename the slot",
            )
        return rules

    @property
    def rules(self) -> list[Rule]:
        """All that a lexicon depends on."""
        groups = (getattr(self, name) for name in RuleSet.model_fields)
        found = (r for own in groups if isinstance(own, tuple) for r in own if isinstance(r, Rule))
        return sorted((r for r in found if r.stage < Stage.OTHER), key=lambda rule: rule.stage)

    @property
    def matching_rules(self) -> list[Rule]:
        """Those that make the clause table."""
        return [rule for rule in self.rules if rule.stage <= Stage.FRAME]

    @property
    def tree_rules(self) -> list[TreeRule]:
        return [rule for rule in self.matching_rules if isinstance(rule, TreeRule)]

    @property
    def has_candidates(self) -> bool:
        return any(isinstance(rule, SlotRule) and rule.candidate for rule in self.claims)

    @property
    def slot_types(self) -> set[str]:
        slots = (rule.default_type for rule in self.claims if isinstance(rule, SlotRule))
        return {*slots, *(rule.type for rule in self.types)}

    def digest(self) -> str:
        """Unchanged by comments, layout and file names."""
        called = self._called(*_parts(r for r in self.rules if isinstance(r, TreeRule)))
        parts = (self.model_dump_json(), *(self._written[name] for name in called))
        return hashlib.sha256("".join(parts).encode()).hexdigest()

    def matching_digest(self) -> str:
        """Of all that the clause table depends on."""
        own = self.model_dump_json(include={"declared", "input", "order", "orders"})
        rules = (
            f"{rule.name} {rule.categories} {self.digest_of(rule)}"
            for rule in (*self.matching_rules, *self.cues)
        )
        return hashlib.sha256("\n".join([own, *rules]).encode()).hexdigest()

    def _called(self, patterns: Iterable[Pattern], text: Text = ()) -> dict[str, Named]:
        """The named patterns and derived attributes that these use, however indirectly."""
        called: dict[str, Named] = {}
        waiting = [_names_in(Pattern(), text), *map(_names_in, patterns)]
        while waiting:
            for name in waiting.pop():
                if name not in called:
                    called[name] = self.patterns[name]
                    waiting += self._names_in_bodies[name]
        return called

    @cached_property
    def _names_in_bodies(self) -> dict[str, list[list[str]]]:
        return {n: list(starmap(_names_in, _bodies(own))) for n, own in self.patterns.items()}

    @cached_property
    def _written(self) -> dict[str, str]:
        return {name: named.model_dump_json() for name, named in self.patterns.items()}

    @cached_property
    def _digests(self) -> dict[str, tuple[Rule, str]]:
        return {}

    def digest_of(self, rule: Rule) -> str:
        """Changes with what the rule does, through its sets and patterns too, but not its name."""
        known, digest = self._digests.get(rule.title, (None, ""))
        if known is rule:
            return digest
        called = self._called(*_parts([rule] if isinstance(rule, TreeRule) else []))
        is_referred_to = rule.stage == Stage.INVENTORY
        own = rule.model_dump_json(exclude={"categories"} | (set() if is_referred_to else {"name"}))
        parts = (rule.kind, own, *(self._written[name] for name in called))
        digest = hashlib.sha256("".join(parts).encode()).hexdigest()[:32]
        self._digests[rule.title] = rule, digest
        return digest

    @cached_property
    def columns(self) -> frozenset[str]:
        """The corpus columns that the rules read."""
        rules = (*(rule for rule in self.rules if isinstance(rule, TreeRule)), *self.queries)
        moved = (rule.changed_columns & {"head", "deprel"} for rule in self.rewrites)
        return self._columns(*_parts(rules)).union(*moved)

    @property
    def feature_columns(self) -> frozenset[str]:
        """The columns that features and their tables read."""
        texts = [r.measure.value for r in self.features] + [t.terms for t in self.tables.values()]
        patterns = [pattern for rule in self.features for pattern in rule.all_patterns]
        patterns += [table.pattern for table in self.tables.values() if table.pattern]
        return self._columns(patterns, sum(texts, ()))

    def needs_edges(self, rule: FeatureRule) -> bool:
        columns = self._columns(rule.all_patterns, rule.measure.value)
        return not {"head", "deprel", "deps"}.isdisjoint(columns) or any(
            isinstance(clause, Filled)
            for own in rule.all_patterns
            for clause in own.plain_clauses()
        )

    def _columns(self, patterns: list[Pattern], text: Text) -> frozenset[str]:
        bodies = [body for own in self._called(patterns, text).values() for body in _bodies(own)]
        patterns = [*patterns, *(pattern for pattern, _ in bodies)]
        text = sum((own for _, own in bodies), text)
        columns = {found.column for found in _attributes(patterns, text) if not found.definition}
        for clause in (clause for pattern in patterns for clause in pattern.plain_clauses()):
            match clause:
                case Link(kind="enhanced"):
                    columns.add("deps")
                case Link(kind="child" | "descendant"):
                    columns.update(("head", "deprel") if clause.label else ("head",))
        return frozenset(columns)


def _parts(rules: Iterable[TreeRule]) -> tuple[list[Pattern], Text]:
    rules = list(rules)
    return [rule.pattern for rule in rules], tuple(term for rule in rules for term in rule.texts)


def _bodies(named: Named) -> list[tuple[Pattern, Text]]:
    if isinstance(named, DerivedAttribute):
        return [(derivation.pattern, derivation.text) for derivation in named.derivations]
    return [(named.pattern, ())]


def _names_in(pattern: Pattern, text: Text = ()) -> list[str]:
    names = [clause.pattern for clause in pattern.plain_clauses() if isinstance(clause, Call)]
    return [*names, *filter(None, (found.definition for found in _attributes([pattern], text)))]


def _attributes(patterns: list[Pattern], text: Text) -> Iterator[Attribute]:
    yield from (field.attribute for field in text_fields(text))
    for pattern in patterns:
        yield from pattern.attributes()
