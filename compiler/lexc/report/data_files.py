"""The data behind the pages. A page on disk cannot fetch, so each file is a script.

`pages/data.js` reads them. A file holds compressed JSON, where a table is a list for each column.
"""

import json
import operator
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from typing import NamedTuple

import polars as pl
from xopen import xopen

# A part loads in a moment, and a batch of them bounds the memory.
_PARTS_AT_ONCE = 64
_THREADS = 2
Tables = Mapping[str, pl.DataFrame]


class DataFile(NamedTuple):
    name: str
    script: bytes


def data_file(name: str, /, **values: object) -> DataFile:
    text = BytesIO()
    for number, (key, value) in enumerate(values.items()):
        text.write(f'{"," if number else "{"}"{key}":'.encode())
        if isinstance(value, pl.DataFrame):
            text.write(b'{"columns":')
            value.select(pl.all().implode()).write_ndjson(text)
            text.write(b"}")
        else:
            text.write(json.dumps(value, ensure_ascii=False).encode())
    text.write(b"}")
    packed = BytesIO()
    with xopen(packed, "wb", compresslevel=2, threads=0, format="gz") as file:
        file.write(text.getbuffer())
    encoded = b64encode(packed.getvalue())
    return DataFile(name, b'lexc.receive("%s","%s");\n' % (name.encode(), encoded))


def in_parts(
    name: str, sizes: pl.DataFrame, per_part: int, tables_of: Callable[[pl.Expr], Tables]
) -> Iterator[DataFile]:
    """Divide tables into ranges of a key, so that a page loads only the part with its own.

    `sizes` has the key and its weight. `tables_of` is given a test of the key.
    """
    key, weight = sizes.columns
    sizes = sizes.group_by(key).sum().sort(key)
    part = (pl.col(weight).cum_sum() - pl.col(weight)) // per_part
    ranges = sizes.group_by(part, maintain_order=True).agg(first=pl.first(key), last=pl.last(key))
    yield data_file(name, key=key, firsts=ranges["first"].to_list())
    for start in range(0, len(ranges), _PARTS_AT_ONCE):
        batch = ranges.slice(start, _PARTS_AT_ONCE)
        test = pl.col(key).is_between(pl.lit(batch["first"][0]), pl.lit(batch["last"][-1]))
        cut = {title: _cut(rows, key, batch["first"]) for title, rows in tables_of(test).items()}
        parts = (
            partial(data_file, f"{name}-{start + n}", **{title: cut[title][n] for title in cut})
            for n in range(len(batch))
        )
        with ThreadPoolExecutor(_THREADS) as pool:
            yield from pool.map(operator.call, parts)


def _cut(table: pl.DataFrame, key: str, firsts: pl.Series) -> list[pl.DataFrame]:
    table = table.sort(key, maintain_order=True)
    starts = table[key].search_sorted(firsts, "left").to_list()
    return [table[start:end] for start, end in zip(starts, [*starts[1:], len(table)], strict=True)]
