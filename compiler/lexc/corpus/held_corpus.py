"""A corpus that stays in memory, for one search or one edit of the rules after another."""

from collections.abc import Collection
from copy import copy
from threading import Lock

from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.shards import Shards
from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.corpus.corpus import Corpus
from lexc.match.rewrites import rewrite
from lexc.model.rule_set import RuleSet

# A corpus up to this size is held whole. Of a larger one, only a sample from its start is held.
WORDS_HELD = 1_000_000
WORDS_SAMPLED = 100_000


class HeldCorpus(Corpus):
    """Its files must stay as they are. It keeps each column that was ever asked for."""

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus, corpus.reading, corpus.root)
        self._lock = Lock()
        self._columns: frozenset[str] = frozenset()
        self._held: Shards | None = None
        self._is_sample = False
        self._rewritten: dict[str, tuple[list[str], Tokens]] = {}

    def shards(
        self,
        columns: Collection[str] = (),
        language: str | None = None,
        *,
        also: Collection[str] = (),
        needs_trees: bool = True,
    ) -> Shards:
        held = self._holding({*columns, *also})
        if held.is_whole or self._is_sample:
            return held
        return super().shards(columns, language, also=also, needs_trees=needs_trees)

    def sample(self, rules: RuleSet) -> "HeldCorpus | None":
        """Return the start of a corpus that is too large to hold, as a corpus for these rules."""
        if self._holding(rules.columns).is_whole:
            return None
        sample = copy(self)
        sample._is_sample = True
        return sample

    def rewritten(self, rules: RuleSet, tokens: Tokens, place: ShardPlace) -> Tokens:
        """Return a shard's trees as a pack rewrites them. Those of a held shard are kept too."""
        if not rules.rewrites:
            return tokens
        rewrites = list(map(rules.digest_of, rules.rewrites))
        known = self._rewritten.get(place.identity)
        if known and known[0] == rewrites:
            return known[1]
        trees = rewrite(rules, tokens, place.path)
        if self._held and self._held.is_whole:
            self._rewritten[place.identity] = rewrites, trees
        return trees

    def _holding(self, columns: Collection[str]) -> Shards:
        with self._lock:
            wanted = self._columns.union(ALL_COLUMNS, columns, ["head"])
            if self._held is None or wanted != self._columns:
                shards = super().shards(also=wanted)
                shards.hold(WORDS_HELD, WORDS_SAMPLED)
                self._held = shards
                self._columns = wanted
                self._rewritten = {}
            return self._held
