"""The tension statistic Q = χ²_min(joint) - χ²_min(separate).

The joint fit has one set of parameters for two data sets, and the separate fit a copy for each.
Both use the joint covariance, and include the χ² of the normal priors.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.pooling import build_pooled_theory
from cosmotension.fitting.refinement import Optimum, locate_optimum, optimize_with_validation
from cosmotension.likelihoods.joint import Likelihood, may_be_multimodal
from cosmotension.likelihoods.prior import COPY_SUFFIX, Prior
from cosmotension.likelihoods.prior_selection import build_prior
from cosmotension.likelihoods.protocols import SimulationComponent
from cosmotension.optimize.multistart import (
    EXHAUSTIVE_SEARCH,
    LOCAL_SEARCH,
    SMOOTH_SEARCH,
    WARM_START_SEARCH,
    MultistartSettings,
)
from cosmotension.statistics.duplication import (
    compute_split_features,
    cross_warm_starts,
    duplicate_prior,
    split_copies,
)
from cosmotension.statistics.least_squares_problem import LeastSquaresProblem
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.theory import Theory

type NamedValues = dict[str, Array]

_MAX_WARM_STARTS = 64  # optima that are reused from each fit


class NoSharedConstraintError(InputError):
    """Two data sets constrain no combination of parameters in common."""


@dataclass(frozen=True, eq=False)
class TensionProblem:
    """The joint and the separate fits of two data sets, from which Q follows.

    a, b: The two sides. A constraint that both carry counts once, and its parameters are tied.
    likelihood: The joint likelihood. A block with rows on both sides has duplicated features.
    start: The starting point of the joint fit.
    warm_starts: The optima of related fits, from which every fit also starts.
    multimodal_settings: The search settings of any fit that may be multimodal.
    free_offsets: The component index and whitened direction of each profiled offset.
    """

    a: Dataset
    b: Dataset
    likelihood: Likelihood
    start: Array
    warm_starts: tuple[NamedValues, ...] = ()
    multimodal_settings: MultistartSettings = EXHAUSTIVE_SEARCH
    free_offsets: tuple[tuple[int, Array], ...] = ()

    @classmethod
    def from_likelihood(
        cls, a: Dataset, b: Dataset, joint: Likelihood, start: Array
    ) -> TensionProblem:
        """Compare `a` and `b`, whose `joint` likelihood is to be fitted from the point `start`."""
        for index, component in enumerate(joint.require_simulation("A tension")):
            is_in_a = component.block.table["dataset"].isin(a.member_names).to_numpy()
            if is_in_a.any() and not is_in_a.all():
                joint = joint.with_component(index, component.split_features(is_in_a))
        return cls(a, b, joint, start)

    @classmethod
    def from_fits(cls, a: Fit, b: Fit, joint: Fit) -> TensionProblem:
        """Compare the data of `a` and `b`, reusing their optima and those of the `joint` fit."""
        fits = (a, b, joint)
        for fit in fits:
            require_gaussian_noise(fit)
        likelihood = joint.likelihood.with_theory(build_pooled_theory(*fits))
        problem = cls.from_likelihood(a.dataset, b.dataset, likelihood, joint.best)
        warm_starts = tuple(fit.likelihood.prior.to_named_values(fit.optima) for fit in fits)
        problem = replace(problem, warm_starts=warm_starts)
        if problem.is_independent and all(fit.likelihood.known_optima is not None for fit in fits):
            problem = replace(problem, multimodal_settings=WARM_START_SEARCH)
        return problem.validate_optima()

    @property
    def q(self) -> float:
        """Q = χ²_min(joint) - χ²_min(separate), which is at least 0."""
        residuals = self.likelihood.compute_penalized_residuals(self.best[None])
        joint_chi2 = float(np.square(residuals).sum())
        return max(joint_chi2 - sum(side.min_chi2 for side in self.separate), 0.0)

    @property
    def dof(self) -> int:
        """rank(separate) - rank(joint), which is the mean of Q for a linear model.

        Two copies that a normal prior constrains cannot differ. A partial constraint counts in
        part, so the difference is rounded.
        """
        separate_rank = sum(side.rank - side.shared_prior_rank / 2 for side in self.separate)
        dof = separate_rank - self.joint.rank
        return max(round(dof), int(dof > 0.01))

    @property
    def rank_a(self) -> int:
        """The number of directions that side `a` constrains."""
        return self._build_side_problem(self.a, build_prior(self.a, self.likelihood.theory)).rank

    @property
    def is_independent(self) -> bool:
        return _get_sources(self.a).isdisjoint(_get_sources(self.b))

    @property
    def is_expensive(self) -> bool:
        """A refit of cosmic shear takes about a hundred times as long as one of distances."""
        return self.likelihood.dataset.requirements.power

    @cached_property
    def best(self) -> Array:
        """The joint best fit."""
        return self._build_joint_problem(self.start).best

    @cached_property
    def joint(self) -> LeastSquaresProblem:
        return self._build_joint_problem(self.best)

    @cached_property
    def separate(self) -> list[LeastSquaresProblem]:
        """One fit for each independent side, or a single fit with duplicated parameters."""
        prior_a, prior_b = (build_prior(side, self.likelihood.theory) for side in (self.a, self.b))
        if not self.is_independent:
            return [self._build_duplicated_problem(prior_a, prior_b)]
        shared = frozenset(prior_a.names) & frozenset(prior_b.names)
        return [
            self._build_side_problem(self.a, prior_a, shared),
            self._build_side_problem(self.b, prior_b, shared),
        ]

    def exclude_rows(self, component_index: int, rows: Array) -> TensionProblem:
        return self._with_likelihood(self.likelihood.exclude_rows(component_index, rows))

    def with_free_offset(self, component_index: int, direction: Array) -> TensionProblem:
        """Return a copy whose fits all profile an offset along a whitened `direction`."""
        problem = self._with_likelihood(self.likelihood.profile_offset(component_index, direction))
        return replace(problem, free_offsets=(*self.free_offsets, (component_index, direction)))

    def validate_optima(self) -> TensionProblem:
        """Return the problem under emulators that are validated at each of its best fits."""
        return optimize_with_validation(
            self.likelihood.theory, self._with_theory, TensionProblem._list_optima
        )

    def require_shared_constraint(self) -> None:
        if self.dof < 1:
            raise NoSharedConstraintError(
                f"'{self.a.name}' and '{self.b.name}' have nothing to compare in "
                f"{self.likelihood.theory.model.name}: no combination of parameters is "
                "constrained by both. Join one of them to data that links them, such as bbn."
            )

    def convert_points(
        self, x: Array, source: LeastSquaresProblem, target: LeastSquaresProblem
    ) -> Array:
        """Convert the points `x` from the parameters of the fit `source` to those of `target`."""
        return self._to_points(source.prior.to_named_values(x), target.prior, self.best)

    def _list_optima(self) -> list[Optimum]:
        """Return the joint best fit, and the separate ones that depend on an emulator."""
        optima = [locate_optimum(self.likelihood, self.best)]
        for side in self.separate:
            blocks = [component.block for component in side.components.values()]
            if any(block.requirements.is_emulated for block in blocks):
                for values in split_copies(side.prior.to_named_values(side.best)):
                    optima.append(Optimum(self._create_cosmology(values).values, blocks))
        return optima

    def _with_theory(self, theory: Theory) -> TensionProblem:
        """Rebuild the likelihood under `theory`, with the same exclusions and free offsets."""
        if theory is self.likelihood.theory:
            return self
        full = replace(self.likelihood, excluded_rows=()).with_theory(theory)
        likelihood = TensionProblem.from_likelihood(self.a, self.b, full, self.start).likelihood
        for index, rows in self.likelihood.excluded_rows:
            likelihood = likelihood.exclude_rows(index, rows)
        for index, direction in self.free_offsets:
            likelihood = likelihood.profile_offset(index, direction)
        return replace(self, likelihood=likelihood)

    def _with_likelihood(self, likelihood: Likelihood) -> TensionProblem:
        """Return the problem of a similar `likelihood`, warm-started from this one's optima."""
        return replace(
            self,
            likelihood=likelihood,
            start=self.best,
            warm_starts=(*self.warm_starts, *self._separate_optima),
            multimodal_settings=WARM_START_SEARCH,
        )

    @cached_property
    def _separate_optima(self) -> list[NamedValues]:
        optima = []
        for side in self.separate:
            points = side.search_result.optima[:_MAX_WARM_STARTS]
            optima += split_copies(side.prior.to_named_values(points))
        return optima

    def _build_joint_problem(self, joint_best: Array) -> LeastSquaresProblem:
        def compute_features(x: Array) -> list[Array]:
            return self.likelihood.compute_features(self.likelihood.create_cosmology(x))

        components = dict(enumerate(self.likelihood.require_simulation()))
        return self._build_problem(self.likelihood.prior, components, compute_features, joint_best)

    def _build_side_problem(
        self, side: Dataset, prior: Prior, shared: frozenset[str] = frozenset()
    ) -> LeastSquaresProblem:
        """Return the fit to `side` under `prior`. The other side also fits the `shared` names."""
        components = {
            index: component
            for index, component in self.joint.components.items()
            if component.block.source in _get_sources(side)
        }

        def compute_features(x: Array) -> list[Array]:
            cosmology = self._create_cosmology(prior.to_named_values(x))
            return [component.compute_features(cosmology) for component in components.values()]

        return self._build_problem(prior, components, compute_features, self.best, shared)

    def _build_duplicated_problem(self, prior_a: Prior, prior_b: Prior) -> LeastSquaresProblem:
        """Return the fit to all the data in which each side has its own copy of the parameters."""
        sources_a, sources_b = _get_sources(self.a), _get_sources(self.b)
        components = self.joint.components
        common_constraints = [
            component.block
            for component in components.values()
            if component.block.auxiliary and component.block.source in sources_a & sources_b
        ]
        tied = {name for block in common_constraints for name in block.dependencies}
        prior = duplicate_prior(prior_a, prior_b, tied)

        def compute_features(x: Array) -> list[Array]:
            copies = split_copies(prior.to_named_values(x), tied)
            cosmology_a, cosmology_b = map(self._create_cosmology, copies)
            features = []
            for component in components.values():
                if component.block.source not in sources_b or component.block in common_constraints:
                    features.append(component.compute_features(cosmology_a))
                elif component.block.source not in sources_a:
                    features.append(component.compute_features(cosmology_b))
                else:
                    features.append(compute_split_features(component, cosmology_a, cosmology_b))
            return features

        shared = frozenset(prior_a.names) & (frozenset(prior_b.names) - tied)
        return self._build_problem(prior, components, compute_features, self.best, shared)

    def _build_problem(
        self,
        prior: Prior,
        components: dict[int, SimulationComponent],
        compute_features: Callable[[Array], list[Array]],
        joint_best: Array,
        shared: frozenset[str] = frozenset(),
    ) -> LeastSquaresProblem:
        """Complete a `LeastSquaresProblem` with its nonlinear columns, warm starts and settings.

        `prior`, `components`, `compute_features` and `shared` are its fields. `joint_best` is in
        the joint parameters.
        """
        theory = self.likelihood.theory
        blocks = [component.block for component in components.values()]
        is_emulated = any(block.requirements.is_emulated for block in blocks)
        nonlinear_names = self.likelihood.custom_parameters - set(theory.model.parameters)
        if theory.model.free_parameters and not is_emulated:
            nonlinear_names |= {"Omega_m", *theory.model.free_parameters}
        names = [name.removesuffix(COPY_SUFFIX) for name in prior.names]
        nonlinear = [column for column, name in enumerate(names) if name in nonlinear_names]
        settings = SMOOTH_SEARCH if nonlinear and not is_emulated else LOCAL_SEARCH
        if may_be_multimodal(blocks, theory):
            settings = self.multimodal_settings
            if not (nonlinear or is_emulated):
                nonlinear = list(range(len(prior)))

        best = self._to_points({}, prior, joint_best)
        points = [self._to_points(values, prior, joint_best) for values in self.warm_starts]
        starts = cross_warm_starts(np.vstack([best[:0], *points]), prior, _MAX_WARM_STARTS)
        if is_emulated and not nonlinear:  # a side's optimum may lie outside the emulator's range
            starts = starts[:0]
        starts = prior.clip(starts[np.isfinite(starts).all(axis=1)])
        return LeastSquaresProblem(
            prior, components, compute_features, best[0].copy(), nonlinear, starts, settings, shared
        )

    def _create_cosmology(self, values: NamedValues) -> CosmologyBatch:
        """Return the cosmology at `values`, with the other parameters at the joint best fit."""
        return self.likelihood.create_cosmology(self.best).with_values(**values)

    def _to_points(self, values: NamedValues, prior: Prior, joint_best: Array) -> Array:
        """Arrange `values` as points of `prior`, with missing parameters from `joint_best`.

        Both copies of a duplicated parameter take the first side's value.
        """
        cosmology = self.likelihood.create_cosmology(joint_best[None])
        cosmology = cosmology.with_values(**split_copies(values)[0])
        names = [name.removesuffix(COPY_SUFFIX) for name in prior.names]
        with np.errstate(all="ignore"):
            points = cosmology.stack_columns(*names)
        return np.broadcast_to(points, (cosmology.size, len(prior)))


def require_gaussian_noise(fit: Fit) -> None:
    if (noise_model := fit.likelihood.noise_model) != "gaussian":
        raise InputError(
            f"The tension statistics assume Gaussian scatter, and '{fit.dataset.name}' was "
            f"fitted with '{noise_model}'. Compare scatter models by their evidence."
        )


def _get_sources(dataset: Dataset) -> set[str]:
    return {block.source for block in dataset.blocks}
