"""The typical fillers of entries and of headwords, a range of headwords at a time."""

import polars as pl

from lexc.match.entry_key import HEADWORD, PRINTED_ENTRY
from lexc.match.frame_columns import FRAME
from lexc.studies.sketches import SLOT, by_log_dice

_OF_AN_ENTRY, _OF_A_SKETCH = 6, 10
_COUNT = pl.col("count")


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
