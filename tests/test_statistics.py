"""lexc's own statistics agree with SciPy's."""

import numpy as np
import pytest
from scipy import stats

from lexc.valency.statistics import binomial_tail, likelihood_ratio


@pytest.mark.parametrize("rate", [1e-20, 1e-6, 0.003, 0.5, 0.999])
def test_the_tail_of_a_binomial(rate):
    cases = [(count, total) for total in range(12) for count in range(total + 3)]
    for total in (100, 12_345, 3_000_000):
        near_mean = total * rate + np.linspace(-9, 9, 37) * np.sqrt(total * rate * (1 - rate))
        cases += [(count, total) for count in (0, 1, total, *near_mean.astype(int))]
    count, total = np.array(cases).T
    wanted = stats.binom.sf(count - 1, total, rate)
    assert binomial_tail(count, total, rate) == pytest.approx(wanted, rel=1e-7, abs=1e-300)


def test_the_tail_of_no_counts():
    assert binomial_tail([], [], 0.1).size == 0


@pytest.mark.parametrize("counts", [(0, 5, 3, 9), (5, 5, 1, 900), (40, 90, 4000, 90_000)])
def test_the_likelihood_ratio(counts):
    k1, n1, k2, n2 = counts
    table = [[k1, n1 - k1], [k2, n2 - k2]]
    wanted = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")
    statistic, p = likelihood_ratio([k1], [n1], [k2], [n2])
    assert [*statistic, *p] == pytest.approx([wanted.statistic, wanted.pvalue], rel=1e-7, abs=0)
