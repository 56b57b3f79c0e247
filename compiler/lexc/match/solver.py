"""Find every match of a pattern in a shard, a whole column of matches at a time."""

import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import filterfalse

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Mask, Rows, marked
from lexc.conllu.tokens import Column
from lexc.match.bindings import Bindings, Relation, bounded_ranges
from lexc.match.edges import ancestors, follow, link_relation
from lexc.match.values import Values
from lexc.model.patterns import (
    WORD,
    Alternatives,
    Attribute,
    Call,
    Condition,
    DerivedAttribute,
    Exists,
    FieldTest,
    Filled,
    Link,
    Named,
    NamedPattern,
    Node,
    Pattern,
    PatternClause,
    Plain,
    Precedes,
    Relational,
    Text,
    is_anonymous,
)
from lexc.system.workers import stop_if_cancelled


def _is_slow(condition: Condition) -> bool:
    """Such a test is best left for the few words that pass the others."""
    return bool(condition.attribute.definition or condition.regex)


def _is_costly(clause: Plain) -> bool:
    if isinstance(clause, Node):
        return any(map(_is_slow, clause.conditions))
    return isinstance(clause, FieldTest)


def _recursive_part(name: str, pattern: Pattern) -> Pattern | None:
    """Return the branches that call `name`, if no match can need two such calls.

    They then only need to see the matches that the round before found.
    """

    def calls(part: Pattern) -> int:
        return sum(
            max(map(calls, clause.branches))
            if isinstance(clause, Alternatives)
            else isinstance(clause, Call) and clause.pattern == name
            for clause in part.clauses
        )

    def pruned(clause: PatternClause) -> PatternClause:
        if isinstance(clause, Alternatives) and not clause.ordered:
            branches = tuple(branch for branch in clause.branches if calls(branch))
            return Alternatives(branches=branches or clause.branches, ordered=False)
        return clause

    return Pattern(clauses=tuple(map(pruned, pattern.clauses))) if calls(pattern) == 1 else None


