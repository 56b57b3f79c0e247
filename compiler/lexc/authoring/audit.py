"""Find a pack's idle rules, markers and lists, its shadowed rules, and the words that it leaves."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Rows
from lexc.authoring.query import SHOWN_COLUMNS
from lexc.authoring.word_lists import RelatedList, word_lists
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
from lexc.model.packs import SHARED_GRAMMAR, Pack, bundled_pack
from lexc.model.patterns import FILLER, PREDICATE, Node, Text, text_fields
from lexc.model.rule_set import RuleSet
from lexc.model.rules import AdjunctRule, Query, SlotRule
from lexc.valency.analysis import Analysis

_UNCLAIMED_SHOWN = 15
# General rules after special ones are meant to lose some words, so only nearly all is news.
_SHADOWED = 0.9
# A marker is common if it has so many phrases, and this share of all that have a marker.
_COMMON_COUNT, _COMMON_SHARE = 10, 0.01
# Related languages share a few words, so a list is idle if no more than this share occurs.
_IDLE_LIST = 0.1

# How often each rule matched a word that another, or with None no other, had taken.
Rivals = Counter[tuple[str, str | None]]


@dataclass(frozen=True)
class Audit:
    never_fired: list[dict[str, Any]]
    shadowed: list[dict[str, Any]]
    unclaimed: list[dict[str, Any]]
    idle_markers: list[dict[str, Any]]
    idle_lists: list[dict[str, Any]]
    clauses: int


def audit_pack(pack: Pack, corpus: Corpus, categories: Sequence[str]) -> Audit:
    rule_set = compile_pack(pack).or_raise().chosen(categories)
    questions = [ud_questions("survey.tsv")[f"check: {name}"] for name in ("unclaimed", "markers")]
    dependents, markers = compile_pack(bundled_pack(UD), questions).or_raise().queries

    def work(table: ClauseTable, matched: Solver, _: ShardPlace) -> tuple[Any, ...]:
        fired = table.touches().select(pl.format("{} {}", "kind", "name").unique())
        solver = Solver(Values(matched.tokens), rule_set.patterns)
        claims, rivals = _observed(rule_set, solver)
        unclaimed = _unclaimed(dependents, rule_set, claims, solver)
        words = [solver.tokens.column(name).compacted().values for name in ("lemma", "form")]
        phrases = _marked_phrases(markers, table, solver)
        return fired.to_series(), rivals, unclaimed, phrases, pl.concat(words), len(table.clauses)

    analysis = Analysis(rule_set, corpus, also=SHOWN_COLUMNS | {"head", "deprel", "upos", "feats"})
    fired, rivals, unclaimed, phrases, words, clauses = zip(*analysis.map(work), strict=True)
    active = set(pl.concat(fired))
    places = {
        rule.title: rule.span.place
        for rule in rule_set.matching_rules
        # It serves every language, so much of it is idle in any one.
        if not rule.span.source.name.startswith(SHARED_GRAMMAR)
    }
    shadowed = _shadowed(rule_set, sum(rivals, Rivals()))
    return Audit(
        [{"rule": title, "place": place} for title, place in places.items() if title not in active],
        [row | {"place": places[row["rule"]]} for row in shadowed if row["rule"] in places],
        merged_counts(unclaimed)
        .head(_UNCLAIMED_SHOWN)
        .select(pl.col("key").list.join(" ").alias("dependent"), "count", "example", "sent_id")
        .to_dicts(),
        _idle_markers(pl.concat(phrases)),
        _idle_lists(pack, pl.concat(words)),
        sum(clauses),
    )


def _marked_phrases(query: Query, table: ClauseTable, solver: Solver) -> pl.DataFrame:
    """Count the phrases of each marker, apart by whether they are in a finished frame."""
    slots = table.slots.drop_nulls(["position", "id"])
    starts = solver.tokens.starts[table.clauses["sentence"].to_numpy()]
    fillers = starts[slots["clause"].to_numpy()] + slots["id"].to_numpy() - 1
    matches = find_matches(query, solver)
    is_argument = np.isin(matches.nodes[FILLER], fillers)
    parts = [
        count_matches(query, matches.where(is_argument == outcome), solver).with_columns(
            is_argument=pl.lit(outcome)
        )
        for outcome in (True, False)
    ]
    return pl.concat(parts)


def _idle_markers(phrases: pl.DataFrame) -> list[dict[str, Any]]:
    """Return the common adpositions and bare cases that no frame has."""
    marker = pl.col("key").list.drop_nulls().list.first()
    markers = phrases.sort("count", descending=True, maintain_order=True).group_by(
        marker=marker, maintain_order=True
    )
    totals = markers.agg(
        pl.sum("count"), pl.first("example", "sent_id"), pl.col("is_argument").any()
    )
    least = max(_COMMON_COUNT, _COMMON_SHARE * int(totals["count"].sum()))
    idle = totals.filter(~pl.col("is_argument"), pl.col("count") >= least).drop("is_argument")
    return idle.sort("count", "marker", descending=[True, False]).to_dicts()


def _idle_lists(pack: Pack, words: pl.Series) -> list[dict[str, Any]]:
    known = set(words.drop_nulls().str.to_lowercase())
    by_name: dict[str, list[RelatedList]] = defaultdict(list)
    for found in word_lists(pack):
        by_name[found.name].append(found)
    idle = []
    for name, parts in by_name.items():
        listed = {word for part in parts for word in part.words}
        occurring = [word for word in listed if known.issuperset(word.lower().split())]
        if len(listed) > 2 and len(occurring) <= _IDLE_LIST * len(listed):
            place = parts[0].statement.syntax.span.place
            counts = {"words": len(listed), "occurring": len(occurring)}
            idle.append({"list": name, "place": place, **counts})
    return idle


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
