"""The goodness-of-fit test that decides between the χ² distribution and simulations."""

import numpy as np

from cosmotension.statistics.significance import is_chi2_distributed


def test_a_rescaled_or_heavy_tailed_sample_is_not_chi2_distributed():
    rng = np.random.default_rng(0)
    draws = rng.chisquare(2, 10_000)
    assert is_chi2_distributed(draws, 2)
    assert not is_chi2_distributed(1.1 * draws, 2)
    assert not is_chi2_distributed(np.where(rng.random(10_000) < 0.008, 30, draws), 2)
