"""Every passage that a parser has parsed, so that none is parsed twice."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from xxhash import xxh3_128_digest

from lexc.corpus.parsers import Mode, Parser
from lexc.errors import LexcError
from lexc.folders import cache_folder

_WAIT_SECONDS = 600


class ParseStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, sentences BLOB)")

    @staticmethod
    def key(passage: str, mode: Mode) -> bytes:
        return xxh3_128_digest(f"{mode} {passage}".encode())

    def has(self, key: bytes) -> bool:
        return bool(self._database.execute("SELECT 1 FROM parses WHERE key = ?", [key]).fetchall())

    def sentences(self, key: bytes) -> list[str]:
        found = self._database.execute("SELECT sentences FROM parses WHERE key = ?", [key])
        return list(filter(None, zlib.decompress(found.fetchall()[0][0]).decode().split("\n\n")))

    def add(self, parses: Iterable[tuple[bytes, list[str]]]) -> None:
        rows = [(key, zlib.compress("\n\n".join(found).encode(), 1)) for key, found in parses]
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO parses VALUES (?, ?)", rows)


@contextmanager
def open_store(parser: Parser) -> Iterator[ParseStore]:
    path = cache_folder() / "parses" / f"{parser.identity}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as database:
            yield ParseStore(database)
    except (sqlite3.Error, zlib.error) as error:
        raise LexcError(
            f"cannot use the cache of parses: {error}",
            f"free some space or move the cache with LEXC_CACHE; if it is damaged, delete {path}",
        ) from None
