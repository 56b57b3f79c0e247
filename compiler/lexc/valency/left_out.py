"""Account for the verbs that head no clause, each by the condition that it fails."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from lexc.arrays import Rows
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.match.bindings import Bindings
from lexc.match.findings import Finder
from lexc.match.rewrites import after_rewrites
from lexc.match.slots import find_predicates
from lexc.model.frames import VERB
from lexc.model.patterns import (
    PREDICATE,
    Alternatives,
    Call,
    Exists,
    NamedPattern,
    Node,
    Pattern,
    PatternClause,
)
from lexc.model.rule_set import RuleSet
from lexc.system.cache import code_digest
from lexc.system.cached_results import keep, recall, source_of
from lexc.valency.analysis import Analysis

_TAG = "VERB"
# A condition in the author's words, and the verbs that it keeps out.
_Blame = Iterator[tuple[str, Rows]]


def count_left_out(analysis: Analysis) -> dict[str, int]:
    """Return the count for each condition, the largest first."""
    rules = analysis.rules
    if VERB not in rules.categories:
        return {}
    digests = [rules.digest_of(rule) for rule in (*rules.rewrites, *rules.predicates)]
    source = source_of(code_digest("valency/left_out.py"), digests)

    def known(place: ShardPlace) -> Counter[str] | None:
        content = recall(source_of(source, place.identity)) if place.identity else None
        return Counter(json.loads(content)) if content else None

    counts = analysis.shards.map(partial(_in_shard, rules, source), known)
    return dict(sorted(sum(counts, Counter[str]()).items(), key=lambda item: (-item[1], item[0])))


def _in_shard(rules: RuleSet, source: str, tokens: Tokens, place: ShardPlace) -> Counter[str]:
    find, _ = after_rewrites(rules, tokens, place.path)
    tags = find.solver.tokens.column("upos")
    verbs = np.flatnonzero(tags.where(tags.values == _TAG))
    predicates = find_predicates(find)
    left_out = np.setdiff1d(verbs, predicates["word"].to_numpy())
    # The rule that takes most verbs is the one that might have taken these.
    is_verb = np.isin(predicates["word"], verbs)
    taken = np.bincount(predicates["rule"].to_numpy()[is_verb], minlength=len(rules.predicates))
    of_verbs = [number for number, rule in enumerate(rules.predicates) if VERB in rule.categories]
    general = rules.predicates[max(of_verbs, key=lambda number: taken[number])]
    counts = Counter[str]()
    for condition, words in _failing(find, general.pattern, PREDICATE, left_out):
        counts[" ".join(condition.split())] += len(words)
    counts[general.title] += len(left_out) - counts.total()
    keep(source_of(source, place.identity), json.dumps(+counts).encode())
    return +counts


def _failing(find: Finder, pattern: Pattern, node: str, words: Rows) -> _Blame:
    """Yield each word under the first clause of the pattern that it fails."""
    for number, (clause, written) in enumerate(zip(pattern.clauses, pattern.written, strict=True)):
        so_far = Pattern(clauses=pattern.clauses[: number + 1])
        passes = find.solver.matched(so_far, Bindings.of({node: words}))
        failed = words[~passes]
        words = words[passes]
        is_denial = isinstance(clause, Exists) and clause.negated
        inner = _tests(clause.pattern) if isinstance(clause, Exists) else [clause]
        named = _called(find, inner[0], node) if len(inner) == 1 else None
        if isinstance(clause, Alternatives):
            # Later branches only add to the first, which says what a verb must be.
            yield from _failing(find, clause.branches[0], node, failed)
        elif not named or not len(failed):
            yield written, failed
        elif is_denial:
            yield from _matching(find, named, failed)
        else:
            yield from _failing(find, named.pattern, named.parameters[0], failed)


def _tests(pattern: Pattern) -> list[PatternClause]:
    """Leave out the clauses that only name a node."""
    return [c for c in pattern.clauses if not isinstance(c, Node) or c.conditions]


def _called(find: Finder, clause: PatternClause, node: str) -> NamedPattern | None:
    is_call = isinstance(clause, Call) and clause.nodes == (node,)
    named = find.rules.patterns[clause.pattern] if isinstance(clause, Call) and is_call else None
    return named if isinstance(named, NamedPattern) else None


def _matching(find: Finder, named: NamedPattern, words: Rows) -> _Blame:
    """Yield each word under the first branch of the pattern that it matches."""
    match _tests(named.pattern):
        case [Alternatives(branches=branches)]:
            pass
        case _:
            branches = (named.pattern,)
    for branch in branches:
        matches = find.solver.matched(branch, Bindings.of({named.parameters[0]: words}))
        # The compiler adds a clause for each node that only a block names.
        written = (text for text in branch.written if not text.isidentifier())
        yield "; ".join(written), words[matches]
        words = words[~matches]
