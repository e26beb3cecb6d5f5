"""Tail probabilities against SciPy's distributions."""

import pytest
from scipy import stats

from cosmotension.statistics.sigma import compute_binomial_tail, compute_chi2_tail, estimate_p_value


def test_sigma_stays_finite_where_p_underflows():
    assert compute_chi2_tail(60.0**2, 1).sigma == pytest.approx(60, abs=1e-3)


def test_an_empty_tail_gives_the_95_percent_upper_limit():
    assert (1 - estimate_p_value(0, 1000)) ** 1000 == pytest.approx(0.05)


@pytest.mark.parametrize("count", [0, 3, 10, 25])
def test_the_binomial_tail_is_the_smaller_one_sided_probability(count):
    distribution = stats.binom(1000, 0.01)
    expected = min(distribution.cdf(count), distribution.sf(count - 1))
    assert compute_binomial_tail(count, 1000, 0.01) == pytest.approx(expected)
