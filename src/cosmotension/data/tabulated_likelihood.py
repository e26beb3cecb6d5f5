"""The likelihood of one point whose errors are not Gaussian.

It depends only on the pull u = (value - prediction) / error, so it is a location family, as a
Gaussian is. The value is its mode, and the error is that of the Gaussian with the same peak and
area, so that L = exp(-d(u)² / 2) / (√(2π) error) integrates to 1.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cosmotension.arrays import Array

# The slope of d outside a table: steep enough to leave no mass, and finite to guide an optimizer.
_PENALTY_SLOPE = 200.0
_GRID_SIZE = 4000
_SPLIT_NORMAL_RANGE = 8.0  # standard deviations
_MAX_INTERPOLANT_DIFFERENCE = 0.3  # in χ²
_MIN_CHI2_AT_ZERO_LIKELIHOOD = 55.0  # replaces an infinite Δχ² between two peaks


@dataclass(frozen=True, eq=False)
class TabulatedLikelihood:
    """The signed deviance d(u) = ±√Δχ², as a piecewise linear function of the pull.

    The field names are keys in stored data sets.

    pulls, deviances: The nodes u in ascending order, and d at each.
    slopes: The slopes of d below and above the nodes.
    is_table: Whether the likelihood is unknown outside the nodes.
    """

    pulls: Array
    deviances: Array
    slopes: tuple[float, float]
    is_table: bool

    @classmethod
    def from_split_normal(cls, error_plus: float, error_minus: float) -> TabulatedLikelihood:
        """Return two half Gaussians joined at the value, for an error that is their mean width."""
        upper_width = 2 * error_plus / (error_plus + error_minus)
        lower_width = 2 * error_minus / (error_plus + error_minus)
        deviances = np.array([-_SPLIT_NORMAL_RANGE, -1, 0, 1, _SPLIT_NORMAL_RANGE])
        pulls = deviances * np.where(deviances < 0, upper_width, lower_width)
        return cls(pulls, deviances, (1 / upper_width, 1 / lower_width), is_table=False)

    @classmethod
    def from_chi2_table(cls, x: Array, chi2: Array) -> tuple[TabulatedLikelihood, float, float]:
        """Return the likelihood, value and error for `chi2` at ascending `x`.

        `chi2` is infinite where the likelihood is 0.
        """
        x, chi2 = _upsample_chi2(x, chi2)
        minima = np.flatnonzero(chi2 == chi2.min())
        value, delta_chi2 = x[minima[len(minima) // 2]], chi2 - chi2.min()
        error = np.trapezoid(np.exp(-delta_chi2 / 2), x) / np.sqrt(2 * np.pi)
        pulls = (value - x)[::-1] / error
        deviances = np.sign(pulls) * np.sqrt(delta_chi2[::-1])
        likelihood = cls(pulls, deviances, (_PENALTY_SLOPE, _PENALTY_SLOPE), is_table=True)
        return likelihood, float(value), float(error)

    def __call__(self, pulls: Array) -> Array:
        """Return the signed deviance at `pulls`."""
        below, above = np.minimum(pulls - self.pulls[0], 0), np.maximum(pulls - self.pulls[-1], 0)
        interpolated = np.interp(pulls, self.pulls, self.deviances)
        return interpolated + self.slopes[0] * below + self.slopes[1] * above

    def is_in_range(self, pulls: Array) -> Array:
        """Return whether the likelihood is known at each of `pulls`."""
        is_inside = (self.pulls[0] - 1e-9 <= pulls) & (pulls <= self.pulls[-1] + 1e-9)
        return is_inside | (not self.is_table)

    @cached_property
    def is_multimodal(self) -> bool:
        """Whether it has a second peak or a plateau, at which a local optimizer can stop."""
        return bool(np.diff(self.deviances).min() <= 0)

    @property
    def one_sigma_interval(self) -> tuple[float, float]:
        """The extent of the region Δχ² ≤ 1 above and below the value, in units of the error."""
        pulls = self._grid[np.abs(self(self._grid)) <= 1 + 1e-9]
        return float(-pulls[0]), float(pulls[-1])

    @property
    def flat_tailed_copy(self) -> TabulatedLikelihood:
        """The same likelihood, extrapolated as a constant if it is a table."""
        return replace(self, slopes=(0.0, 0.0)) if self.is_table else self

    def draw_pulls(self, count: int, rng: np.random.Generator) -> Array:
        """Return the pulls of `count` repeated experiments, by inverse transform sampling."""
        density = np.exp(-np.square(self(self._grid)) / 2)
        cdf = np.cumulative_sum(
            (density[1:] + density[:-1]) * np.diff(self._grid), include_initial=True
        )
        return np.interp(rng.random(count) * cdf[-1], cdf, self._grid)

    @cached_property
    def _grid(self) -> Array:
        return np.union1d(self.pulls, np.linspace(self.pulls[0], self.pulls[-1], _GRID_SIZE))


def _upsample_chi2(x: Array, chi2: Array) -> tuple[Array, Array]:
    """Return a finer grid over the finite range of `chi2`, and Δχ² on it.

    Akima's interpolant locates a peak between nodes, but overshoots beside a step. A monotone
    cubic replaces it in each interval where the two differ by `_MAX_INTERPOLANT_DIFFERENCE`.
    """
    from scipy.interpolate import Akima1DInterpolator, PchipInterpolator

    finite_indices = np.flatnonzero(np.isfinite(chi2))
    support = slice(finite_indices[0], finite_indices[-1] + 1)
    x, chi2 = x[support], chi2[support] - chi2.min()
    max_chi2 = max(chi2[np.isfinite(chi2)].max(), _MIN_CHI2_AT_ZERO_LIKELIHOOD)
    chi2 = np.nan_to_num(chi2, posinf=max_chi2)
    fractions = np.linspace(0, 1, max(_GRID_SIZE // len(x), 4), endpoint=False)
    grid = x[:-1, None] + np.diff(x)[:, None] * fractions
    akima, monotone = Akima1DInterpolator(x, chi2)(grid), PchipInterpolator(x, chi2)(grid)
    is_close = np.abs(akima - monotone).max(axis=1, keepdims=True) < _MAX_INTERPOLANT_DIFFERENCE
    return np.append(grid, x[-1]), np.append(np.where(is_close, akima, monotone), chi2[-1])
