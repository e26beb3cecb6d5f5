"""
The joint prior: a distribution for each parameter, with the constraint w0 + wa < 0.

Dark energy would otherwise dominate at early times. The prior is normalized on the allowed region.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError
from cosmotension.parameters import (
    Distribution,
    LogUniform,
    Normal,
    Uniform,
    parse_distribution,
    serialize_prior,
)
from cosmotension.parameters.priors import get_support

COPY_SUFFIX = "′"  # marks the second copy of a duplicated parameter
_QUADRATURE_NODE_COUNT = 20_000


class Prior:
    """
    The prior of the sampled parameters. `points` have one row a point, and one column a name.

    distributions: The distribution of each parameter, given in any form that the config accepts.
    fixed: The values of the parameters that the data depend on and that are not sampled.
    ranges, low, high: The bounds of the support.
    width: The width of the range that holds each distribution's mass. For a normal distribution
        it is far below that of the support.
    """

    def __init__(self, distributions: Mapping[str, Any], fixed: Mapping[str, float] = {}) -> None:
        self.distributions: dict[str, Distribution] = {
            name: parse_distribution(entry, f"the prior of {name}")
            for name, entry in distributions.items()
        }
        self.fixed, self.names = dict(fixed), list(distributions)
        self._marginals = marginals = list(self.distributions.values())
        self.ranges = dict(zip(self.names, map(get_support, marginals), strict=True))
        self.low, self.high = np.reshape([*self.ranges.values()], (-1, 2)).T
        self.width = np.array([marginal.high - marginal.low for marginal in marginals])
        if any(marginals[w0].low + marginals[wa].low >= 0 for w0, wa in self._w0_wa_columns):
            raise InputError("the priors of w0 and wa are empty: they must allow w0 + wa < 0.")

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"Prior({self.entries}, {self.fixed})"

    @property
    def entries(self) -> dict[str, Any]:
        """The distributions in the config's syntax, which the constructor accepts."""
        return dict(zip(self.names, map(serialize_prior, self._marginals), strict=True))

    @cached_property
    def constraints(self) -> tuple[Array, Array]:
        """A and b of the allowed region A x ≤ b: the lower bounds, the upper ones, then w0 + wa."""
        identity = np.eye(len(self))
        sums = [identity[w0] + identity[wa] for w0, wa in self._w0_wa_columns]
        limits = np.hstack([-self.low, self.high, np.zeros(len(sums))])
        return np.vstack([-identity, identity, *sums]), limits

    @cached_property
    def log_allowed_fraction(self) -> float:
        """The log of the fraction of the unit cube that `from_unit` maps to allowed points."""
        nodes = (np.arange(_QUADRATURE_NODE_COUNT) + 0.5) / _QUADRATURE_NODE_COUNT
        fractions = (
            _compute_cdf(self._marginals[wa], -_compute_quantile(self._marginals[w0], nodes)).mean()
            for w0, wa in self._w0_wa_columns
        )
        return float(sum(map(np.log, fractions)))

    @property
    def log_volume(self) -> float:
        """The log of the allowed volume. If every distribution is uniform, it is -ln density."""
        return float(np.log(self.width).sum() + self.log_allowed_fraction)

    def compute_log_density(self, points: Array) -> Array:
        """Return the log of the normalized density, which is -inf outside the allowed region."""
        log_density = np.full(len(points), -self.log_volume)
        with np.errstate(all="ignore"):
            for values, marginal in zip(points.T, self._marginals, strict=True):
                if not isinstance(marginal, Uniform):
                    log_width = np.log(marginal.high - marginal.low)
                    log_density += _compute_log_density(marginal, values) + log_width
        return np.where(self.contains(points), log_density, -np.inf)

    def compute_pulls(self, points: Array) -> Array:
        """Return (x - mean) / std, with a column for each normal distribution."""
        columns, means, stds = self._normal_parameters
        return (points[:, columns] - means) / stds

    def compute_penalty(self, points: Array) -> Array:
        """Return half the χ² of the normal distributions, which a best fit subtracts from ln L."""
        return np.square(self.compute_pulls(points)).sum(axis=1) / 2

    def from_unit(self, unit_points: Array) -> Array:
        """Map points of the unit cube to each column's quantiles, ignoring w0 + wa < 0."""
        quantiles = map(_compute_quantile, self._marginals, unit_points.T, strict=True)
        return np.column_stack([*quantiles])

    def to_unit(self, points: Array) -> Array:
        """Invert `from_unit`."""
        return np.column_stack([*map(_compute_cdf, self._marginals, points.T, strict=True)])

    def contains(self, points: Array) -> Array:
        """Return whether each point is in the allowed region."""
        is_allowed = ((points >= self.low) & (points <= self.high)).all(axis=1)
        for w0, wa in self._w0_wa_columns:
            is_allowed &= points[:, w0] + points[:, wa] <= 0
        return is_allowed

    def clip(self, points: Array) -> Array:
        """Return a nearby allowed point for each of `points`."""
        points = np.clip(points, self.low, self.high)
        for w0, wa in self._w0_wa_columns:
            w0_values: Array = np.minimum(points[:, w0], -self.low[wa])
            wa_values: Array = np.minimum(points[:, wa], -w0_values)
            points[:, w0], points[:, wa] = w0_values, wa_values
        return points

    def draw_samples(self, count: int, rng: np.random.Generator) -> Array:
        """Draw `count` independent points by rejection sampling."""
        samples = np.empty((0, len(self)))
        while len(samples) < count:
            candidates = self.from_unit(rng.random((count, len(self))))
            samples = np.vstack([samples, candidates[self.contains(candidates)]])
        return samples[:count]

    def to_named_values(self, points: Array) -> dict[str, Any]:
        """Return the columns of `points`, or the entries of one point, and the fixed values."""
        return self.fixed | dict(zip(self.names, points.T, strict=True))

    @cached_property
    def _normal_parameters(self) -> tuple[list[int], list[float], list[float]]:
        """The column, the mean and the standard deviation of each normal distribution."""
        normals = {
            column: marginal
            for column, marginal in enumerate(self._marginals)
            if isinstance(marginal, Normal)
        }
        means = [normal.mean for normal in normals.values()]
        return list(normals), means, [normal.std for normal in normals.values()]

    @cached_property
    def _w0_wa_columns(self) -> list[tuple[int, int]]:
        pairs = [(f"w0{suffix}", f"wa{suffix}") for suffix in ("", COPY_SUFFIX)]
        sampled_pairs = [pair for pair in pairs if set(pair) <= set(self.names)]
        return [(self.names.index(w0), self.names.index(wa)) for w0, wa in sampled_pairs]


