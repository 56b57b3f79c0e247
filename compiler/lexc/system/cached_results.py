"""Small results in the cache, each named for its source: a text that says all it was made from."""

import marshal
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import polars as pl
from xxhash import xxh3_128_digest, xxh3_128_hexdigest

from lexc.system.cache import cache_path
from lexc.system.text import replace_file

_CHECKSUM_BYTES = 16


def source_of(*parts: object) -> str:
    """Digest what a result is made from. Each part must show all of itself in its `repr`."""
    return xxh3_128_hexdigest(ascii((pl.__version__, *parts)).encode())


def keep(source: str, result: bytes) -> None:
    """Put a result in the cache. A cache that cannot be written only costs time."""
    path = _path(source)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, xxh3_128_digest(result) + result)


def recall(source: str) -> bytes | None:
    """Return what was kept for this source, unless it is gone or damaged."""
    path = _path(source)
    try:
        content = path.read_bytes()
        os.utime(path)
    except OSError:
        return None
    result = content[_CHECKSUM_BYTES:]
    return result if content.startswith(xxh3_128_digest(result)) else None


def keep_tables(source: str, tables: Iterable[pl.DataFrame]) -> None:
    streams = [table.write_ipc_stream(None, compression="lz4").getvalue() for table in tables]
    keep(source, marshal.dumps(streams))


def recall_tables(source: str) -> list[pl.DataFrame]:
    """Return the tables that were kept for this source, or none."""
    content = recall(source)
    return list(map(pl.read_ipc_stream, marshal.loads(content))) if content else []


def cached_tables(source: str, make: Callable[[], Iterable[pl.DataFrame]]) -> list[pl.DataFrame]:
    """Return the tables of this source: from the cache, or else made and kept there."""
    tables = recall_tables(source)
    if not tables:
        tables = list(make())
        keep_tables(source, tables)
    return tables


def _path(source: str) -> Path:
    return cache_path("results", source, ".bin")
