"""Where lexc keeps what it can always make again."""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest

from lexc.errors import LexcError


def cache_folder() -> Path:
    return Path(os.environ.get("LEXC_CACHE") or user_cache_path("lexc")).expanduser().absolute()


def cache_path(part: str, name: str, suffix: str = "") -> Path:
    """LEXC_CACHE may hold other things, so each name ends in a proof that lexc chose it."""
    return cache_folder() / part / f"{name}~{_proof(name)}{suffix}"


def is_own(path: Path) -> bool:
    name, _, rest = path.name.rpartition("~")
    return rest.partition(".")[0] == _proof(name)


def _proof(name: str) -> str:
    return xxh3_64_hexdigest(b"lexc " + os.fsencode(name))[:8]


DEFAULT_LIMIT_GB = 20
# Each part's folder, with what it holds. The last two take hours to make again, so they go last.
PARTS = {
    "tokens": "corpora, read and checked",
    "metadata": "the comments of corpora",
    "matches": "what each rule found, and the clauses for each state of the rules",
    "rules": "the bundled rules, parsed",
    "stamps": "digests of corpus files",
    "parsed": "parsed texts, as CoNLL-U",
    "documents": "documents given to the Python API",
    "parses": "parsed passages",
    "embeddings": "embeddings of verbs",
}
_COSTLY = ("parses", "embeddings")
_IN_AN_ENTRY = re.compile(r"[0-9]{5}\.arrow|index\.json")
# Another command may still be reading what was used this recently.
_IN_USE_SECONDS = 3600
_ABANDONED_SECONDS = 86400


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
        for path in (cache_folder() / part).glob("*"):
            with suppress(OSError):
                if is_own(path):
                    size = sum(
                        f.stat().st_size for f in (path.iterdir() if path.is_dir() else [path])
                    )
                    found.append(CacheItem(part, path, size, path.stat().st_mtime))
    return found


def prune(began: float) -> None:
    """Remove what was used longest ago until the rest fits, and drafts that a crash left.

    The work that `began` then will read again what it has used, however long it took.
    """
    found, now = items(), time.time()
    excess = sum(item.size for item in found) - size_limit()
    for item in sorted(found, key=lambda item: (item.part in _COSTLY, item.used)):
        is_abandoned = item.path.name.startswith("draft-") and now - item.used > _ABANDONED_SECONDS
        # A file system's clock may run a little behind.
        is_idle = now - item.used > _IN_USE_SECONDS and item.used < began - 2
        if is_abandoned or (excess > 0 and is_idle):
            with suppress(OSError):
                item.remove()
                excess -= item.size
