"""Give up work whose result nobody waits for any more."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from threading import Event

_STOP: ContextVar[Event | None] = ContextVar("stop", default=None)


class CancelledWorkError(Exception):
    """The work was told to stop."""


@contextmanager
def cancellable(stop: Event) -> Iterator[None]:
    """Once `stop` is set, the work in this block ends at its next shard or step of a pattern."""
    earlier = _STOP.set(stop)
    try:
        yield
    finally:
        _STOP.reset(earlier)


def stop_if_cancelled() -> None:
    if (stop := _STOP.get()) and stop.is_set():
        raise CancelledWorkError


def for_new_threads() -> Callable[[], object]:
    """Return what a thread must run first, to stop when this one does."""
    return partial(_STOP.set, _STOP.get())
