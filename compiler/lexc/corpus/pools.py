"""Where tasks run: on this machine's cores, or on a Dask cluster."""

import logging
import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from lexc.errors import LexcError
from lexc.folders import cache_folder

# Each thread holds a shard, and more than these mostly wait for each other.
_MAX_DEFAULT_THREADS = 4
_CONNECT_SECONDS = 10
_WAIT_FOR_WORKERS_SECONDS = 600


@contextmanager
def threads(workers: int | None) -> Iterator[tuple[Executor, int]]:
    """Yield an executor, and how many tasks it runs at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = workers or min(cores or 1, _MAX_DEFAULT_THREADS)
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool, workers
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """The scheduler runs a task again if its worker dies."""
    from lexc.corpus.parsers import installed_version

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
            yield client.get_executor(pure=False), 2 * max(1, sum(client.nthreads().values()))
        except KilledWorker:
            raise LexcError("several workers died on one shard", "give them more memory") from None
