"""The normalized likelihood of a data set under a theory and a noise model, in batches."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, cast

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.likelihoods.batching import CHUNK_SIZE, evaluate_in_chunks, stack_columns
from cosmotension.likelihoods.component import build_component, to_stacked_deviances
from cosmotension.likelihoods.noise_models import (
    NOISE_MODELS,
    compute_gaussian_log_density,
    compute_noise_model_mask,
)
from cosmotension.likelihoods.prior import Prior
from cosmotension.likelihoods.prior_selection import build_prior, draw_prior_cosmologies
from cosmotension.likelihoods.protocols import (
    ConditionalComponent,
    LikelihoodComponent,
    ResidualComponent,
    SimulationComponent,
)
from cosmotension.parameters import Dependency, has_shear_parameterization
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.theory import Theory

_PRIOR_SAMPLES_PER_NODE = 8
_DERIVED_PARAMETERS = ("Omega_m", "H0", "h_rd", "r_d", "sigma8", "S8", "age")


@dataclass(frozen=True, eq=False)
class Likelihood:
    """
    The product of `components`, one for each block of `dataset`.

    `points` have one row a parameter point, and one column for each of `prior.names`. Each result
    has one row a parameter point. `log_likelihood` works with any components; the methods for
    residuals, simulation and conditioning need all of them to implement that protocol.

    noise_model, noise_model_target: The config's `scatter` and `scatter_on`.
    noise_model_mask: Whether the noise model acts on each component. The others are Gaussian.
    excluded_rows: The arguments of each call of `exclude_rows` so far.
    known_optima: The optima of a fit to these or related data, from which every search starts too.
    """

    dataset: Dataset
    theory: Theory
    prior: Prior
    components: tuple[LikelihoodComponent, ...]
    noise_model: str
    noise_model_target: str | None
    noise_model_mask: tuple[bool, ...]
    excluded_rows: tuple[tuple[int, Array], ...] = ()
    known_optima: Array | None = None

    @classmethod
    def from_dataset(
        cls,
        dataset: Dataset,
        theory: Theory,
        noise_model: str = "gaussian",
        noise_model_target: str | None = None,
    ) -> Likelihood:
        """Build it for `dataset` and `theory`, with `noise_model` on `noise_model_target`."""
        if noise_model not in NOISE_MODELS:
            raise build_unknown_name_error("scatter model", noise_model, NOISE_MODELS)
        prior = build_prior(dataset, theory, noise_model)
        sample_count = _PRIOR_SAMPLES_PER_NODE * theory.node_count
        prior_samples = draw_prior_cosmologies(theory, prior, sample_count)
        components = tuple(build_component(b, prior, prior_samples) for b in dataset.blocks)
        mask = compute_noise_model_mask(dataset, noise_model, noise_model_target)
        return cls(dataset, theory, prior, components, noise_model, noise_model_target, mask)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the data and the theory, because the components hold closures."""
        arguments = self.dataset, self.theory, self.noise_model, self.noise_model_target
        return _rebuild_likelihood, (arguments, self.excluded_rows, self.known_optima)

    def with_theory(self, theory: Theory) -> Likelihood:
        """Rebuild it under `theory`. Excluded rows stay so; other changed components are reset."""
        if theory is self.theory:
            return self
        arguments = self.dataset, theory, self.noise_model, self.noise_model_target
        likelihood = _rebuild_likelihood(arguments, self.excluded_rows)
        has_same_parameters = likelihood.prior.names == self.prior.names
        return replace(likelihood, known_optima=self.known_optima if has_same_parameters else None)

    def with_component(self, index: int, component: LikelihoodComponent) -> Likelihood:
        components = (*self.components[:index], component, *self.components[index + 1 :])
        return replace(self, components=components)

    @property
    def label(self) -> str:
        """The data set and the model, for messages."""
        return f"'{self.dataset.name}' in {self.theory.model.name}"

    @property
    def is_emulated(self) -> bool:
        """Whether it is accurate only near the region in which an emulator was trained."""
        return self.dataset.requirements.is_emulated

    @property
    def may_be_multimodal(self) -> bool:
        """Whether the shape of the posterior is unknown, so that searches must be exhaustive."""
        return may_be_multimodal(self.dataset.blocks, self.theory)

    @property
    def custom_parameters(self) -> set[str]:
        """The parameters of user-defined functions."""
        names = set(self.theory.model.custom_parameters)
        for block in self.dataset.blocks:
            if block.observable.is_user_function:
                names.update(nuisance.name for nuisance in block.observable.get_nuisances())
        return names

    def create_cosmology(self, points: Array) -> CosmologyBatch:
        return self.theory.create_cosmology(self.prior.to_named_values(points))

    def evaluate_in_chunks(self, function: Callable[[Array], Array], points: Array) -> Array:
        """Apply `function` to chunks of `points`, of the size that suits these data."""
        return evaluate_in_chunks(function, points, self._chunk_size)

    def compute_parameter_table(self, points: Array) -> pd.DataFrame:
        """Return `points` as a table, with every derived parameter that they determine."""
        if derived := self._list_derived_parameters():
            values = self._map_cosmologies(lambda batch: batch.stack_columns(*derived), points)
            points = np.hstack([points, values])
        return pd.DataFrame(points, columns=self.prior.names + derived)

    def log_likelihood(self, points: Array) -> Array:
        """Return ln L, of shape (point,). It is -inf where the cosmology is unphysical."""
        if self._components_without_residuals:
            return self._compute_mixed_log_likelihood(points)
        log_det = sum(component.log_det for component in self.require_residuals())
        chi2, values = self.compute_chi2(points), self.prior.to_named_values(points)
        return self.compute_log_likelihood_from_chi2(chi2.T, self.row_counts, values) - log_det / 2

    def compute_penalized_log_likelihood(self, points: Array) -> Array:
        """Return ln L less the normal priors' penalty, which a best fit maximizes."""
        return self.log_likelihood(points) - self.prior.compute_penalty(points)

    def require_residuals(self, purpose: str = "A best fit") -> Sequence[ResidualComponent]:
        """Return the components, or raise an error that starts with `purpose`."""
        _reject_components(self._components_without_residuals, purpose, "has residuals")
        return cast(Sequence[ResidualComponent], self.components)

    def require_simulation(self, purpose: str = "A simulation") -> Sequence[SimulationComponent]:
        """Return the components, or raise an error that starts with `purpose`."""
        _reject_components(self._components_without_simulation, purpose, "can be simulated")
        return cast(Sequence[SimulationComponent], self.components)

    def require_conditioning(self, purpose: str = "Conditioning") -> Sequence[ConditionalComponent]:
        """Return the components, or raise an error that starts with `purpose`."""
        _reject_components(self._components_without_conditioning, purpose, "can exclude rows")
        return cast(Sequence[ConditionalComponent], self.components)

    @property
    def row_counts(self) -> list[int]:
        """The number of data points in each component, without the excluded ones."""
        return [component.row_count for component in self.require_residuals()]

    @property
    def residual_counts(self) -> list[int]:
        """The number of columns of `compute_residuals` that belong to each component."""
        return [component.residual_count for component in self.require_residuals()]

    def predict(self, cosmology: CosmologyBatch) -> Array:
        """Return the prediction, with a column for each row of the data set's table."""
        components = self.require_residuals()
        return stack_columns([component.predict(cosmology) for component in components])

    def compute_point_residuals(self, cosmology: CosmologyBatch) -> Array:
        """Return the whitened residuals, with a column for each row of the data set's table."""
        return stack_columns(
            [component.compute_point_residuals(cosmology) for component in self.require_residuals()]
        )

    def compute_cosmology_residuals(self, cosmology: CosmologyBatch) -> Array:
        """Return the reduced residuals, whose squared norm is χ²."""
        return stack_columns(self._list_residuals(cosmology))

    def compute_residuals(self, points: Array) -> Array:
        """Return `compute_cosmology_residuals` at `points`."""
        return self._map_cosmologies(self.compute_cosmology_residuals, points)

    def compute_penalized_residuals(self, points: Array) -> Array:
        """Return the residuals and then the normal priors' pulls, which a best fit minimizes."""
        return np.hstack([self.compute_residuals(points), self.prior.compute_pulls(points)])

    def compute_chi2(self, points: Array) -> Array:
        """Return χ², of shape (point, component)."""

        def compute_batch_chi2(cosmology: CosmologyBatch) -> Array:
            residuals = self._list_residuals(cosmology)
            return stack_columns([np.einsum("ij,ij->i", r, r)[:, None] for r in residuals])

        return self._map_cosmologies(compute_batch_chi2, points)

    def compute_log_likelihood_from_chi2(
        self, chi2: Iterable[Array], row_counts: Iterable[int], values: Mapping[str, Array]
    ) -> Array:
        """
        Return ln L without its ln |C| term, from each component's `chi2` and `row_counts`.

        `values` includes the noise model's parameters.
        """
        noise_model = NOISE_MODELS[self.noise_model]
        gaussian_chi2, modeled_chi2 = self._sum_by_noise_model(chi2)
        gaussian_count, modeled_count = self._sum_by_noise_model(row_counts)
        parameters = {name: values[name] for name in noise_model.priors}
        with np.errstate(all="ignore"):
            modeled = noise_model.compute_log_density(modeled_chi2, modeled_count, **parameters)
            ln_l = compute_gaussian_log_density(gaussian_chi2, gaussian_count) + modeled
        return np.where(np.isfinite(ln_l), ln_l, -np.inf)

    def compute_features(self, cosmology: CosmologyBatch) -> list[Array]:
        """Return the features of each component."""
        return [component.compute_features(cosmology) for component in self.require_simulation()]

    def compute_linear_residuals(self, cosmology: CosmologyBatch) -> Array:
        """Return the linear residuals. Unlike deviances, they determine the prediction."""
        pairs = zip(self.require_simulation(), self.compute_features(cosmology), strict=True)
        return stack_columns(
            [component.compute_linear_residuals(features) for component, features in pairs]
        )

    def compute_penalized_linear_residuals(self, points: Array) -> Array:
        """Return the linear residuals at `points`, and then the normal priors' pulls."""
        linear_residuals = self._map_cosmologies(self.compute_linear_residuals, points)
        return np.hstack([linear_residuals, self.prior.compute_pulls(points)])

    def to_deviance(self, linear_residuals: Array) -> Array:
        """Convert `linear_residuals`, which may be penalized, to those that χ² sums."""
        return to_stacked_deviances(self.require_simulation(), linear_residuals)

    def exclude_rows(self, index: int, rows: Array) -> Likelihood:
        """Return the likelihood without `rows` of the component at `index`, with the same prior."""
        reduced = self.with_component(index, self.require_conditioning()[index].exclude_rows(rows))
        return replace(reduced, excluded_rows=(*self.excluded_rows, (index, rows)))

    def profile_offset(self, index: int, direction: Array) -> Likelihood:
        """Return it with a free offset along a whitened `direction` of the component at `index`."""
        component = self.require_conditioning()[index]
        return self.with_component(index, component.profile_offset(direction))

    @cached_property
    def _chunk_size(self) -> int:
        """Large chunks amortize NumPy's overhead, unless each point needs thousands of numbers."""
        has_large_arrays = self.dataset.requirements.power or self.may_be_multimodal
        return CHUNK_SIZE if has_large_arrays else 4 * CHUNK_SIZE

    @cached_property
    def _components_without_residuals(self) -> list[LikelihoodComponent]:
        return [c for c in self.components if not isinstance(c, ResidualComponent)]

    @cached_property
    def _components_without_simulation(self) -> list[LikelihoodComponent]:
        return [c for c in self.components if not isinstance(c, SimulationComponent)]

    @cached_property
    def _components_without_conditioning(self) -> list[LikelihoodComponent]:
        return [c for c in self.components if not isinstance(c, ConditionalComponent)]

    def _compute_mixed_log_likelihood(self, points: Array) -> Array:
        """Add the ln L of the components without residuals to that of the others."""
        opaque = self._components_without_residuals

        def compute_batch_sum(cosmology: CosmologyBatch) -> Array:
            return sum((c.log_likelihood(cosmology) for c in opaque), np.zeros(cosmology.size))

        ln_l = self._map_cosmologies(compute_batch_sum, points)
        has_residuals = [component not in opaque for component in self.components]
        if any(has_residuals):
            components = tuple(compress(self.components, has_residuals))
            mask = tuple(compress(self.noise_model_mask, has_residuals))
            remainder = replace(self, components=components, noise_model_mask=mask)
            ln_l = ln_l + remainder.log_likelihood(points)
        return np.where(np.isfinite(ln_l), ln_l, -np.inf)

    def _map_cosmologies(self, function: Callable[[CosmologyBatch], Array], points: Array) -> Array:
        return self.evaluate_in_chunks(lambda chunk: function(self.create_cosmology(chunk)), points)

    def _list_residuals(self, cosmology: CosmologyBatch) -> list[Array]:
        return [component.compute_residuals(cosmology) for component in self.require_residuals()]

    def _sum_by_noise_model(self, values: Iterable[Any]) -> list[Any]:
        """Sum `values` over the Gaussian components, and over those with the noise model."""
        totals = [0, 0]
        for value, is_modeled in zip(values, self.noise_model_mask, strict=True):
            totals[is_modeled] = totals[is_modeled] + value  # not in place: the shapes may differ
        return totals

    def _list_derived_parameters(self) -> list[str]:
        model, sampled = self.theory.model, self.prior.names
        candidates = [*_DERIVED_PARAMETERS, *model.derived, *model.class_derived]
        if model.changes_radiation:
            candidates.append("N_eff")
        return [
            name
            for name in candidates
            if name not in sampled
            and model.can_derive(self.dataset.dependencies, name)
            and (name != "Omega_m" or has_shear_parameterization(sampled))
        ]


