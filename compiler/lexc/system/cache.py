"""The cache, where lexc keeps what it can always make again, and what tells a stale entry."""

import json
import os
import re
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest

from lexc.errors import LexcError
from lexc.system.text import file_digest, replace_file

if TYPE_CHECKING:
    import sqlite3

DEFAULT_LIMIT_GB = 20
# Each part's folder, with what it holds. The last two take hours to make again, so they go last.
PARTS = {
    "tokens": "corpora, read and checked",
    "metadata": "the comments of corpora",
    "matches": "what each rule found, and the clauses for each state of the rules",
    "fillers": "the words that fill the slots of entries",
    "rules": "rule files, parsed and compiled",
    "results": "what the last builds and their reports were made from",
    "kernels": "the reader, compiled",
    "stamps": "digests of corpus files",
    "parsed": "parsed texts, as CoNLL-U",
    "documents": "documents given to the Python API",
    "parses": "parsed passages",
    "embeddings": "sentences, as an encoder read them",
}
_COSTLY = ("parses", "embeddings")
_IN_AN_ENTRY = re.compile(r"[0-9]{5}\.arrow|index\.json")
# Another command may still be reading what was used this recently.
_IN_USE_SECONDS = 3600
_ABANDONED_SECONDS = 86400
_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"from (lexc[\w.]*) import (\([^)]*|.*)")
_WAIT_SECONDS = 600
_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_000_000_000


def cache_folder() -> Path:
    return Path(os.environ.get("LEXC_CACHE") or user_cache_path("lexc")).expanduser().absolute()


def cache_path(part: str, name: str, suffix: str = "") -> Path:
    """Name an entry. LEXC_CACHE may hold other things, so it ends in a proof that it is lexc's."""
    return cache_folder() / part / f"{name}~{_proof(name)}{suffix}"


def is_own(path: Path) -> bool:
    name, _, rest = path.name.rpartition("~")
    return rest.partition(".")[0] == _proof(name)


def _proof(name: str) -> str:
    return xxh3_64_hexdigest(b"lexc " + os.fsencode(name))[:8]


@dataclass(frozen=True)
class CacheItem:
    part: str
    path: Path
    size: int
    used: float

    def remove(self) -> None:
        if self.path.is_dir():
            for file in self.path.iterdir():
                if _IN_AN_ENTRY.fullmatch(file.name):
                    file.unlink(missing_ok=True)
            with suppress(OSError):
                self.path.rmdir()
        else:
            self.path.unlink(missing_ok=True)


def size_limit() -> int:
    written = os.environ.get("LEXC_CACHE_GB") or str(DEFAULT_LIMIT_GB)
    if not re.fullmatch(r"\d{1,9}(\.\d+)?", written):
        raise LexcError(
            f"LEXC_CACHE_GB is `{written}`", "write a number of gigabytes, as 20 or 0.5"
        )
    return int(float(written) * 1e9)


def items() -> list[CacheItem]:
    found = []
    for part in PARTS:
        for path in filter(is_own, (cache_folder() / part).glob("*")):
            with suppress(OSError):
                files = path.iterdir() if path.is_dir() else [path]
                size = sum(file.stat().st_size for file in files)
                found.append(CacheItem(part, path, size, path.stat().st_mtime))
    return found


def prune(began: float) -> None:
    """Remove what was used longest ago until the rest fits, and drafts that a crash left.

    The work that `began` then will read again what it has used, however long it took.
    """
    found = items()
    excess = sum(item.size for item in found) - size_limit()
    for item in sorted(found, key=lambda item: (item.part in _COSTLY, item.used)):
        age = time.time() - item.used
        is_abandoned = item.path.name.startswith("draft-") and age > _ABANDONED_SECONDS
        # A file system's clock may run a little behind.
        is_idle = age > _IN_USE_SECONDS and item.used < began - 2
        if is_abandoned or (excess > 0 and is_idle):
            with suppress(OSError):
                item.remove()
                excess -= item.size


@cache
def code_digest(*globs: str, imports: bool = True) -> str:
    """Digest the files of lexc that make a result, and all that they import, however indirectly.

    A result that takes hours names each of its files, and leaves out their `imports`.
    """
    files = sorted(code_files(*globs or ["**/*.py"], imports=imports))
    return xxh3_64_hexdigest(b"".join(map(_source, files)))


