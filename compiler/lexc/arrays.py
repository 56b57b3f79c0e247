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
    owner = np.arange(len(starts)).repeat(lengths)
    offsets = starts - (lengths.cumsum() - lengths)
    return owner, np.arange(len(owner)) + offsets.take(owner)


def run_starts(*keys: Rows | Digests) -> Mask:
    """Mark the first of each run of equal rows."""
    starts = np.zeros(len(keys[0]), dtype=bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def first_of_each(*keys: Rows, by: tuple[Rows, ...] = ()) -> Rows:
    """Return one position for each distinct key, in key order: the least by `by`."""
    order = stable_order(*keys, *by)
    return order[run_starts(*(key.take(order) for key in keys))]


def distinct_rows(*keys: Rows) -> tuple[Rows, Rows]:
    """Return one position for each distinct key, and each row's place among those."""
    order = stable_order(*keys)
    starts = run_starts(*(key.take(order) for key in keys))
    places = np.empty(len(order), dtype=np.intp)
    places[order] = starts.cumsum() - 1
    return order[starts], places


def distinct_digests(digests: Digests) -> tuple[Rows, Rows]:
    """Return any one position for each distinct digest, and each row's place among those."""
    # To find the first positions, NumPy would use a much slower sort.
    distinct, places = np.unique(digests, return_inverse=True)
    rows = np.empty(len(distinct), np.intp)
    rows[places] = np.arange(len(places))
    return rows, places


def stable_order(*keys: Rows) -> Rows:
    """Sort by several keys. Packed into one number, nearly sorted keys take almost no time."""
    packed = np.zeros(len(keys[0]), dtype=np.int64)
    capacity = 1
    for key in keys if len(packed) else ():
        least = int(key.min())
        span = int(key.max()) - least + 1
        capacity *= span
        if capacity >= 1 << 62:
            return np.lexsort(keys[::-1])
        packed *= span
        packed += key - least
    return packed.argsort(kind="stable")


def near_the_least(group: Rows, digests: Digests, count: int) -> Rows:
    """Return the rows that have one of their group's `count` least digests, and a few more."""
    # Each bucket's least is another digest, so that the `count`th of those is a bound.
    buckets = 8 * count
    least = np.full((group.max(initial=0) + 1) * buckets, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, group * buckets + (digests % np.uint64(buckets)).astype(np.intp), digests)
    bounds = np.sort(least.reshape(-1, buckets))[:, count - 1]
    return np.flatnonzero(digests <= bounds.take(group))


def marked(rows: Rows, size: int) -> Mask:
    mask = np.zeros(size, dtype=bool)
    mask[rows] = True
    return mask


def scramble(numbers: Digests) -> Digests:
    """Spread 64-bit numbers evenly. Stored digests depend on these constants (SplitMix64's)."""
    numbers = (numbers ^ (numbers >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ (numbers >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return numbers ^ (numbers >> np.uint64(31))
