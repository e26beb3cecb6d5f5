"""The plot of the principal components of binned w(z), for one fit or several."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure

from cosmotension.reporting.plots.style import (
    COLUMN_WIDTH,
    GRAY,
    PALETTE,
    create_subplots,
    escape_label,
)
from cosmotension.reporting.text.formatting import format_with_error

_MAX_COMPONENTS = 4


def plot_component_weights(fits: Mapping[str, tuple[pd.DataFrame, Sequence[float]]]) -> Figure:
    """Plot a panel for each of `fits`: by title, its table of components and its bin edges."""
    figure, panels = create_subplots(len(fits), 1, COLUMN_WIDTH, 2.7 * len(fits))
    for (axes,), (title, (table, edges)) in zip(panels, fits.items(), strict=True):
        weights = table.reindex(columns=[f"w_{i}" for i in range(1, len(edges))]).fillna(0)
        for (_, row), heights, color in zip(
            table.head(_MAX_COMPONENTS).iterrows(), weights.to_numpy(), PALETTE, strict=False
        ):
            label = f"{row['component']:.0f}: {format_with_error(row['mean'], row['std'])}"
            axes.stairs(heights, edges, baseline=None, color=color, lw=1.4, label=label)
        axes.axhline(0, color=GRAY, lw=0.6)
        axes.set(xlabel="redshift $z$", ylabel="weight of each bin's $w + 1$", ylim=(-1.05, 1.5))
        axes.set(title=escape_label(title, 56), xmargin=0, yticks=[-1, -0.5, 0, 0.5, 1])
        if len(table):
            axes.legend(loc="upper center", ncols=2, borderaxespad=0)
    return figure
