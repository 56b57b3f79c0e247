"""Run a pack's rules over a corpus. All that needs clauses gets them here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import polars as pl

from lexc.conllu.shard_tasks import ShardPlace
from lexc.corpus.corpus import Corpus
from lexc.match.candidates import Judge, without_evidence
from lexc.match.clause_table import ClauseTable
from lexc.match.findings import ShardFindings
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


@dataclass
class Memory:
    """What each rule found in the shards of a held corpus. One thread may use it at a time.

    If the corpus is a sample, the `evidence` of the whole one decides its candidates.
    """

    findings: dict[str, ShardFindings] = field(default_factory=lambda: defaultdict(ShardFindings))
    evidence: Evidence | None = None


class Analysis:
    """Other rules may read `further` columns, and `also` are some that are only shown.

    What the rules find is kept in the cache, or else in a `memory`.
    """

    def __init__(
        self,
        rules: RuleSet,
        corpus: Corpus,
        also: Collection[str] = (),
        further: Collection[str] = (),
        needs_trees: bool = True,
        memory: Memory | None = None,
    ) -> None:
        self.rules = rules
        self.corpus = corpus
        self._findings = memory.findings if memory else None
        self._whole = memory.evidence if memory else None
        self._knowledge = Knowledge.of(corpus, rules)
        columns = {*rules.columns, *further}
        self.shards = corpus.shards(columns, rules.language, also=also, needs_trees=needs_trees)
        self.places: list[ShardPlace] = []
        self._marking_files: list[int] = []

    @cached_property
    def _candidates(self) -> CandidateCache:
        return CandidateCache(self.rules, self._findings)

    @cached_property
    def weighed(self) -> Weighed | None:
        """If the rules have candidates, the first to ask has the whole corpus counted."""
        if not self.rules.has_candidates:
            return None
        cache = self._candidates

        def counted() -> Iterator[Evidence]:
            for shard in self.shards.map(cache.keep, cache.recall):
                self.places.append(shard.place)
                self._marking_files.extend(shard.marking_files)
                yield shard.evidence

        evidence = Evidence.total(counted())
        knowledge = self._knowledge
        if self._whole:
            evidence = self._whole.filled_from(evidence)
            knowledge = replace(knowledge, given=[])
        return knowledge.weigh(evidence, self.rules, self._marking_files)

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
        matcher = CachingMatcher(self.rules, self._judge, self._findings)
        if not self.weighed:
            yield from self.shards.map(lambda tokens, at: work(matcher(tokens, at), at), recall)
            return

        def finish(place: ShardPlace) -> Result:
            known = recall(place) if recall else None
            if known is not None:
                return known
            return work(matcher.finish(self._candidates.undecided(place)), place)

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
