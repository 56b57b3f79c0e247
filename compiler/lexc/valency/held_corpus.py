"""A corpus that stays in memory, for trying one edit of the rules after another."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice

from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import Tokens
from lexc.corpus.corpus import Corpus
from lexc.match.clause_table import ClauseTable
from lexc.match.findings import ShardFindings
from lexc.match.matcher import Matcher
from lexc.model.rule_set import RuleSet
from lexc.valency.clause_cache import Counted
from lexc.valency.decisions import Knowledge, Weighed
from lexc.valency.evidence import Evidence


@dataclass(frozen=True)
class DecidedShards:
    """Each shard's decided clauses, and if the rules have candidates, what decided them."""

    tables: list[ClauseTable]
    weighed: Weighed | None


class HeldCorpus:
    """Keeps the words, and what each rule has found in them. One thread may use it at a time.

    `also` names columns that are only shown. With `most_shards` it holds just the corpus's start,
    whose own evidence then decides the candidates.
    """

    def __init__(
        self, corpus: Corpus, also: Collection[str] = (), most_shards: int | None = None
    ) -> None:
        self._corpus, self._also, self._most_shards = corpus, also, most_shards
        self._columns: frozenset[str] | None = None
        self._findings: dict[str, ShardFindings] = {}
        self.shards: list[tuple[Tokens, ShardPlace]] = []

    def read(self, rules: RuleSet) -> None:
        """Call this when the corpus's files have changed."""
        self.reader = self._corpus.shards(rules.columns, rules.language, also=self._also)
        self.shards = list(islice(self.reader.map(lambda *shard: shard), self._most_shards))
        self._columns = rules.columns
        names = (place.identity for _, place in self.shards)
        self._findings = {name: self._findings.get(name) or ShardFindings() for name in names}

    def run(self, rules: RuleSet, whole: Evidence | None = None) -> DecidedShards:
        """Return the clause tables that a build with these rules would store.

        The evidence of the `whole` corpus, even by other rules, decides in place of its start's.
        """
        knowledge, matcher = Knowledge.of(self._corpus, rules), Matcher(rules)
        if rules.columns != self._columns:
            self.read(rules)
        started = [
            (matcher.start(tokens, place, self._findings[place.identity])[0], place)
            for tokens, place in self.shards
        ]
        weighed = None
        if rules.has_candidates:
            counted = [Counted.of(*shard) for shard in started]
            evidence = Evidence.total(shard.evidence for shard in counted)
            marking_files = [file for shard in counted for file in shard.marking_files]
            if whole:
                evidence, knowledge = whole.filled_from(evidence), replace(knowledge, given=[])
            weighed = knowledge.weigh(evidence, rules, marking_files)
            matcher = Matcher(rules, weighed.decider)
        return DecidedShards([matcher.finish(undecided) for undecided, _ in started], weighed)