class Solver:
    """Matches patterns in one shard, and keeps what the next pattern may need again."""

    def __init__(self, values: Values, patterns: Mapping[str, Named]) -> None:
        self.tokens = values.tokens
        self.values = values
        self._patterns = patterns
        self._links: dict[tuple[str, Condition | None], Relation] = {}
        self._fitting_words: dict[tuple[Condition, ...], Rows] = {}
        self._calls: dict[str, Relation] = {}
        self._fillers: dict[str, Relation] = {}
        # A cycle of references would keep a shard's columns alive until the collector runs.
        solver = weakref.proxy(self)
        values.derive = lambda attribute, words: solver._derived(attribute, words)

    def inherit(self, earlier: "Solver") -> None:
        """Keep what a solver of the same trees worked out, if no named pattern has changed."""
        if all(
            earlier._patterns.get(name, known) == known for name, known in self._patterns.items()
        ):
            self._calls = {n: known for n, known in earlier._calls.items() if n in self._patterns}

    def derivations(self, attribute: Attribute, words: Rows) -> Iterator[tuple[Text, Bindings]]:
        """Yield each rule's text, and its matches for the words that no earlier rule took."""
        derived = self._patterns[attribute.definition or ""]
        assert isinstance(derived, DerivedAttribute)
        waiting = Bindings.of({WORD: words})
        for derivation in derived.derivations:
            matches = self.solve(derivation.pattern, waiting) if len(waiting) else waiting
            if len(matches):
                yield derivation.text, matches
                waiting = waiting.where(~marked(matches.origin, len(words))[waiting.origin])

    def _derived(self, attribute: Attribute, words: Rows) -> Column:
        parts = [pl.Series([None], dtype=pl.String)]
        codes = np.zeros(len(words), dtype=np.intp)
        for text, matches in self.derivations(attribute, words):
            chosen, texts = self.values.spell_column(text, matches, matches.origin)
            codes[matches.origin[chosen]] = sum(map(len, parts)) + texts.codes
            parts.append(texts.values)
        return Column(codes, pl.concat(parts))

    def fill(self, slot: str, predicates: Rows, fillers: Rows) -> None:
        """Record slots for `filled` to find. An unexpressed one has `NO_ROW` for a filler."""
        both = zip(self.fillers(slot).columns, (predicates, fillers), strict=True)
        self._fillers[slot] = Relation(map(np.concatenate, both), len(self.tokens))

    def fillers(self, slot: str) -> Relation:
        return self._fillers.get(slot) or self._empty(2)

    def solve(self, pattern: Pattern, bindings: Bindings) -> Bindings:
        """Extend each row of `bindings` in every way that satisfies the pattern."""
        remaining = pattern.clauses
        match remaining:
            case (Node(conditions=()) as node, Alternatives() as choice, *_) if not bindings.nodes:
                bindings = self._opening(node, choice)
                remaining = remaining[2:]
        run: list[Plain] = []
        for clause in remaining:
            if isinstance(clause, Plain):
                run.append(clause)
                continue
            bindings = self._plain(run, bindings)
            run = []
            if not len(bindings):
                break
            if isinstance(clause, Exists):
                matched = self.matched(clause.pattern, bindings)
                bindings = bindings.where(~matched if clause.negated else matched)
            else:
                bindings = self._alternatives(clause, bindings)
        return self._plain(run, bindings)

    def matched(self, pattern: Pattern, bindings: Bindings) -> Mask:
        """Whether each row has a match."""
        return marked(self.solve(pattern, bindings.restarted()).origin, len(bindings))

    def _opening(self, node: Node, choice: Alternatives) -> Bindings:
        """Let each branch find the first node its own way, rather than try every word for it."""
        parts = []
        is_taken = np.zeros(len(self.tokens), dtype=bool)
        for branch in choice.branches:
            whole = Pattern.model_construct(clauses=(node, *branch.clauses))
            found = self.solve(whole, Bindings.of({}))
            words = found.words(node.name)
            # Other clauses take the first node for one that every match binds.
            found = Bindings(found.origin, {node.name: words, **found.nodes})
            parts.append(found.where(~is_taken[words]) if choice.ordered else found)
            is_taken[words] = True
        return Bindings.concatenate(parts)

    def _alternatives(self, clause: Alternatives, bindings: Bindings) -> Bindings:
        open_rows = bindings.restarted()
        parts = []
        for branch in clause.branches:
            parts.append(self.solve(branch, open_rows))
            if clause.ordered and branch is not clause.branches[-1]:
                is_matched = marked(parts[-1].origin, len(bindings))
                open_rows = open_rows.where(~is_matched[open_rows.origin])
        found = Bindings.concatenate(parts)
        return Bindings(bindings.origin[found.origin], found.nodes)

    def _plain(self, clauses: list[Plain], bindings: Bindings) -> Bindings:
        """Apply clauses in any order that is quick: tests first, then the smallest join."""
        while clauses and len(bindings):
            stop_if_cancelled()
            bound = set(bindings.nodes)
            ready = [clause for clause in clauses if bound.issuperset(clause.nodes)]
            if ready:
                for clause in sorted(ready, key=_is_costly):
                    bindings = self._check(clause, bindings)
                done: Sequence[Plain] = ready
            else:
                step = self._cheapest_step(clauses, bindings)
                if isinstance(step, Node):
                    bindings = self._scan(step, bindings)
                else:
                    bindings = self._join(step, bindings, clauses)
                done = [step]
            applied = set(map(id, done))
            clauses = [clause for clause in clauses if id(clause) not in applied]
        return bindings

    def _cheapest_step(self, clauses: list[Plain], bindings: Bindings) -> Node | Relational:
        bound = bindings.nodes.keys()
        relational = [clause for clause in clauses if isinstance(clause, Relational)]
        tied = [c for c in relational if not bound or not bound.isdisjoint(c.nodes)]
        if tied:
            step = min(tied, key=lambda clause: self._size(clause, bound)) if tied[1:] else tied[0]
            if bound:
                return step
            tested = (c for c in clauses if isinstance(c, Node) and c.conditions)
            node = min(tested, key=self._count, default=None)
            return node if node and self._count(node) < self._size(step, bound) else step
        # Only order or a comparison ties the remaining nodes to those that are bound.
        unbound = [c for c in clauses if isinstance(c, Node) and c.name not in bound]
        return max(unbound, key=lambda node: len(node.conditions))

    def _size(self, clause: Relational, bound: Collection[str]) -> int:
        """About how many tuples a join has to look at."""
        if isinstance(clause, Call) and clause.pattern not in self._calls:
            # The other clauses may leave no match that needs it solved.
            return len(self.tokens)
        if not isinstance(clause, Link) or clause.kind == "enhanced":
            return len(self._relation(clause))
        if clause.kind == "descendant":
            return len(self.tokens) * (1 if clause.nodes[1] in bound else 4)
        return self.values.count(clause.label) if clause.label else len(self.tokens)

    def _count(self, node: Node) -> int:
        """At most how many words fit, as far as quick tests can tell."""
        quick = filterfalse(_is_slow, node.conditions)
        return min(map(self.values.count, quick), default=len(self.tokens))

    def _fitting(self, node: Node) -> Rows:
        words = self._fitting_words.get(node.conditions)
        if words is None:
            quick = sorted(filterfalse(_is_slow, node.conditions), key=self.values.count)
            tests = [*quick, *filter(_is_slow, node.conditions)]
            words = self.values.select(tests[0]) if tests else np.arange(len(self.tokens))
            for condition in tests[1:]:
                words = words[self.values.test(condition, words)]
            self._fitting_words[node.conditions] = words
        return words

    def _check(self, clause: Plain, bindings: Bindings) -> Bindings:
        if not len(bindings):
            return bindings
        match clause:
            case Node():
                for condition in sorted(clause.conditions, key=_is_slow):
                    passes = self.values.test(condition, bindings.nodes[clause.name])
                    bindings = bindings.where(passes)
                return bindings
            case Precedes():
                left, right = (bindings.nodes[name] for name in clause.nodes)
                return bindings.where(left < right)
            case FieldTest():
                return bindings.where(self.values.compare(clause, bindings))
        if len(clause.nodes) == 1:
            return bindings.where(self._relation(clause).holds(0, bindings.nodes[clause.nodes[0]]))
        return self._join(clause, bindings)

    def _join(
        self, clause: Relational, bindings: Bindings, others: Sequence[Plain] = ()
    ) -> Bindings:
        """The tests among `others` may narrow the search."""
        direct = follow(clause, bindings, self.values) if isinstance(clause, Link) else None
        if direct:
            name, rows, words = direct
            bindings = bindings.take(rows)
            if name in bindings.nodes:
                return bindings.where(bindings.nodes[name] == words)
            return bindings.with_node(name, words).where(_is_free(name, words, bindings))
        lower = self._lower_words(clause, others)
        if lower is not None:
            rows, above = ancestors(self.tokens.head, lower)
            relation = Relation((above, lower[rows]), len(self.tokens))
        else:
            relation = self._relation(clause)
        # The last position is the dependent, which has the fewest partners.
        known = [position for position, name in enumerate(clause.nodes) if name in bindings.nodes]
        key = known[-1] if known else None
        if key is None:
            rows, tuples = _all_pairs(len(bindings), len(relation))
        else:
            rows, tuples = relation.look_up(key, bindings.nodes[clause.nodes[key]])
        bindings = bindings.take(rows)
        keep = np.ones(len(bindings), dtype=bool)
        for position, name in enumerate(clause.nodes):
            if position != key:
                words = relation.columns[position].take(tuples)
                if name in bindings.nodes:
                    keep &= bindings.nodes[name] == words
                else:
                    keep &= _is_free(name, words, bindings)
                    bindings = bindings.with_node(name, words)
        return bindings.where(keep)

    def _lower_words(self, clause: Relational, others: Sequence[Plain]) -> Rows | None:
        """Climbing from the few words that can be a descendant spares listing all descendants."""
        if isinstance(clause, Link) and clause.kind == "descendant":
            for other in (other for other in others if other.nodes == clause.nodes[1:]):
                if isinstance(other, Node) and other.conditions:
                    return self._fitting(other)
                if isinstance(other, Call):
                    return self._relation(other).columns[0]
        return None

    def _scan(self, node: Node, bindings: Bindings) -> Bindings:
        """Bind a node to every fitting word of the sentence, or of the shard if it is the first."""
        fitting = self._fitting(node)
        if bindings.nodes:
            # The first node is never optional.
            sentence = self.tokens.sentence[next(iter(bindings.nodes.values()))]
            counts = np.bincount(self.tokens.sentence[fitting], minlength=len(self.tokens.starts))
            rows, places = bounded_ranges((np.cumsum(counts) - counts)[sentence], counts[sentence])
        else:
            rows, places = _all_pairs(len(bindings), len(fitting))
        bindings = bindings.take(rows)
        words = fitting[places]
        return bindings.with_node(node.name, words).where(_is_free(node.name, words, bindings))

    def _relation(self, clause: Relational) -> Relation:
        match clause:
            case Link():
                key = (clause.kind, clause.label)
                found = self._links.get(key)
                if found is None:
                    found = self._links[key] = link_relation(clause, self.tokens, self.values)
                return found
            case Call():
                if clause.pattern not in self._calls:
                    self._evaluate(clause.pattern)
                return self._calls[clause.pattern]
            case Filled():
                filled = self.fillers(clause.slot)
                if len(clause.nodes) == 1:
                    return filled
                expressed = filled.columns[1] != NO_ROW
                return Relation((column[expressed] for column in filled.columns), len(self.tokens))

    def _evaluate(self, name: str) -> None:
        """Find all matches of a named pattern; one that uses itself grows until it is stable."""
        named = self._patterns[name]
        assert isinstance(named, NamedPattern)
        further = _recursive_part(name, named.pattern) if named.recursive else None
        found = self._calls[name] = self._empty(len(named.parameters))
        pattern = named.pattern
        while True:
            matches = self.solve(pattern, Bindings.of({}))
            found, new = found.extended(map(matches.words, named.parameters))
            if not (named.recursive and len(new)):
                break
            self._calls[name] = new if further else found
            pattern = further or pattern
        self._calls[name] = found

    def _empty(self, width: int) -> Relation:
        return Relation([np.empty(0, dtype=np.intp)] * width, len(self.tokens))


def _all_pairs(rows: int, partners: int) -> tuple[Rows, Rows]:
    return bounded_ranges(np.zeros(rows, dtype=np.intp), np.full(rows, partners))


def _is_free(name: str, words: Rows, bindings: Bindings) -> Mask:
    """Two names never bind one word."""
    free = np.ones(len(words), dtype=bool)
    if not is_anonymous(name):
        for other, taken in bindings.nodes.items():
            if not is_anonymous(other):
                free &= taken != words
    return free
