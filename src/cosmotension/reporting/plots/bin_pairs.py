"""The plot of two-point data as a triangle of pairs of redshift bins, with residuals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from cosmotension.reporting.plots.measurements import format_series_label
from cosmotension.reporting.plots.style import (
    BLACK,
    GRAY,
    PAGE_WIDTH,
    SKY_BLUE,
    assign_data_colors,
    escape_label,
    set_log_x_scale,
)


@dataclass(frozen=True)
class _StatisticAxes:
    """The axes of a statistic, which is plotted as `factor` × scale ** `power` × value."""

    x_label: str
    y_label: str
    factor: float
    power: int


_CORRELATION_AXES = _StatisticAxes(
    r"$\theta$ [arcmin]", r"$10^4\,\theta\,\xi_\pm$ [arcmin]", 1e4, 1
)
_AXES_BY_STATISTIC = {  # statistics with equal axes share a triangle
    "xip": _CORRELATION_AXES,
    "xim": _CORRELATION_AXES,
    "cosebis": _StatisticAxes("mode $n$", r"$10^{10}\,E_n$ [rad$^2$]", 1e10, 0),
    "cl_ee": _StatisticAxes(r"multipole $\ell$", r"$10^7\,\ell\,C_\ell^{EE}$", 1e7, 1),
}
_ROW_HEIGHT, _BOTTOM_MARGIN, _MIN_HEIGHT = 0.95, 0.55, 2.6  # inches
_LINE_STYLES = ("-", "--")
_MAX_PULL = 3.6  # a larger residual is drawn at this value


def plot_bin_pairs(
    points: pd.DataFrame, curves: Mapping[str, str], get_data_label: Callable[[str], str]
) -> Figure:
    """
    Plot a triangle of bin pairs for each data set and statistic in `points`.

    curves: The label of each of up to two columns of predictions. Residuals are from the first.
    get_data_label: Returns the label of a data set's name.
    """
    y_labels = points["series"].map({key: axes.y_label for key, axes in _AXES_BY_STATISTIC.items()})
    groups = list(points.groupby(["dataset", y_labels], sort=False))
    heights = [_ROW_HEIGHT * len(_list_bins(group)) + _BOTTOM_MARGIN for _, group in groups]
    figure = Figure(figsize=(PAGE_WIDTH, max(sum(heights), _MIN_HEIGHT)))
    subfigures = figure.subfigures(len(groups), squeeze=False, height_ratios=heights)[:, 0]
    data_colors = assign_data_colors(list(points["dataset"].unique()))
    for subfigure, ((name, _), group), height in zip(subfigures, groups, heights, strict=True):
        second_color = GRAY if data_colors[name] == SKY_BLUE else SKY_BLUE
        colors = dict(zip(group["series"].unique(), cycle([data_colors[name], second_color])))
        bottom = _BOTTOM_MARGIN / max(height, _MIN_HEIGHT)
        _draw_triangle(subfigure, group, list(curves), colors, bottom)
        subfigure.legend(
            handles=_create_legend_handles(colors, curves),
            title=escape_label(get_data_label(name), 40),
            loc="upper right",
        )
    return figure


def _list_bins(points: pd.DataFrame) -> list[float]:
    return sorted({*points["bin1"], *points["bin2"]})


def _create_legend_handles(colors: Mapping[str, str], curves: Mapping[str, str]) -> list[Line2D]:
    handles = [
        Line2D([], [], color=color, marker="o", ms=3, ls="", label=format_series_label(series))
        for series, color in colors.items()
    ]
    handles += [
        Line2D([], [], color=BLACK, lw=0.8, ls=line_style, label=label)
        for label, line_style in zip(curves.values(), _LINE_STYLES, strict=False)
    ]
    return [*handles, Line2D([], [], ls="", label="strips: residual / error, shaded to ±1")]


def _draw_triangle(
    figure: SubFigure,
    points: pd.DataFrame,
    curves: list[str],
    colors: dict[str, str],
    bottom: float,
) -> None:
    """
    Draw every bin pair of `points` on `figure`, with the prediction columns `curves`.

    `colors` is keyed by series. `bottom` is the lower margin, as a fraction of the height.
    """
    bins, statistic = _list_bins(points), _AXES_BY_STATISTIC[points["series"].iloc[0]]
    factors = statistic.factor * points["scale"] ** statistic.power
    scaled = points[["value", "error", *curves]].mul(factors, axis=0)
    scaled = scaled.assign(x=points["scale"], series=points["series"])
    margins: dict[str, Any] = {"left": 0.09, "right": 0.99 if len(bins) > 1 else 0.55, "top": 0.99}
    grid = figure.add_gridspec(
        len(bins), len(bins), wspace=0, hspace=0.08, bottom=bottom, **margins
    )
    for bin2, row in scaled.groupby(points["bin2"]):
        low = (row["value"] - row["error"]).quantile(0.03)
        high = (row["value"] + row["error"]).quantile(0.97)
        y_limits = min(low, 0) - 0.1 * (high - low), high + 0.45 * (high - low)
        for index, (bin1, pair) in enumerate(row.groupby(points["bin1"])):
            cell = grid[bins.index(bin2), bins.index(bin1)]
            panels = cell.subgridspec(2, 1, height_ratios=[2, 1], hspace=0)
            value_axes, pull_axes = figure.add_subplot(panels[0]), figure.add_subplot(panels[1])
            _draw_pair(value_axes, pull_axes, pair, curves, colors)
            title = f"{bin1:.0f}–{bin2:.0f}"
            value_axes.text(0.05, 0.94, title, transform=value_axes.transAxes, va="top", size=7)
            value_axes.set_ylim(y_limits)
            for axes in (value_axes, pull_axes):
                _configure_ticks(axes, scaled["x"], is_log=statistic.power != 0)
                is_bottom = axes is pull_axes and bin2 == bins[-1]
                axes.tick_params(labelleft=index == 0, labelbottom=is_bottom)
    figure.supxlabel(statistic.x_label, size=8.5, y=0.25 * bottom)
    figure.supylabel(statistic.y_label, size=8.5, x=0.01)


def _draw_pair(
    value_axes: Axes, pull_axes: Axes, pair: pd.DataFrame, curves: list[str], colors: dict[str, str]
) -> None:
    """Draw `pair` and its `curves` on `value_axes` and its pulls on `pull_axes`, in `colors`."""
    for series, points in pair.sort_values("x").groupby("series"):
        x, values, errors = points["x"], points["value"], points["error"]
        style: dict[str, Any] = {"color": colors[series], "ms": 2.2, "mew": 0}
        value_axes.errorbar(x, values, errors, fmt="o", elinewidth=0.6, **style)
        for curve, line_style in zip(curves, _LINE_STYLES, strict=False):
            value_axes.plot(x, points[curve], color=BLACK, lw=0.7, ls=line_style)
        pulls = (values - points[curves[0]]) / errors
        pull_axes.plot(x, pulls.clip(-_MAX_PULL, _MAX_PULL), "o", **style)
    value_axes.axhline(0, color=GRAY, lw=0.4)
    value_axes.yaxis.set_major_locator(MaxNLocator(3, prune="lower"))
    pull_axes.axhspan(-1, 1, color=GRAY, alpha=0.25, lw=0)
    pull_axes.set(ylim=(-4, 4), yticks=[-2, 2])


def _configure_ticks(axes: Axes, x: pd.Series, is_log: bool) -> None:
    """Fit the x axis of `axes` to `x`: logarithmic if `is_log`, and else with integer ticks."""
    if is_log:
        set_log_x_scale(axes)
        axes.set_xlim(x.min() / 1.4, x.max() * 1.4)
    else:
        axes.set_xlim(x.min() - 0.6, x.max() + 0.6)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.minorticks_off()
    axes.spines[:].set_visible(True)
    axes.tick_params(labelsize=6.5, length=2)
