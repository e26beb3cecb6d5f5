"""The figures of a tension's significance and of its attribution to groups of points."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy import special

from cosmotension.fitting.multiple_testing import compute_sidak_threshold
from cosmotension.reporting.plots.measurements import configure_x_axis, format_point_label
from cosmotension.reporting.plots.style import (
    BLACK,
    COLUMN_WIDTH,
    GRAY,
    PAGE_WIDTH,
    assign_data_colors,
    create_subplots,
    escape_label,
)
from cosmotension.reporting.surveys import add_survey_names
from cosmotension.reporting.tables.cells import format_number
from cosmotension.reporting.text.formatting import format_decimal, format_signed, join_words
from cosmotension.statistics.offsets import SIGNIFICANT_OFFSET_P
from cosmotension.statistics.sigma import convert_p_to_sigma
from cosmotension.studies.report.definition import FigureFunctions
from cosmotension.studies.result import Result
from cosmotension.studies.tension.report import distance_figures
from cosmotension.studies.tension.report.offsets import format_offset_estimate, get_labeled_offsets
from cosmotension.studies.tension.report.posteriors import (
    assign_side_colors,
    plot_hypothetical_posteriors,
    plot_posteriors,
)
from cosmotension.studies.tension.report.tables import append_template_names
from cosmotension.studies.tension.report.text import format_significance, get_side_label
from cosmotension.studies.tension.summary import TensionSummary

_MAX_ROWS = 20
_HISTOGRAM_EDGE_COUNT = 60


def plot_significance(result: Result[TensionSummary]) -> Figure:
    """Plot Q against its simulated null distribution and against the χ² density."""
    summary, simulated = result.record, result.details["simulated"]["q"]
    figure, ((axis,),) = create_subplots(1, 1, COLUMN_WIDTH, 2.6)
    x_max = 1.12 * max(summary.q, simulated.max())
    axis.hist(
        simulated,
        np.linspace(0, x_max, _HISTOGRAM_EDGE_COUNT),
        density=True,
        color=GRAY,
        alpha=0.6,
        label=f"{len(simulated):,} consistent pairs",
        histtype="stepfilled",
    )
    x, shape = np.linspace(x_max / 200, x_max, 300), summary.dof / 2
    chi2_density = np.exp((shape - 1) * np.log(x / 2) - x / 2 - special.gammaln(shape)) / 2
    qualifier = "" if summary.follows_chi2 else ", which they do not follow"
    axis.plot(x, chi2_density, color=BLACK, lw=0.9, label=rf"$\chi^2({summary.dof})${qualifier}")
    axis.axvline(summary.q, color=assign_side_colors(summary)["a"], lw=1.8, label="these data")
    y_min = 0.3 * _HISTOGRAM_EDGE_COUNT / x_max / len(simulated)  # below a bin with one count
    axis.set(yscale="log", xlim=(0, x_max), ylim=(y_min, 3))
    axis.set(
        title=_format_significance_title(summary),
        xlabel="$Q$, the cost in $\\chi^2$ of one fit to both",
        ylabel="density",
    )
    figure.legend(
        loc="outside lower center", ncols=2 if qualifier else 3, handlelength=1.2, columnspacing=1.2
    )
    return figure


def plot_q_contributions(result: Result[TensionSummary]) -> Figure:
    """Plot the largest groups' contributions to Q, and each side's cumulative contribution."""
    summary, all_groups, points = result.record, result.tables["groups"], result.tables["points"]
    largest = all_groups["share"].abs().nlargest(_MAX_ROWS).index
    groups = all_groups.loc[largest].sort_values("share")
    figure = Figure(figsize=(PAGE_WIDTH, max(3.8, 1.1 + 0.16 * len(groups))), layout="constrained")
    axes = figure.subplot_mosaic([["bars", "a"], ["bars", "b"]], width_ratios=[4, 5])

    bar_axis, rows = axes["bars"], range(len(groups))
    colors = groups["dataset"].map(_assign_member_colors(result))
    names = add_survey_names(result.apply_labels(groups))["group"]
    bar_axis.barh(rows, groups["share"], color=colors, height=0.75)
    bar_axis.set_yticks(rows, [format_point_label(name, 24) for name in names], fontsize=7)
    bar_axis.axvline(0, color=BLACK, lw=0.6)
    title = "By group"
    if len(groups) < len(all_groups):
        title = f"The {len(groups)} largest of {len(all_groups)} groups"
    bar_axis.set(title=title, xlabel=f"share of $Q$ = {summary.q:.1f}", ymargin=0.02)

    for side, color in assign_side_colors(summary).items():
        side_points = points[points["side"] == side].sort_values(["dataset", "row"])
        label = escape_label(get_side_label(result, side), 30)
        title = f"{label}: {format_decimal(summary.shares[side], 1)} in all"
        _draw_cumulative_contribution(axes[side], side_points, color, title)
    _add_member_legend(figure, result)
    return figure


def plot_offsets(result: Result[TensionSummary]) -> Figure:
    """Plot the significance of the leading offsets, against the look-elsewhere threshold."""
    measured = get_labeled_offsets(result).dropna(subset="offset")
    requested_first = measured.sort_values("asked", ascending=False, kind="stable")
    offsets = append_template_names(requested_first.head(_MAX_ROWS).iloc[::-1])
    figure, ((axis,),) = create_subplots(1, 1, 0.8 * PAGE_WIDTH, 1.3 + 0.17 * max(len(offsets), 4))
    rows, colors = np.arange(len(offsets)), _assign_member_colors(result)
    local_p = [compute_sidak_threshold(SIGNIFICANT_OFFSET_P, count) for count in offsets["tried"]]
    thresholds = np.array([convert_p_to_sigma(p) for p in local_p])
    axis.axvline(0, color=BLACK, lw=0.6)
    axis.use_sticky_edges = False
    axis.barh(rows, 2 * thresholds, 1, -thresholds, color=GRAY, alpha=0.15, lw=0)
    for y, (index, row) in enumerate(offsets.iterrows()):
        x = np.sign(row["offset"]) * row["offset_sigma"]
        color = colors[result.tables["offsets"]["dataset"][index]]
        axis.errorbar(x, y, xerr=1, fmt="o", ms=3.5, elinewidth=1, color=color)
    axis.set_yticks(rows, [format_point_label(name, 32) for name in offsets["group"]], fontsize=7)

    estimates = [
        f"{format_offset_estimate(row['offset'], row['offset_error'])} {row['unit']}"
        for _, row in offsets.iterrows()
    ]
    estimate_axis = axis.secondary_yaxis("right")
    estimate_axis.set_yticks(rows, estimates, fontsize=7)
    estimate_axis.tick_params(length=0)
    estimate_axis.spines["right"].set_visible(False)
    trial_count = max(measured["family"].nunique(), 1)
    title = f"Shaded: within chance ($p$ > {SIGNIFICANT_OFFSET_P}) for {trial_count} offsets tried"
    if offsets["asked"].any():
        title += "\nThose asked for come first, with their own limit"
    axis.set(
        title=title,
        xlabel="offset (excess over the fit to all other data) / its error",
        ylim=(-0.7, len(offsets) - 0.3),
    )
    _add_member_legend(figure, result)
    return figure


def _format_significance_title(summary: TensionSummary) -> str:
    relation, p = "<" if summary.is_lower_limit else "=", format_number(summary.p, digits=2)
    title = f"$Q$ = {summary.q:.1f}: $p {relation} {p.tex}$, {format_significance(summary)}"
    if summary.misfits:
        return f"{title}\nat face value"
    return f"{title}\nwithin the priors" if summary.held else title


def _draw_cumulative_contribution(axis: Axes, points: pd.DataFrame, color: str, title: str) -> None:
    """
    Draw the running sum of the shares of `points` along z or ℓ on `axis`, in `color`.

    It starts from the sum of the points that lack that coordinate, which is appended to `title`.
    """
    has_coordinate = points.filter(["z", "ell"]).notna()
    is_on_axis = points["share"].notna()
    if has_coordinate.any(axis=None):
        is_on_axis = has_coordinate[has_coordinate.sum().idxmax()]
    on_axis, off_axis = points[is_on_axis], points[~is_on_axis]
    start, x = off_axis["share"].sum(), configure_x_axis(axis, on_axis)
    total = start + on_axis["share"].groupby(x).sum().cumsum()
    style: dict[str, Any] = {
        "marker": "o" if len(total) <= 20 else "",
        "ms": 3,
        "markevery": slice(1, None),
    }
    axis.step([total.index[0], *total.index], [start, *total], where="post", color=color, **style)
    axis.axhline(0, color=GRAY, lw=0.6)
    if not off_axis.empty:
        source = f"{len(off_axis):,} other points"
        if len(off_axis) <= 2:
            source = join_words(format_point_label(name, 12) for name in off_axis["name"])
        title += f"\nstarting at {format_signed(start)}, from {source}"
    axis.set(ylabel="running sum", title=title)


def _assign_member_colors(result: Result[TensionSummary]) -> dict[str, str]:
    return assign_data_colors(list(result.tables["points"]["dataset"].unique()))


def _add_member_legend(figure: Figure, result: Result[TensionSummary]) -> None:
    handles = [
        Patch(color=color, label=escape_label(result.get_data_label(name)))
        for name, color in _assign_member_colors(result).items()
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 4))


FIGURES: FigureFunctions[TensionSummary] = {
    "posteriors": plot_posteriors,
    "significance": plot_significance,
    "shares": plot_q_contributions,
    "offsets": plot_offsets,
    "hypothetical_data": distance_figures.plot_hypothetical_data,
    "bin_pairs": distance_figures.plot_hypothetical_bin_pairs,
    "four_posteriors": plot_hypothetical_posteriors,
    "distances": distance_figures.plot_distances,
    "slopes": distance_figures.plot_slopes,
    "shifts": distance_figures.plot_shifts,
}
