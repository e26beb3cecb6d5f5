"""A covariance C = L Lᵀ, stored as its Cholesky factor L. W = L⁻¹ whitens: W C Wᵀ = I."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import linalg

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError

_MIN_RELATIVE_PIVOT = 1e-7  # Lᵢᵢ / √Cᵢᵢ, below which C counts as singular


@dataclass(frozen=True)
class Whitener:
    """The factor L, as a lower triangular matrix, or as its diagonal if C is diagonal.

    Array arguments have one row for each data point. P = C⁻¹ is the precision matrix, r a residual
    vector, and g the group of `rows`.
    """

    factor: Array
    _precision_factor_cache: dict[object, Array] = field(
        default_factory=dict, init=False, repr=False
    )

    @classmethod
    def from_covariance(cls, covariance: Array, rows: Array, where: str) -> Whitener:
        """Factor `rows` of `covariance`, a matrix or variances. `where` prefixes an error."""
        if covariance.ndim == 1:
            return cls(np.sqrt(covariance[rows]))
        matrix = covariance[np.ix_(rows, rows)].astype(float, copy=False).T  # Fortran order
        errors = np.sqrt(np.diag(matrix))
        if np.count_nonzero(matrix) == len(matrix):
            return cls(errors)
        factor, failed_row = linalg.lapack.dpotrf(matrix, lower=True, overwrite_a=True)
        if not failed_row and (is_singular := np.diag(factor) < _MIN_RELATIVE_PIVOT * errors).any():
            failed_row = is_singular.argmax() + 1
        if failed_row:
            raise InputError(
                f"{where}: the covariance is not positive definite, from row "
                f"{rows[failed_row - 1] + 1} on. Check that no point is listed twice. If a table's "
                "`covariance` lacks the statistical errors, set `covariance_is: systematics`."
            )
        return cls(factor)

    @property
    def is_diagonal(self) -> bool:
        return self.factor.ndim == 1

    @property
    def log_det(self) -> float:
        """ln |C|."""
        return 2 * np.log(self.factor if self.is_diagonal else np.diag(self.factor)).sum()

    def compute_covariance(self) -> Array:
        """Return C = L Lᵀ, or the variances if C is diagonal."""
        return self.factor**2 if self.is_diagonal else self.factor @ self.factor.T

    def whiten(self, x: Array) -> Array:
        """Return W x."""
        return self._solve_triangular(x, "N")

    def unwhiten(self, whitened: Array) -> Array:
        """Return L x, which maps noise of unit covariance to noise of covariance C."""
        return (self.factor * whitened.T).T if self.is_diagonal else self.factor @ whitened

    def apply_whitening_transpose(self, whitened: Array) -> Array:
        """Return Wᵀ x, which is P r for x = W r."""
        return self._solve_triangular(whitened, "T")

    def compute_weighted_sum_std(self, weights: Array) -> float:
        """Return √(wᵀ C w), the standard deviation of the sum of the points with `weights` w."""
        loadings = weights * self.factor if self.is_diagonal else weights @ self.factor
        return float(np.linalg.norm(loadings))

    def compute_conditional_residuals(self, rows: Array, whitened: Array) -> tuple[Array, float]:
        """Return the whitened residuals of `rows` given all other rows, and ln |Cov(g | others)|.

        For `whitened` = W r, these are P_gg^(-1/2) (P r)_g and -ln |P_gg|.
        """
        if self.is_diagonal:
            return whitened[rows], 2 * np.log(self.factor[rows]).sum()
        return _condition_dense(*self._factor_group_precision(rows), whitened)

    def compute_leave_one_out_residuals(self, whitened: Array) -> Array:
        """Return (P r)ᵢ / √Pᵢᵢ, the whitened residual of each row given all other rows."""
        if self.is_diagonal:
            return whitened
        precision_diagonal = np.einsum("ij,ij->j", self._inverse, self._inverse)
        return self.apply_whitening_transpose(whitened) / np.sqrt(precision_diagonal)[:, None]

    def compute_conditional_loadings(self, rows: Array, combinations: Array) -> Array:
        """Return B such that Bᵀ u = `combinations`ᵀ e.

        e are the residuals of `rows` given all other rows, and u are the same residuals as
        `compute_conditional_residuals` whitens them.
        """
        if self.is_diagonal:
            return combinations * self.factor[rows, None]
        _, precision_factor = self._factor_group_precision(rows)
        return linalg.solve_triangular(precision_factor, combinations, lower=True)

    def project_out_rows(self, rows: Array, whitened: Array) -> tuple[Array, float]:
        """Return `whitened` with `rows` projected out, and the decrease of ln |C|."""
        if self.is_diagonal:
            projected = whitened.copy()
            projected[rows] = 0
            return projected, self.compute_conditional_residuals(rows, whitened)[1]
        columns, precision_factor = self._factor_group_precision(rows)
        conditional, log_det = _condition_dense(columns, precision_factor, whitened)
        projection = columns @ linalg.solve_triangular(precision_factor.T, conditional)
        return whitened - projection, log_det

    def _solve_triangular(self, x: Array, transpose: str) -> Array:
        if self.is_diagonal:
            return (x.T / self.factor).T
        return linalg.solve_triangular(self.factor, x, transpose, lower=True, check_finite=False)

    @cached_property
    def _inverse(self) -> Array:
        """W. It costs as much as the factorization, and only conditioning needs it."""
        return invert_triangular(self.factor)

    def _factor_group_precision(self, rows: Array) -> tuple[Array, Array]:
        """Return W[:, rows] and the Cholesky factor of P_gg. The latest factor is cached."""
        columns, key = self._inverse[:, rows], tuple(rows.tolist())
        cache = self._precision_factor_cache
        if key not in cache:
            cache.clear()
            cache[key] = np.linalg.cholesky(columns.T @ columns)
        return columns, cache[key]


def invert_triangular(matrix: Array) -> Array:
    """Return the inverse of a lower triangular `matrix`. A vector stands for a diagonal matrix."""
    return 1 / matrix if matrix.ndim == 1 else linalg.lapack.dtrtri(matrix, lower=True)[0]


def _condition_dense(
    columns: Array, precision_factor: Array, whitened: Array
) -> tuple[Array, float]:
    """Return the conditional residuals of `whitened` = W r, and -ln |P_gg|.

    `columns` is W[:, g], and `precision_factor` is the Cholesky factor of P_gg.
    """
    conditional = linalg.solve_triangular(precision_factor, columns.T @ whitened, lower=True)
    return conditional, -2 * np.log(np.diag(precision_factor)).sum()
