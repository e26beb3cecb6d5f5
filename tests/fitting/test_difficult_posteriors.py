"""Posteriors on which a local search or a Gaussian proposal fails, against their closed forms."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import cosmotension as ct
from cosmotension.fitting.storage import load_fit, save_fit
from cosmotension.sampling.smc import run_smc

pytestmark = pytest.mark.integration


def fit_function(function, values, errors, dimension, model="lcdm"):
    """Fit a `function` of a matrix, whose `dimension` columns are each uniform in [-1, 1]."""
    priors = {f"p{index}": (-1, 1) for index in range(dimension)}

    def predict(table, universe, **parameters):
        return function(np.hstack([parameters[name] for name in priors]))

    table = pd.DataFrame({"value": np.array(values, float), "error": errors})
    return ct.fit(ct.own_data("s", predict, table, parameters=priors), model, effective_samples=500)


def compute_narrow_peak(x):
    return 10 * np.exp(-np.square(x / 3e-4))


NARROW_PEAK_INTEGRAL, _ = integrate.quad(
    lambda x: stats.norm.pdf(compute_narrow_peak(x), 10), -2e-3, 2e-3, points=[0]
)
# The arguments of `fit_function`, and then ln Z. That of the sum is from Edgeworth's series.
PROBLEMS = {
    "39 unconstrained parameters": (lambda x: x[:, :1], [0], 0.05, 40, -np.log(2)),
    "a sum of 40": (lambda x: x.sum(axis=1)[:, None], [0], 0.05, 40, -2.218),
    "15 active bounds": (lambda x: x[:, :30], [1] * 15 + [0] * 15, 0.05, 40, -45 * np.log(2)),
    "64 modes": (np.square, [0.25] * 6, 0.01, 6, 0.0036),
    "100 modes": (lambda x: np.sin(50 * np.pi * x), [0], 0.01, 1, -np.log(np.pi)),
    "a ring": (lambda x: np.hypot(x[:, :1], x[:, 1:]), [0.7], 0.003, 2, np.log(0.35 * np.pi)),
    "a narrow peak": (
        lambda x: np.column_stack([compute_narrow_peak(x[:, 0] - 0.6137), x[:, 1:]]),
        [10, 0, 0, 0, 0],
        [1, 0.01, 0.01, 0.01, 0.01],
        5,
        np.log(NARROW_PEAK_INTEGRAL / 32),
    ),
}


@pytest.fixture(scope="module")
def bimodal_fit():
    return fit_function(np.square, [0.25], 0.01, 1)


@pytest.mark.parametrize("name", PROBLEMS)
def test_evidence_and_best_fit_match_the_closed_form(name):
    *arguments, expected_ln_z = PROBLEMS[name]
    fit = fit_function(*arguments)
    assert fit.ln_z == pytest.approx(expected_ln_z, abs=4 * fit.ln_z_error)
    assert fit.chi2 < 1e-3


def test_proposal_is_efficient_for_a_gaussian_in_thirty_parameters():
    design = np.random.default_rng(0).normal(size=(50, 30))
    fit = fit_function(lambda x: x @ design.T, np.zeros(50), 0.1, 30)
    log_volume_ratio = -np.linalg.slogdet(design.T @ design)[1] / 2 - 30 * np.log(2)
    expected = log_volume_ratio - 10 * np.log(2 * np.pi * 0.01)
    assert fit.ln_z == pytest.approx(expected, abs=4 * fit.ln_z_error)
    assert fit.checks.search.efficiency > 0.5


def test_one_frequency_among_hundreds_is_found():
    rng = np.random.default_rng(0)
    z, noise = rng.uniform(0, 3, 40), rng.normal(size=40)

    def predict_wave(x):
        return 3 * np.sin(500 * (x[:, :1] + 1) * z + np.pi * x[:, 1:])

    fit = fit_function(predict_wave, 3 * np.sin(713 * z + 1) + noise, 1.0, 2)
    assert 500 * (fit.best[0] + 1) == pytest.approx(713, abs=0.3)
    assert fit.chi2 <= min(noise @ noise, fit.likelihood.compute_chi2(fit.points).min())


def test_two_separate_modes_get_their_masses():
    def predict_square(table, universe, root):
        return root**2 + 0 * table["value"].to_numpy()

    table = pd.DataFrame({"value": [4.0], "error": [0.1]})
    fit = ct.fit(ct.own_data("square", predict_square, table, parameters={"root": (-3, 5)}))
    assert (fit.points > 0).mean() == pytest.approx(0.5, abs=0.02)
    assert fit.ln_z == pytest.approx(np.log(2 / 4 / 8), abs=0.03)


def test_smc_gives_the_evidence_of_a_bimodal_likelihood(bimodal_fit):
    likelihood = bimodal_fit.likelihood
    result = run_smc(likelihood.log_likelihood, likelihood.prior, np.random.default_rng(0))
    assert result.ln_z == pytest.approx(0, abs=4 * result.ln_z_error)


def test_stored_fit_keeps_its_optima_and_loads_without_them(bimodal_fit, tmp_path):
    def load_optima():
        theory = bimodal_fit.theory
        return load_fit(tmp_path, bimodal_fit.dataset, theory.model, theory.solver).optima

    save_fit(bimodal_fit, tmp_path)
    assert sorted(load_optima()[:, 0]) == pytest.approx([-0.5, 0.5], abs=1e-4)
    path = tmp_path / "summary.json"
    summary = json.loads(path.read_text())
    del summary["optima"]
    path.write_text(json.dumps(summary))
    assert len(load_optima()) == 1


def test_log_uniform_prior_over_thirteen_decades_gives_the_evidence():
    model = ct.Model("log", priors={"p0": {"log_uniform": (1e-10, 1e3)}})
    fit = fit_function(lambda x: x, [0], 1e-3, 1, model)
    integral, _ = integrate.quad(lambda u: stats.norm.pdf(np.exp(u), 0, 1e-3), np.log(1e-10), 0)
    assert fit.ln_z == pytest.approx(np.log(integral / np.log(1e13)), abs=4 * fit.ln_z_error)


def test_normal_prior_enters_the_evidence_and_the_best_fit_but_not_chi2():
    fit = fit_function(lambda x: x, [1], 0.3, 1, ct.Model("n", priors={"p0": {"normal": (0, 0.4)}}))
    assert fit.ln_z == pytest.approx(stats.norm(0, 0.5).logpdf(1), abs=4 * fit.ln_z_error)
    assert [fit.best[0], fit.chi2] == pytest.approx([0.64, 1.44], abs=1e-3)


def test_prior_of_negligible_width_is_equivalent_to_a_fixed_value():
    model = ct.Model("narrow", ("w0",), {"w0": (-1 - 1e-10, -1 + 1e-10)})
    fit = ct.fit("desi_dr2", model, effective_samples=500)
    expected = ct.fit("desi_dr2", "lcdm", effective_samples=500)
    assert [fit.ln_z, fit.chi2] == pytest.approx([expected.ln_z, expected.chi2], abs=0.04)
    assert fit.parameters["std"]["w0"] == pytest.approx(2e-10 / 12**0.5, rel=0.1)
