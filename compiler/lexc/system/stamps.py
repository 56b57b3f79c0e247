"""The digests of files, remembered for as long as the system says that nothing has touched them."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from lexc.system.cache import cache_path
from lexc.system.text import file_digest, replace_file

# A change within one tick of the file system's clock would leave the stamp as it was.
_FINE_TICK_NS, _COARSE_TICK_NS = 50_000_000, 2_000_000_000


def stamp(path: Path) -> str:
    """No program can change a file and keep its `ctime`, except on Windows."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino} {status.st_ctime_ns}"


def is_settled(mark: str) -> bool:
    changed = int(mark.rpartition(" ")[2])
    tick = _FINE_TICK_NS if changed % 1_000_000 else _COARSE_TICK_NS
    return os.name == "posix" and time.time_ns() - changed > tick


class Stamps:
    """There is one table for each folder of corpus files."""

    def __init__(self) -> None:
        self._tables: dict[Path, dict[str, list[str]]] = {}
        self._changed: set[Path] = set()

    def known(self, path: Path, mark: str) -> str | None:
        if (table := self._tables.get(folder := path.parent)) is None:
            table = self._tables[folder] = {}
            with suppress(OSError, ValueError, TypeError):
                table.update(json.loads(_table_path(folder).read_bytes()))
        match table.get(path.name):
            case [str(known), str(digest)] if known == mark and digest.isalnum():
                return digest
        return None

    def digest(self, path: Path, mark: str) -> str:
        if digest := self.known(path, mark):
            return digest
        is_safe, digest = is_settled(mark), file_digest(path)
        if is_safe and stamp(path) == mark:
            self._tables[path.parent][path.name] = [mark, digest]
            self._changed.add(path.parent)
        return digest

    def save(self) -> None:
        for folder in self._changed:
            with suppress(OSError):
                _table_path(folder).parent.mkdir(parents=True, exist_ok=True)
                replace_file(_table_path(folder), json.dumps(self._tables[folder]).encode())


def _table_path(folder: Path) -> Path:
    return cache_path("stamps", xxh3_64_hexdigest(bytes(folder.absolute())), ".json")
