"""A fit's results, against the closed form of a linear model, and their storage."""

import numpy as np
import pandas as pd
import pytest
from getdist import loadMCSamples
from scipy import stats

import cosmotension as ct
from cosmotension.fitting.storage import load_fit, save_fit
from cosmotension.fitting.summary import PriorEdges
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.builtin_models import MODELS
from linear import HALF_WIDTH, LineProblem

LINE = LineProblem.simulate(0)


@pytest.fixture(scope="module")
def line_fit():
    return ct.fit(LINE.to_dataset())


def test_linear_fit_matches_its_closed_form(line_fit):
    stds, tolerance = np.sqrt(np.diag(LINE.posterior_covariance)), 4 / np.sqrt(line_fit.chain.ess)
    assert line_fit.best == pytest.approx(LINE.best, abs=1e-3)
    assert line_fit.chi2 == pytest.approx(LINE.chi2, abs=1e-5)
    assert (line_fit.points.mean(axis=0) - LINE.best) / stds == pytest.approx(0, abs=tolerance)
    assert line_fit.points.std(axis=0) == pytest.approx(stds, rel=tolerance)
    assert line_fit.ln_z == pytest.approx(LINE.ln_z, abs=4 * line_fit.ln_z_error)


def test_information_gain_is_the_log_ratio_of_volumes(line_fit):
    entropy = stats.multivariate_normal(LINE.best, LINE.posterior_covariance).entropy()
    gain, error = line_fit.information_gain
    assert gain == pytest.approx(2 * np.log(2 * HALF_WIDTH) - entropy, abs=4 * error)


def test_exported_chain_passes_the_diagnostics_of_arviz(line_fit):
    from arviz_stats.base import array_stats

    gradient = line_fit.to_arviz()["gradient"].to_numpy()
    assert array_stats.ess(gradient) >= 10_000
    assert array_stats.rhat(gradient) < 1.01


@pytest.mark.integration
def test_seed_alone_determines_the_result(line_fit):
    assert np.array_equal(ct.fit(LINE.to_dataset()).points, line_fit.points)
    assert ct.fit(LINE.to_dataset(), seed=2).ln_z != line_fit.ln_z


@pytest.mark.integration
def test_many_data_points_are_compressed_without_loss():
    line = LineProblem.simulate(3, size=600)
    fit = ct.fit(line.to_dataset(), effective_samples=500)
    assert fit.likelihood.components[0].reduced_matrix.shape == (3, 3)
    assert fit.chi2 == pytest.approx(line.chi2, abs=1e-4)


@pytest.mark.integration
def test_fit_reports_the_prior_bounds_that_it_reaches():
    edges = ct.fit("desi_dr2", MODELS["lcdm"].with_priors("cut", Omega_m=(0.31, 0.5))).prior_edges
    assert edges == PriorEdges(best_fit=["Omega_m = 0.31"], posterior=["Omega_m = 0.31"])
    assert ct.fit("desi_dr2").prior_edges == PriorEdges(best_fit=[], posterior=[])


@pytest.mark.integration
def test_stored_fit_loads_here_and_in_getdist(tmp_path):
    fit = ct.fit("desi_dr2+bbn", effective_samples=1000)
    save_fit(fit, tmp_path)
    loaded = load_fit(tmp_path, fit.dataset, MODELS["lcdm"], BoltzmannSolver(tmp_path / "unused"))
    pd.testing.assert_frame_equal(loaded.parameters, fit.parameters)
    assert (loaded.checks, loaded.solver) == (fit.checks, fit.solver)
    chain = loadMCSamples(str(tmp_path / "chain"), no_cache=True)
    assert chain.mean("H0") == pytest.approx(fit.samples["H0"].mean())


@pytest.mark.integration
def test_posterior_beyond_the_sound_horizon_emulator_raises():
    table = pd.DataFrame({"parameter": ["omega_b"], "value": [0.06], "error": [0.001]})
    with pytest.raises(ct.TheoryError, match="sound horizon"):
        ct.fit(ct.load("desi_dr2") + ct.own_data("heavy", "parameters", table))
