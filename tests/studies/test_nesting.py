"""Δχ² has a significance only where one model is nested in the other, priors included."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cosmotension as ct
from cosmotension import Model
from cosmotension.exceptions import ConvergenceError
from cosmotension.fitting.nesting import check_nested_at
from cosmotension.statistics.likelihood_ratio import NullHypothesis
from parameter_constraints import create_constraints

pytestmark = pytest.mark.integration

QUICK = {"effective_samples": 500}
MEASURED = create_constraints("measured", Omega_m=(0.3, 0.01), w0=(-0.8, 0.1))


@pytest.fixture(scope="module")
def class_fit():
    data = ct.load("desi_dr2") + create_constraints("measured", omega_b=(0.022, 0.0005))
    return ct.fit(data, "electron_mass", **QUICK)


def compare_models(data, *models):
    result = ct.evidence(data, list(models), simulations=300, **QUICK)
    return result.tables["comparisons"].iloc[0], ct.verdict(result)


def compute_power_law(z, slope):
    return (1 + z) ** slope


def compute_two_terms(z, slope, curve):
    return (1 + z) ** slope * np.exp(curve * z / (1 + z))


@pytest.mark.parametrize(
    ("small_prior", "large_prior"),
    [
        ((0.32, 0.5), (0.01, 0.99)),
        ((0.01, 0.99), (0.1, 0.29)),
        ({"normal": (0.35, 0.01)}, (0.01, 0.99)),
        ({"normal": (0.35, 0.01)}, {"normal": (0.35, 0.1)}),
    ],
)
def test_priors_that_differ_within_the_posterior_give_no_significance(small_prior, large_prior):
    small = Model("small", priors={"Omega_m": small_prior})
    large = Model("large", ("w0",), {"Omega_m": large_prior})
    row, verdict = compare_models(MEASURED, small, large)
    assert row[["sigma", "wilks_sigma", "simulated_sigma"]].isna().all()
    assert "σ" not in verdict and "priors of Omega_m differ" in verdict


def test_priors_that_differ_only_far_from_the_posterior_keep_the_significance():
    small = Model("small", priors={"Omega_m": (0.1, 0.5)})
    row, _ = compare_models(MEASURED, small, "wcdm")
    assert (row["law"], row["sigma"]) == ("wilks", pytest.approx(2, abs=1e-3))
    assert row["simulations"] == 300


def test_a_shared_normal_prior_counts_in_delta_chi2_as_a_constraint_does():
    table = pd.DataFrame({"x": [0.0, 1, 2], "value": [1.0, 1.2, 0.8], "error": 0.3})
    data = ct.own_data(
        "level",
        lambda table, universe, a, b: a + b + 0 * table["x"].to_numpy(),
        table,
        parameters={"a": (-5, 5), "b": (-5, 5)},
    )
    prior = {"a": {"normal": (0, 0.4)}}
    models = [Model("small", priors=prior | {"b": 0}), Model("large", priors=prior)]
    expected = 1 / (0.4**2 + 0.3**2 / 3)
    row, _ = compare_models(data, *models)
    assert (row["law"], row["delta_chi2"]) == ("wilks", pytest.approx(expected, abs=1e-3))
    without = ct.leave_out(data=data, models=models, by="point", **QUICK).tables["without"]
    assert without["delta_chi2"][0] == pytest.approx(1 / (0.4**2 + 0.3**2 / 2), abs=1e-3)


@pytest.mark.parametrize(
    ("function", "nested_at", "message"),
    [
        (compute_power_law, {"slope": 0.3}, "At slope = 0.3 mine differs from ΛCDM"),
        (compute_two_terms, {"slope": 0}, "for some values of curve, mine differs from ΛCDM"),
        (lambda z, slope: 1 + z * np.expm1(slope) ** 2 / slope, {"slope": 0}, "no finite"),
    ],
)
def test_a_false_nested_at_gives_no_significance(function, nested_at, message):
    names = ["slope", "curve"] if function is compute_two_terms else ["slope"]
    model = Model("mine", dict.fromkeys(names, (-1, 1)), dark_energy=function, nested_at=nested_at)
    row, verdict = compare_models("desi_dr2", "lcdm", model)
    assert row[["sigma", "wilks_sigma", "simulated_sigma", "savage_dickey"]].isna().all()
    assert message in verdict and "σ" not in verdict


def test_a_false_nested_at_gives_no_wilks_sigma_in_a_leave_out_study():
    model = Model(
        "mine", {"slope": (-1, 1)}, dark_energy=compute_power_law, nested_at={"slope": 0.3}
    )
    result = ct.leave_out(data="desi_dr2", models=["lcdm", model], **QUICK)
    assert result.tables["scores"]["wilks_sigma"].isna().all()


def test_a_true_nested_at_gives_the_significance_of_the_equivalent_built_in_model():
    model = Model("mine", {"slope": (-3, 3)}, dark_energy=compute_power_law, nested_at={"slope": 0})
    row, verdict = compare_models("desi_dr2", "lcdm", model)
    expected = compare_models("desi_dr2", "lcdm", "wcdm")[0]["wilks_sigma"]
    assert row["wilks_sigma"] == pytest.approx(expected, abs=0.01)
    assert "nested_at" not in verdict


@pytest.mark.parametrize(
    ("value", "settings", "expected"),
    [(1.0, {}, (True, False)), (1.02, {}, (False, False)), (1.0, {"N_ur": 3}, (True, True))],
)
@pytest.mark.slow
def test_nested_at_of_a_class_model_is_checked_against_class(class_fit, value, settings, expected):
    likelihood, model = class_fit.likelihood, class_fit.theory.model
    nested_model = replace(
        model, nested_at={"varying_me": value}, class_settings=model.class_settings | settings
    )
    theory = replace(class_fit.theory, model=nested_model)
    check = check_nested_at(replace(class_fit, likelihood=replace(likelihood, theory=theory)))
    assert (check.passed, check.keeps_settings) == expected


def test_failed_simulations_cost_only_the_significance(monkeypatch):
    def raise_convergence_error(*arguments):
        raise ConvergenceError("No refit converged.")

    monkeypatch.setattr(NullHypothesis, "simulate_delta_chi2", raise_convergence_error)
    row, verdict = compare_models(MEASURED, "lcdm", "wcdm")
    assert np.isnan(row["sigma"]) and row["delta_chi2"] == pytest.approx(4, abs=1e-3)
    assert "the simulations failed: No refit converged" in verdict
