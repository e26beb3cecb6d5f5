"""A quick version of `make validation`, with limits scaled to its few runs."""

import pytest
from scipy import stats

from validation.calibration import CASES, TWO_SIGMA, simulate_p_values
from validation.recovery import simulate_recoveries

pytestmark = pytest.mark.integration


@pytest.fixture(autouse=True)
def require_supernovae(load_public_dataset):
    load_public_dataset("pantheon_plus")


@pytest.mark.parametrize(("case", "pairs"), [*zip(CASES, [100, 40, 100], strict=True)])
def test_p_is_uniform_over_consistent_pairs(case, pairs):
    p = simulate_p_values(case, pairs, simulations=100, seed=0)
    assert stats.kstest(p, "uniform").pvalue > 0.001
    assert stats.binomtest(int((p < TWO_SIGMA).sum()), pairs, TWO_SIGMA).pvalue > 0.001


@pytest.mark.parametrize(("member", "runs"), [("pantheon_plus", 20), ("desi_dr2", 21)])
def test_an_injected_offset_is_ranked_first_with_normal_pulls(member, runs):
    recoveries = simulate_recoveries(member, runs, seed=0)
    assert (
        stats.binomtest(int(recoveries["first"].sum()), runs, 0.95, alternative="less").pvalue
        > 0.01
    )
    assert stats.kstest(recoveries["pull"], "norm").pvalue > 0.001
