"""The plot of data points against a prediction, with a panel for each kind of measurement."""

import math
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from cosmotension.arrays import Array
from cosmotension.data.observable import PlotHints
from cosmotension.probes.observable import get_observable_type
from cosmotension.reporting.plots.style import (
    BLACK,
    COLUMN_WIDTH,
    GRAY,
    INDIGO,
    PAGE_WIDTH,
    add_top_legend,
    assign_data_colors,
    escape_label,
    set_log_x_scale,
)
from cosmotension.reporting.symbols import Math, get_point_label

MARKERS = "osD^v<>"
_ASYMMETRIC_ERRORS = ["error_minus", "error_plus"]
_MAX_UNBINNED_POINTS = 100  # more points are drawn faintly, under their binned means
_MAX_DRAWN_POINTS = 5000
_MAX_NAMED_TICKS = 20
_BIN_COUNT = 16
_BINNED_STYLE: dict[str, Any] = {"marker": "o", "ls": "", "ms": 3.5, "mec": BLACK, "mew": 0.6}
_REPLICATE_STYLE: dict[str, Any] = {"marker": "x", "ls": "", "ms": 3, "color": GRAY, "mew": 0.6}
_INDEX_LABEL, _REDSHIFT_LABEL = "point", "redshift $z$"
_GROWTH_SERIES, _CALIBRATOR_SERIES = "f_sigma8", "calibrators"
_SERIES_LABELS = {
    "DM_over_rd": r"$D_M/r_d$",
    "DH_over_rd": r"$D_H/r_d$",
    "DV_over_rd": r"$D_V/r_d$",
    "f_sigma8": r"$f\sigma_8$",
    "xip": r"$\xi_+$",
    "xim": r"$\xi_-$",
    "cosebis": "$E_n$",
    "cl_ee": r"$C_\ell^{EE}$",
}


