"""Coordinates in which a log-uniform prior is flat, so that every decade is searched alike."""

from functools import lru_cache

import numpy as np

from cosmotension.arrays import Array
from cosmotension.likelihoods.prior import COPY_SUFFIX, Prior
from cosmotension.parameters import LogUniform

# The constraint w0 + wa < 0, and the posterior's acoustic coordinates, are written in these.
_LINEAR_PARAMETERS = ("w0", "wa", "Omega_m", "h")


class LogTransform:
    """The logarithm of each log-uniform parameter. `prior` is the prior in these coordinates."""

    def __init__(self, prior: Prior) -> None:
        log_ranges = {
            name: np.log(prior.ranges[name]).tolist()
            for name, distribution in prior.distributions.items()
            if isinstance(distribution, LogUniform)
            and name.removesuffix(COPY_SUFFIX) not in _LINEAR_PARAMETERS
        }
        self.columns = [prior.names.index(name) for name in log_ranges]
        self.prior = Prior(prior.distributions | log_ranges, prior.fixed) if log_ranges else prior

    def to_coordinates(self, points: Array) -> Array:
        return self._apply_to_columns(np.log, points)

    def to_parameters(self, coordinates: Array) -> Array:
        return self._apply_to_columns(np.exp, coordinates)

    def compute_local_widths(self, point: Array) -> Array:
        """Return the prior's widths in these coordinates, times dx/du at one parameter `point`."""
        widths = self.prior.width.copy()
        widths[self.columns] *= point[self.columns]
        return widths

    def _apply_to_columns(self, function: np.ufunc, points: Array) -> Array:
        if self.columns:
            points = points.copy()
            with np.errstate(all="ignore"):
                points[:, self.columns] = function(points[:, self.columns])
        return points


@lru_cache(maxsize=32)
def get_log_transform(prior: Prior) -> LogTransform:
    """Return the cached transform of this `prior` object."""
    return LogTransform(prior)
