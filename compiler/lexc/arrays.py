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
    """Return each digest's first position, in sorted order, and each row's place among those."""
    order = digest_order(digests)
    starts = np.flatnonzero(run_starts(digests.take(order)))
    places = np.empty(len(order), dtype=np.intp)
    places[order] = np.arange(len(starts)).repeat(np.diff(starts, append=len(order)))
    return order.take(starts), places


def digest_order(digests: Digests) -> Rows:
    """Sort digests, and keep equal ones in their order. Their high bits nearly always suffice."""
    high_bits = digests >> np.uint64(len(digests).bit_length() + 1)
    order = _order_of_small(high_bits.view(np.int64))
    ordered = digests.take(order)
    return order if _is_sorted(ordered) else order.take(ordered.argsort(kind="stable"))


def _order_of_small(numbers: NDArray[np.int64]) -> Rows:
    """NumPy sorts far faster than it finds an order, so each number carries its position."""
    bits = len(numbers).bit_length()
    packed = numbers << bits
    packed |= np.arange(len(numbers))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def _is_sorted(numbers: NDArray[np.int64] | Digests) -> bool:
    return bool((numbers[1:] >= numbers[:-1]).all())


def stable_order(*keys: Rows) -> Rows:
    """Sort by several keys, which are packed into one number if they fit."""
    packed = np.zeros(len(keys[0]), dtype=np.int64)
    capacity = 1
    for key in keys if len(packed) else ():
        least = int(key.min())
        span = int(key.max()) - least + 1
        capacity *= span
        if capacity * len(packed) >= 1 << 62:
            return np.lexsort(keys[::-1])
        packed *= span
        packed += key - least
    return np.arange(len(packed)) if _is_sorted(packed) else _order_of_small(packed)


def near_the_least(group: Rows, digests: Digests, count: int) -> Rows:
    """Return the rows that have one of their group's `count` least digests, and a few more."""
    # Each bucket's least is another digest, so that the `count`th of those is a bound.
    buckets = 1 << (8 * count).bit_length()
    least = np.full((group.max(initial=0) + 1) * buckets, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, group * buckets + (digests.view(np.int64) & (buckets - 1)), digests)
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
