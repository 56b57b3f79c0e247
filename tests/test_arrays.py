import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from lexc.arrays import digest_order, distinct_digests, near_the_least, stable_order
from lexc.dataframes import row_hash, summed


@pytest.mark.parametrize("distinct", [1, 4, 30, 5000])
def test_near_the_least_keeps_each_groups_least_and_few_others(distinct):
    random = np.random.default_rng(distinct)
    digests = random.choice(random.integers(1 << 64, size=distinct, dtype=np.uint64), 5000)
    group = random.geometric(0.5, len(digests))
    kept = near_the_least(group, digests, 5)
    for own in np.unique(group):
        least = np.unique(digests[group == own])[:5]
        assert {*np.flatnonzero((group == own) & np.isin(digests, least))} <= {*kept}
        assert len(np.unique(digests[kept][group[kept] == own])) < 15


@pytest.mark.parametrize("size", [0, 1, 2, 255, 256, 3000])
@pytest.mark.parametrize("bits", [3, 28, 40, 62])
def test_packed_sorts_agree_with_plain_ones(size, bits):
    random = np.random.default_rng(size + bits)
    first, second = (random.choice(random.integers(-1, 1 << bits, 50), size) for _ in range(2))
    assert np.array_equal(stable_order(first, second), np.lexsort((second, first)))
    # Small numbers differ only in the bits that the quick sort leaves out.
    digests = first.astype(np.uint64)
    assert np.array_equal(digest_order(digests), digests.argsort(kind="stable"))
    _, *expected = np.unique(digests, return_index=True, return_inverse=True)
    assert all(map(np.array_equal, distinct_digests(digests), expected))


def test_rows_that_differ_have_other_hashes():
    numbers = pl.Series([*range(150), None], dtype=pl.Int32)
    texts = pl.Series([*map(str, range(8)), "", None])
    table = pl.DataFrame({"a": numbers})
    for name, values in {"b": numbers, "c": texts, "d": texts}.items():
        table = table.join(values.to_frame(name), how="cross")
    assert table.select(row_hash(table.columns)).n_unique() == len(table)


@pytest.mark.parametrize("size", [0, 500])
def test_summed_agrees_with_group_by(size):
    random = np.random.default_rng(size)
    values = {
        "text": ["a", "", None],
        "number": [0, 1, None],
        "n": [3, 1 << 40, None],
        "flag": [True, False, None],
    }
    table = pl.DataFrame(values).select(
        pl.nth(n).gather(random.integers(3, size=size)) for n in range(4)
    )
    expected = table.group_by("text", "number").agg(pl.all().cast(pl.Int64).sum())
    assert_frame_equal(summed(table, ["text", "number"]), expected, check_row_order=False)
