"""Settings for a process that is all lexc's own. The Python API leaves its host's alone."""

import ctypes
import gc
import os
import platform
import warnings

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def _has_glibc() -> bool:
    return platform.system() == "Linux" and platform.libc_ver()[0] == "glibc"


def release_memory() -> None:
    """Polars has an allocator of its own, and cannot use what NumPy and Arrow have freed."""
    if _has_glibc():
        ctypes.CDLL(None).malloc_trim(0)


def tune_process() -> None:
    """Call this before NumPy and Polars are imported."""
    # Shards are small and already run side by side; more threads only contend.
    os.environ.setdefault("POLARS_ENGINE_AFFINITY", "in-memory")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The process that tidies up after worker processes would say so, after the command has ended.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    # That loky has replaced an idle or overgrown process is no news for the user.
    warnings.filterwarnings("ignore", "A worker .* while some jobs", module="loky")
    # The search for plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Columns hold no cycles, and each collection stops every thread.
    gc.set_threshold(1_000_000, 50, 100)
    # Otherwise each shard's arrays go back to the system, and are faulted in again.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:3000,muzzy_decay_ms:0")
    if _has_glibc():
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_ARENA_MAX, 1)


def keep_pauses_short() -> None:
    """A build collects garbage seldom and at length, which would hold up a keystroke."""
    gc.set_threshold(5000, 3, 1000)
