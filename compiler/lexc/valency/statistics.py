"""The statistics that filters, entries and comparisons share.

SciPy has most of them, but importing it would take a tenth of a small build.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from lexc.arrays import Floats

FALSE_DISCOVERY_RATE = 0.05
_Z_95 = 1.959963984540054
# With so many expected in every cell, the G-test is close to the exact one.
_LARGE_COUNT = 200
_NEGLIGIBLE = 1e-17


def wilson_interval(count: ArrayLike, total: ArrayLike) -> tuple[Floats, Floats]:
    """Return the 95% interval of a share. With no observations it is all of 0 to 1."""
    hits, n = np.asarray(count, dtype=float), np.asarray(total, dtype=float)
    square = _Z_95**2
    centre = (hits + square / 2) / (n + square)
    spread = _Z_95 * np.sqrt(hits * (n - hits) / np.maximum(n, 1) + square / 4) / (n + square)
    return np.clip(centre - spread, 0, 1), np.clip(centre + spread, 0, 1)


def binomial_tail(count: ArrayLike, total: ArrayLike, rate: float) -> Floats:
    """Return the chance of `count` or more in `total` trials."""
    k, n = np.floor(np.asarray(count, dtype=float)), np.asarray(total, dtype=float)
    is_above_mean = k > n * rate
    p = np.empty(len(k))
    p[is_above_mean] = _far_tail(k[is_above_mean], n[is_above_mean], rate)
    k, n = k[~is_above_mean], n[~is_above_mean]
    p[~is_above_mean] = 1 - _far_tail(n - k + 1, n, rate, of_misses=True)
    return p


def _far_tail(k: Floats, n: Floats, rate: float, *, of_misses: bool = False) -> Floats:
    """Add up the chances of `k`, `k + 1` and so on, which fall, until they make no difference."""
    log_hit, log_miss = math.log(rate), math.log1p(-rate)
    if of_misses:
        log_hit, log_miss = log_miss, log_hit
    odds = math.exp(log_hit - log_miss)
    tail = np.zeros(len(k))
    rows = np.flatnonzero(k <= n)
    k, n = k[rows], n[rows]
    chance = np.exp(_log_factorial(n) - _log_divisor(k, n) + k * log_hit + (n - k) * log_miss)
    while len(rows):
        tail[rows] += chance
        chance = chance * (n - k) / (k + 1) * odds
        matters = chance > tail[rows] * _NEGLIGIBLE
        rows, chance, k, n = rows[matters], chance[matters], k[matters] + 1, n[matters]
    return tail


def _each(function: Callable[[float], float], values: ArrayLike) -> Floats:
    """Apply a function that NumPy lacks, once for each distinct value."""
    distinct, places = np.unique(values, return_inverse=True)
    return np.fromiter(map(function, distinct.tolist()), float, len(distinct))[places]


def _log_factorial(n: ArrayLike) -> Floats:
    return _each(math.lgamma, np.add(n, 1))


def _log_divisor(k: ArrayLike, n: ArrayLike) -> Floats:
    """What the log of `n` factorial is reduced by, to count the ways to choose `k` of `n`."""
    return _log_factorial(k) + _log_factorial(np.subtract(n, k))


def _x_log_x(x: Floats) -> Floats:
    return np.asarray(x * np.log(np.where(x == 0, 1, x)))


def likelihood_ratio(
    count: ArrayLike, total: ArrayLike, other_count: ArrayLike, other_total: ArrayLike
) -> tuple[Floats, Floats]:
    """Return Dunning's G² for two shares being the same, and its two-sided p-value."""

    def fit(hits: Floats, n: Floats) -> Floats:
        return _x_log_x(hits) + _x_log_x(n - hits) - _x_log_x(n)

    k1, n1, k2, n2 = (np.asarray(x, dtype=float) for x in (count, total, other_count, other_total))
    statistic = np.maximum(2 * (fit(k1, n1) + fit(k2, n2) - fit(k1 + k2, n1 + n2)), 0)
    return statistic, _each(math.erfc, np.sqrt(statistic / 2))


def same_share_p(counts: ArrayLike) -> Floats:
    """Return the two-sided p-value for each row of a count, its total, another count and its total.

    The test is Fisher's, unless all counts are large. `scipy.stats` does one table at a time.
    """
    tables, row = np.unique(np.asarray(counts, dtype=np.int64), axis=0, return_inverse=True)
    p = likelihood_ratio(*tables.T)[1]
    k1, n1, k2, n2 = tables.T
    hits, n = k1 + k2, n1 + n2
    small = np.minimum(hits, n - hits) * np.minimum(n1, n2) <= _LARGE_COUNT * n
    k1, n1, n2, hits = k1[small], n1[small], n2[small], hits[small]

    lowest = np.maximum(hits - n2, 0)
    sizes = np.minimum(hits, n1) - lowest + 1
    starts, table = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    k = np.arange(len(table)) - (starts - lowest)[table]
    rest = hits[table] - k
    ways = -_log_divisor(k, n1[table]) - _log_divisor(rest, n2[table])
    chance = np.exp(ways - np.maximum.reduceat(ways, starts)[table])
    as_extreme = ways <= ways[starts + k1 - lowest][table] + 1e-7
    p[small] = np.bincount(table, chance * as_extreme) / np.bincount(table, chance)
    return p[row.ravel()]


def adjusted_for_many(p: Floats) -> Floats:
    """Return Benjamini and Hochberg's q-values."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q
