"""Separation of what a posterior constrains from what only reflects its flat priors.

A flat direction is a principal axis of the parameters, in units of their prior widths, along which
the posterior is as wide as the prior. A combination of parameters is constrained if flat directions
explain less than half of its variance. All samples here are equally weighted.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from cosmotension.arrays import Array
from cosmotension.chains.dependence import standardize_columns

type Ranges = Mapping[str, Sequence[float]]

MAX_FLAT_VARIANCE_FRACTION = 0.5  # of a constrained combination
_MIN_FLAT_WIDTH = 0.8  # the standard deviation of a flat direction, over that of its prior
_MIN_CONSTRAINT_GAIN = 0.2  # that a parameter must add to enter a constrained combination
# The mean distance from a bound over its standard deviation is 1.32 for a half-normal
# distribution, and 1.73 for a uniform one.
_MAX_ACTIVE_BOUND_DISTANCE = 1.5


def project_on_flat_directions(samples: pd.DataFrame, ranges: Ranges) -> Array:
    """Return the coordinates of `samples` along the flat directions of the prior `ranges`."""
    widths = [
        _compute_relative_width(samples[name].to_numpy(), ranges.get(name)) for name in samples
    ]
    scaled = standardize_columns(samples.to_numpy()) * widths
    variances, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
    return scaled @ axes[:, variances > _MIN_FLAT_WIDTH**2]


def compute_flat_covariance(samples: pd.DataFrame, flat_coordinates: Array) -> pd.DataFrame:
    """Return the part of the covariance of `samples` that the flat directions explain."""
    loadings = (samples - samples.mean()).T @ standardize_columns(flat_coordinates) / len(samples)
    return loadings @ loadings.T


def compute_flat_variance_fraction(samples: pd.DataFrame, flat_coordinates: Array) -> pd.Series:
    """Return the fraction of each parameter's variance that the flat directions explain."""
    return np.diag(compute_flat_covariance(samples, flat_coordinates)) / samples.var()


def find_constrained_directions(
    covariance: pd.DataFrame, flat_covariance: pd.DataFrame
) -> pd.DataFrame:
    """Return the solutions v of `flat_covariance` v = λ `covariance` v with λ < ½, a column each.

    There is a row for each parameter that enters one. Earlier parameters are preferred.
    """

    def solve_eigenproblem(names: list[str]) -> tuple[float, Array]:
        """Return the total constraint Σ (1 - λ) among `names`, and its directions."""
        if not names:
            return 0.0, np.empty((0, 0))
        stds = np.sqrt(np.diag(covariance.loc[names, names]))
        flat, total = (
            matrix.loc[names, names].to_numpy() / np.outer(stds, stds)
            for matrix in (flat_covariance, covariance)
        )
        fractions, axes = eigh(flat, total)
        is_constrained = fractions < MAX_FLAT_VARIANCE_FRACTION
        return float(np.sum(1 - fractions[is_constrained])), axes[:, is_constrained] / stds[:, None]

    names = list(covariance)
    for name in reversed(list(covariance)):
        others = [other for other in names if other != name]
        if solve_eigenproblem(others)[0] > solve_eigenproblem(names)[0] - _MIN_CONSTRAINT_GAIN:
            names = others
    return pd.DataFrame(solve_eigenproblem(names)[1], index=names)


def find_active_bounds(samples: pd.DataFrame, ranges: Ranges, flat_coordinates: Array) -> list[str]:
    """Return each limit of `ranges` at which `samples` peak, as "name = value".

    Parameters that the `flat_coordinates` explain are skipped.
    """
    flat_fractions = compute_flat_variance_fraction(samples, flat_coordinates)
    return [
        f"{name.rpartition('--')[2]} = {limit:.4g}"
        for name in samples
        for limit in ranges.get(name, ())
        if flat_fractions[name] < MAX_FLAT_VARIANCE_FRACTION
        and abs(samples[name].mean() - limit) < _MAX_ACTIVE_BOUND_DISTANCE * samples[name].std()
    ]


def _compute_relative_width(values: Array, limits: Sequence[float] | None) -> float:
    """Return the standard deviation of `values` over that of their flat prior, or 0 without one."""
    uniform_width = np.sqrt(12) * values.std()
    if limits is not None and np.isfinite(limits).all():
        return float(uniform_width / abs(limits[1] - limits[0]))
    # A marginal that evenly fills its own range reveals a flat prior that the files do not state.
    filled_fraction = float(uniform_width / np.ptp(values))
    return filled_fraction if filled_fraction > 0.9 else 0.0
