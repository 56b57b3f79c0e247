"""The words that fill each slot of each entry."""

import polars as pl

from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import ENTRY

_KEY = (*ENTRY, "position", "filler")
_SHARDS_AT_ONCE = 16


def count_fillers(stored: StoredClauses, shapes: list[str] | None = None) -> pl.DataFrame:
    """Return `lemma`, `shape`, `position`, `filler` and `count`, for some frames or for all."""
    parts: list[pl.DataFrame] = []
    wanted = pl.col("rejected_by").is_null()
    if shapes is not None:
        wanted &= pl.col("shape").is_in(shapes)

    def of_shard(shard: int) -> pl.LazyFrame:
        clauses, slots = (stored.scan(shard, part) for part in ("clauses", "slots"))
        found = slots.drop_nulls(["position", "filler"]).join(clauses.filter(wanted), on="clause")
        return found.select(*_KEY, count=pl.lit(1, pl.Int64))

    for start in range(0, stored.shards, _SHARDS_AT_ONCE):
        batch = map(of_shard, range(start, min(stored.shards, start + _SHARDS_AT_ONCE)))
        summed = (
            pl.concat([*(part.lazy() for part in parts), *batch])
            .group_by(_KEY)
            .agg(pl.sum("count"))
        )
        parts = [summed.collect()]
    return parts[0]


def log_dice(together: pl.Expr, of_slot: pl.Expr, of_filler: pl.Expr) -> pl.Expr:
    """Rychlý's score: 14 if the two occur only together, and 1 less for each halving."""
    return 14 + (2 * together / (of_slot + of_filler)).log(2)
