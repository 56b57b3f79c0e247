"""The threads, processes or cluster that a corpus is worked on by."""

import logging
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cached_property, lru_cache, partial
from pathlib import Path
from threading import Event
from typing import Any, Self, TypeVar

from lexc.errors import LexcError
from lexc.system.cache import cache_folder
from lexc.system.process import release_memory, tune_process
from lexc.system.shell import installed_version

_STOP: ContextVar[Event | None] = ContextVar("stop", default=None)
# Each worker takes about 300 MB.
_MAX_DEFAULT_WORKERS = 4
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1"
)
# By default loky replaces a process once it has loaded lexc and a shard, or a parser's model.
_ROOM_TO_GROW = {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}
_AHEAD = 4
_CONNECT_SECONDS = 10
_WAIT_FOR_WORKERS_SECONDS = 600
# An executor, and how many tasks keep it busy now. A cluster grows and shrinks as it works.
Pool = tuple[Executor, Callable[[], int]]
Item = TypeVar("Item")
Result = TypeVar("Result")
# Called with the fraction of the work that is done.
OnProgress = Callable[[float], None]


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
    stop = _STOP.get()
    if stop and stop.is_set():
        raise CancelledWorkError


@contextmanager
def cluster(address: str) -> Iterator[Pool]:
    """Run tasks on a Dask cluster, whose scheduler runs a task again if its worker dies."""
    installed_version("distributed")
    from distributed import Client, KilledWorker

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise LexcError(
            f"no Dask scheduler answers at `{address}`", "give its address, as tcp://node:8786"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, _WAIT_FOR_WORKERS_SECONDS)
        except TimeoutError:
            raise LexcError(f"the scheduler at `{address}` has no worker") from None
        cache_folder().mkdir(parents=True, exist_ok=True)
        if not client.submit(Path.is_dir, cache_folder(), pure=False).result():
            raise LexcError(
                f"the workers cannot see {cache_folder()}",
                "put LEXC_CACHE and the lexicon on a file system that all nodes share",
            )
        try:
            # A pure task's result would be served again for a file that has changed.
            yield (
                client.get_executor(pure=False),
                lambda: 2 * max(1, sum(client.nthreads().values())),
            )
        except KilledWorker:
            raise LexcError("several workers died on one shard", "give them more memory") from None


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """The cores that work on a corpus. Within `with`, its parsers wait for the next text."""

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        self._asked = count
        self._scheduler = scheduler
        self._count = count or min(core_count(), _MAX_DEFAULT_WORKERS)
        self._waiting: dict[int, Any] = {}
        self._holders = 0

    def __enter__(self) -> Self:
        self._holders += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._holders -= 1
        if not self._holders:
            self.dismiss()

    def dismiss(self) -> None:
        """End the parsers that wait, and free the memory that the work on shards had."""
        while self._waiting:
            self._waiting.popitem()[1].shutdown(kill_workers=True)
        release_memory()

    @contextmanager
    def threads(self) -> Iterator[Executor]:
        """Yield threads whose work is cancelled when this one's is."""
        pool = ThreadPoolExecutor(self._count, initializer=partial(_STOP.set, _STOP.get()))
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)

    def in_threads(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield the results in order. Only a few are ahead, so that memory stays flat."""
        with self.threads() as pool:
            pending: deque[Future[Result]] = deque()
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > _AHEAD * self._count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    @contextmanager
    def for_shards(self) -> Iterator[Pool]:
        """Yield the cluster, or else threads: work on columns seldom holds Python's lock."""
        if self._scheduler:
            with cluster(self._scheduler) as pool:
                yield pool
        else:
            with self.threads() as runners:
                yield runners, lambda: self._count

    def for_parser(
        self, *, is_long: bool, claims_gpu: Callable[[], bool]
    ) -> AbstractContextManager[Pool] | None:
        """Return a pool of processes to parse in, or None if this one had better parse alone."""
        if self._scheduler:
            return cluster(self._scheduler)
        count = self._asked or core_count()
        return self._processes(count) if is_long and count > 1 and not claims_gpu() else None

    @contextmanager
    def _processes(self, count: int) -> Iterator[Pool]:
        pool = self._waiting.pop(count, None) or _new_pool(count)
        try:
            yield pool, lambda: 2 * count
            if self._holders:
                self._waiting.setdefault(count, pool)
        except BrokenExecutor:
            raise LexcError(
                "a worker process died, perhaps for lack of memory",
                "run the command again with fewer `--workers`; what is cached is kept",
            ) from None
        finally:
            if self._waiting.get(count) is not pool:
                pool.shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Processes inherit the mask, so a Ctrl-C misses them before they can ignore it."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    # Starting this one later would lift the mask.
    resource_tracker.ensure_running()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _new_pool(workers: int) -> Any:
    import loky

    with _ctrl_c_held():
        # Unlike the standard pool, loky's neither forks nor runs the caller's script again.
        pool = loky.ProcessPoolExecutor(
            workers, timeout=60, env=_ONE_THREAD | _ROOM_TO_GROW, initializer=_start_process
        )
        # The first task starts the processes.
        pool.submit(os.getpid)
    return pool


def _start_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()


class Shipped:
    """A function that is pickled once, and unpickled once in each process."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    @cached_property
    def _pickled(self) -> bytes:
        import cloudpickle

        return bytes(cloudpickle.dumps(self._function))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._pickled,)


@lru_cache(maxsize=4)
def _unpickled(function: bytes) -> Any:
    return pickle.loads(function)
