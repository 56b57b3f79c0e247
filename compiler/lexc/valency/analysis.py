"""Run a pack's rules over a corpus. All that needs clauses gets them here."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import polars as pl

from lexc.conllu.shard_tasks import ShardPlace
from lexc.corpus.corpus import Corpus
from lexc.match.candidates import Judge, without_evidence
from lexc.match.clause_table import ClauseTable
from lexc.match.matcher import Matcher
from lexc.match.solver import Solver
from lexc.model.rule_set import RuleSet
from lexc.valency.clause_cache import CachingMatcher, CandidateCache, ClauseCache
from lexc.valency.decisions import Knowledge, Weighed
from lexc.valency.evidence import Evidence
from lexc.valency.tally import Tally

Result = TypeVar("Result")
_CLAUSE_COLUMNS = (
    *("sent_id", "id", "lemma", "category", "frame", "labels", "slots", "adjuncts"),
    *("predicate", "rewrites", "rejected_by", "file", "line"),
)


class Analysis:
    """Other rules may read `further` columns, and `also` are some that are only shown."""

    def __init__(
        self,
        rules: RuleSet,
        corpus: Corpus,
        also: Collection[str] = (),
        further: Collection[str] = (),
        needs_trees: bool = True,
    ) -> None:
        self.rules, self.corpus = rules, corpus
        self._knowledge = Knowledge.of(corpus, rules)
        columns = {*rules.columns, *further}
        self.shards = corpus.shards(columns, rules.language, also=also, needs_trees=needs_trees)
        self.places: list[ShardPlace] = []
        self._marking_files: list[int] = []

    @cached_property
    def weighed(self) -> Weighed | None:
        """If the rules have candidates, the first to ask has the whole corpus counted."""
        if not self.rules.has_candidates:
            return None
        cache, marking_files = CandidateCache(self.rules), self._marking_files

        def counted() -> Iterator[Evidence]:
            for shard in self.shards.map(cache.keep, cache.recall):
                self.places.append(shard.place)
                marking_files.extend(shard.marking_files)
                yield shard.evidence

        return self._knowledge.weigh(Evidence.total(counted()), self.rules, marking_files)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.rules, self._judge)

    @property
    def _judge(self) -> Judge:
        return self.weighed.decider if self.weighed else without_evidence

    def map(self, work: Callable[[ClauseTable, Solver, ShardPlace], Result]) -> Iterator[Result]:
        """Yield what `work` makes of each shard's clauses and words. It may run elsewhere."""
        matcher = CachingMatcher(self.rules, self._judge)
        return self.shards.map(lambda tokens, at: work(*matcher.run(tokens, at), at))

    def map_tables(
        self,
        work: Callable[[ClauseTable, ShardPlace], Result],
        recall: Callable[[ShardPlace], Result | None] | None = None,
    ) -> Iterator[Result]:
        """Work that needs no words can start from the clauses that were counted."""
        matcher, cache = CachingMatcher(self.rules, self._judge), CandidateCache(self.rules)
        if not self.weighed:
            yield from self.shards.map(lambda tokens, at: work(matcher(tokens, at), at), recall)
            return

        def finish(place: ShardPlace) -> Result:
            known = recall(place) if recall else None
            return work(matcher.finish(cache.undecided(place)), place) if known is None else known

        yield from self.corpus.workers.in_threads(finish, self.places)

    def records(self) -> Iterator[pl.DataFrame]:
        """Yield a row for each clause, a shard at a time, in corpus order."""
        names = self.shards.names
        return self.map_tables(lambda table, _: table.nested(names).select(_CLAUSE_COLUMNS))

    def tally(self, folder: Path | None = None) -> Tally:
        """Also store the clause tables in any `folder`."""
        if folder is None:
            return Tally.total(self.map_tables(lambda table, place: Tally.of(table, place.number)))
        decisions = f"{self.weighed and self.weighed.digest} {self._marking_files}"
        cache = ClauseCache(self.rules, decisions, folder)
        return Tally.total(self.map_tables(cache.keep, cache.recall))
