"""Run tasks on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path

from lexc.errors import LexcError
from lexc.system.cache import cache_folder
from lexc.system.extras import installed_version

_CONNECT_SECONDS = 10
_WAIT_FOR_WORKERS_SECONDS = 600

# An executor, and how many tasks keep it busy now. A cluster grows and shrinks as it works.
Pool = tuple[Executor, Callable[[], int]]


@contextmanager
def cluster(address: str) -> Iterator[Pool]:
    """The scheduler runs a task again if its worker dies."""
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
