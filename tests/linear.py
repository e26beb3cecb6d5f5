"""A straight line under correlated Gaussian noise, for which every statistic has a closed form."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

import cosmotension

HALF_WIDTH = 20
PRIORS = {"intercept": (-HALF_WIDTH, HALF_WIDTH), "gradient": (-HALF_WIDTH, HALF_WIDTH)}


def predict_line(table, universe, intercept, gradient):
    return intercept + gradient * table["x"].to_numpy()


@dataclass
class LineProblem:
    """The points `y` at `x`, and the analytic posterior of (intercept, gradient)."""

    x: np.ndarray
    y: np.ndarray
    covariance: np.ndarray

    @classmethod
    def simulate(cls, seed, size=12, truth=(1.0, 2.0), correlation=0.5, span=(0.1, 2.0)):
        """Draw `size` points over `span` from `seed`, with AR(1) `correlation` about `truth`."""
        rng = np.random.default_rng(seed)
        x, errors = np.linspace(*span, size), rng.uniform(0.2, 0.5, size)
        lag = np.abs(np.subtract.outer(range(size), range(size)))
        covariance = np.outer(errors, errors) * correlation**lag
        return cls(x, rng.multivariate_normal(truth[0] + truth[1] * x, covariance), covariance)

    def to_dataset(self, name="line"):
        batch = np.arange(len(self.x)) % 3
        table = pd.DataFrame({"x": self.x, "value": self.y, "batch": batch})
        return cosmotension.own_data(name, predict_line, table, self.covariance, parameters=PRIORS)

    def exclude_rows(self, rows):
        indices = np.delete(np.arange(len(self.x)), rows)
        covariance = self.covariance[np.ix_(indices, indices)]
        return LineProblem(self.x[indices], self.y[indices], covariance)

    @property
    def design(self):
        return np.column_stack([np.ones_like(self.x), self.x])

    @property
    def precision(self):
        return np.linalg.inv(self.covariance)

    @property
    def posterior_covariance(self):
        return np.linalg.inv(self.design.T @ self.precision @ self.design)

    @property
    def best(self):
        return self.posterior_covariance @ self.design.T @ self.precision @ self.y

    @property
    def chi2(self):
        residual = self.y - self.design @ self.best
        return residual @ self.precision @ residual

    @property
    def ln_z(self):
        ln_l = stats.multivariate_normal(self.design @ self.best, self.covariance).logpdf(self.y)
        ln_volume = np.linalg.slogdet(2 * np.pi * self.posterior_covariance)[1] / 2
        return ln_l + ln_volume - 2 * np.log(2 * HALF_WIDTH)


def compute_gaussian_kl(p, q):
    """Return the KL divergence of the posterior of the problem `p` from that of `q`."""
    shift, precision = p.best - q.best, np.linalg.inv(q.posterior_covariance)
    ratio = precision @ p.posterior_covariance
    return (np.trace(ratio) - 2 + shift @ precision @ shift - np.linalg.slogdet(ratio)[1]) / 2
