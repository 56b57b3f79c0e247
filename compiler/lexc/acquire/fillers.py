"""The words that fill each slot of each entry."""

from collections.abc import Iterable

import polars as pl

from lexc.match.clause_table import ClauseTable

_KEY = ("lemma", "shape", "position", "filler")
_SHARDS_BEFORE_MERGING = 16


def count_fillers(tables: Iterable[ClauseTable], shapes: list[str] | None = None) -> pl.DataFrame:
    """Return `lemma`, `shape`, `position`, `filler` and `count`, for some frames or for all."""
    parts: list[pl.DataFrame] = []
    wanted = pl.col("rejected_by").is_null()
    if shapes is not None:
        wanted &= pl.col("shape").is_in(shapes)
    for table in tables:
        slots = table.slots.select("clause", "position", "filler").drop_nulls()
        found = slots.join(table.clauses.filter(wanted), on="clause")
        parts.append(found.select(*_KEY, count=pl.lit(1, pl.Int64)))
        if len(parts) > _SHARDS_BEFORE_MERGING:
            parts = [_summed(parts)]
    return _summed(parts)


def _summed(parts: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts).group_by(_KEY).agg(pl.col("count").sum())


def typical_fillers(fillers: pl.DataFrame, most: int) -> pl.DataFrame:
    """Keep each slot's best fillers by `log_dice`, which discounts words that fill any slot."""
    count = pl.col("count")
    slot = ("lemma", "shape", "position")
    log_dice = 14 + (2 * count / (count.sum().over(slot) + count.sum().over("filler"))).log(2)
    # logDice favours a word seen once in a rare slot, so those come last.
    return (
        fillers.with_columns(log_dice=log_dice)
        .sort(count > 1, "log_dice", "filler", descending=[True, True, False])
        .filter(pl.int_range(pl.len()).over(slot) < most)
    )
