"""The shared plots, and the figures of an evidence study."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

import cosmotension
from cosmotension.probes.custom.observable import CustomPrediction
from cosmotension.reporting.plots.measurements import plot_measurements
from cosmotension.reporting.plots.style import assign_model_colors
from cosmotension.studies.evidence.report.figures import plot_contours
from cosmotension.studies.evidence.summary import EvidenceSummary, ModelEvidence
from cosmotension.studies.result import Result


def test_a_small_step_is_visible_among_many_supernovae_with_huge_errors():
    z, rng = np.geomspace(0.02, 1.2, 2000), np.random.default_rng(1)
    error = np.where(np.arange(2000) % 10, 0.15, 30)
    points = pd.DataFrame({"z": z, "error": error, "fit": 43 + 5 * np.log10(z)}).assign(
        dataset="a", observable="DistanceModulus", series="", auxiliary=False
    )
    points["value"] = points["fit"] + 0.04 * (z < 0.1) + rng.normal(0, 0.15, 2000)
    residual_axes = plot_measurements(points, "fit", "fit", str).axes[1]
    x, y = np.array(residual_axes.lines[0].get_data(), float)
    assert y[x < 0.09].mean() - y[x > 0.11].mean() == pytest.approx(0.04, abs=0.02)
    assert np.ptp(residual_axes.get_ylim()) < 0.25
    assert residual_axes.get_ylabel() == "residual [mag]"


def test_an_observable_without_hints_is_plotted_with_values_and_normalized_residuals():
    points = pd.DataFrame({"z": [0.1, 0.2], "value": [1.0, 2.0], "error": 0.5, "fit": 1.5}).assign(
        dataset="a", observable=CustomPrediction.tag, series="", auxiliary=False
    )
    value_axes, residual_axes = plot_measurements(points, "fit", "fit", str).axes
    assert value_axes.get_ylabel() == "value"
    assert list(residual_axes.lines[0].get_ydata()) == [-1, 1]


@pytest.mark.integration
def test_the_contour_plot_gives_every_model_its_own_color():
    extras = {"lcdm": [], "wcdm": ["w0"], "ocdm": ["Omega_k"], "mine": ["step"], "neff": ["N_eff"]}
    rng, details, ranges = np.random.default_rng(1), {}, {}
    for model, extra in extras.items():
        names = ["Omega_m", *extra]
        details[f"samples.{model}"] = pd.DataFrame({name: rng.normal(size=500) for name in names})
        ranges[model] = dict.fromkeys(names, (-9, 9))
    evidence = ModelEvidence(ln_z=0, ln_z_error=0, prior=0.2, probability=0.2, ln_b=0)
    summary = EvidenceSummary(
        data="a",
        models=dict.fromkeys(extras, evidence),
        ranges=ranges,
        averaged={},
        axes={},
        comparisons=[],
        fits=[],
    )
    figure = plot_contours(Result.from_record(summary, {}, details))
    colors = {to_hex(line.get_color()) for axes in figure.axes for line in axes.lines}
    expected = {color.lower() for color in assign_model_colors(list(extras)).values()}
    assert len(expected) == 5 and expected <= colors
    assert sum(bool(axes.collections) for axes in figure.axes) == 4


@pytest.mark.integration
def test_the_prior_width_curve_passes_through_the_marginalized_ln_b():
    axes = {"prior": {"wide": {}, "narrow": {"priors": {"w0": [-1.3, -0.7]}}}}
    result = cosmotension.study(
        "evidence", data="desi_dr2", models=["lcdm", "wcdm"], axes=axes, effective_samples=500
    )
    curve = result.tables["prior_width"].set_index("scale")
    assert np.ptp(result.tables["comparisons"]["ln_b"]) > 1
    assert curve["ln_b"][1] == pytest.approx(result.summary["models"]["wcdm"]["ln_b"])
