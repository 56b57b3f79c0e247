"""The few idioms with tables that several stages share."""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import polars as pl

from lexc.arrays import Rows, distinct_digests

if TYPE_CHECKING:
    import pandas as pd


# Importing pandas takes as long as reading a treebank.
PandasFrame: TypeAlias = "pd.DataFrame"
_QUERIES_AT_ONCE = 8
_SIZE_BYTES = 8
_LARGE_ODD = 0x9E3779B97F4A7C15
AS_TEXT = pl.col(pl.Enum).cast(pl.String)


def as_parquet(table: pl.DataFrame) -> bytes:
    """Python then writes the file, so that a full disk is reported as for any other."""
    table.write_parquet(buffer := BytesIO(), compression_level=1, statistics=False)
    return buffer.getvalue()


def packed(table: pl.DataFrame) -> bytes:
    """Spell a table for the cache. Numbering its texts is far quicker than compressing them."""
    codes = []
    texts = []
    for column in table.select(pl.col(pl.String)):
        first, place = distinct_digests(column.hash().to_numpy())
        codes.append(pl.Series(column.name, place.astype(np.min_scalar_type(len(first)))))
        texts.append(column[first].implode())
    numbers = table.with_columns(codes).write_ipc_stream(None).getvalue()
    size = len(numbers).to_bytes(_SIZE_BYTES)
    return b"".join([size, numbers, pl.DataFrame(texts).write_ipc_stream(None).getvalue()])


def unpacked(content: bytes) -> pl.DataFrame:
    """Read what `packed` wrote."""
    end = _SIZE_BYTES + int.from_bytes(content[:_SIZE_BYTES])
    table = pl.read_ipc_stream(content[_SIZE_BYTES:end])
    texts = pl.read_ipc_stream(content[end:])
    return table.with_columns(part.item()[table[part.name]].alias(part.name) for part in texts)


def row_hash(names: Sequence[str]) -> pl.Expr:
    """A number that stands for these columns. Hashing them as a struct takes thrice as long."""
    first, *others = (pl.col(name).hash() for name in names)
    for other in others:
        first = first * pl.lit(_LARGE_ODD, pl.UInt64) + other
    return first


def alike(table: pl.DataFrame, names: Sequence[str]) -> tuple[Rows, Rows]:
    """Return the first row with each value of these columns, and each row's place among those."""
    return distinct_digests(table.select(row_hash(names)).to_series().to_numpy())


def summed(table: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Sum the other columns, which are counts, for each key. `group_by` is slow on several keys."""
    first, place = alike(table, keys)
    sums = {}
    for counts in table.drop(keys):
        weights = counts.fill_null(strategy="zero").to_numpy()
        sums[counts.name] = np.bincount(place, weights, len(first)).astype(np.int64)
    return table.select(keys)[first].with_columns(**sums)


def collected(queries: Iterable[pl.LazyFrame]) -> Iterator[pl.DataFrame]:
    """Run a few queries at a time, side by side, as one shard keeps only one core busy."""
    waiting = iter(queries)
    while batch := list(islice(waiting, _QUERIES_AT_ONCE)):
        yield from pl.collect_all(batch)


def to_pandas(table: pl.DataFrame) -> PandasFrame:
    """Lists stay Python lists, in which a missing word id is None and the others are integers."""
    nested = [name for name, kind in table.schema.items() if kind.is_nested()]
    frame = table.drop(nested).to_pandas()
    for name in nested:
        frame[name] = table[name].to_list()
    return frame[table.columns]
