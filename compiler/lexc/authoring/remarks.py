"""Say what each rule made of one sentence, and why a rule that nearly matched did not."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lexc.arrays import NO_ROW
from lexc.conllu.tokens import Tokens
from lexc.match.bindings import Bindings
from lexc.match.findings import Finder
from lexc.match.slots import Claims, find_predicates
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.patterns import (
    DEPREL,
    FILLER,
    PREDICATE,
    Alternatives,
    Call,
    Field,
    FieldTest,
    Link,
    Node,
    Pattern,
    PatternClause,
    is_anonymous,
)
from lexc.model.rule_set import RuleSet
from lexc.model.rules import AdjunctRule, SenseRule, SlotRule, TreeRule

BOUND, TAKEN, NEAR, FAR = "bound", "taken", "near", "far"


@dataclass(frozen=True)
class Remark:
    """`verb` and `word` are word ids; `word` is the rule's `arg`, if it has one.

    The rule `bound` its nodes, found its word `taken`, or failed by one condition: one that
    makes it a `near` miss, or one so basic that it was `far` from matching.
    """

    verb: int
    word: int | None
    rule: str
    place: str
    outcome: str
    detail: str


class Explainer:
    """Runs the rules on one sentence, and has `remarks` on what each of them made of it."""

    def __init__(self, rules: RuleSet, sentence: Tokens) -> None:
        self._rules = rules
        self._tokens = sentence
        self._solver = Solver(Values(sentence), rules.patterns)
        self.remarks: list[Remark] = []
        find = Finder(rules, self._solver)
        found = find_predicates(find)
        verbs = found["word"].to_numpy()
        for predicate in rules.predicates:
            for word in sorted(set(range(len(sentence))) - set(verbs)):
                self._near_misses(predicate, word)
        claims = Claims(find, found, self._observe)
        self._slotted = {
            (verbs[c] + 1, w + 1)
            for c, w, r in claims.table().rows()
            if isinstance(rules.claims[r], SlotRule)
        }
        for label in rules.labels:
            for verb in claims.clauses_for(label).nodes[PREDICATE]:
                if not self._record_matches(label, verb, {}):
                    self._near_misses(label, verb)
        self._explain_senses(claims)

    def _explain_senses(self, claims: Claims) -> None:
        givers: dict[int, str] = {}
        for rule in self._rules.senses:
            for verb in claims.clauses_of_verb(rule).nodes[PREDICATE]:
                if verb in givers and any(self._solve(rule.pattern, verb)):
                    detail = f"matches, but {givers[verb]} comes first"
                    self._add(rule, verb, NO_ROW, TAKEN, detail)
                elif self._record_matches(rule, verb, {}):
                    givers[verb] = rule.title
                else:
                    self._near_misses(rule, verb)

    def is_telling(self, remark: Remark) -> bool:
        """A miss matters if it could have given a slot to a word that has none."""
        if remark.outcome == BOUND or remark.rule.startswith(f"{SenseRule.kind} "):
            return True
        return remark.outcome != FAR and (remark.verb, remark.word) not in self._slotted

    def _observe(self, rule: SlotRule | AdjunctRule, claims: Claims) -> None:
        for clause in claims.clauses_for(rule).origin:
            verb = claims.predicates[clause]
            earlier = claims.table().filter(clause=clause)
            taken = {word: self._rules.claims[number].title for _, word, number in earlier.rows()}
            self._near_misses(rule, verb, self._record_matches(rule, verb, taken))

    def _solve(self, pattern: Pattern, verb: int) -> Iterator[tuple[int, Bindings]]:
        """Yield one match for each `arg`."""
        matches = self._solver.solve(pattern, Bindings.of({PREDICATE: np.array([verb])}))
        for word, first in zip(*np.unique(matches.words(FILLER), return_index=True), strict=True):
            yield int(word), matches.take(np.array([first]))

    def _add(self, rule: TreeRule, verb: int, word: int, outcome: str, detail: str) -> None:
        word_id = None if word == NO_ROW else word + 1
        remark = Remark(int(verb) + 1, word_id, rule.title, rule.span.place, outcome, detail)
        self.remarks.append(remark)

    def _record_matches(self, rule: TreeRule, verb: int, taken: dict[int, str]) -> set[int]:
        found = dict(self._solve(rule.pattern, verb))
        for word, match in found.items():
            if word != NO_ROW and word in taken:
                self._add(rule, verb, word, TAKEN, f"matches, but {taken[word]} comes first")
            else:
                bound = (node for node, words in match.nodes.items() if words[0] != NO_ROW)
                named = (f"{n}={self._form(match, n)}" for n in bound if not is_anonymous(n))
                self._add(rule, verb, word, BOUND, ", ".join(named))
        return set(found)

    def _near_misses(self, rule: TreeRule, verb: int, done: set[int] | None = None) -> None:
        """Leave out each condition in turn, and see whether the rest then holds."""
        clauses = rule.pattern.clauses
        conditions = [n for n, c in enumerate(clauses) if not isinstance(c, Node) or c.conditions]
        for place in conditions:
            clause = clauses[place]
            relaxed = Pattern(clauses=(*clauses[:place], *_relaxed(clause), *clauses[place + 1 :]))
            for word, match in self._solve(relaxed, verb):
                if word not in (done or ()):
                    is_near = self._is_near(clause, match, place == conditions[0], rule)
                    detail = f"`{rule.pattern.written[place]}` fails{self._actual(clause, match)}"
                    self._add(rule, verb, word, NEAR if is_near else FAR, detail)

    def _is_near(
        self, clause: PatternClause, match: Bindings, is_first: bool, rule: TreeRule
    ) -> bool:
        """Whether a rule that fails only by this clause was nearly about these words."""
        if isinstance(rule, SenseRule):
            return True
        if isinstance(clause, Link) and clause.label and clause.label.values:
            actual = self._value(match, Field(node=clause.nodes[1], attribute=DEPREL))
            return actual.partition(":")[0] in {v.partition(":")[0] for v in clause.label.values}
        if isinstance(clause, Node) and clause.name == PREDICATE:
            return False
        if not isinstance(rule, SlotRule | AdjunctRule):
            # A rule's first condition says what it is about.
            return not is_first
        names = _names(clause)
        if not isinstance(clause, Node | FieldTest) and len(names) == 1 and FILLER not in names:
            return False
        # Without a link to it, `arg` would be just any word.
        links = [c for c in rule.pattern.clauses if isinstance(c, Link) and c is not clause]
        if isinstance(clause, Call):
            links = [link for link in links if link.label]
        return any(FILLER in link.nodes for link in links)

    def _value(self, match: Bindings, field: Field) -> str:
        return str(self._solver.values.texts(field, match)[0] or "none")

    def _form(self, match: Bindings, node: str) -> str:
        return str(self._tokens.column("form").texts(match.nodes[node])[0])

    def _actual(self, clause: PatternClause, match: Bindings) -> str:
        if isinstance(clause, Node):
            word = match.nodes[clause.name]
            failing = (c for c in clause.conditions if not self._solver.values.test(c, word)[0])
            fields = [Field(node=clause.name, attribute=test.attribute) for test in failing]
        elif isinstance(clause, FieldTest):
            fields = list(clause.fields)
        elif isinstance(clause, Link) and clause.label and clause.kind == "child":
            fields = [Field(node=clause.nodes[1], attribute=DEPREL)]
        else:
            return ""
        return ": " + ", ".join(self._fact(match, field) for field in fields)

    def _fact(self, match: Bindings, field: Field) -> str:
        name = field.attribute.key or field.attribute.column
        return f"{self._form(match, field.node)} has {name} {self._value(match, field)}"


def _names(*clauses: PatternClause) -> set[str]:
    parts = Pattern(clauses=clauses).plain_clauses()
    return {name for part in parts for name in part.nodes if not is_anonymous(name)}


def _relaxed(clause: PatternClause) -> tuple[PatternClause, ...]:
    """Return what is left of a clause without its condition."""
    if isinstance(clause, Node):
        return (Node(name=clause.name),)
    if isinstance(clause, Link) and clause.label:
        return (clause.model_copy(update={"label": None}),)
    if isinstance(clause, Alternatives):
        shared = set.intersection(*(_names(*branch.clauses) for branch in clause.branches))
        return tuple(Node(name=name) for name in sorted(shared))
    return ()
