"""Δχ² by simulation, and without each group, on models that are linear or nearly so."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cosmotension
from cosmotension import Model
from cosmotension.statistics.likelihood_ratio import NullHypothesis
from linear import HALF_WIDTH, LineProblem
from parameter_constraints import create_constraints

pytestmark = pytest.mark.integration

QUICK = {"effective_samples": 500}


def compare_with_lcdm(value, prior, **keys):
    """Compare wCDM under this `prior` with ΛCDM, where w0 is measured as `value` ± 0.1."""
    data = create_constraints("measured", Omega_m=(0.3, 0.02), w0=(value, 0.1))
    result = cosmotension.evidence(data, ["lcdm", Model("w", {"w0": prior})], **QUICK, **keys)
    return result.tables["comparisons"].iloc[0], result


def test_inside_the_prior_the_simulations_agree_with_wilks():
    row, result = compare_with_lcdm(-0.8, (-3, 1))
    assert (row["law"], row["sigma"]) == ("wilks", pytest.approx(2, abs=1e-3))
    assert row["simulated_p"] == pytest.approx(0.0455, abs=3 * row["simulated_p_error"])
    assert "Δχ² = 4.0, or 2.0σ" in cosmotension.verdict(result)


def test_on_an_edge_p_is_half_of_wilks():
    row, result = compare_with_lcdm(-0.8, (-1, 1))
    assert np.isnan(row["wilks_sigma"])
    assert (row["law"], row["sigma"]) == ("simulation", row["simulated_sigma"])
    assert row["simulated_p"] == pytest.approx(0.0455 / 2, abs=3 * row["simulated_p_error"])
    assert f"{row['sigma']:.1f}σ by simulation" in cosmotension.verdict(result)


def test_near_an_edge_the_simulations_themselves_reject_wilks():
    row, _ = compare_with_lcdm(-0.8, (-1.06, 1))
    # Beyond the edge, an estimate x standard deviations from -1 has Δχ² = 1.2 |x| - 0.36.
    expected = stats.norm.sf(2) + stats.norm.sf(4.36 / 1.2)
    assert row["law"] == "simulation"
    assert row["wilks_sigma"] == pytest.approx(2, abs=1e-3)
    assert row["simulated_p"] == pytest.approx(expected, abs=3 * row["simulated_p_error"])


def test_beyond_every_simulation_sigma_is_a_lower_limit():
    row, result = compare_with_lcdm(-0.4, (-1, 1), simulations=500)
    assert (row["law"], row["simulations"]) == ("bound", 500)
    assert (1 - row["simulated_p"]) ** 500 == pytest.approx(0.05)
    assert row["sigma"] == pytest.approx(stats.norm.isf(row["simulated_p"] / 2))
    assert "over 2.7σ" in cosmotension.verdict(result)


@pytest.mark.parametrize(("low", "laws"), [(-3, ["wilks", "wilks"]), (-1.06, ["simulation", ""])])
def test_a_grid_is_simulated_at_one_set_of_choices(low, laws):
    axes = {"matter": {"wide": {}, "narrow": {"priors": {"Omega_m": (0.1, 0.5)}}}}
    table = compare_with_lcdm(-0.8, (low, 1), axes=axes)[1].tables["comparisons"]
    assert list(table["simulations"] > 0) == [True, False]
    assert list(table["law"]) == laws


def predict_bump(table, universe, level, height, center):
    return level + height * np.exp(-(((table["x"].to_numpy() - center) / 0.7) ** 2) / 2)


def test_a_bump_with_a_free_center_has_the_delta_chi2_distribution_of_a_full_scan():
    x = np.arange(40.0)
    table = pd.DataFrame({"x": x, "value": 0.0, "error": 1.0})
    priors = {"level": (-10, 10), "height": (-10, 10), "center": (0, 39)}
    data = cosmotension.own_data("bump", predict_bump, table, parameters=priors)
    likelihood = cosmotension.fit(data, **QUICK).likelihood
    truth = np.array([{"center": 5.0}.get(name, 0.0) for name in likelihood.prior.names])
    null = NullHypothesis(likelihood, truth, ["height"], ["center"])
    simulated = null.simulate_delta_chi2(1500, np.random.default_rng(0))

    shapes = np.exp(-(((x - np.linspace(0, 39, 800)[:, None]) / 0.7) ** 2) / 2)
    shapes -= shapes.mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    exact = np.square(np.random.default_rng(1).standard_normal((5000, 40)) @ shapes.T).max(axis=1)
    assert stats.ks_2samp(simulated, exact).pvalue > 0.01


def compute_step_density(z, jump, z_step):
    return 1 + jump * (1 + np.tanh((z - z_step) / 0.2)) / 2 * z / (1 + z)


def test_a_parameter_that_nested_at_omits_is_unidentified_at_the_nested_point():
    priors = {"jump": (-1, 2), "z_step": (0.2, 2)}
    model = Model("step", priors, dark_energy=compute_step_density, nested_at={"jump": 0})
    assert model.unidentified_parameters == ("z_step",)
    result = cosmotension.evidence("desi_dr2", ["lcdm", model], simulations=500, **QUICK)
    row = result.tables["comparisons"].iloc[0]
    assert "z_step has no effect" in row["note"]
    assert row["law"] == "simulation"
    assert row["simulated_p"] > stats.chi2.sf(row["delta_chi2"], 1)


def test_scores_without_each_group_match_the_closed_form_for_a_line():
    line = LineProblem.simulate(0, size=15)
    models = [Model("fixed", priors={"gradient": 1.7}), "lcdm"]
    result = cosmotension.leave_out(data=line.to_dataset(), models=models, by="batch", **QUICK)
    table = result.tables["without"]
    assert len(table) == 3
    for batch, row in table.iterrows():
        remaining = line.exclude_rows(np.arange(batch, 15, 3))
        gradient = stats.norm(remaining.best[1], remaining.posterior_covariance[1, 1] ** 0.5)
        ln_b = -np.log(2 * HALF_WIDTH) - gradient.logpdf(1.7)
        assert row["delta_chi2"] == pytest.approx(
            (1.7 - remaining.best[1]) ** 2 / gradient.var(), abs=1e-3
        )
        assert row["ln_b"] == pytest.approx(ln_b, abs=4 * row["ln_b_error"])
