"""The plot of the dark-energy equation of state w(z) that one or more fits allow."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from cosmotension.reporting.plots.style import (
    COLUMN_WIDTH,
    add_top_legend,
    create_subplots,
    escape_label,
)

_MAX_95_BANDS = 2  # more would hide each other


def plot_equation_of_state(
    quantiles: pd.DataFrame, colors: Mapping[str, str], labels: Mapping[str, str]
) -> Figure:
    """Plot the `quantiles` of w(z). `colors` and `labels` are keyed by their `model` column."""
    figure, ((axes,),) = create_subplots(1, 1, COLUMN_WIDTH, 2.5 + 0.07 * len(colors))
    band_count = quantiles["model"][quantiles["high_95"] - quantiles["low_95"] > 1e-6].nunique()
    opacities = {"68": 0.25, "95": 0.12} if band_count <= _MAX_95_BANDS else {"68": 0.18}
    for model, band in quantiles.groupby("model", sort=False):
        color = colors[str(model)]
        axes.plot(band["z"], band["median"], color=color, label=escape_label(labels[str(model)]))
        for level, opacity in opacities.items():
            low, high = band[f"low_{level}"], band[f"high_{level}"]
            axes.fill_between(band["z"], low, high, color=color, alpha=opacity, lw=0)
    if band_count:
        axes.set_title(f"Medians, with {'% and '.join(opacities)}% bands", fontsize=7)
    axes.set(xlabel="redshift $z$", ylabel="equation of state $w(z)$", xmargin=0)
    add_top_legend(figure)
    return figure
