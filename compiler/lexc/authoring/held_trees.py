"""A corpus's trees as a pack rewrites them, kept in memory from one query to the next."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.corpus.corpus import Corpus
from lexc.match.rewrites import rewrite
from lexc.model.rule_set import RuleSet

Result = TypeVar("Result")
# The shards of a larger corpus are read from the cache each time.
_WORDS_HELD = 1_000_000


class HeldTrees:
    """The corpus must stay as it is, and use one thread."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._held: tuple[object, list[tuple[Tokens, ShardPlace]]] = (None, [])

    def map(
        self,
        rewriter: RuleSet | None,
        columns: Collection[str],
        work: Callable[[Tokens, ShardPlace], Result],
        recall: Callable[[ShardPlace], Result | None] | None = None,
    ) -> Iterator[Result]:
        """As `Shards.map`. The words have these `columns`, and all the usual ones."""
        wanted = ALL_COLUMNS.union(columns, rewriter.columns if rewriter else (), ["head"])
        key = wanted, rewriter and list(map(rewriter.digest_of, rewriter.rewrites))
        known, shards = self._held
        if known == key:
            yield from (work(*shard) for shard in shards)
            return
        shards, words, count = [], 0, 0

        def run(tokens: Tokens, place: ShardPlace) -> Result:
            nonlocal words
            if rewriter and rewriter.rewrites:
                tokens = rewrite(rewriter, tokens, place.path).tokens
            if (words := words + len(tokens)) <= _WORDS_HELD:
                shards.append((tokens, place))
            return work(tokens, place)

        for result in self.corpus.shards(also=wanted).map(run, recall):
            count += 1
            yield result
        if len(shards) == count:
            self._held = key, shards
