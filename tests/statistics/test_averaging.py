"""Evidences marginalized over auxiliary choices, and parameters averaged over models."""

import numpy as np
import pandas as pd
import pytest

import cosmotension
from cosmotension.exceptions import InputError
from cosmotension.statistics.averaging import compute_mixture_moments, marginalize_evidence
from cosmotension.studies.evidence.cells import GridCell
from cosmotension.studies.evidence.compute import compute_evidence_study
from cosmotension.theory.builtin_models import MODELS


def test_a_three_by_three_grid_matches_the_worked_example():
    grid = [[1234.5, 1237.0, 1236.8], [1232.0, 1234.3, 1234.1], [1230.8, 1233.1, 1232.9]]
    ln_z = np.array(
        [marginalize_evidence(row, np.zeros(3), np.ones(3)).ln_z for row in np.array(grid)]
    )
    probabilities = marginalize_evidence(ln_z, np.zeros(3), np.ones(3)).probabilities
    h0 = compute_mixture_moments(
        np.array([73.52, 73.48, 73.45]), np.array([1.02, 1.35, 1.58]), probabilities
    )
    assert ln_z == pytest.approx([1236.54, 1233.85, 1232.65], abs=0.005)
    assert probabilities == pytest.approx([0.919, 0.062, 0.019], abs=5e-4)
    assert [h0.mean, h0.std] == pytest.approx([73.516, 1.057], abs=5e-4)


def test_prior_weights_are_normalized():
    evidence = marginalize_evidence(np.log([1, 2]), np.zeros(2), np.array([6, 2]))
    assert (np.exp(evidence.ln_z), *evidence.probabilities) == pytest.approx((1.25, 0.6, 0.4))


@pytest.mark.integration
def test_only_what_every_model_constrains_or_fixes_is_averaged():
    result = cosmotension.evidence("desi_dr2", ["lcdm", "wcdm"], ["gaussian", "scaled"])
    averaged, probability = (
        result.summary["averaged"],
        result.summary["models"]["wcdm"]["probability"],
    )
    w0 = result.details["samples.wcdm"]["w0"]
    assert set(averaged) == {"Omega_m", "h_rd", "w0"}
    assert averaged["w0"]["within"] == pytest.approx(probability * w0.var(), rel=0.05)
    assert averaged["w0"]["between"] == pytest.approx(
        probability * (1 - probability) * (w0.mean() + 1) ** 2, rel=0.05
    )
    assert result.tables["grid"]["probability"].sum() == pytest.approx(1)


@pytest.mark.integration
def test_evidences_of_different_points_are_not_compared(get_default_fit):
    cut = cosmotension.fit(cosmotension.load("desi_dr2").select("z < 2"))
    cells = [
        GridCell(MODELS["lcdm"], {"cut": str(i)}, fit.posterior_samples)
        for i, fit in enumerate([get_default_fit("desi_dr2"), cut])
    ]
    with pytest.raises(InputError, match="not the same data points"):
        compute_evidence_study(cells, simulations=100, seed=1)


@pytest.mark.integration
def test_axes_marginalize_over_priors_with_their_weights():
    """Both priors of Ω_m contain the posterior, so Z is inversely proportional to the width."""
    axes = {"prior": {"wide": {}, "narrow": {"priors": {"Omega_m": (0.2, 0.4)}}}}
    weights = {"prior": {"wide": 3, "narrow": 1}}
    result = cosmotension.evidence("desi_dr2", ["lcdm"], axes=axes, weights=weights)
    bayes_factor = 0.98 / 0.2
    assert result.tables["grid"]["delta_ln_z"][1] == pytest.approx(np.log(bayes_factor), abs=0.03)
    assert result.summary["axes"]["prior"]["narrow"] == pytest.approx(
        bayes_factor / (3 + bayes_factor), abs=0.01
    )


@pytest.mark.integration
def test_an_axis_may_change_the_errors_of_the_same_points():
    table = pd.DataFrame({"parameter": ["H0"], "value": [70.0], "error": [1.0]})
    stated, doubled = (
        cosmotension.own_data("local", "parameters", table.assign(error=error)) for error in (1, 2)
    )
    axes = {"error": {"stated": {}, "doubled": {"data": doubled}}}
    averaged = cosmotension.evidence(stated, ["lcdm"], axes=axes).summary["averaged"]
    assert averaged["H0"]["std"] == pytest.approx(np.sqrt((1 + 4) / 2), rel=0.03)


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ({"priors": {"Omega_M": (0.2, 0.4)}}, "Omega_m"),
        ({"prior": {"Omega_m": (0.2, 0.4)}}, "priors"),
        ({"priors": {"Omega_m": (0.4, 0.2)}}, "empty"),
    ],
)
def test_an_invalid_axis_option_is_named_in_the_error(option, expected):
    with pytest.raises(InputError, match=expected):
        cosmotension.evidence("desi_dr2", ["lcdm"], axes={"axis": {"option": option}})


@pytest.mark.integration
def test_only_the_first_model_is_compared_with_those_of_other_priors():
    narrow = MODELS["wcdm"].with_priors("narrow", w0=(-1.5, -0.5))
    result = cosmotension.evidence("desi_dr2", ["lcdm", "wcdm", narrow, "w0wa"])
    table = result.tables["comparisons"]
    assert set(table["against"][table["model"] == "w0wa"]) == {"lcdm", "wcdm"}


@pytest.mark.integration
def test_fixed_values_and_normal_priors_reach_the_comparisons_and_averages():
    table = pd.DataFrame({"parameter": ["w0"], "value": [-0.9], "error": [0.1]})
    data = cosmotension.own_data("w", "parameters", table) + cosmotension.load("sh0es")
    fixed_w0 = MODELS["wcdm"].with_priors("held", w0=-0.95)
    normal_w0 = MODELS["wcdm"].with_priors("tight", w0={"normal": (-1, 0.1)})
    result = cosmotension.evidence(data, [fixed_w0, normal_w0], effective_samples=4000)
    (row,) = result.summary["comparisons"]
    ln_b = -np.log(2) / 2 - 0.1**2 / (4 * 0.1**2) + 0.05**2 / (2 * 0.1**2)
    assert row["ln_b"] == pytest.approx(ln_b, abs=0.03)
    assert row["savage_dickey"] == pytest.approx(ln_b, abs=0.15)
    assert np.isnan(row["wilks_sigma"])
    assert result.summary["averaged"]["w0"]["mean"] == pytest.approx(-0.95, abs=0.005)
