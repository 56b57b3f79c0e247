"""Array types, and the few array idioms that several stages share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Digests = NDArray[np.uint64]
Floats = NDArray[np.float64]
SchemaDict = Mapping[str, Any]

NO_ROW = -1


def ranges(starts: Rows, lengths: Rows) -> tuple[Rows, Rows]:
    """Lay ranges end to end. Return each element's range, and the element."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    offsets = starts - (np.cumsum(lengths) - lengths)
    return owner, np.arange(len(owner)) + offsets[owner]


def run_starts(*keys: Rows | Digests) -> Mask:
    """Mark the first of each run of equal rows."""
    starts = np.zeros(len(keys[0]), dtype=bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def first_of_each(*keys: Rows, by: tuple[Rows, ...] = ()) -> Rows:
    """Return one position for each distinct key, in key order: the least by `by`."""
    order = np.lexsort((*keys, *by)[::-1])
    return order[run_starts(*(key[order] for key in keys))]


def marked(rows: Rows, size: int) -> Mask:
    mask = np.zeros(size, dtype=bool)
    mask[rows] = True
    return mask


def scramble(numbers: Digests) -> Digests:
    """Spread 64-bit numbers evenly. Stored digests depend on these constants (SplitMix64's)."""
    numbers = (numbers ^ (numbers >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ (numbers >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return numbers ^ (numbers >> np.uint64(31))
