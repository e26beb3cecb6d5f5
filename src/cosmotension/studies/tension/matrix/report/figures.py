"""The figure of the tensions between all pairs, in each model."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cosmotension.fitting.summary import ParameterSummary
from cosmotension.probes.symbols import format_parameter_latex
from cosmotension.reporting.plots.style import (
    BLACK,
    COLUMN_WIDTH,
    GRAY,
    PAGE_WIDTH,
    assign_model_colors,
    create_subplots,
    escape_label,
)
from cosmotension.reporting.text.formatting import format_signed
from cosmotension.studies.result import Result
from cosmotension.studies.tension.matrix.summary import MatrixCell, MatrixHeadline, MatrixSummary

_COLORMAP_MAX_SIGMA = 6
_MAX_SIGMA_FOR_DARK_TEXT = 4


def plot_matrix(result: Result[MatrixSummary]) -> Figure:
    """Plot a heat map of the pairs for each model or, for a single pair, compare the models."""
    summary = result.record
    if summary.headline:
        return _plot_model_comparison(result, summary.headline)
    models = list(dict.fromkeys(cell.model for cell in summary.pairs))
    column_count = min(len(models), 2)
    row_count = -(-len(models) // column_count)
    width = COLUMN_WIDTH if column_count == 1 else PAGE_WIDTH
    figure, axes = create_subplots(row_count, column_count, width, 3.1 * row_count)
    for axis, model in zip(axes.flat, models, strict=False):
        _draw_heat_map(axis, result, model)
    for axis in axes.flat[len(models) :]:
        axis.set_visible(False)
    return figure


def _draw_heat_map(axis: Axes, result: Result[MatrixSummary], model: str) -> None:
    """Draw the tensions of `result` in `model` on `axis`, with side a across and side b down."""
    cells = [cell for cell in result.record.pairs if cell.model == model]
    columns = list(dict.fromkeys(cell.a for cell in cells))
    rows = list(dict.fromkeys(cell.b for cell in cells))
    sigmas = np.full((len(rows), len(columns)), np.nan)
    for cell in cells:
        x, y, color = columns.index(cell.a), rows.index(cell.b), GRAY
        if cell.sigma is not None:
            sigmas[y, x] = cell.sigma
            color = "white" if cell.sigma > _MAX_SIGMA_FOR_DARK_TEXT else BLACK
        text = _format_cell(cell, "\n", "\n")
        axis.text(x, y, text, ha="center", va="center", color=color, fontsize=7)
    axis.imshow(sigmas, cmap="OrRd", vmin=0, vmax=_COLORMAP_MAX_SIGMA)
    column_labels, row_labels = (
        [escape_label(result.get_data_label(name), 24) for name in names]
        for names in (columns, rows)
    )
    axis.set_xticks(range(len(columns)), column_labels, rotation=35, ha="right")
    axis.set_yticks(range(len(rows)), row_labels)
    axis.tick_params(length=0)
    axis.spines[:].set_visible(False)
    axis.set_title(f"Tension in {escape_label(result.get_model_label(model))}")


def _plot_model_comparison(result: Result[MatrixSummary], headline: MatrixHeadline) -> Figure:
    """Plot each model's tension, its estimate of what side b measures, and its ΔAIC if known."""
    cells = result.record.pairs
    parameter = _select_most_discrepant_parameter(cells[0], headline)
    delta_aic = [cell.gains.delta_aic for cell in cells if cell.gains]
    panel_count, rows = 1 + bool(parameter) + bool(delta_aic), range(len(cells))
    size = (PAGE_WIDTH if panel_count > 1 else COLUMN_WIDTH, 1.2 + 0.35 * len(cells))
    figure, (axes,) = create_subplots(1, panel_count, *size, sharey=True)
    colors = list(assign_model_colors([cell.model for cell in cells]).values())
    model_labels = [result.get_model_label(cell.model) for cell in cells]
    data_labels = [result.get_data_label(name) for name in (headline.a, headline.b)]

    bars = axes[0].barh(rows, [cell.sigma or 0.0 for cell in cells], color=colors)
    axes[0].bar_label(
        bars, [_format_cell(cell, ", ", " ") for cell in cells], padding=3, fontsize=7
    )
    axes[0].set_yticks(rows, [escape_label(label) for label in model_labels])
    axes[0].set(xlabel="tension [σ]", xmargin=0.3 * panel_count)
    axes[0].invert_yaxis()
    if parameter:
        _draw_estimates(axes[1], cells, parameter, headline.values_of_b[parameter], colors)
        symbol, label_b = format_parameter_latex(parameter), escape_label(data_labels[1], 24)
        axes[1].set_xlabel(f"${symbol}$\n(band: {label_b})")
    if delta_aic:
        bars = axes[-1].barh(rows, delta_aic, color=colors)
        axes[-1].bar_label(bars, list(map(format_signed, delta_aic)), padding=3, fontsize=7)
        axes[-1].axvline(0, color=BLACK, lw=0.6)
        axes[-1].use_sticky_edges = False
        baseline = escape_label(model_labels[0], 20)
        axes[-1].set(xlabel=f"ΔAIC of the joint fit\n(negative favours {baseline})", xmargin=0.3)
    max_length = 48 if panel_count > 1 else 22
    title = " against ".join(escape_label(label, max_length) for label in data_labels)
    figure.suptitle(title, x=0.01, ha="left", fontsize=8.5)
    return figure


def _select_most_discrepant_parameter(cell: MatrixCell, headline: MatrixHeadline) -> str | None:
    """Return the parameter of side b in which the two sides differ most in `cell`, if any."""
    discrepancies = {}
    for name, estimate_b in headline.values_of_b.items():
        if name in cell.estimates_of_a:
            mean, std = _get_estimate_of_a(cell, name)
            discrepancies[name] = abs(mean - estimate_b.mean) / np.hypot(std, estimate_b.std)
    return max(discrepancies, key=discrepancies.__getitem__, default=None)


def _draw_estimates(
    axis: Axes,
    cells: Sequence[MatrixCell],
    parameter: str,
    estimate_b: ParameterSummary,
    colors: Sequence[str],
) -> None:
    """Draw side a's `parameter` in the `cells`, in `colors`, on `axis` with `estimate_b` shaded."""
    mean, std = estimate_b.mean, estimate_b.std
    axis.axvspan(mean - std, mean + std, color=GRAY, alpha=0.3, lw=0)
    for row, (cell, color) in enumerate(zip(cells, colors, strict=True)):
        mean, std = _get_estimate_of_a(cell, parameter)
        axis.errorbar(mean, row, xerr=std, fmt="o", color=color)
    axis.locator_params("x", nbins=4)


def _get_estimate_of_a(cell: MatrixCell, parameter: str) -> tuple[float, float]:
    """Return side a's mean and standard deviation of `parameter`; NaN if the model lacks it."""
    estimates = cell.estimates_of_a
    return estimates.get(parameter, np.nan), estimates.get(f"{parameter}_error", np.nan)


def _format_cell(cell: MatrixCell, separator: str, word_separator: str) -> str:
    """
    Return the significance and the degrees of freedom of `cell`, joined by `separator`. If it has
    none, return the reason, which is broken once by `word_separator`.
    """
    if cell.failed:
        return f"not{word_separator}computed"
    if cell.tension is None:
        words = ("nothing", "in common") if cell.dof == 0 else ("shared", "objects")
        return word_separator.join(words)
    relation = ">" if cell.tension.is_lower_limit else ""
    suffix = ", see note" if cell.note else ""
    return f"{relation}{cell.tension.sigma:.1f}σ{separator}{cell.tension.dof} dof{suffix}"
