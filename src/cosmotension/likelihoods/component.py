"""
The built-in components, which implement every protocol in `protocols`.

The prediction is linear in a few features, and so are the whitened differences from the data.
For a Gaussian these linear residuals are the residuals. A tabulated likelihood transforms them
into signed deviances, which least squares minimizes in the same way.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.observable import LinearPrediction
from cosmotension.likelihoods.noise_models import compute_gaussian_log_density
from cosmotension.likelihoods.prior import Prior
from cosmotension.likelihoods.protocols import SimulationComponent
from cosmotension.theory.cosmology import CosmologyBatch

_LOO_CHUNK_SIZE = 64  # data points
_MIN_OFFSET_NORM = 1e-8  # of a unit offset, after the excluded rows are projected out


@dataclass(frozen=True, eq=False)
class WhitenedComponent(ABC):
    """
    A block's likelihood in terms of W, with WᵀW = C⁻¹. `protocols` documents the methods.

    whitened_matrix: W [design | value - constant], so that the whitened differences are
        `whitened_matrix @ [-features, 1]`.
    unprojected: The component before `excluded_rows` and `offset_directions` were projected out.
    """

    block: Block
    prediction: LinearPrediction
    whitened_matrix: Array
    row_count: int
    log_det: float
    unprojected: WhitenedComponent | None = None
    excluded_rows: Array | None = None
    offset_directions: tuple[Array, ...] = ()

    @classmethod
    def from_block(cls, block: Block, prediction: LinearPrediction) -> Self:
        matrix = np.column_stack([prediction.design, block.values - prediction.constant])
        whitener = block.whitener
        return cls(block, prediction, whitener.whiten(matrix), len(matrix), whitener.log_det)

    @property
    @abstractmethod
    def reduced_matrix(self) -> Array:
        """A matrix like `whitened_matrix`, with the fewest rows that give the same χ²."""

    @abstractmethod
    def to_deviance(self, linear_residuals: Array) -> Array: ...

    @abstractmethod
    def draw_noise(self, count: int, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def compute_conditional_residuals(
        self, rows: Array, features: Array
    ) -> tuple[Array, float]: ...

    @abstractmethod
    def project_conditional_residuals(
        self, rows: Array, loadings: Array, features: Array
    ) -> Array: ...

    @abstractmethod
    def iterate_loo_residuals(self, features: Array) -> Iterator[Array]: ...

    @property
    def residual_count(self) -> int:
        return len(self.reduced_matrix)

    @property
    def feature_count(self) -> int:
        return self.whitened_matrix.shape[1] - 1

    @property
    def whitened_design(self) -> Array:
        return self.whitened_matrix[:, :-1]

    @property
    def is_gaussian(self) -> bool:
        return not self.block.non_gaussian_rows

    def log_likelihood(self, cosmology: CosmologyBatch) -> Array:
        chi2 = np.square(self.compute_residuals(cosmology)).sum(axis=1)
        return compute_gaussian_log_density(chi2, self.row_count) - self.log_det / 2

    def predict(self, cosmology: CosmologyBatch) -> Array:
        return self.prediction(cosmology)

    def compute_features(self, cosmology: CosmologyBatch) -> Array:
        return self.prediction.features(cosmology)

    def compute_linear_residuals(self, features: Array) -> Array:
        return apply_residual_matrix(self.reduced_matrix, features)

    def compute_residuals(self, cosmology: CosmologyBatch) -> Array:
        return self.to_deviance(self.compute_linear_residuals(self.compute_features(cosmology)))

    def compute_point_residuals(self, cosmology: CosmologyBatch) -> Array:
        return self._compute_unreduced_residuals(self.compute_features(cosmology))

    def compute_chi2_contributions(self, features: Array, reference_features: Array) -> Array:
        """Return qᵢ = [C⁻¹ (d - d′)]ᵢ (d + d′)ᵢ, for the differences d and d′ from the data."""
        residuals = self._compute_unreduced_residuals(features)[0]
        reference = self._compute_unreduced_residuals(reference_features)[0]
        weighted_change = self.block.whitener.apply_whitening_transpose(residuals - reference)
        return weighted_change * self.block.whitener.unwhiten(residuals + reference)

    def temper(self, beta: float) -> Self:
        return replace(self, whitened_matrix=beta**0.5 * self.whitened_matrix)

    def split_features(self, mask: Array) -> Self:
        original = self.prediction
        design = np.hstack([original.design * mask[:, None], original.design * ~mask[:, None]])
        prediction = LinearPrediction(
            original.constant, design, lambda cosmology: np.tile(original.features(cosmology), 2)
        )
        return self.from_block(self.block, prediction)

    def exclude_rows(self, rows: Array) -> Self:
        """Project the `rows` out, which needs no new factorization of C."""
        if self.excluded_rows is not None:
            rows = np.union1d(self.excluded_rows, rows)
        return self._project_out(rows, self.offset_directions)

    def profile_offset(self, direction: Array) -> Self:
        """Project out `direction`, which is whitened with all rows of the block."""
        if direction[list(self.block.non_gaussian_rows)].any():
            raise ValueError(f"`direction` must be 0 at non-Gaussian rows of '{self.block.name}'")
        return self._project_out(self.excluded_rows, (*self.offset_directions, direction))

    def _compute_unreduced_residuals(self, features: Array) -> Array:
        return self.to_deviance(apply_residual_matrix(self.whitened_matrix, features))

    def _project_out(self, rows: Array | None, directions: tuple[Array, ...]) -> Self:
        """Apply all projections to the unprojected component, because they do not commute."""
        original = self.unprojected or self
        matrix, row_count, log_det = original.whitened_matrix, original.row_count, original.log_det
        if directions:
            unit_vectors = [direction / np.linalg.norm(direction) for direction in directions]
            matrix = np.column_stack([matrix, *unit_vectors])
        if rows is not None:
            matrix, conditional_log_det = self.block.whitener.project_out_rows(rows, matrix)
            row_count, log_det = row_count - len(rows), log_det - conditional_log_det
        if directions:
            matrix, projected_directions = np.hsplit(matrix, [-len(directions)])
            basis, singular_values, _ = np.linalg.svd(projected_directions, full_matrices=False)
            basis = basis[:, singular_values > _MIN_OFFSET_NORM]
            matrix = matrix - basis @ (basis.T @ matrix)
        return type(self)(
            self.block, self.prediction, matrix, row_count, log_det, original, rows, directions
        )


class GaussianComponent(WhitenedComponent):
    """Gaussian errors. A QR factorization leaves at most `feature_count` + 1 residuals."""

    @cached_property
    def reduced_matrix(self) -> Array:
        return compute_triangular_factor(self.whitened_matrix)

    def to_deviance(self, linear_residuals: Array) -> Array:
        return linear_residuals

    def draw_noise(self, count: int, rng: np.random.Generator) -> Array:
        return rng.standard_normal((count, self.residual_count))

    def compute_conditional_residuals(self, rows: Array, features: Array) -> tuple[Array, float]:
        whitener = self.block.whitener
        matrix, log_det = whitener.compute_conditional_residuals(rows, self.whitened_matrix)
        if len(matrix) > matrix.shape[1]:
            matrix = compute_triangular_factor(matrix)
        return apply_residual_matrix(matrix, features), log_det

    def project_conditional_residuals(self, rows: Array, loadings: Array, features: Array) -> Array:
        matrix, _ = self.block.whitener.compute_conditional_residuals(rows, self.whitened_matrix)
        return apply_residual_matrix(loadings.T @ matrix, features)

    def iterate_loo_residuals(self, features: Array) -> Iterator[Array]:
        matrix = self.block.whitener.compute_leave_one_out_residuals(self.whitened_matrix)
        for start in range(0, len(matrix), _LOO_CHUNK_SIZE):
            yield apply_residual_matrix(matrix[start : start + _LOO_CHUNK_SIZE], features)


class TabulatedComponent(WhitenedComponent):
    """Independent data points, of which some have a tabulated likelihood or asymmetric errors."""

    @property
    def reduced_matrix(self) -> Array:
        return self.whitened_matrix

    def with_flat_tails(self) -> Self:
        """Return the component with each table constant, and not zero, beyond its bounds."""
        tables = {row: table.flat_tailed_copy for row, table in self.block.row_likelihoods.items()}
        return replace(self, block=replace(self.block, row_likelihoods=tables))

    def to_deviance(self, linear_residuals: Array) -> Array:
        deviances = linear_residuals.copy()
        for index, table in self.block.non_gaussian_rows.items():
            deviances[:, index] = table(linear_residuals[:, index])
        return deviances

    def draw_noise(self, count: int, rng: np.random.Generator) -> Array:
        noise = rng.standard_normal((count, self.residual_count))
        for index, table in self.block.non_gaussian_rows.items():
            noise[:, index] = table.draw_pulls(count, rng)
        return noise

    def compute_conditional_residuals(self, rows: Array, features: Array) -> tuple[Array, float]:
        _, log_det = self.block.whitener.compute_conditional_residuals(rows, self.whitened_matrix)
        return self._compute_unreduced_residuals(features)[:, rows], log_det

    def project_conditional_residuals(self, rows: Array, loadings: Array, features: Array) -> Array:
        return self.compute_linear_residuals(features)[:, rows] @ loadings

    def iterate_loo_residuals(self, features: Array) -> Iterator[Array]:
        yield self._compute_unreduced_residuals(features)


def build_component(block: Block, prior: Prior, prior_samples: CosmologyBatch) -> WhitenedComponent:
    """Build the component of `block`, with a linear model valid at `prior_samples` of `prior`."""
    component_type = TabulatedComponent if block.non_gaussian_rows else GaussianComponent
    with np.errstate(all="ignore"):
        component = component_type.from_block(block, block.build_linear_model(prior_samples))
    return _normalize_as_prior(component, prior) if block.is_prior else component


def _normalize_as_prior(component: WhitenedComponent, prior: Prior) -> WhitenedComponent:
    """Rescale `component`, so that its product with its parameters' flat priors is normalized."""
    block = component.block
    names = block.table["parameter"].tolist()
    log_volume = sum(np.log(np.ptp(prior.ranges.get(name, (0, 1)))) for name in names)
    log_det = component.log_det - 2 * log_volume
    if fixed_rows := [row for row, name in enumerate(names) if name in prior.fixed]:
        root = block.whitener.unwhiten(np.eye(len(names)))[fixed_rows]
        differences = block.values[fixed_rows] - [prior.fixed[names[row]] for row in fixed_rows]
        log_det -= np.linalg.slogdet(2 * np.pi * root @ root.T)[1]
        log_det -= differences @ np.linalg.solve(root @ root.T, differences)
    return replace(component, log_det=log_det)


def to_stacked_deviances(
    components: Collection[SimulationComponent], linear_residuals: Array
) -> Array:
    """Apply each component's `to_deviance` to its columns. Any further columns are unchanged."""
    if all(component.is_gaussian for component in components):
        return linear_residuals
    boundaries = np.cumsum([component.residual_count for component in components])
    *segments, remainder = np.hsplit(linear_residuals, boundaries)
    pairs = zip(components, segments, strict=True)
    return np.hstack([*(component.to_deviance(segment) for component, segment in pairs), remainder])


def compute_triangular_factor(matrix: Array) -> Array:
    """Return R of the QR factorization: |R v| = |matrix v|, with no more rows than columns."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def apply_residual_matrix(matrix: Array, features: Array) -> Array:
    """Return `matrix @ [-f, 1]` for each row f of `features`."""
    return matrix[:, -1] - features @ matrix[:, :-1].T
