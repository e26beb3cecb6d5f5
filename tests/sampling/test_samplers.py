"""The samplers on a target that is only a log density, with no data set or theory behind it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from cosmotension.exceptions import ConvergenceError
from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.modes import Modes
from cosmotension.sampling.importance_sampling import run_importance_sampling
from cosmotension.sampling.mcmc import McmcChain, run_mcmc
from cosmotension.sampling.population_monte_carlo import PopulationMonteCarlo
from cosmotension.sampling.protocols import TargetValues
from cosmotension.sampling.smc import run_smc
from cosmotension.sampling.t_mixture import StudentTMixture

PRIOR = Prior({"x": (-1, 1)})
CENTERS, MASSES, SCALE = np.array([-0.5, 0.5]), np.array([0.3, 0.7]), 0.01
LN_Z = -np.log(2)


def compute_log_likelihood(points):
    return np.logaddexp(*(np.log(MASSES) + stats.logistic.logpdf(points, CENTERS, SCALE)).T)


class TwoPeakTarget:
    """Two logistic peaks under a uniform prior, sampled in the parameter itself."""

    label = "two peaks"
    bounds = PRIOR.low, PRIOR.high

    def to_parameters(self, coordinates):
        return coordinates

    def to_coordinates(self, points):
        return points

    def evaluate(self, coordinates):
        ln_l = np.where(PRIOR.contains(coordinates), compute_log_likelihood(coordinates), -np.inf)
        return TargetValues(coordinates, PRIOR.compute_log_density(coordinates), ln_l)

    def compute_penalty(self, points):
        return np.zeros(len(points))

    def find_modes(self, points):
        curvatures = np.full((len(points), 1, 1), (PRIOR.width / SCALE) ** 2 / 2)
        chi2, labels = -2 * compute_log_likelihood(points), np.arange(len(points))
        return Modes(points, chi2, np.zeros_like(points), curvatures, PRIOR.width, labels)


@pytest.fixture(scope="module")
def importance_sample():
    rng = np.random.default_rng(0)
    adaptation = PopulationMonteCarlo(TwoPeakTarget(), CENTERS[:, None], rng)
    return run_importance_sampling(adaptation, adaptation.build_proposal(), rng, target_error=0.008)


def test_importance_sampling_gives_the_evidence(importance_sample):
    assert importance_sample.ln_z == pytest.approx(LN_Z, abs=4 * importance_sample.ln_z_error)


def test_smc_gives_the_evidence():
    result = run_smc(compute_log_likelihood, PRIOR, np.random.default_rng(0))
    assert result.ln_z == pytest.approx(LN_Z, abs=4 * result.ln_z_error)


def test_mcmc_gives_each_peak_its_mass(importance_sample):
    chain = run_mcmc(importance_sample, 2000, np.random.default_rng(0))
    error = np.sqrt(MASSES.prod() / chain.ess)
    assert (chain.points > 0).mean() == pytest.approx(MASSES[1], abs=4 * error)


def test_r_hat_detects_a_mode_that_the_proposal_lacks(importance_sample):
    is_positive = importance_sample.points[:, 0] > 0
    one_mode = replace(
        importance_sample,
        proposal=StudentTMixture(np.ones(1), np.array([[0.5]]), np.array([[[1e-4]]])),
        points=importance_sample.points[is_positive],
        weights=importance_sample.weights[is_positive],
    )
    with pytest.raises(ConvergenceError, match="R-hat"):
        run_mcmc(one_mode, 500, np.random.default_rng(0), max_steps=800)


def test_chain_that_is_too_short_raises(importance_sample):
    with pytest.raises(ConvergenceError, match="two peaks did not converge in 50 steps"):
        run_mcmc(importance_sample, 10_000, np.random.default_rng(0), max_steps=50)


def test_walkers_with_different_means_have_not_converged():
    points = np.random.default_rng(0).normal(size=(32, 1000, 1))
    assert McmcChain.from_points(points).estimate_length_factor(100) < 1
    points[:8] += 1
    assert McmcChain.from_points(points).estimate_length_factor(100) > 1