def code_files(*globs: str, imports: bool = True) -> set[str]:
    """Return what `code_digest` reads, as paths within the package."""
    found: set[str] = set()
    for glob in globs:
        named = {file.relative_to(_PACKAGE).as_posix() for file in _PACKAGE.glob(glob)}
        assert named, f"lexc has no file {glob}"
        found |= named
    waiting = [file for file in found if imports and file.endswith(".py")]
    while waiting:
        imported = _imported_by(waiting.pop()) - found
        found |= imported
        waiting += imported
    return found


@cache
def _source(file: str) -> bytes:
    return (_PACKAGE / file).read_bytes()


@cache
def _imported_by(file: str) -> set[str]:
    """Parsing the source would take as long as a small build, so a test does that and compares."""
    modules = set()
    for module, names in _IMPORT.findall(_source(file).decode()):
        modules.add(module)
        if _file_of(module).endswith("__init__.py"):
            modules.update(f"{module}.{name}" for name in re.findall(r"\w+", names))
    return set(filter(None, map(_file_of, modules)))


@cache
def _file_of(module: str) -> str:
    """Return a module's path within the package, or nothing if no module has this name."""
    parts = module.split(".")[1:]
    paths = ("/".join(parts) + ".py", "/".join([*parts, "__init__.py"]))
    return next((path for path in paths if (_PACKAGE / path).is_file()), "")


def identity_of(name: str, files: Iterable[Path]) -> str:
    """Identify a model. One that is trained again in place keeps its name, but not its dates."""
    statuses = [(file.name, file.stat()) for file in sorted(files) if file.is_file()]
    stamps = [(file, status.st_size, status.st_mtime_ns) for file, status in statuses]
    return xxh3_64_hexdigest(f"{name} {stamps}".encode())


def stamp(path: Path) -> str:
    """Return a mark that changes whenever the file does. Only Windows lets a `ctime` stay."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino} {status.st_ctime_ns}"


def is_settled(mark: str) -> bool:
    """Whether the file system's clock has ticked since, so that a change would show."""
    changed = int(mark.rpartition(" ")[2])
    tick = _FINE_TICK_NS if changed % 1_000_000 else _COARSE_TICK_NS
    return os.name == "posix" and time.time_ns() - changed > tick


class Stamps:
    """The digests of files, remembered while their stamps stay, in a table for each folder."""

    def __init__(self) -> None:
        self._tables: dict[Path, dict[str, list[str]]] = {}
        self._changed: set[Path] = set()

    def known(self, path: Path, mark: str) -> str | None:
        table = self._tables.get(path.parent)
        if table is None:
            table = self._tables[path.parent] = {}
            with suppress(OSError, ValueError, TypeError):
                table.update(json.loads(_table_path(path.parent).read_bytes()))
        match table.get(path.name):
            case [str(known), str(digest)] if known == mark and digest.isalnum():
                return digest
        return None

    def digest(self, path: Path, mark: str) -> str:
        if digest := self.known(path, mark):
            return digest
        is_safe = is_settled(mark)
        digest = file_digest(path)
        if is_safe and stamp(path) == mark:
            self.remember(path, mark, digest)
        return digest

    def remember(self, path: Path, mark: str, digest: str) -> None:
        """Call this after `known`, for a file whose stamp had settled before it was read."""
        self._tables[path.parent][path.name] = [mark, digest]
        self._changed.add(path.parent)

    def save(self) -> None:
        for folder in self._changed:
            with suppress(OSError):
                _table_path(folder).parent.mkdir(parents=True, exist_ok=True)
                replace_file(_table_path(folder), json.dumps(self._tables[folder]).encode())


def _table_path(folder: Path) -> Path:
    return cache_path("stamps", xxh3_64_hexdigest(bytes(folder.absolute())), ".json")


class KeyStore:
    """Results that are slow to get, such as parses and embeddings, each under a key."""

    def __init__(self, database: "sqlite3.Connection") -> None:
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
    import sqlite3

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
