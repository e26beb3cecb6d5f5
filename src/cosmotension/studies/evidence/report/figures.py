"""The figures of an evidence study."""

from collections.abc import Mapping
from itertools import chain, zip_longest

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cosmotension.fitting.samples import to_getdist
from cosmotension.parameters import EXTENSIONS
from cosmotension.probes.symbols import format_parameter_latex
from cosmotension.reporting.plots.equation_of_state import plot_equation_of_state
from cosmotension.reporting.plots.style import (
    BLACK,
    COLUMN_WIDTH,
    GRAY,
    PAGE_WIDTH,
    add_top_legend,
    assign_model_colors,
    create_subplots,
    escape_label,
    set_log_x_scale,
)
from cosmotension.reporting.plots.triangle import TriangleLayer, plot_triangle
from cosmotension.reporting.tables.column_formats import get_value_label
from cosmotension.reporting.text.formatting import format_percent, format_signed, format_with_error
from cosmotension.studies.evidence.summary import EvidenceSummary
from cosmotension.studies.report.definition import FigureFunctions
from cosmotension.studies.result import Result

_MAX_EXTRA_PARAMETERS = 4  # in the contour plot, unless there are more alternative models
_PREFERRED_AVERAGES = ("H0", "Omega_m", "S8", "h_rd")


def plot_evidences(result: Result[EvidenceSummary]) -> Figure:
    """Plot a heat map of ln Z over the grid, beside a bar chart of the models' probabilities."""
    table, models = _pivot_evidences(result), result.record.models
    labels = [escape_label(result.get_model_label(name), 16) for name in models]
    row_count = max(len(table), len(models))
    figure, ((grid_axes, bar_axes),) = create_subplots(
        1, 2, PAGE_WIDTH, 1.3 + 0.24 * max(row_count, 3), width_ratios=[3, 2]
    )
    _draw_heat_map(grid_axes, table, labels)
    probabilities = [model.probability for model in models.values()]
    colors = list(_assign_colors(result).values())
    bars = bar_axes.barh(range(len(labels)), probabilities, color=colors)
    bar_axes.bar_label(bars, list(map(format_percent, probabilities)), padding=3, fontsize=7)
    bar_axes.set_yticks(range(len(labels)), labels)
    title = "Summed over the rows" if len(table) > 1 else ""
    bar_axes.set(title=title, xlabel="model probability", xlim=(0, 1.3))
    bar_axes.set_xticks([0, 0.5, 1])
    bar_axes.set_ylim(row_count - 0.5, -0.5)  # so that a bar is no taller than a row
    return figure


def plot_averaged_posteriors(result: Result[EvidenceSummary]) -> Figure:
    """Plot each model's posterior density, scaled by its probability, under their sum."""
    summary, samples = result.record, _get_ordered_samples(result)
    varying = [
        name
        for name in summary.averaged
        if all(table[name].nunique() > 1 for table in samples.values())
    ]
    names = ([name for name in _PREFERRED_AVERAGES if name in varying] or varying)[:2]
    width = PAGE_WIDTH if len(names) > 1 else COLUMN_WIDTH
    figure, (panels,) = create_subplots(1, max(len(names), 1), width, 2.4 + 0.1 * len(samples))
    for axes, name in zip(panels, names, strict=False):
        _draw_mixture_density(axes, result, samples, name)
    if names:
        add_top_legend(figure)
    return figure


def plot_prior_width(result: Result[EvidenceSummary]) -> Figure:
    """Plot ln B of each nested pair of models against the width of the extra priors."""
    table, colors = result.tables["prior_width"], _assign_colors(result)
    curves = table.groupby(["model", "against"], sort=False)
    figure, ((axes,),) = create_subplots(1, 1, COLUMN_WIDTH, 2.5 + 0.14 * curves.ngroups)
    baseline = next(iter(result.record.models))
    for (model, against), curve in curves:
        label = " against ".join(
            escape_label(result.get_model_label(name)) for name in (model, against)
        )
        scale, ln_b, error = curve["scale"], curve["ln_b"], curve["ln_b_error"]
        color = colors[model]
        axes.plot(scale, ln_b, "-" if against == baseline else "--", color=color, label=label)
        axes.plot(1, ln_b[scale == 1].iloc[0], "o", ms=4, color=color)
        axes.fill_between(scale, ln_b - error, ln_b + error, color=color, alpha=0.25, lw=0)
    if (curves["scale"].max() == 1).any():
        axes.set_title("A curve ends where its posterior fills the prior", fontsize=7, color=GRAY)
    if table.empty:
        axes.text(0.5, 0.8, "No model is nested in another.", transform=axes.transAxes, ha="center")
        axes.set_xlim(0.05, 4)
    else:
        add_top_legend(figure)
    axes.axhspan(-1, 1, color=GRAY, alpha=0.15, lw=0)
    axes.axhline(0, color=GRAY, lw=0.6)
    set_log_x_scale(axes)
    axes.set(
        xlabel="width of the extra priors / the width used", ylabel=r"$\ln B$ for the larger model"
    )
    return figure


