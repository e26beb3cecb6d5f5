"""The figures of a table of constraints."""

import pandas as pd
from matplotlib.figure import Figure

from cosmotension.reporting.plots.equation_of_state import plot_equation_of_state
from cosmotension.reporting.plots.style import PALETTE
from cosmotension.reporting.plots.triangle import TriangleLayer, plot_triangle
from cosmotension.studies.fit.constraints.report.selection import (
    format_fit_labels,
    select_parameters,
)
from cosmotension.studies.fit.constraints.summary import ConstraintsSummary
from cosmotension.studies.fit.report.components import plot_component_weights
from cosmotension.studies.fit.report.figures import MAX_PARAMETERS
from cosmotension.studies.report.definition import FigureFunctions
from cosmotension.studies.result import Result

_MAX_FILLED_CONTOURS = 4
_LINE_STYLES = ("-", "--", ":", "-.")  # the next is used when the palette repeats


def plot_posteriors(result: Result[ConstraintsSummary]) -> Figure:
    """Plot all the posteriors in one triangle, with the widest at the back."""
    summary, labels = result.record, format_fit_labels(result)
    layers = [
        TriangleLayer(
            result.details[f"samples.{index}"],
            labels[index],
            _get_color(index),
            fit.priors,
            filled=len(labels) <= _MAX_FILLED_CONTOURS,
            line=_LINE_STYLES[index // len(PALETTE) % len(_LINE_STYLES)],
        )
        for index, fit in enumerate(summary.constraints)
    ]
    available = {name for layer in layers for name in layer.samples}
    names = [name for name in select_parameters(summary) if name in available]
    names = names if summary.shown else names[:MAX_PARAMETERS]
    names = names or summary.constraints[0].constrained[:MAX_PARAMETERS]
    layers = [layer for layer in layers if set(names) & set(layer.samples)]
    stds = pd.DataFrame([layer.samples.filter(names).std() for layer in layers])
    widest_first = (stds / stds.max()).mean(axis=1).sort_values(ascending=False).index
    return plot_triangle([layers[index] for index in widest_first], names)


def plot_w_bands(result: Result[ConstraintsSummary]) -> Figure:
    bands, colors, labels = [], {}, {}
    for index, label in enumerate(format_fit_labels(result)):
        if (band := result.details.get(f"equation_of_state.{index}")) is not None:
            key = str(index)
            bands.append(band.assign(model=key))
            colors[key], labels[key] = _get_color(index), label
    return plot_equation_of_state(pd.concat(bands), colors, labels)


def plot_principal_components(result: Result[ConstraintsSummary]) -> Figure:
    table, components = result.tables["principal_components"], {}
    for label, fit in zip(format_fit_labels(result), result.record.constraints, strict=True):
        if fit.w_bins:
            rows = (table["data"] == fit.data) & (table["model"] == fit.model)
            components[label] = table[rows], fit.w_bins
    return plot_component_weights(components)


def _get_color(fit_index: int) -> str:
    return PALETTE[fit_index % len(PALETTE)]


FIGURES: FigureFunctions[ConstraintsSummary] = {
    "triangle": plot_posteriors,
    "equation_of_state": plot_w_bands,
    "principal_components": plot_principal_components,
}
