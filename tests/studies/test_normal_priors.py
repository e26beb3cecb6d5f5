"""A normal prior is unbounded, counts as a measurement, and adds no significance to an offset."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cosmotension as ct
from parameter_constraints import create_constraints

pytestmark = pytest.mark.integration

QUICK = {"effective_samples": 1000}
REDSHIFTS = np.linspace(0.05, 1.0, 20)
EXPANSION_RATE = np.sqrt(0.3 * (1 + REDSHIFTS) ** 3 + 0.7)
FIXED_MATTER = ct.Model("fixed", priors={"Omega_m": 0.3})


def create_offset_data(prior):
    """Return H(z) data with an offset below z = 0.3, and its least-squares significance."""
    values = 70 * EXPANSION_RATE + 1.2 * (REDSHIFTS < 0.3) + (-1) ** np.arange(20)
    table = pd.DataFrame({"z": REDSHIFTS, "value": values, "error": 1.0})
    offsets = {"near": {"select": "z < 0.3", "prior": prior}}
    design = np.column_stack([EXPANSION_RATE, REDSHIFTS < 0.3])
    sigma = np.linalg.lstsq(design, values)[0][1] / np.linalg.inv(design.T @ design)[1, 1] ** 0.5
    return ct.own_data("clocks", "hubble_rate", table, offsets=offsets), sigma


@pytest.mark.parametrize("value", [0.3, 0.64, 0.95])
def test_data_pull_a_posterior_far_into_the_tail_of_a_normal_prior(value):
    model = ct.Model("pulled", priors={"h": {"normal": (0.6, 0.002)}})
    fit = ct.fit(create_constraints("x", h=(value, 0.002)), model, **QUICK)
    std = 0.002 / 2**0.5
    assert fit.samples["h"].mean() == pytest.approx((value + 0.6) / 2, abs=0.15 * std)
    assert fit.samples["h"].std() == pytest.approx(std, rel=0.1)
    assert fit.ln_z == pytest.approx(stats.norm(0.6, 2 * std).logpdf(value), abs=0.05)
    assert fit.summary()["prior_edges"] == {"best_fit": [], "posterior": []}
    assert fit.parameters["limit"]["h"] is None


def test_explicit_limits_truncate_a_normal_prior_far_in_its_tail():
    model = ct.Model("cut", priors={"h": {"normal": (0.6, 0.002), "limits": (None, 0.63)}})
    fit = ct.fit(create_constraints("x", h=(0.7, 0.002)), model, **QUICK)
    assert fit.summary()["prior_edges"]["best_fit"] == ["h = 0.63"]


def test_a_profile_and_a_tension_reach_the_tail_of_a_normal_prior():
    model = ct.Model("pulled", priors={"h": {"normal": (0.6, 0.002)}})
    a, b = create_constraints("a", h=(0.7, 0.002)), create_constraints("b", h=(0.706, 0.002))
    profile = ct.profile(a, model, "h", **QUICK).summary
    assert profile["upper_68"] == pytest.approx(0.65 + 0.002 / 2**0.5, abs=1e-5)
    tension = ct.tension(a, b, model, simulations=500, **QUICK).summary
    assert tension["held"] == {}
    assert tension["distance"]["a"]["hypothetical_parameters"]["h"] == pytest.approx(
        0.653, abs=1e-4
    )


def test_a_normal_prior_counts_in_the_goodness_of_fit_as_a_constraint_does():
    data = create_constraints("a", h=(0.7, 0.01))
    model = ct.Model("pulled", priors={"h": {"normal": (0.67, 0.01)}})
    as_prior = ct.study("fit", data=data, model=model, **QUICK).summary
    as_data = ct.study("fit", data=data + create_constraints("b", h=(0.67, 0.01)), **QUICK).summary
    for summary in (as_prior, as_data):
        assert (summary["chi2_total"], summary["chi2_dof"]) == pytest.approx((4.5, 1))
        assert summary["chi2_p"] == pytest.approx(stats.chi2.sf(4.5, 1))


def test_degenerate_parameters_cost_one_degree_of_freedom():
    table = pd.DataFrame({"x": np.arange(5.0), "value": [1.0, -1, 0.5, 0, -0.5], "error": 1.0})
    data = ct.own_data(
        "sum",
        lambda table, universe, a, b: a + b + 0 * table["x"].to_numpy(),
        table,
        parameters={"a": (-5, 5), "b": (-5, 5)},
    )
    assert ct.study("fit", data=data, **QUICK).summary["chi2_dof"] == 4


@pytest.mark.parametrize(
    "prior",
    [{"normal": (3, 0.1)}, {"normal": (0, 0.1)}, (0, 5), (-0.2, 0.2), {"log_uniform": (0.1, 5)}],
)
def test_the_significance_of_an_offset_does_not_depend_on_its_prior(prior):
    data, expected = create_offset_data(prior)
    (offset,) = ct.fit(data, FIXED_MATTER, **QUICK).checks.named_offsets
    assert offset.sigma == pytest.approx(expected, abs=0.02)


def test_under_scaled_errors_the_significance_of_an_offset_is_a_likelihood_ratio():
    data, sigma = create_offset_data({"normal": (3, 0.1)})
    (offset,) = ct.fit(data, FIXED_MATTER, "scaled", **QUICK).checks.named_offsets
    design = np.column_stack([EXPANSION_RATE, REDSHIFTS < 0.3])
    chi2 = np.linalg.lstsq(design, data.table["value"])[1].item()
    assert offset.sigma == pytest.approx(np.sqrt(20 * np.log1p(sigma**2 / chi2)), abs=0.02)
