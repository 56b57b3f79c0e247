"""Try a pattern on a corpus. It may use any label that the corpus has."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW
from lexc.conllu.blocks import columns_of
from lexc.conllu.chunks import STANDARD_COLUMNS
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import ALL_COLUMNS, SPACING, Tokens
from lexc.corpus.corpus import Corpus
from lexc.match.clause_table import ClauseTable
from lexc.match.label_schemes import UD, UD_LABELS
from lexc.match.queries import count_matches, find_matches, marked_lines, match_table, merged_counts
from lexc.match.rewrites import rewrite
from lexc.match.solver import Solver
from lexc.match.values import Values
from lexc.model.compiler import compile_pack
from lexc.model.packs import Pack, bundled_pack, load
from lexc.model.parser import is_attribute, literal
from lexc.model.patterns import Link, Node
from lexc.model.query_reader import Question
from lexc.model.rule_set import RuleSet
from lexc.model.rules import Position
from lexc.model.source import Code, Diagnostic, Findings
from lexc.system.corpus_files import is_conllu
from lexc.valency.analysis import Analysis

# Values by what a statement would declare, such as `upos` or `feature Case`.
Labels = dict[str, set[str]]
Result = TypeVar("Result")
SHOWN_COLUMNS = frozenset({"form", SPACING})
_UNDECLARED = (Code.UNKNOWN_ATTRIBUTE, Code.UNKNOWN_RELATION, Code.UNKNOWN_VALUE)
_CONTEXT_WORDS = 6
_PLAIN = ("upos", "xpos", "deprel")


def corpus_labels(corpus: Corpus) -> Labels:
    """Return the corpus's values for each thing that a rule file can `declare`."""
    columns = {*_PLAIN, "feats", "misc"}

    def used(tokens: Tokens, _: ShardPlace) -> dict[str, pl.Series]:
        return {name: tokens.column(name).compacted().values.drop_nulls() for name in columns}

    found: Labels = defaultdict(set)
    for shard in corpus.shards(also=columns).map(used):
        for name in _PLAIN:
            found[name].update(shard[name])
        for key in shard["misc"].str.extract_all(r"(?:^|\|)[^=|]+").explode().drop_nulls().unique():
            found.setdefault(f"misc {key.lstrip('|')}", set())
        for item in shard["feats"].str.split("|").explode().drop_nulls().unique():
            key, _, values = item.partition("=")
            found[f"feature {key}"].update(filter(None, values.split(",")))
    # A name can be of one kind only, but a feature such as `Typo` may turn up in MISC too.
    kinds = {name.split()[-1]: "feature" for name in found if name.startswith("feature ")}
    for statement in load(bundled_pack(UD), Findings()).of_kind("declare"):
        if attribute := statement.syntax.find("ATTRIBUTE"):
            kinds[attribute.text] = statement.syntax[0].text

    def is_declarable(kind: str, key: str) -> bool:
        is_reserved = key in (*_PLAIN, "form", "lemma", "lower")
        return is_attribute(key) and not is_reserved and kinds.get(key, kind) == kind

    names = (name for name in found if name in _PLAIN or is_declarable(*name.split(" ", 1)))
    return {name: found[name] for name in sorted(names)}


def declarable_labels(corpus: Corpus) -> Labels:
    labels = corpus_labels(corpus)
    return labels | {f"column {name}": set() for name in plus_columns(corpus, labels)}


def plus_columns(corpus: Corpus, labels: Iterable[str]) -> list[str]:
    """Return the further columns of CoNLL-U Plus files, but for names that are taken."""
    treebanks = (f for f in corpus.files if is_conllu(f) or not corpus.reading.get("parser"))
    names = {n.upper() for file in treebanks for n in columns_of(file) if n not in STANDARD_COLUMNS}
    return sorted(filter(is_attribute, names - {label.split()[-1] for label in labels}))


def declaration(name: str, values: set[str]) -> str:
    members = ", ".join(map(literal, sorted(values)))
    return f"declare {name} = {{{members}}}" if values else f"declare {name}"


def each_shard(
    rules: RuleSet, corpus: Corpus, work: Callable[[Solver, ShardPlace], Result]
) -> Iterator[Result]:
    def run(tokens: Tokens, place: ShardPlace) -> Result:
        if rules.rewrites:
            tokens = rewrite(rules, tokens, place.path)
        return work(Solver(Values(tokens), rules.patterns), place)

    if any(query.needs_slots for query in rules.queries):
        return Analysis(rules, corpus, also=ALL_COLUMNS).map(
            lambda table, solver, place: work(_with_slots(rules, table, solver), place)
        )
    return corpus.shards(rules.columns, also=SHOWN_COLUMNS).map(run)


