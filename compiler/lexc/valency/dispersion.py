"""How an entry is spread over the corpus's documents, and over groups of them such as genres."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lexc.arrays import Floats, Rows, distinct_digests, run_starts
from lexc.dataframes import summed
from lexc.errors import LexcError
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import ENTRY, ENTRY_HASH
from lexc.model.patterns import META
from lexc.system.workers import Workers
from lexc.valency.tally import priorities

_SHARDS_AT_ONCE = 16
# The group of the sentences that lack the key.
NO_VALUE = "_"
# Each group has an example of each of its entries.
MAX_GROUPS = 1000
_CELL = [*ENTRY, "group"]


class DocumentSizes:
    """Numbers the documents of shards that are given in order, and counts their words."""

    def __init__(self) -> None:
        self._last: tuple[int, int] | None = None
        self._sizes: list[int] = []
        # Of each shard's sentences, if they are those of stored clauses.
        self.numbers: list[Rows] = []

    @classmethod
    def of(cls, stored: StoredClauses) -> "DocumentSizes":
        documents = cls()
        for sentences in stored.read_each("sentences", "file", "document", "length"):
            documents.numbers.append(documents.add(sentences).astype(np.int32))
        return documents

    def __len__(self) -> int:
        return len(self._sizes)

    @property
    def sizes(self) -> Rows:
        return np.array(self._sizes, dtype=np.intp)

    def add(self, sentences: pl.DataFrame) -> Rows:
        """Return the document of each sentence, from its `file`, `document` and `length`."""
        if sentences.is_empty():
            return np.zeros(0, dtype=np.intp)
        file = sentences["file"].to_numpy()
        line = sentences["document"].fill_null(0).to_numpy()
        opens = run_starts(file, line)
        if self._last and file[0] == self._last[0] and line[0] in (0, self._last[1]):
            opens[0] = False
        in_shard = opens.cumsum()
        numbers: Rows = in_shard + len(self) - 1
        continued, *new = np.bincount(in_shard, sentences["length"].to_numpy()).astype(int).tolist()
        if continued:
            self._sizes[-1] += continued
        self._sizes += new
        self._last = (file[-1], line[-1]) if opens.any() else self._last
        return numbers

    def spread(self, counts: pl.DataFrame, key: str) -> pl.DataFrame:
        """Return the `documents` and `overlap` of each `key`. Both add up over parts of a corpus.

        `counts` has a key's `count` in each `document`, and its `total` in all.
        """
        size = pl.lit(pl.Series(self.sizes)).gather("document")
        count = pl.col("count").cast(pl.Int64)
        words = int(self.sizes.sum())
        # Whole numbers, so that no sum depends on its order.
        overlap = pl.min_horizontal(count * words, size * pl.col("total"))
        parts = counts.select(key, overlap=overlap).group_by(key)
        return parts.agg(pl.sum("overlap"), documents=pl.len().cast(pl.Int64))

    def deviation(self, total: pl.Expr) -> pl.Expr:
        """Gries's DP, which is 1 less the overlap of an item's shares and the documents'."""
        return (1 - pl.col("overlap") / total / int(self.sizes.sum())).round(4).alias("dispersion")

    def by_chance(self, totals: Rows) -> tuple[Floats, Floats]:
        """Return about the `documents` and the 1 - DP of items that are scattered at random."""
        sizes, number = np.unique(self.sizes, return_counts=True)
        counts, place = np.unique(totals, return_inverse=True)
        shares = sizes / max(1, self.sizes.sum())
        is_hit = 1 - (1 - shares) ** counts[:, None]
        return (is_hit @ number)[place], (is_hit @ (number * shares))[place]


def entry_spread(
    stored: StoredClauses, counts: pl.DataFrame, documents: DocumentSizes, workers: Workers
) -> pl.DataFrame:
    """Return the `documents` and `dispersion` of each entry that has a `count`."""
    totals = counts.select(*ENTRY, ENTRY_HASH, total="count").sort("entry")
    known = totals["entry"].to_numpy()

    def of_shard(shard: int) -> pl.DataFrame:
        """Count the clauses of each entry, which is a row of the `totals`, in each document."""
        allowed = stored.scan(shard, "clauses").filter(pl.col("rejected_by").is_null())
        clauses = allowed.select(ENTRY_HASH, "sentence").collect()
        hashes = clauses["entry"].to_numpy()
        first, place = distinct_digests(hashes)
        rows = known.searchsorted(hashes.take(first)).take(place)
        numbers = documents.numbers[shard].take(clauses["sentence"].to_numpy()).astype(np.intp)
        cells, count = np.unique(numbers * len(known) + rows, return_counts=True)
        document, row = np.divmod(cells, max(1, len(known)))
        return pl.DataFrame({"row": row, "document": document, "count": count})

    whole = _in_whole_documents(workers.in_threads(of_shard, range(stored.shards)))
    with_totals = (part.with_columns(totals["total"][part["row"]]) for part in whole)
    found = pl.concat(documents.spread(part, "row") for part in with_totals).group_by("row").sum()
    found = found.hstack(totals[found["row"]])
    return found.select(*ENTRY, "documents", documents.deviation(pl.col("total")))


def _in_whole_documents(shards: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Yield the counts of a few shards at a time. Only a shard's last document may go on."""
    finished: list[pl.DataFrame] = []
    waiting = next(shards)
    document = pl.col("document")
    for counts in shards:
        if counts.is_empty():
            continue
        is_shared = document == counts["document"][0]
        finished.append(waiting.filter(~is_shared))
        shared = pl.concat([waiting.filter(is_shared), counts.filter(is_shared)])
        waiting = pl.concat([summed(shared, ["row", "document"]), counts.filter(~is_shared)])
        if len(finished) == _SHARDS_AT_ONCE:
            yield pl.concat(finished)
            finished = []
    yield pl.concat([*finished, waiting])


def column_of(by: str) -> str:
    return META + by.strip().removeprefix(META)


def check_group_count(by: str, count: int) -> None:
    if count > MAX_GROUPS:
        raise LexcError(
            f"`{by}` has over {MAX_GROUPS:,} values, which is all that a lexicon keeps counts for",
            "give the documents fewer classes in a table: `--metadata FILE`",
        )


def group_counts(stored: StoredClauses, by: str) -> pl.DataFrame:
    """Return the `count` of each entry in each `group`, and an example's `shard` and `clause`."""
    found: list[pl.DataFrame] = []
    for shard in range(stored.shards):
        sentences = stored.read(shard, "sentences", [by, "words_digest", "length"])
        clauses = stored.read(shard, "clauses")
        grouped = clauses.with_columns(
            group=sentences[by].fill_null(NO_VALUE)[clauses["sentence"]],
            shard=pl.lit(shard, pl.Int32),
            priority=priorities(sentences, clauses),
            count=pl.lit(1, pl.Int64),
        ).filter(pl.col("rejected_by").is_null())
        best = pl.col("shard", "clause", "priority").get(pl.col("priority").arg_min())
        both = pl.concat([*found, grouped.select(*_CELL, "count", "shard", "clause", "priority")])
        found = [both.group_by(_CELL).agg(pl.sum("count"), best)]
        check_group_count(by, found[0]["group"].n_unique())
    return found[0].sort(_CELL)