def plot_contours(result: Result[EvidenceSummary]) -> Figure:
    """Plot every model's extra parameters, with dashed lines at their values in ΛCDM."""
    colors, ranges, samples = (
        _assign_colors(result),
        result.record.ranges,
        _get_ordered_samples(result),
    )
    sampled = {
        model: [name for name in table if name in ranges[model] and table[name].nunique() > 1]
        for model, table in samples.items()
    }
    names = _select_contour_parameters(sampled)
    layers = [
        TriangleLayer(
            samples[model][parameters], result.get_model_label(model), colors[model], ranges[model]
        )
        for model, parameters in sampled.items()
        if set(parameters) & set(names)
    ]
    figure = plot_triangle(layers[::-1], names, marks=EXTENSIONS)
    title = escape_label(result.get_data_label(result.record.data), 38)
    figure.suptitle(title, x=0.98, ha="right", fontsize=7)
    return figure


def plot_w_bands(result: Result[EvidenceSummary]) -> Figure:
    labels = {model: result.get_model_label(model) for model in result.record.models}
    return plot_equation_of_state(
        result.details["equation_of_state"], _assign_colors(result), labels
    )


def _pivot_evidences(result: Result[EvidenceSummary]) -> pd.DataFrame:
    """Return Δln Z with a row for each combination of choices, and a column for each model."""
    grid = result.tables["grid"]
    grid = grid.assign(scatter=[get_value_label("scatter", name) for name in grid["scatter"]])
    choices = grid[result.record.varied_axes or ["scatter"]].agg(", ".join, axis=1)
    table = grid.assign(choice=choices).pivot(index="choice", columns="model", values="delta_ln_z")
    return table.reindex(index=choices.unique(), columns=list(result.record.models))


def _draw_heat_map(axes: Axes, table: pd.DataFrame, column_labels: list[str]) -> None:
    """Draw the Δln Z in `table` on `axes`, under `column_labels`."""
    limit = 1.8 * max(np.abs(table.to_numpy()).max(), 2.5)
    axes.imshow(table, cmap="PuOr", vmin=-limit, vmax=limit, aspect="auto")
    for (row, column), value in np.ndenumerate(table.to_numpy()):
        axes.text(column, row, format_signed(value, 2), ha="center", va="center", color=BLACK)
    if len(column_labels) * max(map(len, column_labels)) > 40:
        axes.set_xticks(range(len(column_labels)), column_labels, rotation=25, ha="right")
    else:
        axes.set_xticks(range(len(column_labels)), column_labels)
    axes.set_yticks(range(len(table)), map(escape_label, table.index))
    axes.set_title(r"$\ln Z$, less that of the first cell")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _draw_mixture_density(
    axes: Axes, result: Result[EvidenceSummary], samples: Mapping[str, pd.DataFrame], name: str
) -> None:
    """Draw on `axes` the density of parameter `name` in `result`, from each model's `samples`."""
    summary = result.record
    probable = [samples[key][name] for key in samples if summary.models[key].probability > 0.01]
    low, high = np.quantile(np.concatenate(probable), [1e-3, 1 - 1e-3])
    x = np.linspace(low, high, 400)
    total = np.zeros_like(x)
    for model, color in _assign_colors(result).items():
        density = to_getdist(samples[model][[name]], summary.ranges[model]).get1DDensity(name)
        density.normalize("integral", in_place=True)
        probability = summary.models[model].probability
        weighted = probability * density.Prob(x)
        label = f"{escape_label(result.get_model_label(model))} ({format_percent(probability)})"
        axes.fill_between(x, weighted, color=color, alpha=0.25, lw=0)
        axes.plot(x, weighted, color=color, lw=0.9, label=label)
        total += weighted
    axes.plot(x, total, color=BLACK, lw=1.6, label="averaged")
    average = summary.averaged[name]
    axes.set(
        title=f"Averaged: {format_with_error(average.mean, average.std)}",
        xlabel=f"${format_parameter_latex(name)}$",
        ylabel="posterior density",
        ylim=(0, None),
    )
    axes.locator_params("x", nbins=5)


def _select_contour_parameters(sampled: Mapping[str, list[str]]) -> list[str]:
    """Select, round-robin, the extra parameters among those that each model has `sampled`."""
    common = min(sampled.values(), key=len)
    extras = [
        [name for name in names if name in EXTENSIONS or name not in common]
        for names in sampled.values()
    ]
    interleaved = dict.fromkeys(name for names in zip_longest(*extras) for name in names if name)
    selected = list(interleaved)[: max(_MAX_EXTRA_PARAMETERS, len(sampled) - 1)]
    names = [name for name in dict.fromkeys(chain(*extras)) if name in selected]
    if len(names) > 1 and any(set(names) <= set(extra) for extra in extras):
        return names
    # Standard parameters give a contour to the models that would have none.
    standard = [name for name in common if name not in names]
    return standard[: max(2 - len(names), 1)] + names


def _assign_colors(result: Result[EvidenceSummary]) -> dict[str, str]:
    return assign_model_colors(list(result.record.models))


def _get_ordered_samples(result: Result[EvidenceSummary]) -> dict[str, pd.DataFrame]:
    """Return each model's samples with duplicates adjacent, or GetDist would smooth too little."""
    samples = {}
    for model in result.record.models:
        table = result.details[f"samples.{model}"]
        codes, _ = pd.factorize(pd.util.hash_pandas_object(table, index=False))
        samples[model] = table.iloc[np.argsort(codes, kind="stable")]
    return samples


FIGURES: FigureFunctions[EvidenceSummary] = {
    "evidence": plot_evidences,
    "averaged": plot_averaged_posteriors,
    "prior_width": plot_prior_width,
    "contours": plot_contours,
    "equation_of_state": plot_w_bands,
}
