"""Find a pack's idle and shadowed rules, and the words that it leaves unclaimed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Rows
from lexc.authoring.query import SHOWN_COLUMNS
from lexc.conllu.shard_tasks import ShardPlace
from lexc.corpus.corpus import Corpus
from lexc.match.bindings import Bindings
from lexc.match.clause_table import ClauseTable
from lexc.match.findings import Finder
from lexc.match.label_schemes import UD
from lexc.match.queries import count_matches, find_matches, merged_counts, ud_questions
from lexc.match.slots import Claims, find_predicates
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.compiler import compile_pack
from lexc.model.packs import Pack, bundled_pack
from lexc.model.patterns import FILLER, PREDICATE, Node, Text, text_fields
from lexc.model.rule_set import RuleSet
from lexc.model.rules import AdjunctRule, Query, SlotRule
from lexc.valency.analysis import Analysis

_UNCLAIMED_SHOWN = 15
# General rules after special ones are meant to lose some words, so only nearly all is news.
_SHADOWED = 0.9
# It serves every language, so much of it is idle in any one.
_SHARED_GRAMMAR = f"{UD}/grammar/"

# How often each rule matched a word that another, or with None no other, had taken.
Rivals = Counter[tuple[str, str | None]]


@dataclass(frozen=True)
class Audit:
    never_fired: list[dict[str, Any]]
    shadowed: list[dict[str, Any]]
    unclaimed: list[dict[str, Any]]


def audit_pack(pack: Pack, corpus: Corpus, categories: Sequence[str]) -> Audit:
    rule_set = compile_pack(pack).or_raise().chosen(categories)
    asked = compile_pack(bundled_pack(UD), [ud_questions("survey.tsv")["unclaimed"]]).or_raise()

    def work(
        table: ClauseTable, matched: Solver, _: ShardPlace
    ) -> tuple[pl.Series, Rivals, pl.DataFrame]:
        fired = table.touches().select(pl.format("{} {}", "kind", "name").unique())
        solver = Solver(Values(matched.tokens), rule_set.patterns)
        claims, rivals = _observed(rule_set, solver)
        return fired.to_series(), rivals, _unclaimed(asked.queries[0], rule_set, claims, solver)

    analysis = Analysis(rule_set, corpus, also=SHOWN_COLUMNS | {"head", "deprel"})
    fired, rivals, unclaimed = zip(*analysis.map(work), strict=True)
    active = set(pl.concat(fired))
    places = {
        rule.title: rule.span.place
        for rule in rule_set.matching_rules
        if not rule.span.source.name.startswith(_SHARED_GRAMMAR)
    }
    shadowed = _shadowed(rule_set, sum(rivals, Rivals()))
    return Audit(
        [{"rule": title, "place": place} for title, place in places.items() if title not in active],
        [row | {"place": places[row["rule"]]} for row in shadowed if row["rule"] in places],
        merged_counts(unclaimed)
        .head(_UNCLAIMED_SHOWN)
        .select(pl.col("key").list.join(" ").alias("dependent"), "count", "example", "sent_id")
        .to_dicts(),
    )


def _observed(rules: RuleSet, solver: Solver) -> tuple[Claims, Rivals]:
    rivals = Rivals()

    def observe(rule: SlotRule | AdjunctRule, claims: Claims) -> None:
        matches = solver.solve(rule.pattern, claims.clauses_for(rule))
        if FILLER in matches.nodes:
            wanted = pl.DataFrame({"clause": matches.origin, "word": matches.nodes[FILLER]})
            takers = wanted.unique().join(claims.table(), on=["clause", "word"], how="left")["rule"]
            for number, count in takers.value_counts().rows():
                rivals[rule.title, None if number is None else rules.claims[number].title] += count

    find = Finder(rules, solver)
    return Claims(find, find_predicates(find), observe), rivals


def _unclaimed(query: Query, rules: RuleSet, claims: Claims, solver: Solver) -> pl.DataFrame:
    """Count the dependents that no rule takes, and that are no part of their verb's key."""
    # A verb and a word make one number.
    size = len(solver.tokens)
    taken = claims.predicates[claims.clause] * size + claims.word
    known = [taken[claims.word != NO_ROW]]
    predicates = find_predicates(Finder(rules, solver))
    for number, rule in enumerate(rules.predicates):
        verbs = predicates.filter(rule=number)["word"].to_numpy()
        keyed = solver.solve(rule.pattern, Bindings.of({PREDICATE: verbs}))
        known += (verbs[rows] * size + words for rows, words in _read_by(rule.text, keyed, solver))
    matches = find_matches(query, solver)
    verb = matches.nodes[PREDICATE]
    is_known = np.isin(verb * size + matches.nodes[FILLER], np.concatenate(known))
    return count_matches(query, matches.where(np.isin(verb, claims.predicates) & ~is_known), solver)


def _read_by(text: Text, matches: Bindings, solver: Solver) -> Iterator[tuple[Rows, Rows]]:
    """Yield the origins of matches, and the words that their text is spelled from."""
    for field in text_fields(text):
        bound = matches.where(matches.words(field.node) != NO_ROW)
        yield bound.origin, bound.words(field.node)
        if field.attribute.definition:
            for inner, found in solver.derivations(field.attribute, bound.words(field.node)):
                for rows, words in _read_by(inner, found, solver):
                    yield bound.origin[rows], words


def _shadowed(rules: RuleSet, rivals: Rivals) -> list[dict[str, Any]]:
    by_title = {rule.title: rule for rule in rules.claims}

    def is_fallback(title: str, taker: str) -> bool:
        """It takes what its slot's earlier rules leave, or all that a special case of it takes."""
        same_slot = getattr(by_title[title], "slot", None) == getattr(by_title[taker], "slot", None)
        is_special = _conditions(by_title[taker]) > _conditions(by_title[title])
        matches_all = rivals[title, taker] >= _SHADOWED * rivals[taker, None]
        return (same_slot and rivals[title, None] > 0) or (is_special and matches_all)

    found = []
    for title in dict.fromkeys(rule for rule, _ in rivals):
        takers = Counter({t: n for (rule, t), n in rivals.items() if rule == title and t})
        matches = takers.total() + rivals[title, None]
        if sum(n for t, n in takers.items() if not is_fallback(title, t)) >= matches * _SHADOWED:
            by = dict(takers.most_common())
            found.append({"rule": title, "by": by, "lost": takers.total(), "matches": matches})
    return found


def _conditions(rule: SlotRule | AdjunctRule) -> int:
    clauses = rule.pattern.plain_clauses()
    return sum(len(clause.conditions) if isinstance(clause, Node) else 1 for clause in clauses)
