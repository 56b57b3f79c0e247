"""Keep a value for as long as what it was made from stays the same."""

from collections.abc import Callable
from threading import RLock
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Latest(Generic[Value]):
    """Keeps the value that was made for the latest key."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._known: tuple[object, Value] | None = None

    def __call__(self, key: object, make: Callable[[], Value]) -> Value:
        with self._lock:
            if self._known is None or self._known[0] != key:
                self._known = key, make()
            return self._known[1]
