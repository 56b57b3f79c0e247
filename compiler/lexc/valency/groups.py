"""Count each entry under each value of a key of the metadata, such as the genre."""

import polars as pl

from lexc.errors import LexcError
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import ENTRY
from lexc.model.patterns import META
from lexc.valency.tally import priorities

# The group of the sentences that lack the key.
NO_VALUE = "_"
# Each group has an example of each of its entries.
MAX_GROUPS = 1000
_CELL = [*ENTRY, "group"]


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
        own = clauses.with_columns(
            group=sentences[by].fill_null(NO_VALUE)[clauses["sentence"]],
            shard=pl.lit(shard, pl.Int32),
            priority=priorities(sentences, clauses),
            count=pl.lit(1, pl.Int64),
        ).filter(pl.col("rejected_by").is_null())
        best = pl.col("shard", "clause", "priority").get(pl.col("priority").arg_min())
        both = pl.concat([*found, own.select(*_CELL, "count", "shard", "clause", "priority")])
        found = [both.group_by(_CELL).agg(pl.sum("count"), best)]
        check_group_count(by, found[0]["group"].n_unique())
    return found[0].sort(_CELL)
