"""Keep what was made from some files for as long as nothing touches them."""

from collections.abc import Callable, Iterable
from pathlib import Path
from threading import RLock
from typing import Generic, TypeVar

from lexc.system.cache import is_settled, stamp

Value = TypeVar("Value")


def stamp_of(path: Path) -> str | None:
    try:
        return stamp(path)
    except OSError:
        return None


def _trusted_stamp(path: Path, before: dict[Path, str | None]) -> str | None:
    """A file that has only just changed may have done so after it was read: no stamp fits it."""
    mark = stamp_of(path)
    return mark if mark == before.get(path, mark) and (not mark or is_settled(mark)) else ""


class Fresh(Generic[Value]):
    """`make` returns a value, and the files and folders that it was made from."""

    def __init__(self, make: Callable[[], tuple[Value, Iterable[Path]]]) -> None:
        self._make, self._lock = make, RLock()
        self._known: tuple[Value, dict[Path, str | None]] | None = None

    def __call__(self) -> Value:
        with self._lock:
            watched = self._known[1] if self._known else {}
            before = {path: stamp_of(path) for path in watched}
            if self._known and before == watched:
                return self._known[0]
            value, paths = self._make()
            self._known = value, {path: _trusted_stamp(path, before) for path in paths}
            return value
