"""The data behind the pages. A page on disk cannot fetch, so each file is a script.

`pages/data.js` reads them. A file holds compressed JSON, where a table is a list for each column.
"""

import json
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import polars as pl
from xopen import xopen
from xxhash import xxh3_128_hexdigest

from lexc.report.pages import put
from lexc.system.cached_results import keep, recall, source_of
from lexc.system.text import file_digest

DATA_ENDING = ".data.js"
# A part loads in a moment, and a batch of them bounds the memory.
_PARTS_AT_ONCE = 64
_THREADS = 2
Tables = Mapping[str, pl.DataFrame]


class DataFile(NamedTuple):
    """`source` is a digest of all that the file is made from, if that is known."""

    name: str
    script: bytes
    source: str | None = None


class DataFolder:
    """A report's data files. One is not made again while its source stays the same.

    The cache remembers each file's source and digest. So a file that was damaged, or that came
    with someone else's lexicon, is never taken for current.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._index = source_of("report", folder.resolve())
        self._earlier: dict[str, list[str]] = json.loads(recall(self._index) or "{}")
        self._sources: dict[str, list[str]] = {}
        self._wanted: set[Path] = set()

    def keeps(self, name: str, source: str) -> bool:
        """Keep a file if it was made from this source, and return whether it was."""
        path = self._path(name)
        earlier_source, digest = self._earlier.get(name, ("", ""))
        if earlier_source != source or path.is_symlink() or not path.is_file():
            return False
        if file_digest(path) != digest:
            return False
        self._sources[name] = [source, digest]
        self._wanted.add(path)
        return True

    def write(self, file: DataFile) -> None:
        path = self._path(file.name)
        put(path, file.script)
        self._wanted.add(path)
        if file.source:
            self._sources[file.name] = [file.source, xxh3_128_hexdigest(file.script)]

    def finish(self) -> None:
        """Remove the data files that were neither kept nor written."""
        for path in set(self._folder.glob(f"*{DATA_ENDING}")) - self._wanted:
            path.unlink()
        keep(self._index, json.dumps(self._sources).encode())

    def _path(self, name: str) -> Path:
        return self._folder / (name + DATA_ENDING)


@dataclass(frozen=True)
class PartSources:
    """What the parts in a `folder` are made from.

    `shared` is a digest of what all of them are. Beside it, a part depends only on its own keys'
    rows in some `tables`.
    """

    folder: DataFolder
    shared: str
    tables: Sequence[pl.DataFrame]

    def of_parts(self, keys: pl.DataFrame) -> list[str]:
        """Return each part's source. `keys` has each key with its `part`, in order."""
        key, _ = keys.columns
        rows = [
            table.select(key, row=table.with_columns(of_table=number).hash_rows())
            for number, table in enumerate((keys.select(key), *self.tables))
        ]
        sums = pl.concat(rows).join(keys, key).group_by("part").agg(pl.sum("row")).sort("part")
        return [source_of(self.shared, rows) for rows in sums["row"]]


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
    name: str,
    sizes: pl.DataFrame,
    per_part: int,
    tables_of: Callable[[pl.Expr], Tables],
    sources: PartSources | None = None,
) -> Iterator[DataFile]:
    """Divide tables into ranges of a key, so that a page loads only the part with its own.

    `sizes` has the key and its weight. `tables_of` is given a test of the key. With `sources`, the
    parts that their folder keeps are left out.
    """
    key, weight = sizes.columns
    sizes = sizes.group_by(key).sum().sort(key)
    weight_before = pl.col(weight).cum_sum() - pl.col(weight)
    keys = sizes.select(key, part=(weight_before // per_part).rle_id())
    parts = keys.group_by("part", maintain_order=True).agg(
        first=pl.first(key), keys=pl.col(key), source=pl.lit(None, pl.String)
    )
    yield data_file(name, key=key, firsts=parts["first"].to_list())
    parts = parts.with_columns(name=pl.format("{}-{}", pl.lit(name), "part"))
    if sources:
        parts = parts.with_columns(source=pl.Series(sources.of_parts(keys), dtype=pl.String))
        is_stale = [not sources.folder.keeps(*part) for part in parts["name", "source"].rows()]
        parts = parts.filter(pl.Series(is_stale, dtype=pl.Boolean))
    for batch in parts.iter_slices(_PARTS_AT_ONCE):
        tables = tables_of(pl.col(key).is_in(batch["keys"].explode().implode()))
        yield from _files_of(batch, key, tables)


def _files_of(parts: pl.DataFrame, key: str, tables: Tables) -> Iterator[DataFile]:
    pieces = {title: _cut(rows, key, parts["first"]) for title, rows in tables.items()}

    def file_of(place: int, name: str, source: str | None) -> DataFile:
        file = data_file(name, **{title: pieces[title][place] for title in pieces})
        return file._replace(source=source)

    with ThreadPoolExecutor(_THREADS) as pool:
        yield from pool.map(file_of, range(len(parts)), parts["name"], parts["source"])


def _cut(table: pl.DataFrame, key: str, firsts: pl.Series) -> list[pl.DataFrame]:
    table = table.sort(key, maintain_order=True)
    starts = table[key].search_sorted(firsts, "left").to_list()
    return [table[start:end] for start, end in zip(starts, [*starts[1:], len(table)], strict=True)]