def plot_measurements(
    points: pd.DataFrame, curve: str, curve_label: str, get_data_label: Callable[[str], str]
) -> Figure:
    """
    Plot the values and residuals of `points`, and any `band_low`, `band_high` and `draw` columns.

    curve, curve_label: The column of predictions, and its label in the legend.
    get_data_label: Returns the label of a data set's name.
    """
    panels = list(_split_into_panels(points[~points["auxiliary"]], get_data_label))
    column_count = min(len(panels), 2 if len(panels) in (2, 4) else 3)
    row_count = math.ceil(len(panels) / column_count)
    width = COLUMN_WIDTH if column_count == 1 else PAGE_WIDTH
    figure = Figure(figsize=(width, 0.3 + 3.1 * row_count), layout="constrained")
    grid = figure.add_gridspec(2 * row_count, column_count, height_ratios=[3, 2] * row_count)
    colors = assign_data_colors(list(points["dataset"].unique()))
    for index, (title, panel) in enumerate(panels):
        row, column = 2 * (index // column_count), index % column_count
        color = colors[panel["dataset"].iloc[0]]
        if _get_plot_hints(panel).has_value_panel:
            top_axes = figure.add_subplot(grid[row, column])
            residual_axes = figure.add_subplot(grid[row + 1, column], sharex=top_axes)
            top_axes.tick_params(labelbottom=False)
            _draw_values(top_axes, thin_points(panel), curve, color)
        else:
            top_axes = residual_axes = figure.add_subplot(grid[row : row + 2, column])
        top_axes.set_title(escape_label(title))
        _draw_residuals(residual_axes, panel, curve, color)
    handles: list[Any] = [Line2D([], [], color=BLACK, label=curve_label)]
    if any(len(panel) > _MAX_UNBINNED_POINTS for _, panel in panels):
        handles.append(Line2D([], [], color=GRAY, label="binned means", **_BINNED_STYLE))
    if "band_low" in points:
        handles.append(Patch(color=GRAY, alpha=0.4, lw=0, label="68% over that posterior"))
        handles.append(Line2D([], [], label="a draw with noise", **_REPLICATE_STYLE))
    add_top_legend(figure, handles)
    return figure


def get_abscissa(points: pd.DataFrame) -> tuple[Array, str]:
    """Return x and its label: multipole or redshift if every point has one, else the row number."""
    for column, label in (("ell", r"multipole $\ell$"), ("z", _REDSHIFT_LABEL)):
        if column in points and points[column].notna().all():
            return points[column].to_numpy(), label
    return np.arange(1, len(points) + 1), _INDEX_LABEL


def configure_x_axis(axes: Axes, points: pd.DataFrame) -> Array:
    """Label and scale the x axis of `axes` for `points`, and return their x coordinates."""
    x, label = get_abscissa(points)
    if label == _INDEX_LABEL and len(points) <= _MAX_NAMED_TICKS:
        axes.set_xticks(
            x, map(format_point_label, points["name"]), rotation=90 if len(x) > 3 else 0
        )
        axes.set_xlim(0.4, len(x) + 0.6)
    else:
        axes.set_xlabel(label)
    if label == _REDSHIFT_LABEL and x.max() > 40 * x.min():
        set_log_x_scale(axes)
    return x


def thin_points(points: pd.DataFrame) -> pd.DataFrame:
    """Return evenly spaced rows of `points`, few enough to draw."""
    return points.iloc[:: math.ceil(len(points) / _MAX_DRAWN_POINTS)]


def format_point_label(name: str, max_length: int = 48) -> str:
    label = get_point_label(name)
    return f"${label.tex}$" if isinstance(label, Math) else escape_label(label, max_length)


def format_series_label(series: object) -> str:
    return _SERIES_LABELS.get(str(series), escape_label(series))


def _get_plot_hints(points: pd.DataFrame) -> PlotHints:
    """Return the hints of the observable that all of `points` share."""
    return get_observable_type(points["observable"].iloc[0]).plot_hints


def _split_into_panels(
    points: pd.DataFrame, get_data_label: Callable[[str], str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the title and the points of each panel."""
    for name, dataset_points in points.groupby("dataset", sort=False):
        label = get_data_label(str(name))
        if _get_plot_hints(dataset_points).has_panel_per_series:
            for series, panel in dataset_points.groupby("series", sort=False):
                yield f"{label}, {series}", panel
        else:
            is_growth_point = dataset_points["series"] == _GROWTH_SERIES
            for is_growth, panel in dataset_points.groupby(is_growth_point):
                yield f"{label}, growth" if is_growth else label, panel


def _draw_values(axes: Axes, panel: pd.DataFrame, curve: str, color: str) -> None:
    """Draw the points of `panel` in `color`, and its prediction column `curve`, on `axes`."""
    scale, y_label = _get_display_scale(panel)
    panel = panel.assign(x=get_abscissa(panel)[0], scale=scale).sort_values("x")
    is_dense = len(panel) > _MAX_UNBINNED_POINTS
    for marker, (series, points) in zip(cycle(MARKERS), panel.groupby("series")):
        x, scale = points["x"], points["scale"]
        # Among many points, some errors are large enough to hide the rest.
        errors = None if is_dense else scale.to_numpy() * _get_error_bars(points)
        style = _get_point_style(is_dense, _get_series_color(series, color), marker)
        axes.errorbar(
            x, scale * points["value"], errors, label=format_series_label(series), **style
        )
        if series != _CALIBRATOR_SERIES:
            curve_marker = "_" if len(points) == 1 else ""
            axes.plot(x, scale * points[curve], color=BLACK, lw=0.8, zorder=3, marker=curve_marker)
    if panel["series"].nunique() > 1:
        axes.legend(markerscale=2.5 if is_dense else 1, handletextpad=0.2)
    axes.set_ylabel(y_label)


def _draw_residuals(axes: Axes, panel: pd.DataFrame, curve: str, color: str) -> None:
    """
    Draw the residuals of `panel` from its column `curve` on `axes`, in `color`.

    Many absolute residuals scatter far more than any effect, so only their binned means are drawn.
    """
    hints, is_dense = _get_plot_hints(panel), len(panel) > _MAX_UNBINNED_POINTS
    unit = 1.0 if hints.has_absolute_residuals else panel["error"]
    columns = [column for column in ("value", "draw", "band_low", "band_high") if column in panel]
    residuals = panel[columns].sub(panel[curve], axis=0).div(unit, axis=0)
    residuals = residuals.assign(x=configure_x_axis(axes, panel), error=panel["error"] / unit)
    if "error_plus" in panel and not is_dense:
        residuals[_ASYMMETRIC_ERRORS] = panel[_ASYMMETRIC_ERRORS].div(unit, axis=0)
    for marker, (series, points) in zip(cycle(MARKERS), residuals.groupby(panel["series"])):
        points, series_color = points.sort_values("x"), _get_series_color(series, color)
        style = _get_point_style(is_dense, series_color, marker)
        if is_dense:
            if not hints.has_absolute_residuals:
                thinned = thin_points(points)
                axes.errorbar(thinned["x"], thinned["value"], **style)
            bin_count = 1 if series == _CALIBRATOR_SERIES else _BIN_COUNT
            points = _compute_binned_means(points, bin_count, axes.get_xscale() == "log")
            style = {"color": series_color, "elinewidth": 0.9, "zorder": 4, **_BINNED_STYLE}
        axes.errorbar(points["x"], points["value"], _get_error_bars(points), **style)
        if "draw" in points:
            axes.plot(points["x"], points["draw"], zorder=3, **_REPLICATE_STYLE)
        if "band_low" in points:
            axes.vlines(points["x"], points["band_low"], points["band_high"], GRAY, lw=5, alpha=0.4)
    axes.axhline(0, color=BLACK, lw=0.8)
    is_absolute = hints.has_absolute_residuals
    axes.set_ylabel(f"residual [{hints.unit_label}]" if is_absolute else "residual / error")


def _get_error_bars(points: pd.DataFrame) -> Array:
    """Return the lower and upper error of each of `points`, with shape (2, points)."""
    errors = points.reindex(columns=_ASYMMETRIC_ERRORS).to_numpy(float).T
    return np.where(np.isnan(errors), points["error"], errors)


def _compute_binned_means(points: pd.DataFrame, bin_count: int, is_log: bool) -> pd.DataFrame:
    """
    Average `points`, sorted by x, in `bin_count` bins with inverse-variance weights.

    The bins are halfway between equally populated and equally wide (in ln x if `is_log`).
    """
    x = np.log(points["x"]) if is_log else points["x"]
    position = np.arange(len(x)) / len(x) + (x - x.min()) / (np.ptp(x) or 1)
    bins, weights = (position * bin_count / 2).astype(int), points["error"] ** -2
    total_weights = weights.groupby(bins).sum()
    means = points.mul(weights, axis=0).groupby(bins).sum().div(total_weights, axis=0)
    return means.assign(error=total_weights**-0.5)


def _get_series_color(series: object, dataset_color: str) -> str:
    return INDIGO if series == _CALIBRATOR_SERIES else dataset_color


def _get_display_scale(panel: pd.DataFrame) -> tuple[Any, str]:
    """Return the factor that multiplies the values of `panel`, and the label of the product."""
    first, hints = panel.iloc[0], _get_plot_hints(panel)
    if first["series"] == _GROWTH_SERIES:
        return 1.0, format_series_label(_GROWTH_SERIES)
    if not hints.has_panel_per_series:
        return 1.0, hints.value_label
    return _get_spectrum_scale(first["spectrum"], first["form"], panel["ell"])


def _get_spectrum_scale(spectrum: str, form: str, ell: pd.Series) -> tuple[Any, str]:
    """Return the conventional factor and label of a `spectrum` stored in `form`, at each `ell`."""
    if form == "kappa" or (spectrum, form) == ("KK", "C_ell"):
        return 1e7, r"$10^7\,C_L^{\kappa\kappa}$"
    if spectrum == "KK":
        return 1.0, r"$L(L+1)\,C_L^{\kappa\kappa}/2\pi$"
    if spectrum == "PP":
        scale = (ell * (ell + 1)) ** 2 / (2 * np.pi) if form == "C_ell" else 1.0
        return 1e7 * scale, r"$10^7\,[L(L+1)]^2\,C_L^{\phi\phi}/2\pi$"
    scale = ell * (ell + 1) / (2 * np.pi) if form == "C_ell" else 1.0
    return scale, r"$\ell(\ell+1)\,C_\ell/2\pi$ [$\mu$K$^2$]"


def _get_point_style(is_dense: bool, color: str, marker: str) -> dict[str, Any]:
    """Return the `errorbar` options of points with `color` and `marker`, faint if `is_dense`."""
    style = {"fmt": marker, "color": color}
    if is_dense:
        return {**style, "ms": 1.8, "mew": 0, "alpha": 0.55, "rasterized": True}
    return {**style, "ms": 3.5, "elinewidth": 0.9, "zorder": 4}
