"""A cache of results that are slow to get, such as parses and embeddings, each under a key."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from lexc.errors import LexcError
from lexc.system.cache import cache_path

_WAIT_SECONDS = 600


class KeyStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")

    def has(self, key: bytes) -> bool:
        return bool(self._database.execute("SELECT 1 FROM results WHERE key = ?", [key]).fetchall())

    def get(self, key: bytes) -> bytes:
        found = self._database.execute("SELECT value FROM results WHERE key = ?", [key])
        return zlib.decompress(found.fetchall()[0][0])

    def add(self, results: Iterable[tuple[bytes, bytes]]) -> None:
        rows = [(key, zlib.compress(value, 1)) for key, value in results]
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", rows)


@contextmanager
def open_store(kind: str, name: str) -> Iterator[KeyStore]:
    path = cache_path(kind, name, ".sqlite")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as database:
            yield KeyStore(database)
    except (sqlite3.Error, zlib.error) as error:
        raise LexcError(
            f"cannot use the cache of {kind}: {error}",
            f"free some space or move the cache with LEXC_CACHE; if it is damaged, delete {path}",
        ) from None
