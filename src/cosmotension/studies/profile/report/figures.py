"""The figure of a profile study."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from cosmotension.fitting.samples import to_getdist
from cosmotension.probes.symbols import format_parameter_latex
from cosmotension.reporting.plots.style import (
    BLACK,
    BLUE,
    COLUMN_WIDTH,
    GRAY,
    PAGE_WIDTH,
    RED,
    create_subplots,
)
from cosmotension.statistics.confidence import CONFIDENCE_LEVELS, compute_wilks_threshold
from cosmotension.studies.profile.summary import ProfileSummary
from cosmotension.studies.result import Result

_MAX_PLOTTED_DELTA_CHI2 = 8.0


def plot_profile(result: Result[ProfileSummary]) -> Figure:
    """Plot each parameter's profile with its marginal posterior, after their plane if two."""
    profiles = result.record.parameters
    is_plane = len(profiles) > 1
    column_count, width = (3, PAGE_WIDTH) if is_plane else (1, COLUMN_WIDTH)
    figure, (axes,) = create_subplots(1, column_count, width, 2.6)
    if is_plane:
        _draw_plane(axes[0], result)
    for axis, name in zip(axes[-len(profiles) :], profiles, strict=True):
        _draw_line(axis, result, name)
    handles: list[Line2D | Patch] = [
        Line2D([], [], color=RED, label="profile"),
        Line2D([], [], color=BLUE, ls="--", label="marginal posterior"),
    ]
    if any(profile.feldman_cousins for profile in profiles.values()):
        handles.append(Patch(color=RED, alpha=0.2, lw=0, label="Feldman-Cousins"))
    figure.legend(handles=handles, loc="outside upper center", ncols=3, columnspacing=1)
    return figure


def _draw_line(axis: Axes, result: Result[ProfileSummary], name: str) -> None:
    """Draw on `axis` the Δχ² and the -2 ln(P / P_max) in `result` of the parameter `name`."""
    summary, line = result.record, result.details[f"line.{name}"]
    density = to_getdist(result.details["samples"][[name]], summary.priors).get1DDensity(name)
    marginal = -2 * np.log(np.maximum(density.P / density.P.max(), 1e-30))
    axis.plot(line["value"], line["delta_chi2"].clip(upper=1e3), color=RED)
    axis.plot(density.x, marginal, color=BLUE, ls="--")
    for key, level in CONFIDENCE_LEVELS.items():
        axis.axhline(compute_wilks_threshold(level), color=GRAY, lw=0.6, ls=":")
        if feldman_cousins := summary.parameters[name].feldman_cousins:
            for start, end in feldman_cousins.pieces[key]:
                axis.axvspan(start, end, color=RED, alpha=0.12, lw=0)
    y_max, (low, high) = _MAX_PLOTTED_DELTA_CHI2, summary.priors[name]
    visible = np.append(line["value"][line["delta_chi2"] < y_max], density.x[marginal < y_max])
    margin = 0.05 * np.ptp(visible)
    axis.set_xlim(max(visible.min() - margin, low), min(visible.max() + margin, high))
    axis.set(xlabel=f"${format_parameter_latex(name)}$", ylabel=r"$\Delta\chi^2$", ylim=(0, y_max))


def _draw_plane(axis: Axes, result: Result[ProfileSummary]) -> None:
    """Draw the 68% and 95% regions of two parameters, from the profile and from the posterior."""
    summary, levels = result.record, list(CONFIDENCE_LEVELS.values())
    grid = result.tables["profile"].pivot(index="value_2", columns="value", values="delta_chi2")
    density = to_getdist(result.details["samples"], summary.priors).get2DDensity(
        *summary.parameters
    )
    density_levels = [*density.getContourLevels(levels)[::-1], np.inf]
    axis.contourf(density.x, density.y, density.P, density_levels, colors=["#CCE3F0", "#80B9D9"])
    thresholds = [compute_wilks_threshold(level, 2) for level in levels]
    delta_chi2 = np.ma.masked_invalid(grid.to_numpy())
    axis.contour(grid.columns, grid.index, delta_chi2, thresholds, colors=RED, linewidths=1.2)
    axis.plot(*(profile.best for profile in summary.parameters.values()), "+", color=BLACK)
    x_label, y_label = (f"${format_parameter_latex(name)}$" for name in summary.parameters)
    axis.set(xlabel=x_label, ylabel=y_label, xlim=grid.columns[[0, -1]], ylim=grid.index[[0, -1]])
