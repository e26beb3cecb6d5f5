"""The triangle plots of the two sides' posteriors."""

from matplotlib.figure import Figure

from cosmotension.reporting.plots.style import BLACK, assign_data_colors
from cosmotension.reporting.plots.triangle import TriangleLayer, plot_triangle
from cosmotension.studies.result import Result
from cosmotension.studies.tension.report.text import (
    get_side_label,
    has_cosmic_shear,
    list_reported_names,
)
from cosmotension.studies.tension.summary import (
    SIDES,
    PairNames,
    PairStudySummary,
    Side,
    TensionSummary,
)

_MAX_PARAMETERS = 4


def assign_side_colors(names: PairNames) -> dict[Side, str]:
    """Return the color of each side's data set."""
    colors = assign_data_colors([names.a, names.b])
    return {side: colors[names.get_data_name(side)] for side in SIDES}


def plot_posteriors[S: PairStudySummary](result: Result[S]) -> Figure:
    """Plot each side's posterior, and the joint posterior if there is one."""
    layers = _create_side_layers(result)
    if (samples := result.details.get("samples.joint")) is not None:
        priors = result.record.fits[2].priors
        layers.append(TriangleLayer(samples, "both", BLACK, priors, filled=False))
    return plot_triangle(layers, _select_parameters(result))


def plot_hypothetical_posteriors(result: Result[TensionSummary]) -> Figure:
    """Plot each side's posteriors from its real and its hypothetical data (Schosser's Figure 3)."""
    real_layers, hypothetical_layers = _create_side_layers(result), []
    for side, other_side, real in zip(SIDES, SIDES[::-1], real_layers, strict=True):
        if (samples := result.details.get(f"hypothetical.{side}")) is None:
            continue
        label = f"{real.label} as {get_side_label(result, other_side)} predicts it"
        if result.record.distance[side].linearised:
            label += " (linearised)"
        hypothetical_layers.append(
            TriangleLayer(samples, label, real.color, real.priors, filled=False, line=":")
        )
    return plot_triangle([*real_layers, *hypothetical_layers], _select_parameters(result))


def _create_side_layers[S: PairStudySummary](result: Result[S]) -> list[TriangleLayer]:
    colors = assign_side_colors(result.record)
    return [
        TriangleLayer(
            result.details[f"samples.{side}"],
            get_side_label(result, side),
            colors[side],
            fit.priors,
        )
        for side, fit in zip(SIDES, result.record.fits, strict=False)
    ]


def _select_parameters[S: PairStudySummary](result: Result[S]) -> list[str]:
    shared = result.record.shared_parameters
    if has_cosmic_shear(result) and "S8" in shared:
        return ["Omega_m", "S8"]
    return list_reported_names(shared[:_MAX_PARAMETERS])
