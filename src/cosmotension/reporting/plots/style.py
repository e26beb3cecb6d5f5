"""The style of all figures: Okabe and Ito's colorblind-safe palette, at journal sizes."""

import zlib
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

COLUMN_WIDTH, PAGE_WIDTH = 3.5, 7.1  # inches
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY_BLUE = "#56B4E9"
OLIVE, INDIGO = "#999933", "#332288"  # from Paul Tol's palette
BLACK, GRAY = "#222222", "#888888"
PALETTE = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY_BLUE)
# For figures with many models. Orange is last because it is close to red.
EXTENDED_PALETTE = (BLUE, RED, GREEN, PURPLE, OLIVE, INDIGO, SKY_BLUE, ORANGE)

RC_PARAMS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "lines.linewidth": 1.2,
    "pdf.fonttype": 42,
    "text.usetex": False,
}

_DATA_COLORS = {  # by the prefix of a data set's name
    "planck": BLUE,
    "cmb": BLUE,
    "desi": GREEN,
    "union21": ORANGE,
    "union3": ORANGE,
    "pantheon": RED,
    "des_": PURPLE,
    "sh0es": RED,
    "bbn": SKY_BLUE,
    "kids": RED,
    "sdss": GREEN,
    "act": BLUE,
    "p_act": BLUE,
    "spt": ORANGE,
}
_MODEL_COLORS = {"lcdm": BLUE, "w0wa": RED, "wcdm": GREEN, "ocdm": PURPLE}


def create_subplots(
    row_count: int, column_count: int, width: float, height: float, **options: Any
) -> tuple[Figure, Any]:
    """
    Return a figure of `width` × `height` inches, and its axes of shape (row_count, column_count).

    `options` are passed to `Figure.subplots`.
    """
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, np.asarray(figure.subplots(row_count, column_count, squeeze=False, **options))


def assign_data_colors(names: Sequence[str]) -> dict[str, str]:
    """Give each data set the color that it has in all figures, unless an earlier one took it."""
    colors: dict[str, str] = {}
    for name in names:
        preferred = _get_preferred_color(name)
        unused = (color for color in (preferred, *EXTENDED_PALETTE) if color not in colors.values())
        colors[name] = next(unused, preferred)
    return colors


def assign_model_colors(names: Sequence[str]) -> dict[str, str]:
    """Give the standard models their fixed colors, and the others the remaining colors in turn."""
    fixed = {name: _MODEL_COLORS[name] for name in names if name in _MODEL_COLORS}
    remaining = cycle(color for color in EXTENDED_PALETTE if color not in fixed.values())
    return {name: fixed.get(name) or next(remaining) for name in names}


def add_top_legend(figure: Figure, handles: Sequence[Any] = ()) -> None:
    """Add a legend of `handles`, by default those of the first axes, in as many columns as fit."""
    handles = handles or figure.axes[0].get_legend_handles_labels()[0]
    widths = [0.55 + 0.058 * len(str(handle.get_label())) for handle in handles]  # inches
    total_widths = np.cumsum(sorted(widths, reverse=True))
    column_count = max(int(np.sum(total_widths < figure.get_figwidth())), 1)
    figure.legend(handles=handles, loc="outside upper center", ncols=column_count)


def set_log_x_scale(axes: Axes) -> None:
    """Make the x axis logarithmic, with tick labels such as 0.1 instead of powers of ten."""
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def escape_label(text: object, max_length: int = 48) -> str:
    """Truncate user text, and keep Matplotlib from parsing it as math or hiding it in a legend."""
    text = str(text)
    text = text if len(text) <= max_length else text[: max_length - 1] + "…"
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def _get_preferred_color(data_name: str) -> str:
    for prefix, color in _DATA_COLORS.items():
        if data_name.startswith(prefix):
            return color
    return PALETTE[zlib.crc32(data_name.encode()) % len(PALETTE)]
