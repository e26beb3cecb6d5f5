"""One least-squares fit of a tension problem: the joint fit, one side's, or the duplicated fit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cosmotension.arrays import Array
from cosmotension.likelihoods.batching import evaluate_in_chunks, stack_columns
from cosmotension.likelihoods.component import to_stacked_deviances
from cosmotension.likelihoods.prior import COPY_SUFFIX, Prior
from cosmotension.likelihoods.protocols import SimulationComponent
from cosmotension.optimize.multistart import (
    LeastSquaresObjective,
    MultistartResult,
    MultistartSettings,
    run_multistart,
)
from cosmotension.optimize.rank import compute_tangent_basis
from cosmotension.parameters import Normal

_START_COUNT = 12


@dataclass(frozen=True, eq=False)
class LeastSquaresProblem:
    """A least-squares fit to some components of a likelihood, and to its normal priors.

    prior: The prior of the fitted parameters. Points `x` have a column for each.
    components: The fitted components, by their index in the joint likelihood.
    compute_features: A function from points to the features of each of `components`.
    joint_best: The joint best fit, in these parameters.
    nonlinear_columns: The parameters along which there may be several minima.
    warm_starts: The optima of related fits.
    search_settings: The settings of the multistart search.
    shared_parameters: The parameters of which each side has a copy. Each copy takes half of a
        normal prior's χ², so that equal copies have the penalty of the one joint parameter.
    """

    prior: Prior
    components: dict[int, SimulationComponent]
    compute_features: Callable[[Array], list[Array]]
    joint_best: Array
    nonlinear_columns: list[int]
    warm_starts: Array
    search_settings: MultistartSettings
    shared_parameters: frozenset[str] = frozenset()

    def compute_residuals(self, x: Array) -> Array:
        """Return a vector for each point, whose squared norm is χ² with the normal priors."""
        return self.to_deviance(self.compute_linear_residuals(x))

    def compute_linear_residuals(self, x: Array) -> Array:
        """Return the residuals that are linear in the data, followed by the priors' pulls."""

        def compute_chunk(chunk: Array) -> Array:
            pairs = zip(self.components.values(), self.compute_features(chunk), strict=True)
            data = [component.compute_linear_residuals(features) for component, features in pairs]
            return stack_columns([*data, self.prior.compute_pulls(chunk) * self.pull_weights])

        return evaluate_in_chunks(compute_chunk, x)

    def to_deviance(self, linear_residuals: Array) -> Array:
        return to_stacked_deviances(self.components.values(), linear_residuals)

    @cached_property
    def normal_prior_names(self) -> list[str]:
        """The parameter of each pull at the end of the residuals, without its copy suffix."""
        return [
            name.removesuffix(COPY_SUFFIX)
            for name, distribution in self.prior.distributions.items()
            if isinstance(distribution, Normal)
        ]

    @cached_property
    def pull_weights(self) -> Array:
        shared = self.shared_parameters
        return np.array([0.5**0.5 if name in shared else 1.0 for name in self.normal_prior_names])

    @cached_property
    def objective(self) -> LeastSquaresObjective:
        """The objective of the search. With an emulator, only nonlinear columns start at random."""
        fixed_start_values = {}
        if any(component.block.requirements.is_emulated for component in self.components.values()):
            fixed_start_values = {
                column: value
                for column, value in enumerate(self.joint_best)
                if column not in self.nonlinear_columns
            }
        return LeastSquaresObjective(
            self.prior, self.compute_residuals, self.nonlinear_columns, fixed_start_values
        )

    @cached_property
    def starts(self) -> Array:
        """The joint best fit, then copies of it whose nonlinear columns are prior draws."""
        columns = self.nonlinear_columns
        starts = np.tile(self.joint_best, (_START_COUNT if columns else 1, 1))
        draws = self.prior.draw_samples(_START_COUNT, np.random.default_rng(0))
        starts[1:, columns] = draws[1 : len(starts), columns]
        return starts

    @cached_property
    def search_result(self) -> MultistartResult:
        return run_multistart(self.objective, self.starts, self.search_settings, self.warm_starts)

    @property
    def best(self) -> Array:
        return self.search_result.best

    @property
    def min_chi2(self) -> float:
        return float(self.search_result.chi2.min())

    @property
    def rank(self) -> int:
        """The number of directions that the data and the normal priors constrain."""
        return len(self._tangent_basis)

    @property
    def shared_prior_rank(self) -> float:
        """The part of `rank` that is due to the shared normal priors rather than the data."""
        basis = self._tangent_basis
        pulls = basis[:, basis.shape[1] - len(self.normal_prior_names) :]
        return float(np.square(pulls[:, self.pull_weights < 1]).sum())

    @cached_property
    def _tangent_basis(self) -> Array:
        """Orthonormal rows that span the Jacobian of the residuals at the joint best fit."""
        return compute_tangent_basis(self.compute_linear_residuals, self.joint_best, self.prior)
