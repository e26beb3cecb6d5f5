"""
A Gaussian process for the oscillations that a polynomial cannot follow.

It is represented by radial basis functions, in the subset-of-regressors approximation
(Quiñonero-Candela & Rasmussen 2005, JMLR 6, 1939). Its metric, and a warping of each variable,
maximize the marginal likelihood of the training runs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import linalg, special

from cosmotension.arrays import Array

_MAX_CENTER_COUNT = 400
_MAX_RESIDUAL_VARIANCE = 0.1  # that the basis may leave unexplained, relative to the noise's
_COMPONENT_COUNT = 20  # principal components of the outputs that enter the marginal likelihood


@dataclass(frozen=True)
class RadialBasis:
    """
    Gaussians in a polynomial's unit variables, times the distance from the nested point.

    columns: The indices of the variables that they depend on.
    nesting_columns: The indices of the variables that are 0 at the nested point.
    warp_rates, metric: Map x to (exp(r x) - 1) / r @ metric, where each Gaussian has unit variance.
    centers: In those coordinates, of shape (function, variable).
    """

    columns: Array
    nesting_columns: Array
    warp_rates: Array
    metric: Array
    centers: Array

    def select_centers(self, points: Array, signal_std: float) -> RadialBasis:
        """Return the basis centered on the first pivots of a Cholesky factorization at `points`."""
        tolerance = _MAX_RESIDUAL_VARIANCE / signal_std**2
        _, pivots, rank, _ = linalg.lapack.dpstrf(self.compute_covariance(points), tol=tolerance)
        centers = self._warp_coordinates(points[pivots[: min(rank, _MAX_CENTER_COUNT)] - 1])
        return replace(self, centers=centers)

    def evaluate(self, x: Array) -> Array:
        """Return the basis functions at the points `x`, as (point, function)."""
        return self._compute_envelope(x) * _compute_kernel(self._warp_coordinates(x), self.centers)

    def compute_covariance(self, x: Array) -> Array:
        """Return the exact process's covariance between the points `x`, for unit signal."""
        envelope, points = self._compute_envelope(x), self._warp_coordinates(x)
        return envelope * _compute_kernel(points, points) * envelope.T

    @property
    def precision_root(self) -> Array:
        """The Cholesky factor of the coefficients' prior precision, for unit signal."""
        gram_matrix = _compute_kernel(self.centers, self.centers)
        return linalg.cholesky(gram_matrix + 1e-10 * np.eye(len(gram_matrix)))

    def _compute_envelope(self, x: Array) -> Array:
        return np.linalg.norm(x[:, self.nesting_columns], axis=1, keepdims=True)

    def _warp_coordinates(self, x: Array) -> Array:
        clipped = x[:, self.columns].clip(-3, 3)
        return clipped * special.exprel(self.warp_rates * clipped) @ self.metric


@dataclass(frozen=True)
class GaussianProcessSpec:
    """
    What a `RadialBasis` is fitted to.

    columns, nesting_columns: As in `RadialBasis`.
    outputs: Of shape (run, column), such that equal changes matter equally in all columns.
    region: Points that the basis must cover, in addition to the runs.
    signal_std: The standard deviation of the process, relative to the noise's.
    """

    columns: Sequence[int]
    nesting_columns: Sequence[int]
    outputs: Array
    region: Array
    signal_std: float

    def fit_radial_basis(
        self, x: Array, weights: Array, polynomial_basis: Array, region: Array
    ) -> RadialBasis:
        """
        Optimize the hyperparameters on the runs `x`, and select centers that cover `region` too.

        `x` and `region` are in unit coordinates. `weights` is the runs' inverse noise, as a column.
        `polynomial_basis` is the weighted basis at the runs, times its terms' prior widths.
        """
        from scipy.optimize import minimize

        # The whitening marginalizes over the polynomial's coefficients.
        vectors, singular_values, _ = np.linalg.svd(polynomial_basis)
        singular_values = np.pad(singular_values, (0, len(x) - len(singular_values)))
        whitening = (vectors * weights / np.hypot(1, singular_values)).T
        vectors, singular_values, _ = np.linalg.svd(whitening @ self.outputs, full_matrices=False)
        residuals = (vectors * singular_values)[:, :_COMPONENT_COUNT]

        def compute_loss(hyperparameters: Array) -> float:
            """Return -ln of the marginal likelihood, maximized over the noise amplitude."""
            kernel = self._create_basis(hyperparameters).compute_covariance(x)
            covariance = whitening @ kernel @ whitening.T
            root = linalg.cholesky(self.signal_std**2 * covariance + np.eye(len(x)), lower=True)
            chi2 = np.square(linalg.solve_triangular(root, residuals, lower=True)).sum()
            return np.log(np.diag(root)).sum() + len(x) / 2 * np.log(chi2 + 1e-300)

        count = len(self.columns)
        repeats = [count, count, count * (count - 1) // 2]
        bounds = np.repeat([[-3, 3], [-3, 3], [-20, 20]], repeats, axis=0)
        options = {"eps": 1e-4, "maxiter": 30, "ftol": 1e-5}
        solutions = (
            minimize(compute_loss, np.repeat(start, repeats), bounds=bounds, options=options)
            for start in product((-1.0, 1.0), (0.3, 1.3), [0.0])
        )
        basis = self._create_basis(min(solutions, key=lambda solution: solution.fun).x)
        return basis.select_centers(np.vstack([x, region]), self.signal_std)

    def _create_basis(self, hyperparameters: Array) -> RadialBasis:
        """Unpack the warp rates, the logarithm of the metric's diagonal, and its upper triangle."""
        count = len(self.columns)
        metric = np.diag(np.exp(hyperparameters[count : 2 * count]))
        metric[np.triu_indices(count, 1)] = hyperparameters[2 * count :]
        columns, nesting_columns = np.array(self.columns), np.array(self.nesting_columns)
        return RadialBasis(columns, nesting_columns, hyperparameters[:count], metric, np.empty(0))


def _compute_kernel(points: Array, centers: Array) -> Array:
    """Return exp(-|point - center|² / 2), as (point, center)."""
    exponents = points @ centers.T
    exponents -= np.square(points).sum(axis=1, keepdims=True) / 2
    exponents -= np.square(centers).sum(axis=1) / 2
    return np.exp(exponents, out=exponents)
