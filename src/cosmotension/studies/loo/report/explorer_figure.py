"""The explorer's four panels as a static figure."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Polygon

from cosmotension.parameters import EXTENSIONS
from cosmotension.probes.symbols import format_parameter_latex
from cosmotension.reporting.plots.style import (
    BLACK,
    GRAY,
    PAGE_WIDTH,
    create_subplots,
    escape_label,
)
from cosmotension.studies.loo.report.explorer_tables import ExplorerTables, get_explorer_tables
from cosmotension.studies.loo.report.score_figure import (
    ModelStyle,
    collect_group_scores,
    draw_score_bars,
    list_model_styles,
    plot_scores,
)
from cosmotension.studies.loo.subsets import DENSITY_GRID
from cosmotension.studies.loo.summary import LooSummary
from cosmotension.studies.result import Result

type TablesByModel = Mapping[ModelStyle, ExplorerTables]

_MAX_PREDICTION_ROWS = 21


def plot_explorer(result: Result[LooSummary]) -> Figure:
    """Plot the first data combination. Without the explorer's tables, plot only the scores."""
    if not result.details:
        return plot_scores(result)
    data, models = result.record.data, list_model_styles(result)
    tables = {model: get_explorer_tables(result, data, model.name) for model in models}
    scores = collect_group_scores(result, data, models[:2])
    influence = scores.table["score"].abs() if len(models) > 1 else scores.table["p_loo"]
    group_ranking = list(np.argsort(-influence.to_numpy()))
    posterior_model, group_index = scores.models[-1], group_ranking[0]
    group_name = result.tables["loo"]["group"][group_index]

    figure, axes = create_subplots(2, 2, PAGE_WIDTH, 6.4, height_ratios=[1, 1.4])
    _draw_measurements(axes[0, 0], tables)
    _draw_posterior(axes[0, 1], posterior_model, tables[posterior_model], group_index, group_name)
    _draw_predictions(axes[1, 0], tables, group_ranking)
    draw_score_bars(axes[1, 1], scores)
    axes[1, 1].set_title("Score by group")
    handles = [Line2D([], [], color=model.color, label=model.label) for model in models]
    figure.legend(handles=handles, loc="outside upper right", ncols=len(handles))
    figure.suptitle(escape_label(result.get_data_label(data), 60), x=0.01, ha="left", fontsize=9)
    return figure


def _draw_measurements(axis: Axes, tables: TablesByModel) -> None:
    """Draw the measurements and the other models' best fits, as residuals from the first's."""
    first, *others = tables
    points = tables[first].measurements
    names_by_group = points.groupby("group_number")["name"]
    centered_index = names_by_group.cumcount() - (names_by_group.transform("size") - 1) / 2
    x = points["group_number"] + 0.26 * centered_index
    axis.axhline(0, color=first.color, lw=0.8)
    residuals = (points["value"] - points["best_fit"]) / points["error"]
    axis.errorbar(x, residuals, 1, fmt="o", color=BLACK, ecolor=GRAY, ms=3, lw=0.7)
    for model in others:
        residuals = (tables[model].measurements["best_fit"] - points["best_fit"]) / points["error"]
        axis.plot(x, residuals, "_", color=model.color, ms=6, mew=1.4)
    groups = points.drop_duplicates("group_number")
    groups = groups.iloc[:: 1 + len(groups) // 16]
    labels = [escape_label(name, 14) for name in groups["group"]]
    axis.set_xticks(groups["group_number"], labels, rotation=35, ha="right", rotation_mode="anchor")
    axis.set(title="Measurements and best fits", ylabel=f"Residual from {first.label} / error")


def _draw_posterior(
    axis: Axes, model: ModelStyle, tables: ExplorerTables, group_index: int, group_name: str
) -> None:
    """
    Draw on `axis` the posterior of `model`, from its `tables`, with all data and without the group
    that has `group_index` and `group_name`.
    """
    subset_number = 1 + list(tables.subsets["subset"]).index(str(group_index))
    for polygons in tables.get_polygons(subset_number):
        region = Polygon.make_compound_path(*map(Polygon, polygons))  # a nested polygon is a hole
        patch = axis.add_patch(PathPatch(region, fc=(model.color, 0.27), ec=model.color, lw=0.8))
    for polygons in tables.get_polygons(0):
        for polygon in polygons:
            (line,) = axis.plot(*polygon.T, color=BLACK, ls="--", lw=0.7)
    parameters = tables.contour_parameters
    for name, draw_line in zip(parameters, (axis.axvline, axis.axhline), strict=False):
        if name in EXTENSIONS:
            draw_line(EXTENSIONS[name], color=GRAY, ls=":", lw=0.7)
    axis.legend([line, patch], ["All data", f"Without {escape_label(group_name, 22)}"])
    labels = [*(f"${format_parameter_latex(name)}$" for name in parameters), "Density"]
    axis.set(title=f"Posterior in {model.label}", xlabel=labels[0], ylabel=labels[1])


def _draw_predictions(axis: Axes, tables: TablesByModel, group_ranking: Sequence[int]) -> None:
    """
    Draw on `axis` each model's predictive densities in `tables`, with each measurement's own group
    withheld. If there are many, keep those of the groups that come first in `group_ranking`.
    """
    points = next(iter(tables.values())).measurements
    ranks = points["group_number"].map(group_ranking.index)
    points = points.loc[ranks.nsmallest(_MAX_PREDICTION_ROWS).index].sort_index()
    keys = list(zip(points["group_number"].astype(str), points.index, strict=True))
    densities = {
        model: tables[model].densities.set_index(["subset", "measurement"]).loc[keys].to_numpy()
        for model in tables
    }
    max_density = max(curves.max() for curves in densities.values())
    for model, curves in densities.items():
        for row, curve in enumerate(0.92 * curves / max_density):
            axis.fill_between(DENSITY_GRID, -row, curve - row, color=model.color, alpha=0.13, lw=0)
            axis.plot(DENSITY_GRID, curve - row, color=model.color, lw=0.8)
    axis.axvline(0, color=BLACK, lw=0.6)
    labels = [escape_label(name, 20) for name in points["name"]]
    axis.set_yticks(0.3 - np.arange(len(points)), labels)
    axis.tick_params("y", length=0, labelsize=7)
    axis.spines["left"].set_visible(False)
    axis.set(
        title="Predictions, each group withheld in turn",
        xlim=(DENSITY_GRID[0], DENSITY_GRID[-1]),
        xlabel="(prediction − measured) / error",
    )
