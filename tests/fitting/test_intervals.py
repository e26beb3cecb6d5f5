"""One-sided and central 95% intervals, against GetDist and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cosmotension.fitting.samples import summarize_parameters, to_getdist

QUANTILES = {"upper": [0, 0.95], "lower": [0.05, 1], None: [0.025, 0.975]}


@pytest.mark.parametrize(
    ("mean", "std", "limit"),
    [(0, 0.1, "upper"), (0.1, 0.1, "upper"), (0.3, 0.1, None), (1.1, 0.2, "lower"), (0.5, 5, None)],
)
def test_interval_is_one_sided_where_that_of_getdist_is(mean, std, limit):
    distribution = stats.truncnorm(-mean / std, (1 - mean) / std, mean, std)
    samples = pd.DataFrame({"x": distribution.rvs(20_000, np.random.default_rng(0))})
    ranges = {"x": (0, 1)}
    actual = summarize_parameters(samples, np.nan, ranges).loc["x"]
    getdist = to_getdist(samples, ranges).getMargeStats().parWithName("x").limits[1]
    assert actual["limit"] == limit
    assert (getdist.onetail_upper, getdist.onetail_lower) == (limit == "upper", limit == "lower")
    expected = distribution.ppf(QUANTILES[limit])
    assert [actual["lower_95"], actual["upper_95"]] == pytest.approx(expected, abs=0.01)
