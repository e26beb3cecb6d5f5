"""The evidence, against quadrature and against an independent sampler."""

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import logsumexp

from cosmotension import load
from cosmotension.fitting.evidence import estimate_evidence
from cosmotension.fitting.posterior import Posterior
from cosmotension.fitting.training import train_theory
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory
from linear import LineProblem


def build_likelihood(dataset, model="lcdm", *noise_model):
    theory = train_theory(dataset, Theory(MODELS[model]))
    return Likelihood.from_dataset(dataset, theory, *noise_model)


def estimate_ln_z(likelihood, seed=0):
    """Return ln Z and its error."""
    evidence = estimate_evidence(likelihood, np.random.default_rng(seed))
    return evidence.ln_z, evidence.ln_z_error


def test_scaled_noise_on_one_of_two_data_sets_matches_a_quadrature():
    line = LineProblem.simulate(1)

    def compute_integrand(scale):
        return np.exp(LineProblem(line.x, line.y, scale * line.covariance).ln_z) / 1.5

    likelihood = build_likelihood(line.to_dataset() + load("sh0es"), "lcdm", "scaled", "line")
    ln_z, error = estimate_ln_z(likelihood)
    expected = np.log(integrate.quad(compute_integrand, 0.5, 2)[0] / 80)
    assert ln_z == pytest.approx(expected, abs=4 * error)


@pytest.mark.integration
def test_bao_in_w0wa_matches_a_dense_grid():
    """The predictions scale as 1 / h_rd, so that parameter gets a fine grid at little cost."""
    likelihood = build_likelihood(load("desi_dr2"), "w0wa")
    (component,), prior = likelihood.components, likelihood.prior
    axes = [
        np.linspace(*prior.ranges[name], 2 * count + 1)[1::2]
        for name, count in (("Omega_m", 98), ("w0", 80), ("wa", 50))
    ]
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
    grid = grid[grid[:, 1] + grid[:, 2] < -1e-9]
    data = component.whitened_matrix[:, -1]
    cosmology = likelihood.create_cosmology(np.insert(grid, 1, 100, axis=1))
    predictions = data - likelihood.compute_point_residuals(cosmology)
    curvature, overlap = np.sum(predictions**2, axis=1), predictions @ data
    rows = data @ data - overlap**2 / curvature < 60
    h_rd = np.linspace(60, 140, 321)[:, None]
    chi2 = data @ data - 2 * overlap[rows] * 100 / h_rd + curvature[rows] * (100 / h_rd) ** 2
    cell_volume = 0.25 * np.prod([axis[1] - axis[0] for axis in axes])
    log_norm = -(13 * np.log(2 * np.pi) + component.log_det) / 2
    expected = logsumexp(-chi2 / 2) + log_norm + np.log(cell_volume) - prior.log_volume
    assert estimate_ln_z(likelihood)[0] == pytest.approx(expected, abs=0.03)


@pytest.mark.integration
@pytest.mark.parametrize("data", ["desi_dr2", "union3", "pantheon_plus"])
def test_variance_over_seeds_matches_the_stated_error(load_public_dataset, data):
    likelihood = build_likelihood(load_public_dataset(data), "w0wa")
    values, errors = np.transpose([estimate_ln_z(likelihood, seed) for seed in range(20)])
    chi2 = np.sum(((values - values.mean()) / errors) ** 2)
    assert errors.max() <= 0.03
    assert stats.chi2(19).ppf(0.001) < chi2 < stats.chi2(19).ppf(0.999)


@pytest.mark.integration
@pytest.mark.slow
def test_supernovae_in_w0wa_match_nautilus(load_public_dataset):
    from nautilus import Sampler

    likelihood = build_likelihood(load_public_dataset("union3"), "w0wa")
    prior = likelihood.prior
    sampler = Sampler(
        lambda unit_points: prior.low + unit_points * prior.width,
        lambda points: np.where(prior.contains(points), likelihood.log_likelihood(points), -np.inf),
        n_dim=len(prior),
        n_live=1000,
        n_networks=0,
        vectorized=True,
        seed=0,
    )
    sampler.run(n_eff=10_000, discard_exploration=True)
    expected = sampler.log_z + np.log(prior.width).sum() - prior.log_volume
    assert estimate_ln_z(likelihood)[0] == pytest.approx(expected, abs=0.05)


@pytest.mark.integration
def test_acoustic_coordinates_do_not_change_the_evidence(monkeypatch):
    likelihood = build_likelihood(load("desi_dr2+cmb_compressed"), "w0wa")
    ln_z, error = estimate_ln_z(likelihood)
    monkeypatch.setattr(Posterior, "from_best_fit", lambda likelihood, best: Posterior(likelihood))
    expected, expected_error = estimate_ln_z(likelihood)
    assert ln_z == pytest.approx(expected, abs=4 * np.hypot(error, expected_error))
