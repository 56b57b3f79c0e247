"""The reading options, the workers and the cache. This loads no dataframe library."""

from pathlib import Path

from lexc.corpus.options import Reading as Reading
from lexc.corpus.options import remembered as remembered
from lexc.system.cache import PARTS, cache_folder, items, size_limit
from lexc.system.process import keep_pauses_short as keep_pauses_short
from lexc.system.workers import CancelledWorkError as CancelledWorkError
from lexc.system.workers import Workers as Workers
from lexc.system.workers import cancellable as cancellable


def cache(*, clear: bool = False) -> tuple[Path, int, dict[str, list[int]]]:
    """Return the cache's folder and limit, and the sizes of its items by what they hold."""
    for item in items() if clear else ():
        item.remove()
    found = items()
    sizes = {what: [i.size for i in found if i.part == part] for part, what in PARTS.items()}
    return cache_folder(), size_limit(), sizes