def _compute_cdf(distribution: Distribution, values: Array) -> Array:
    low, high = _compute_cdf_limits(distribution)
    return np.clip((_compute_unnormalized_cdf(distribution, values) - low) / (high - low), 0, 1)


def _compute_quantile(distribution: Distribution, probabilities: Array) -> Array:
    low, high = _compute_cdf_limits(distribution)
    values = low + probabilities * (high - low)
    if isinstance(distribution, Normal):
        values = distribution.mean + _get_signed_std(distribution) * ndtri(values)
    elif isinstance(distribution, LogUniform):
        values = np.exp(values)
    return np.clip(values, distribution.low, distribution.high)


def _compute_log_density(distribution: LogUniform | Normal, values: Array) -> Array:
    low, high = _compute_cdf_limits(distribution)
    mass = abs(high - low)
    if isinstance(distribution, LogUniform):
        return -np.log(values * mass)
    pulls = (values - distribution.mean) / distribution.std
    return -(pulls**2) / 2 - np.log(np.sqrt(2 * np.pi) * distribution.std * mass)


def _compute_cdf_limits(distribution: Distribution) -> tuple[float, float]:
    return (
        _compute_unnormalized_cdf(distribution, distribution.low),
        _compute_unnormalized_cdf(distribution, distribution.high),
    )


def _compute_unnormalized_cdf(distribution: Distribution, values: Any) -> Any:
    if isinstance(distribution, Normal):
        return ndtr((values - distribution.mean) / _get_signed_std(distribution))
    if isinstance(distribution, LogUniform):
        return np.log(np.maximum(values, distribution.low))
    return values


def _get_signed_std(normal: Normal) -> float:
    """Negate the std of an upper tail, whose small mass would otherwise be lost to rounding."""
    return -normal.std if normal.low > normal.mean else normal.std
