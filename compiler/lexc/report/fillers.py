"""The typical fillers of entries and of headwords, a range of headwords at a time."""

from pathlib import Path

import polars as pl

from lexc.dataframes import AS_TEXT
from lexc.match.clause_table import StoredClauses
from lexc.match.entry_key import ENTRY, HEADWORD, PRINTED_ENTRY
from lexc.match.frame_columns import FRAME
from lexc.studies.sketches import SLOT, by_log_dice

_SHARDS_AT_ONCE = 16
_OF_AN_ENTRY, _OF_A_SKETCH = 6, 10
_KEY = (*ENTRY, "position", "slot", "type", "marker", "filler")
_COUNT = pl.col("count")


class Fillers:
    """The counts of a large corpus wait in a `scratch` folder."""

    def __init__(self, stored: StoredClauses, scratch: Path) -> None:
        self._parts: list[pl.LazyFrame] = []
        totals: list[pl.DataFrame] = []
        for start in range(0, stored.shards, _SHARDS_AT_ONCE):
            shards = range(start, min(stored.shards, start + _SHARDS_AT_ONCE))
            filled = pl.concat(_filled(stored, shard) for shard in shards)
            counts = filled.group_by(_KEY).agg(count=pl.len().cast(pl.Int64)).collect()
            totals = [pl.concat([*totals, counts["filler", "count"]]).group_by("filler").sum()]
            if stored.shards > _SHARDS_AT_ONCE:
                counts.write_parquet(file := scratch / f"{start}.parquet", compression="lz4")
                self._parts.append(pl.scan_parquet(file, glob=False))
            else:
                self._parts.append(counts.lazy())
        self._anywhere = totals[0].rename({"count": "anywhere"})

    def counts(self, test: pl.Expr) -> pl.DataFrame:
        own = pl.concat(self._parts).filter(test).group_by(_KEY).sum().collect()
        return own.join(self._anywhere, on="filler")


def _filled(stored: StoredClauses, shard: int) -> pl.LazyFrame:
    clauses = stored.scan(shard, "clauses").filter(pl.col("rejected_by").is_null())
    slots = stored.scan(shard, "slots").drop_nulls(["position", "filler"])
    return slots.join(clauses, on="clause").select(_KEY).with_columns(AS_TEXT)


def by_position(counts: pl.DataFrame) -> pl.DataFrame:
    """As `count_fillers` has them, with each word's count `anywhere`."""
    key = (*ENTRY, "position", "filler")
    return counts.group_by(key).agg(_COUNT.sum(), pl.first("anywhere"))


def of_entries(counts: pl.DataFrame) -> pl.DataFrame:
    """Return the best `words` at each `position` of each `frame`."""
    return _best(counts.with_columns(FRAME), [*PRINTED_ENTRY], "position", _OF_AN_ENTRY)


def of_headwords(counts: pl.DataFrame) -> pl.DataFrame:
    """Return the best `words` of each `slot`, whatever the frame, as `lexc sketch` does."""
    return _best(counts.with_columns(SLOT), [*HEADWORD], "slot", _OF_A_SKETCH)


def _best(counts: pl.DataFrame, owner: list[str], slot: str, most: int) -> pl.DataFrame:
    summed = counts.group_by(*owner, slot, "filler").agg(_COUNT.sum(), pl.first("anywhere"))
    word = pl.struct("filler", "count", pl.col("log_dice").round(1))
    return (
        by_log_dice(summed, owner, slot)
        .group_by(*owner, slot, maintain_order=True)
        .agg(pl.first("slot_count"), kinds=pl.len(), words=word.head(most))
    )