def _with_slots(rules: RuleSet, table: ClauseTable, matched: Solver) -> Solver:
    """Here `filled` sees finished frames: with candidates decided, and pronouns resolved."""
    solver = Solver(matched.values, rules.patterns)
    verbs = table.verb_rows(solver.tokens.starts)
    ids = table.clauses["id"].to_numpy()
    for (slot,), filled in table.slots.drop_nulls("position").group_by("slot"):
        clause = filled["clause"].to_numpy()
        word = filled["id"].fill_null(0).to_numpy()
        fillers = np.where(word > 0, verbs[clause] - ids[clause] + word, NO_ROW)
        solver.fill(slot, verbs[clause], fillers)
    return solver


def declarations_for(mistakes: Iterable[Diagnostic], labels: Callable[[], Labels]) -> str:
    """Declare the corpus's `labels`, if one that is unknown may be among them."""
    is_needed = any(found.code in _UNDECLARED for found in mistakes)
    return "\n".join(declaration(*item) for item in labels().items()) if is_needed else ""


class Search:
    """A query on a corpus. `rules` have the query, and `by` its fields as they were written."""

    def __init__(self, rules: RuleSet, by: Sequence[str], corpus: Corpus) -> None:
        self._rules = rules
        self._by = by
        self._corpus = corpus
        (self.query,) = rules.queries

    @staticmethod
    def of(
        pattern: str,
        by: Sequence[str],
        corpus: Corpus,
        pack: Pack | None,
        categories: Sequence[str] = (),
    ) -> "Search":
        """The pattern may use any label that the pack declares or the corpus has."""
        question = Question(pattern, tuple(dict.fromkeys(by)))
        pack = pack or UD_LABELS
        outcome = compile_pack(pack, [question])
        if declared := declarations_for(outcome.diagnostics, lambda: declarable_labels(corpus)):
            outcome = compile_pack(pack, [question], declared)
        return Search(outcome.or_raise().chosen(categories), question.by, corpus)

    def each_shard(
        self,
        work: Callable[[Solver, ShardPlace], Result],
        recall: Callable[[ShardPlace], Result | None] | None = None,
    ) -> Iterator[Result]:
        """A search may save itself the work for a shard whose result `recall` knows."""
        return each_shard(self._rules, self._corpus, work)

    def matches(self, limit: int | None = None) -> Iterator[tuple[int, pl.DataFrame]]:
        """Yield each shard's number of matches, and up to `limit` of them."""
        query = self.query

        def work(solver: Solver, place: ShardPlace) -> tuple[int, pl.DataFrame]:
            tokens = solver.tokens
            matches = find_matches(query, solver)
            shown = matches.take(np.arange(len(matches))[:limit])
            files = place.names(tokens)[tokens.sentence[next(iter(shown.nodes.values()))]]
            table = match_table(query, shown, solver).with_columns(files)
            name = pl.col("sent_id").fill_null(pl.format("{}:{}", "file", "line"))
            lines = marked_lines(shown, tokens, _CONTEXT_WORDS)
            return len(matches), table.with_columns(name, *lines)

        return self.each_shard(work)

    def counts(self) -> pl.DataFrame:
        return self.merged(self.shard_counts())

    def shard_counts(self) -> Iterator[pl.DataFrame]:
        query = self.query
        return self.each_shard(lambda s, _: count_matches(query, find_matches(query, s), s))

    def merged(self, shards: Iterable[pl.DataFrame]) -> pl.DataFrame:
        keys = []
        for place, (name, key) in enumerate(zip(self._by, self.query.by, strict=True)):
            is_number = isinstance(key, Position) and key.measure == "distance"
            column = pl.col("key").list.get(place).alias(name)
            keys.append(column.cast(pl.Int64) if is_number else column)
        return merged_counts(shards).select(*keys, "count", "example", "sent_id")

    def absent_values(self) -> list[str]:
        """Name the pattern's tests that no word of the corpus passes, as `lemma=gve`."""
        clauses = list(self.query.pattern.plain_clauses())
        tests = [test for c in clauses if isinstance(c, Node) for test in c.conditions]
        tests += [c.label for c in clauses if isinstance(c, Link) and c.kind == "child" and c.label]
        tests = [test for test in tests if test.values and not test.negated]
        shards = self.each_shard(lambda s, _: [s.values.test(t).any() for t in tests])
        return [
            f"{t.attribute.key or t.attribute.column}={'|'.join(sorted(t.values or ())[:5])}"
            for t, occurs in zip(tests, np.any(list(shards), axis=0), strict=True)
            if not occurs
        ]
