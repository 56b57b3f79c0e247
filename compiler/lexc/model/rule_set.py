"""The checked, frozen form of a pack, and the digests that tell when it has changed."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from typing import Annotated, Any, Self

import pydantic
from pydantic import InstanceOf

from lexc.errors import LexcError, choices_for, listed
from lexc.model.descriptions import Mistake, Prior, TextRules, Wording
from lexc.model.filter_settings import Filter
from lexc.model.frames import HEADS, VERB
from lexc.model.packs import Pack
from lexc.model.patterns import (
    GUESSED_AS,
    KIND,
    OF_KINDS,
    WORD,
    Attribute,
    Call,
    Derivation,
    DerivedAttribute,
    Field,
    Filled,
    Frozen,
    Link,
    Lookup,
    Named,
    Pattern,
    Text,
    text_fields,
)
from lexc.model.rules import (
    IF_ANY,
    IF_NOT_VERBS,
    AdjunctRule,
    Alternation,
    ConstructionRule,
    Correspondence,
    CountConstraint,
    CueRule,
    FeatureRule,
    FixedRule,
    FrameRule,
    HeadwordLink,
    LabelRule,
    Labels,
    NeverConstraint,
    PredicateRule,
    Query,
    Repair,
    ResolveRule,
    RewriteRule,
    Rule,
    SenseRule,
    SlotRule,
    Stage,
    Table,
    TreeRule,
    TypeRule,
)
from lexc.model.source import Source, Span

# The fields of a `RuleSet` whose rules are for some categories only.
_OF_CATEGORIES = (
    *("predicates", "claims", "types", "resolutions", "labels", "senses"),
    *("repairs", "constraints", "frames", "alternations"),
)
# The kinds of definition that rules refer to by name.
NAMED = ("set", "pattern", "attribute", "table")
_KIND_FIELDS = tuple(Field(node=WORD, attribute=attribute) for attribute in OF_KINDS)


@dataclass(frozen=True)
class Definition:
    """A set, pattern, attribute, table, `order` or `rename`, as written, with a file's rows."""

    kind: str
    name: str
    span: Span
    text: str


