"""The figures of a fit study."""

import re
from collections.abc import Collection

from matplotlib.figure import Figure

from cosmotension.parameters import has_shear_parameterization
from cosmotension.probes.catalog import NUISANCES
from cosmotension.reporting.plots.bin_pairs import plot_bin_pairs
from cosmotension.reporting.plots.equation_of_state import plot_equation_of_state
from cosmotension.reporting.plots.measurements import plot_measurements
from cosmotension.reporting.plots.style import assign_data_colors, escape_label
from cosmotension.reporting.plots.triangle import TriangleLayer, plot_triangle
from cosmotension.studies.fit.report.components import plot_component_weights
from cosmotension.studies.fit.summary import FitStudySummary
from cosmotension.studies.report.definition import FigureFunctions
from cosmotension.studies.result import Result

MAX_PARAMETERS = 8  # in a triangle plot, unless the user names them
_PER_BIN_NUISANCE = re.compile(r"(dz|m|log10_M)[0-9]+_")
_PRIOR_DOMINATED_IN_SHEAR = ("omega_c", "h", "omega_b", "n_s")


def plot_posterior(result: Result[FitStudySummary]) -> Figure:
    summary, samples = result.record, result.details["samples"]
    names = [name for name in summary.shown if name in samples]
    layer = TriangleLayer(samples, _format_label(result), _get_color(summary), summary.priors)
    return plot_triangle([layer], names or _select_parameters(summary.constrained, samples.columns))


def plot_residuals(result: Result[FitStudySummary]) -> Figure:
    label = _format_curve_label(result)
    return plot_measurements(result.tables["points"], "prediction", label, result.get_data_label)


def plot_fitted_bin_pairs(result: Result[FitStudySummary]) -> Figure:
    curves = {"prediction": _format_curve_label(result)}
    return plot_bin_pairs(result.details["bin_pairs"], curves, result.get_data_label)


def plot_w_band(result: Result[FitStudySummary]) -> Figure:
    model = result.record.model
    colors, labels = {model: _get_color(result.record)}, {model: _format_label(result)}
    return plot_equation_of_state(result.details["equation_of_state"], colors, labels)


def plot_principal_components(result: Result[FitStudySummary]) -> Figure:
    table, edges = result.tables["principal_components"], result.record.w_bins or ()
    return plot_component_weights({_format_label(result): (table, edges)})


def _select_parameters(constrained: list[str], available: Collection[str]) -> list[str]:
    """Select the default parameters to plot, of those `constrained` or `available` as samples."""
    names = ["H0" if name == "h" else name for name in constrained]
    if len(set(names) - set(NUISANCES)) > MAX_PARAMETERS:  # make room for the model's extensions
        names = [name for name in names if name not in ("ln10As", "tau")]
    if not has_shear_parameterization(names[:MAX_PARAMETERS]):
        return names[:MAX_PARAMETERS]
    additional = [
        name
        for name in constrained
        if name not in (*_PRIOR_DOMINATED_IN_SHEAR, "S8") and not _PER_BIN_NUISANCE.match(name)
    ]
    return [name for name in ("Omega_m", "S8", *additional) if name in available][:MAX_PARAMETERS]


def _format_label(result: Result[FitStudySummary]) -> str:
    summary = result.record
    return f"{result.get_data_label(summary.data)}, {result.get_model_label(summary.model)}"


def _format_curve_label(result: Result[FitStudySummary]) -> str:
    return f"best fit of {escape_label(result.get_model_label(result.record.model))}"


def _get_color(summary: FitStudySummary) -> str:
    return assign_data_colors([summary.data])[summary.data]


FIGURES: FigureFunctions[FitStudySummary] = {
    "triangle": plot_posterior,
    "residuals": plot_residuals,
    "bin_pairs": plot_fitted_bin_pairs,
    "equation_of_state": plot_w_band,
    "principal_components": plot_principal_components,
}
