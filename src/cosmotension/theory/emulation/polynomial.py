"""A Bayesian least-squares polynomial in several variables, which every emulator uses."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations_with_replacement

import numpy as np
from scipy import linalg

from cosmotension.arrays import Array
from cosmotension.theory.emulation.gaussian_process import GaussianProcessSpec, RadialBasis


def list_monomials(variable_count: int, degree: int) -> Array:
    """
    List all terms up to `degree`, as an integer array of shape (term, `degree`).

    A row holds the factors of one term. Variables are numbered from 1, and 0 is the constant.
    """
    return np.array(list(combinations_with_replacement(range(variable_count + 1), degree)))


@dataclass(frozen=True)
class Polynomial:
    """
    A polynomial with a Gaussian posterior on its coefficients.

    center, half_width: The box of the variables that is mapped to [-1, 1].
    terms: The monomials, as `list_monomials` writes them.
    coefficients: Of shape (feature, output). The features are the terms, then the radial basis.
    inverse_root: R⁻¹, such that R⁻¹ R⁻ᵀ is the coefficients' covariance for unit noise.
    radial_basis: The basis of a Gaussian process that is added to the polynomial, if any.
    """

    center: Array
    half_width: Array
    terms: Array
    coefficients: Array
    inverse_root: Array
    radial_basis: RadialBasis | None = None

    @classmethod
    def fit(
        cls,
        x: Array,
        y: Array,
        terms: Array,
        region: Array | None = None,
        weights: Array | float = 1.0,
        prior_stds: Array | float = np.inf,
        gaussian_process: GaussianProcessSpec | None = None,
    ) -> Polynomial:
        """
        Fit `terms` to the outputs `y`, (point, output), at the points `x`, (point, variable).

        region: Points whose bounding box is mapped to [-1, 1]; by default `x`.
        weights: The inverse noise standard deviation of each point.
        prior_stds: The width of each coefficient's normal prior, which regularizes a fit with fewer
            points than terms.
        gaussian_process: Describes a Gaussian process to fit together with the terms.
        """
        region = x if region is None else region
        low, high = np.nanmin(region, axis=0), np.nanmax(region, axis=0)
        center, half_width = (high + low) / 2, np.where(high > low, (high - low) / 2, 1)
        weights = np.reshape(weights, (-1, 1))
        unit_x, prior_root = (x - center) / half_width, np.eye(len(terms)) / prior_stds
        basis, radial_basis = weights * _evaluate_monomials(unit_x, terms), None
        if gaussian_process:
            unit_region = (gaussian_process.region - center) / half_width
            radial_basis = gaussian_process.fit_radial_basis(
                unit_x, weights, basis * prior_stds, unit_region
            )
            basis = np.hstack([basis, weights * radial_basis.evaluate(unit_x)])
            radial_root = radial_basis.precision_root / gaussian_process.signal_std
            prior_root = linalg.block_diag(prior_root, radial_root)
        q, r = np.linalg.qr(np.vstack([basis, prior_root]))
        inverse_root = np.linalg.inv(r)
        coefficients = inverse_root @ (q[: len(x)].T @ (weights * y))
        return cls(center, half_width, terms, coefficients, inverse_root, radial_basis)

    def drop_last_variable(self) -> Polynomial:
        """Return the polynomial in the other variables, with the last one fixed at its center."""
        dropped = np.flatnonzero((self.terms == len(self.center)).any(axis=1))
        return Polynomial(
            self.center[:-1],
            self.half_width[:-1],
            np.delete(self.terms, dropped, axis=0),
            np.delete(self.coefficients, dropped, axis=0),
            np.delete(self.inverse_root, dropped, axis=0),
            self.radial_basis,
        )

    def recenter(self, x: Array, y: Array, prior_std: float) -> Polynomial:
        """
        Return a quadratic about `x[0]` with this polynomial's quadratic coefficients.

        Its constant and linear terms are fitted to `y` at `x`, each with a prior of `prior_std`.
        """
        is_quadratic = np.count_nonzero(self.terms, axis=1) == 2
        quadratic_terms = self.terms[is_quadratic, -2:]
        curvature = self.coefficients[: len(self.terms)][is_quadratic]
        unit_x, linear_terms = (x - x[0]) / self.half_width, list_monomials(x.shape[1], 1)
        remainder = y - _evaluate_monomials(unit_x, quadratic_terms) @ curvature
        unit_box = np.outer([-1, 1], np.ones(x.shape[1]))
        plane = Polynomial.fit(unit_x, remainder, linear_terms, unit_box, prior_stds=prior_std)
        return Polynomial(
            x[0],
            self.half_width,
            np.vstack([np.pad(linear_terms, ((0, 0), (1, 0))), quadratic_terms]),
            np.vstack([plane.coefficients, curvature]),
            np.pad(plane.inverse_root, ((0, len(quadratic_terms)), (0, 0))),
        )

    def condition_on_point(
        self, basis: Array, residual: Array, noise_variance: float
    ) -> Polynomial:
        """
        Return the Kalman update by one point, whose noise has `noise_variance`.

        `basis` has its features, and `residual` its outputs minus their prediction.
        """
        loadings = basis @ self.inverse_root
        variance, direction = loadings @ loadings, self.inverse_root @ loadings
        total_variance = variance + noise_variance
        shrinkage = (1 - np.sqrt(noise_variance / total_variance)) / variance
        return replace(
            self,
            coefficients=self.coefficients + np.outer(direction / total_variance, residual),
            inverse_root=self.inverse_root - shrinkage * np.outer(direction, loadings),
        )

    def scale_to_unit_box(self, x: Array) -> Array:
        """Return `x` in the coordinates in which the polynomial's region is [-1, 1]."""
        return (x - self.center) / self.half_width

    def compute_basis(self, x: Array) -> Array:
        """Return the features at the points `x`, as (point, feature)."""
        unit_x = self.scale_to_unit_box(x)
        basis = _evaluate_monomials(unit_x, self.terms)
        if self.radial_basis:
            return np.hstack([basis, self.radial_basis.evaluate(unit_x)])
        return basis

    def compute_leverage(self, x: Array) -> Array:
        """Return the prediction variance at `x` for unit noise: at most 1 at a training point."""
        return np.sum((self.compute_basis(x) @ self.inverse_root) ** 2, axis=1)

    def select_by_leverage(
        self, candidates: Array, max_leverage: float, max_count: int, existing: Array
    ) -> list[int]:
        """
        Select up to `max_count` rows of `candidates`, until none exceeds `max_leverage`.

        Each step takes the row of the largest leverage, conditioned on the rows selected before it
        and on the points `existing`.
        """
        loadings = self.compute_basis(np.vstack([existing, candidates])) @ self.inverse_root
        selected = []
        for step in range(len(existing) + max_count):
            variances = np.square(loadings).sum(axis=1)
            row = step
            if step >= len(existing):
                row = int(variances.argmax())
                if variances[row] <= max_leverage:
                    break
                selected.append(row - len(existing))
            shrinkage = (1 - (1 + variances[row]) ** -0.5) / variances[row]
            loadings = loadings - shrinkage * np.outer(loadings @ loadings[row], loadings[row])
        return selected

    def __call__(self, x: Array) -> Array:
        """Return the prediction at the points `x`, as (point, output)."""
        return self.compute_basis(x) @ self.coefficients


def _evaluate_monomials(x: Array, terms: Array) -> Array:
    """Return the value of each term at each row of `x`, as (point, term)."""
    factors = np.vstack([np.ones(len(x)), x.T])
    return reduce(np.multiply, (factors[column] for column in terms.T)).T
