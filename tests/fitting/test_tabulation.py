"""A slow density function is replaced by a checked table, and gives the same fit."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import cosmotension as ct
from cosmotension.fitting import tabulation
from cosmotension.theory.dark_energy.density_table import DensityTable
from densities import LN_PRIOR_RATIO, W0WA_FUNCTION, compute_w0wa_density, convert_to_w0wa
from expectations import assert_same_posterior

QUICK = {"effective_samples": 2000}
# At 20 ms for each parameter point, a minute allows this many.
MAX_EVALUATIONS = 3000


class SimulatedClock:
    """Counts the parameter points at which a function is evaluated, each as 20 ms."""

    def __init__(self):
        self.evaluation_count = 0

    def get_seconds(self):
        return 0.02 * self.evaluation_count

    def record_call(self, density):
        self.evaluation_count += len(density)
        return density


@pytest.fixture
def clock(monkeypatch):
    clock = SimulatedClock()
    monkeypatch.setattr(tabulation, "time", SimpleNamespace(perf_counter=clock.get_seconds))
    return clock


def create_slow_w0wa(clock):
    def compute_density(z, w_today, w_slope):
        return clock.record_call(compute_w0wa_density(z, w_today, w_slope))

    return replace(W0WA_FUNCTION, dark_energy=compute_density)


@pytest.mark.integration
@pytest.mark.parametrize(
    ("data", "w0", "wa", "ln_prior_ratio"),
    [
        # Only the built-in model requires w0 + wa < 0, which distances alone do not impose.
        ("desi_dr2+union3", (-1.6, -0.3), (-3, 0.3), 0),
        ("desi_dr2+cmb_compressed+union3", (-3, 1), (-3, 2), LN_PRIOR_RATIO),
    ],
)
def test_slow_function_needs_few_evaluations_and_matches_the_built_in_model(
    clock, load_public_dataset, data, w0, wa, ln_prior_ratio
):
    slow_model = create_slow_w0wa(clock).with_priors("slow", w_today=w0, w_slope=wa)
    built_in = ct.Model("built_in", {"w0": w0, "wa": wa})
    fit, expected = (
        ct.fit(load_public_dataset(data), model, **QUICK) for model in (slow_model, built_in)
    )
    assert clock.evaluation_count < MAX_EVALUATIONS
    assert fit.checks.density_tables["dark_energy"] >= 1
    assert fit.chi2 == pytest.approx(expected.chi2, abs=0.02)
    assert fit.ln_z == pytest.approx(expected.ln_z + ln_prior_ratio, abs=0.1)
    assert_same_posterior(convert_to_w0wa(fit.summary()), expected.summary())


@pytest.mark.integration
def test_fast_function_is_not_tabulated(clock):
    model = ct.Model("power", {"p": (-2, 2)}, dark_energy=lambda z, p: (1 + z) ** p)
    assert not ct.fit("desi_dr2", model, **QUICK).theory.density_tables


@pytest.mark.integration
def test_saved_fit_keeps_its_tables(clock, tmp_path):
    model = ct.Model(
        "power", {"p": (-2, 2)}, dark_energy=lambda z, p: clock.record_call((1 + z) ** p)
    )
    fit = ct.fit("desi_dr2", model, **QUICK)
    ct.save(fit, tmp_path)
    clock.evaluation_count = 0
    likelihood = ct.load_fit(tmp_path, model).likelihood
    assert likelihood.log_likelihood(fit.points) == pytest.approx(fit.ln_likelihood)
    assert clock.evaluation_count < 10


@pytest.mark.integration
@pytest.mark.parametrize("amplitude", [0.01, pytest.param(0.5, marks=pytest.mark.slow)])
def test_slow_function_that_a_coarse_table_misses_matches_the_untabulated_fit(clock, amplitude):
    """It oscillates with its parameter, faster than the nodes of a table over the prior."""

    def compute_density(z, p):
        return (1 + z) ** (p + amplitude * np.sin(120 * p))

    models = [
        ct.Model("oscillating", {"p": (-2, 2)}, dark_energy=function)
        for function in (lambda z, p: clock.record_call(compute_density(z, p)), compute_density)
    ]
    data = ct.simulate("desi_dr2", "wcdm", {"w0": -0.9}, error_scale=0.1)
    fit, expected = (ct.fit(data, model, **QUICK) for model in models)
    draws = expected.select_draws(100)
    expected_ln_l = expected.likelihood.log_likelihood(draws)
    assert fit.likelihood.log_likelihood(draws) == pytest.approx(expected_ln_l, abs=0.1)
    assert fit.ln_z == pytest.approx(expected.ln_z, abs=0.05)


def test_table_interpolates_a_density_that_changes_sign():
    def compute_density(z, arguments):
        return 1 - arguments[:, :1] * np.log1p(z) + arguments[:, 1:] * z / (1 + z)

    table = DensityTable.from_function(compute_density, np.zeros(2), np.ones(2), z_max=10)
    arguments, z = np.random.default_rng(0).uniform(size=(20, 2)), np.linspace(0, 10, 37)[None]
    tabulated = table.evaluate(table.compute_coefficients(arguments), z)
    assert tabulated.min() < 0
    assert tabulated == pytest.approx(compute_density(z, arguments), abs=1e-4)