def may_be_multimodal(blocks: Sequence[Block], theory: Theory) -> bool:
    """Return whether `blocks` have a multimodal table, or depend on a user-defined function."""
    if any(table.is_multimodal for block in blocks for table in block.non_gaussian_rows.values()):
        return True
    functions = set(theory.model.custom_functions)
    if theory.model.w_bins:
        functions.discard("dark_energy")
    background = {Dependency.EXPANSION, Dependency.SOUND_HORIZON}
    return any(
        block.observable.is_user_function or (functions and block.dependencies & background)
        for block in blocks
    )


def _reject_components(
    unsupported: Sequence[LikelihoodComponent], purpose: str, capability: str
) -> None:
    """Raise if there are `unsupported` components, which lack a `capability` for `purpose`."""
    if unsupported:
        raise InputError(
            f"{purpose} needs a likelihood that {capability}, and '{unsupported[0].block.name}' "
            "has none. Remove that data set."
        )


def _rebuild_likelihood(
    arguments: tuple[Any, ...],
    excluded_rows: Iterable[tuple[int, Array]],
    known_optima: Array | None = None,
) -> Likelihood:
    """Call `from_dataset` with `arguments`, and restore `excluded_rows` and `known_optima`."""
    likelihood = Likelihood.from_dataset(*arguments)
    for index, rows in excluded_rows:
        likelihood = likelihood.exclude_rows(index, rows)
    return replace(likelihood, known_optima=known_optima)