class RuleSet(Frozen):
    """A compiled pack. Its rules are in the order in which they apply: its own, then imported.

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
    orders: Annotated[dict[str, tuple[str, ...]], IF_ANY]
    categories: Annotated[tuple[str, ...], IF_NOT_VERBS] = tuple(HEADS)
    whole: Annotated["RuleSet | None", pydantic.Field(exclude=True, repr=False)] = None
    patterns: Annotated[dict[str, Named], pydantic.Field(exclude=True)]
    rewrites: tuple[RewriteRule, ...]
    predicates: tuple[PredicateRule, ...]
    claims: tuple[SlotRule | AdjunctRule, ...]
    types: tuple[TypeRule, ...]
    resolutions: tuple[ResolveRule, ...]
    labels: tuple[LabelRule, ...]
    construction_rules: tuple[ConstructionRule, ...]
    vector: tuple[str, ...]
    repairs: tuple[Repair, ...]
    constraints: tuple[NeverConstraint | CountConstraint, ...]
    frames: tuple[FrameRule, ...]
    alternations: tuple[Alternation, ...]
    filter: Filter
    pair: tuple[str, ...]
    correspondences: tuple[Correspondence, ...]
    links: Annotated[tuple[HeadwordLink, ...], IF_ANY] = ()
    cues: Annotated[tuple[CueRule, ...], IF_ANY] = ()
    senses: Annotated[tuple[SenseRule, ...], IF_ANY] = ()
    mistakes: Annotated[tuple[Mistake, ...], IF_ANY] = ()
    priors: Annotated[tuple[Prior, ...], IF_ANY] = ()
    wording: Annotated[Wording, IF_ANY] = Wording()
    # This shows in the digests of a corpus that it was used on.
    text: Annotated[TextRules, pydantic.Field(exclude=True)] = TextRules()
    # A lexicon does not depend on these three: a key or marker holds the rows that it looks up.
    features: Annotated[tuple[FeatureRule, ...], pydantic.Field(exclude=True)]
    tables: Annotated[dict[str, Table], pydantic.Field(exclude=True)]
    queries: Annotated[tuple[Query, ...], pydantic.Field(exclude=True)] = ()

    def only(self, categories: Collection[str]) -> "RuleSet":
        """Return the rules for these categories, such as verbs."""
        whole = self.whole or self
        kept = tuple(category for category in HEADS if category in categories)
        parts: dict[str, Any] = {
            name: tuple(_narrowed(getattr(whole, name), kept)) for name in _OF_CATEGORIES
        }
        orders = {category: order for category, order in whole.orders.items() if category in kept}
        if not any(isinstance(rule, SlotRule) and rule.candidate for rule in parts["claims"]):
            parts["cues"] = ()
        parts |= {"orders": orders, "categories": kept, "whole": whole}
        return whole.model_copy(update=parts)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Pydantic's own copy would keep the digests, which an `update` makes wrong."""
        parts = {name: getattr(self, name) for name in RuleSet.model_fields}
        return self.model_construct(**{**parts, **(update or {})})

    def chosen(self, categories: Collection[str]) -> "RuleSet":
        """As `only`, for the categories that a user has named. If none is, these rules stay."""
        if not categories:
            return self
        for name in (name for name in categories if name not in HEADS):
            raise LexcError(f"unknown category `{name}`", *choices_for(name, HEADS))
        rules = self.only(categories)
        for category in rules.categories:
            if not any(category in rule.categories for rule in rules.predicates):
                shared = [] if category == VERB else [f"or add `import ud/grammar/{category}s`"]
                raise LexcError(
                    f"no rule of `{self.name}` says which {category}s are predicates",
                    f"write a `predicate` rule under the line `category {category}`",
                    *shared,
                )
        taken = rules.slot_types & {*HEADS.values()}
        if taken and rules.categories != (VERB,):
            raise LexcError(
                f"`{self.name}` has a slot of type {listed(sorted(taken))}",
                "beside nouns and adjectives, that stands for the predicate: rename the slot",
            )
        return rules

    @property
    def rules(self) -> list[Rule]:
        """All that a lexicon depends on."""
        groups = (getattr(self, name) for name in RuleSet.model_fields)
        items = (item for group in groups if isinstance(group, tuple) for item in group)
        found = (item for item in items if isinstance(item, Rule))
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
    def has_idioms(self) -> bool:
        return any(isinstance(rule, FixedRule) for rule in self.construction_rules)

    @property
    def has_kinds(self) -> bool:
        return all(attribute.definition in self.patterns for attribute in OF_KINDS)

    @cached_property
    def tests_kinds(self) -> bool:
        """Whether a rule reads `kind`, so that the corpus's nouns need theirs before matching."""
        rules = (*(rule for rule in self.rules if isinstance(rule, TreeRule)), *self.queries)
        return self.has_kinds and KIND.definition in self._called(*_parts(rules))

    @property
    def kind_columns(self) -> frozenset[str]:
        """The corpus columns that kinds are worked out from."""
        patterns, text = _parts(self.rewrites)
        return self._columns(patterns, (*text, *_KIND_FIELDS))

    def kinds_digest(self) -> str:
        """Digest all that kinds are worked out by."""
        parts = [self._written[name] for name in self._called([], _KIND_FIELDS)]
        parts += map(self.digest_of, self.rewrites)
        return hashlib.sha256("".join(parts).encode()).hexdigest()

    def with_guesses(self, guesses: Mapping[str, str]) -> Self:
        """Return rules by which a word that has no other kind has the one that was guessed."""
        name = str(KIND.definition)
        stated = self.patterns[name]
        assert isinstance(stated, DerivedAttribute)
        key = Field(node=WORD, attribute=GUESSED_AS)
        guess = Lookup(table="guesses", keys=(key,), rows=tuple(sorted(guesses.items())))
        derivations = (*stated.derivations, Derivation(pattern=Pattern(), text=(guess,)))
        patterns = self.patterns | {name: DerivedAttribute(derivations=derivations)}
        return self.model_copy(update={"patterns": patterns})

    @property
    def slot_types(self) -> set[str]:
        slots = (rule.default_type for rule in self.claims if isinstance(rule, SlotRule))
        return {*slots, *(rule.type for rule in self.types)}

    def digest(self) -> str:
        """Digest all that a lexicon depends on. Comments, layout and file names do not count."""
        return self._digest

    @cached_property
    def _digest(self) -> str:
        called = self._called(*_parts(r for r in self.rules if isinstance(r, TreeRule)))
        parts = (self.model_dump_json(), *(self._written[name] for name in called))
        return hashlib.sha256("".join(parts).encode()).hexdigest()

    def matching_digest(self) -> str:
        """Digest all that the clause table depends on."""
        return self._matching_digest

    @cached_property
    def _matching_digest(self) -> str:
        settings = self.model_dump_json(include={"declared", "input", "order", "orders"})
        of_idioms = self.construction_rules if self.has_idioms else ()
        rules = (
            f"{rule.name} {rule.categories} {self.digest_of(rule)}"
            for rule in (*self.matching_rules, *self.cues, *of_idioms)
        )
        return hashlib.sha256("\n".join([settings, *rules]).encode()).hexdigest()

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
        return {n: list(starmap(_names_in, _bodies(named))) for n, named in self.patterns.items()}

    @cached_property
    def _written(self) -> dict[str, str]:
        return {name: named.model_dump_json() for name, named in self.patterns.items()}

    @cached_property
    def _digests(self) -> dict[str, tuple[Rule, str]]:
        return {}

    def digest_of(self, rule: Rule) -> str:
        """Digest what a rule does, through its sets and patterns too, but not its name."""
        known, digest = self._digests.get(rule.title, (None, ""))
        if known is rule:
            return digest
        called = self._called(*_parts([rule] if isinstance(rule, TreeRule) else []))
        is_referred_to = rule.stage == Stage.INVENTORY
        written = rule.model_dump_json(
            exclude={"categories"} | (set() if is_referred_to else {"name"})
        )
        parts = (rule.kind, written, *(self._written[name] for name in called))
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
        clauses = (clause for pattern in rule.all_patterns for clause in pattern.plain_clauses())
        sees_slots = any(isinstance(clause, Filled) for clause in clauses)
        return sees_slots or bool(columns & {"head", "deprel", "deps"})

    def _columns(self, patterns: list[Pattern], text: Text) -> frozenset[str]:
        bodies = [b for named in self._called(patterns, text).values() for b in _bodies(named)]
        patterns = [*patterns, *(pattern for pattern, _ in bodies)]
        text = sum((terms for _, terms in bodies), text)
        columns = {found.column for found in _attributes(patterns, text) if not found.definition}
        for clause in (clause for pattern in patterns for clause in pattern.plain_clauses()):
            match clause:
                case Link(kind="enhanced"):
                    columns.add("deps")
                case Link(kind="child" | "descendant"):
                    columns.update(("head", "deprel") if clause.label else ("head",))
        return frozenset(columns)


def _narrowed(rules: tuple[Rule, ...], kept: tuple[str, ...]) -> Iterator[Rule]:
    for rule in rules:
        categories = tuple(category for category in rule.categories if category in kept)
        if categories == rule.categories:
            yield rule
        elif categories:
            yield rule.model_copy(update={"categories": categories})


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
