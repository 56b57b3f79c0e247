"""Small results in the cache, each named for its source: a text that says all it was made from."""

import os
from collections.abc import Callable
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


def keep_table(source: str, table: pl.DataFrame) -> None:
    keep(source, table.write_ipc_stream(None, compression="lz4").getvalue())


def recall_table(source: str) -> pl.DataFrame | None:
    content = recall(source)
    return pl.read_ipc_stream(content) if content else None


def cached_table(source: str, make: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    """Return the table of this source: from the cache, or else made and kept there."""
    table = recall_table(source)
    if table is None:
        table = make()
        keep_table(source, table)
    return table


def _path(source: str) -> Path:
    return cache_path("results", source, ".bin")
