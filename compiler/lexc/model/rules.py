"""The kinds of rule, as the stages that run them receive them."""

import operator
from enum import IntEnum, auto
from functools import cached_property
from typing import Annotated, ClassVar, Literal

import pydantic
from pydantic import InstanceOf

from lexc.model.frames import VERB, Frame
from lexc.model.patterns import (
    FILLER,
    GAP,
    Field,
    Filled,
    Frozen,
    Item,
    Pattern,
    Symbol,
    Text,
    ValueSet,
    align,
    roles_in,
)
from lexc.model.source import Span


class Table(Frozen):
    """With a `pattern`, the rows are the `terms` of its matches in the corpus."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...] = ()
    # A spreadsheet's numbers may be written in several ways, unlike those in a rule.
    is_from_file: bool = False
    pattern: Pattern | None = None
    terms: Text = ()


class Measure(Frozen):
    """`other` is the second pattern of an overlap; `outcomes` fixes a distribution's columns."""

    kind: Literal["share", "count", "mean", "distribution", "overlap"]
    value: Text = ()
    other: Pattern | None = None
    outcomes: ValueSet | None = None
    among: Pattern | None = None


SURFACE = "..."
# Digests leave out what a pack does not use, as stored lexicons compare them.
IF_ANY = pydantic.Field(exclude_if=operator.not_)
IF_NOT_VERBS = pydantic.Field(exclude_if=lambda categories: categories == (VERB,))
COMPARISONS = {
    "<=": operator.le,
    "<": operator.lt,
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
}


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
    categories: Annotated[tuple[str, ...], IF_NOT_VERBS] = (VERB,)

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
    usual_type: Annotated[str | None, IF_ANY] = None
    # The corpus's evidence decides each word. It must be likelier than `over`, if that is given.
    candidate: Annotated[bool, IF_ANY] = False
    over: Annotated[float | None, IF_ANY] = None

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


class SenseRule(TreeRule):
    """Gives a `sense` to the clauses of one `verb` that it matches. `roles` is a frame."""

    kind = "sense"
    stage = Stage.NOTE
    verb: str
    sense: str
    gloss: str | None
    roles: tuple[Item, ...]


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


class FixedRule(TreeRule):
    """A phrase that an idiom may have. Its text is how the idiom cites it."""

    kind = "fixed"
    stage = Stage.CONSTRUCTION


class FreeRule(TreeRule):
    """A filler that is never fixed."""

    kind = "free"
    stage = Stage.CONSTRUCTION


class LiteralRule(TreeRule):
    """A filler that shows its ordinary meaning."""

    kind = "literal"
    stage = Stage.CONSTRUCTION


ConstructionRule = DependentRule | FixedRule | FreeRule | LiteralRule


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
        return roles_in(self.sequence, frame)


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
