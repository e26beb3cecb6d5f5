"""The GetDist triangle plot of one or more posteriors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cosmotension.fitting.samples import to_getdist
from cosmotension.parameters import Interval
from cosmotension.reporting.plots.style import BLACK, COLUMN_WIDTH, PAGE_WIDTH, escape_label


@dataclass(frozen=True, eq=False)
class TriangleLayer:
    """One posterior of a triangle plot. `priors` has the hard bounds, and `line` the line style."""

    samples: pd.DataFrame
    label: str
    color: str
    priors: Mapping[str, Interval] = field(default_factory=dict)
    filled: bool = True
    line: str = "-"


def plot_triangle(
    layers: Sequence[TriangleLayer], names: Sequence[str], marks: Mapping[str, float] = {}
) -> Figure:
    """
    Plot the 68% and 95% regions of `layers` for the parameters `names`, under a legend.

    `marks` are parameter values to mark with dashed lines, which stay within the axis limits.
    A layer is omitted from the panels whose parameters it lacks, but needs one of the `names`.
    """
    from getdist import plots

    width = min(PAGE_WIDTH, max(COLUMN_WIDTH, 1.5 * len(names)))
    plotter = plots.get_subplot_plotter(width_inch=width, scaling=False)
    settings = plotter.settings
    settings.axes_fontsize = 7 if len(names) < 6 else 5.5
    settings.axes_labelsize = 8.5 if len(names) < 6 else 6.5
    settings.alpha_filled_add, settings.tight_layout = 0.7, False
    settings.axis_tick_x_rotation = 45 if len(names) > 4 else 0
    plotter.triangle_plot(
        [to_getdist(layer.samples.filter(names), layer.priors) for layer in layers],
        list(names),
        filled=[layer.filled for layer in layers],
        contour_colors=[layer.color for layer in layers],
        contour_ls=[layer.line for layer in layers],
        contour_lws=[1.0] * len(layers),
        line_args=[{"color": layer.color, "ls": layer.line, "lw": 1.2} for layer in layers],
        legend_labels=[],
        markers=marks,
        marker_args={"color": BLACK, "lw": 0.7, "ls": "--"},
        param_limits={
            name: _compute_axis_limits(layers, name, marks[name]) for name in names if name in marks
        },
    )
    figure = plotter.fig
    for (row, column), axes in np.ndenumerate(plotter.subplots):
        is_drawn = any({names[row], names[column]} <= set(layer.samples) for layer in layers)
        if axes and not is_drawn:
            for line in axes.lines:
                line.set_visible(False)
    for legend in list(figure.legends):
        legend.remove()
    handles = [Line2D([], [], color=layer.color, ls=layer.line, lw=1.6) for layer in layers]
    figure.legend(handles, [escape_label(layer.label, 60) for layer in layers], loc="upper left")

    legend_height = 0.1 + 0.15 * len(layers)
    panels_height = width - 0.8 if len(names) > 1 else 1.7
    height = panels_height + 0.55 + legend_height
    figure.set_size_inches(width, height)
    figure.subplots_adjust(0.7 / width, 0.55 / height, 1 - 0.1 / width, 1 - legend_height / height)
    return figure


def _compute_axis_limits(
    layers: Sequence[TriangleLayer], name: str, mark: float
) -> tuple[float, float]:
    """Return limits of parameter `name` that hold 99.9% of the samples of `layers`, and `mark`."""
    low, high = pd.concat(layer.samples.get(name) for layer in layers).quantile([5e-4, 1 - 5e-4])
    margin = 0.06 * (high - low)
    return min(low, mark - margin), max(high, mark + margin)
