"""Figures 2, 4, 5 and 6 of Schosser et al., arXiv:2402.19100, for any pair of data sets."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cosmotension.probes.observable import get_observable_type
from cosmotension.reporting.plots.bin_pairs import plot_bin_pairs
from cosmotension.reporting.plots.measurements import (
    MARKERS,
    configure_x_axis,
    format_point_label,
    format_series_label,
    plot_measurements,
    thin_points,
)
from cosmotension.reporting.plots.style import (
    BLACK,
    GRAY,
    ORANGE,
    PAGE_WIDTH,
    PURPLE,
    SKY_BLUE,
    create_subplots,
    escape_label,
)
from cosmotension.studies.result import Result
from cosmotension.studies.tension.report.posteriors import assign_side_colors
from cosmotension.studies.tension.report.text import get_side_label
from cosmotension.studies.tension.summary import SIDES, Side, TensionSummary

_OWN_FIT_LABEL = "its own best fit"
_MAX_OPAQUE_POINTS = 100


def plot_hypothetical_data(result: Result[TensionSummary]) -> Figure:
    """Plot the data against their hypothetical values or, if both failed, their own best fit."""
    points = pd.concat([result.details[f"points.{side}"] for side in SIDES], ignore_index=True)
    if points["hypothetical"].isna().all():
        return plot_measurements(points, "own_fit", _OWN_FIT_LABEL, result.get_data_label)
    points = points.dropna(subset="hypothetical")
    label = "predicted from the other side's best fit"
    return plot_measurements(points, "hypothetical", label, result.get_data_label)


def plot_hypothetical_bin_pairs(result: Result[TensionSummary]) -> Figure:
    """Plot cosmic shear by pair of bins, against its hypothetical values and its own best fit."""
    curve_labels = {"hypothetical": "from the other side's best fit", "own_fit": _OWN_FIT_LABEL}
    points = result.details["bin_pairs"]
    if points["hypothetical"].isna().any():
        del curve_labels["hypothetical"]
    return plot_bin_pairs(points, curve_labels, result.get_data_label)


def plot_distances(result: Result[TensionSummary]) -> Figure:
    """Plot the distribution of s in each data space, as the hypothetical data are redrawn."""
    figure, (axes,) = create_subplots(1, 2, PAGE_WIDTH, 2.3)
    for axis, (side, color) in zip(axes, assign_side_colors(result.record).items(), strict=True):
        distance = result.record.distance[side]
        if distance.note:
            _draw_missing_distance(result, side, axis)
            continue
        redrawn = result.details[f"redrawn.{side}"]["s"]
        axis.hist(redrawn, bins=50, density=True, color=color, alpha=0.8, histtype="stepfilled")
        axis.axvline(distance.s, color=BLACK, lw=0.9)
        relation = "<" if distance.omega_b_capped else "="
        label = escape_label(result.get_data_label(distance.space), 24)
        title = f"In the space of {label}: $s$ {relation} {distance.s:.1f}"
        note = f"redrawn:\n{distance.mean:.1f} ± {distance.std:.1f}"
        if distance.omega_b_capped:
            note += "\nupper limits, as $\\omega_b$\nis at CLASS's limit"
        axis.set(title=title, xlabel="distance $s$ (not a number of sigmas)", ylabel="density")
        axis.text(0.99, 0.97, note, transform=axis.transAxes, ha="right", va="top", fontsize=7)
    return figure


def plot_slopes(result: Result[TensionSummary]) -> Figure:
    """Plot ∂s/∂ln y of each point against its redshift or multipole, and against its error."""
    figure, axes = create_subplots(2, 2, PAGE_WIDTH, 4.3, sharey="row")
    colors = assign_side_colors(result.record)
    for side, (coordinate_axis, error_axis) in zip(SIDES, axes, strict=True):
        if result.record.distance[side].note:
            _draw_missing_distance(result, side, coordinate_axis, error_axis)
            continue
        points = _select_points(result, side)
        points = points.assign(x=configure_x_axis(coordinate_axis, points))
        for label, series, style in _split_series(points, colors[side]):
            style |= {"yerr": series["slope_error"], "elinewidth": 0.5}
            coordinate_axis.errorbar(series["x"], series["slope"], **style)
            error_axis.errorbar(series["error"], series["slope"], label=label, **style)
        _add_series_legend(error_axis)
        error_axis.set(
            xlabel=rf"error $\sigma_i${_format_error_unit(points)}",
            xscale="log" if np.ptp(np.log10(points["error"])) > 1.5 else "linear",
        )
        coordinate_axis.set(
            title=escape_label(get_side_label(result, side)),
            ylabel=r"$\partial s\,/\,\partial\ln y_i$",
        )
        for axis in (coordinate_axis, error_axis):
            axis.axhline(0, color=GRAY, lw=0.6)
    return figure


def plot_shifts(result: Result[TensionSummary]) -> Figure:
    """Plot the change in s when a point is set to its hypothetical value, against its pull."""
    figure, (axes,) = create_subplots(1, 2, PAGE_WIDTH, 2.8)
    for axis, (side, color) in zip(axes, assign_side_colors(result.record).items(), strict=True):
        if result.record.distance[side].note:
            _draw_missing_distance(result, side, axis)
            continue
        points = _select_points(result, side)
        for label, series, style in _split_series(points, color):
            axis.errorbar(series["n_sigma"], series["shift"], label=label, **style)
        _add_series_legend(axis)
        axis.axhline(0, color=GRAY, lw=0.6)
        axis.axvline(0, color=GRAY, lw=0.6)
        axis.margins(0.06, 0.14)
        axis.set(
            title=escape_label(get_side_label(result, side), 40) + "\n",
            xlabel=r"$N_\sigma = (y_i - y'_i)\,/\,\sigma_i$",
            ylabel="change in $s$ if $y_i = y'_i$",
        )
        _annotate_largest_shift(axis, points)
    return figure


def _annotate_largest_shift(axis: Axes, points: pd.DataFrame) -> None:
    point = points.loc[points["shift"].abs().idxmax()]
    is_on_right = point["n_sigma"] > np.mean(axis.get_xlim())
    axis.annotate(
        format_point_label(point["name"], 24),
        (point["n_sigma"], point["shift"]),
        xytext=(3 if is_on_right else -3, 8 if point["shift"] > 0 else -8),
        textcoords="offset points",
        ha="right" if is_on_right else "left",
        va="center",
        fontsize=7,
    )


def _draw_missing_distance(result: Result[TensionSummary], side: Side, *axes: Axes) -> None:
    """Replace the `axes` of one `side` of `result` by the reason why it has no distance."""
    for axis in axes:
        axis.set_axis_off()
    text = f"{escape_label(get_side_label(result, side), 28)}:\n{result.record.distance[side].note}"
    axes[0].text(0.5, 0.5, text, transform=axes[0].transAxes, ha="center", va="center")


def _select_points(result: Result[TensionSummary], side: Side) -> pd.DataFrame:
    points = result.details[f"points.{side}"]
    return thin_points(points[~points["auxiliary"]])


def _split_series(
    points: pd.DataFrame, side_color: str
) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    """
    Yield the label, the points and the `errorbar` options of each spectrum, BAO quantity or role.
    The series with the most `points` has `side_color`.
    """
    is_dense = len(points) > _MAX_OPAQUE_POINTS
    style = {"ms": 2.2 if is_dense else 4, "mew": 0, "alpha": 0.7 if is_dense else 1}
    names = points.get("spectrum", points["series"]).fillna(points["series"]).replace("", "other")
    other_colors = [color for color in (BLACK, ORANGE, PURPLE, SKY_BLUE) if color != side_color]
    colors = cycle([side_color, *other_colors])
    for name, color, marker in zip(names.value_counts().index, colors, cycle(MARKERS)):
        options = style | {"fmt": marker, "color": color, "rasterized": is_dense}
        yield format_series_label(name), points[names == name], options


def _add_series_legend(axis: Axes) -> None:
    """Add a legend if there are several series. It is above the axes, where it hides no point."""
    if len(axis.containers) > 1:
        spacing: dict[str, Any] = {"borderpad": 0, "handletextpad": 0, "columnspacing": 0.4}
        axis.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, **spacing)


def _format_error_unit(points: pd.DataFrame) -> str:
    """Return the label's unit. Lensing has none, and spectra in different forms share none."""
    is_lensing = points["series"].str.endswith(("PP", "KK"))
    units = points["observable"].map(lambda tag: get_observable_type(tag).plot_hints.unit_label)
    units = units.mask(is_lensing, "")
    is_mixed = units.nunique() > 1 or ("form" in points and points["form"].nunique() > 1)
    if is_mixed:
        return ", in its own units"
    return f" [{units.iloc[0]}]" if units.iloc[0] else ""
