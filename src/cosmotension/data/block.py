"""The correlated points of one source, with their values, covariance and prediction."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.columns import prefix_user_columns
from cosmotension.data.compatibility import DatasetClaims, check_compatibility
from cosmotension.data.covariance import Whitener
from cosmotension.data.observable import LinearPrediction, Observable
from cosmotension.data.overlap import select_identifying_columns
from cosmotension.data.tabulated_likelihood import TabulatedLikelihood
from cosmotension.exceptions import InputError
from cosmotension.parameters import Parameter, parse_prior
from cosmotension.storage.pickling import get_field_state
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.requirements import Requirements

_COMPARED_FIELDS = ("source", "objects", "auxiliary", "is_prior", "independent", "offsets", "mock")


@dataclass(frozen=True, eq=False)
class Block:
    """A subset of the rows of one source. Different blocks are statistically independent.

    source: The identifier of the full table and covariance.
    table: Has at least `dataset`, `name`, `value`, `error`, and `row`, which indexes the source.
    source_covariance, source_table: The full source. The covariance is a matrix or a vector of
        variances. A block read from disk has neither, so it cannot be cut or merged.
    objects: Labels of what was observed. Sources with a label in common cannot be joined.
    auxiliary: Whether it is a constraint that accompanies a data set, such as its calibration.
        Row filters keep it, and two of one source count once.
    is_prior: Whether it enters ln Z as the normalized prior of its parameters.
    caveat: The sentence that every verdict based on it must include.
    independent: Whether the user declares that its points duplicate no others.
    row_likelihoods: The likelihood of each non-Gaussian `row`. Such a block has no correlations.
    offsets: The priors, by name, of the shifts that are added to the prediction of the rows
        marked in the column `offset <name>`.
    mock: A description of the simulation that produced the values, or "" for measured values.
    stored_whitener, stored_correlated_rows: Precomputed values of `whitener` and
        `correlated_excluded_rows`.
    """

    source: str
    observable: Observable
    table: pd.DataFrame
    source_covariance: Array | None = field(default=None, repr=False)
    source_table: pd.DataFrame | None = field(default=None, repr=False)
    objects: tuple[str, ...] = ()
    auxiliary: bool = False
    is_prior: bool = False
    caveat: str = ""
    is_user_defined: bool = False
    independent: bool = False
    assumes_standard_early_universe: bool = False
    assumes_standard_nucleosynthesis: bool = False
    row_likelihoods: Mapping[int, TabulatedLikelihood] = field(default_factory=dict, repr=False)
    offsets: Mapping[str, Any] = field(default_factory=dict)
    mock: str = ""
    stored_whitener: Whitener | None = field(default=None, repr=False)
    stored_correlated_rows: pd.DataFrame | None = field(default=None, repr=False)

    __getstate__ = get_field_state

    @classmethod
    def from_source(
        cls, source: str, observable: Observable, table: pd.DataFrame, covariance: Array
    ) -> Block:
        """Return the block of all N rows of `table`, which measure `observable`.

        `source` names it, and `covariance` is an (N, N) matrix or N variances.
        """
        variances = covariance if covariance.ndim == 1 else np.diag(covariance)
        table = prefix_user_columns(table, ("dataset", "row"))
        table = table.assign(dataset=source, row=np.arange(len(table)), error=np.sqrt(variances))
        table = table.reset_index(drop=True)
        return cls(source, observable, table, covariance, table)

    @property
    def name(self) -> str:
        return "+".join(self.table["dataset"].unique())

    @property
    def values(self) -> Array:
        return self.table["value"].to_numpy()

    @property
    def covariance(self) -> Array:
        """The (N, N) covariance of the rows of `table`, as a new array."""
        if self.source_covariance is None:
            covariance = self.whitener.compute_covariance()
        else:
            rows = self.table["row"].to_numpy()
            covariance = self.source_covariance[np.ix_(*[rows] * self.source_covariance.ndim)]
        return np.diag(covariance) if covariance.ndim == 1 else covariance

    @cached_property
    def non_gaussian_rows(self) -> dict[int, TabulatedLikelihood]:
        """The likelihoods of its non-Gaussian rows, by index into `table`."""
        likelihoods = self.row_likelihoods
        rows = self.table["row"].tolist() if likelihoods else []
        return {index: likelihoods[row] for index, row in enumerate(rows) if row in likelihoods}

    @property
    def tabulated_rows(self) -> dict[int, TabulatedLikelihood]:
        """Those of `non_gaussian_rows` that were read from a table, so have a finite range."""
        return {
            index: likelihood
            for index, likelihood in self.non_gaussian_rows.items()
            if likelihood.is_table
        }

    @cached_property
    def offset_indicators(self) -> dict[str, Array]:
        """For each offset that applies to any row, 1 at those rows and 0 at the others."""
        columns = {name: self.table[f"offset {name}"].fillna(0).to_numpy() for name in self.offsets}
        return {name: column for name, column in sorted(columns.items()) if column.any()}

    @property
    def nuisances(self) -> list[Parameter]:
        """The observable's nuisance parameters, followed by the offsets."""
        priors = {name: parse_prior(self.offsets[name], name) for name in self.offset_indicators}
        unit = self.observable.offset_unit
        return self.observable.get_nuisances() + [
            Parameter(name, prior, prior if isinstance(prior, float) else 0.0, unit=unit)
            for name, prior in priors.items()
        ]

    @cached_property
    def dependencies(self) -> set[str]:
        return self.observable.get_dependencies(self.table)

    @cached_property
    def requirements(self) -> Requirements:
        return self.observable.requirements

    @cached_property
    def external_parameters(self) -> list[Parameter]:
        return self.observable.get_external_parameters(self.table)

    @cached_property
    def claims(self) -> DatasetClaims:
        """Its input to the compatibility checks of a join.

        A built-in constraint also claims its external parameters, as it means exactly those.
        """
        parameters = self.nuisances + ([] if self.is_user_defined else self.external_parameters)
        claims = DatasetClaims(
            self.name,
            self.source,
            self.objects,
            priors={parameter.name: parameter.prior for parameter in parameters},
            is_user_defined=self.is_user_defined,
            uses=self.dependencies,
            offsets=tuple(self.offset_indicators),
            is_mock=bool(self.mock),
        )
        return self.observable.extend_claims(claims)

    @cached_property
    def whitener(self) -> Whitener:
        if self.stored_whitener:
            return self.stored_whitener
        _, covariance = self._get_source()
        return Whitener.from_covariance(covariance, self.table["row"].to_numpy(), f"'{self.name}'")

    @cached_property
    def correlated_excluded_rows(self) -> pd.DataFrame:
        """The source's rows that were filtered out, but are correlated with rows of `table`."""
        if self.stored_correlated_rows is not None:
            return self.stored_correlated_rows
        table, covariance = self._get_source()
        rows = self.table["row"].to_numpy()
        excluded: Iterable[int] = np.setdiff1d(table["row"], rows) if covariance.ndim == 2 else []
        correlated = [row for row in excluded if covariance[row, rows].any()]
        return select_identifying_columns(table).iloc[correlated]

    def build_linear_model(self, prior_samples: CosmologyBatch) -> LinearPrediction:
        """Return the observable's linear model, with one more feature for each offset."""
        model = self.observable.build_linear_model(self.table, prior_samples)
        if not self.offset_indicators:
            return model

        def compute_features(cosmology: CosmologyBatch) -> Array:
            features = model.features(cosmology)
            features = np.broadcast_to(features, (cosmology.size, features.shape[1]))
            return np.hstack([features, cosmology.stack_columns(*self.offset_indicators)])

        design = np.column_stack([model.design, *self.offset_indicators.values()])
        return LinearPrediction(model.constant, design, compute_features)

    def predict(self, cosmology: CosmologyBatch) -> Array:
        """Return the prediction with offsets, of shape (cosmologies, rows), not interpolated."""
        shifts = sum(cosmology[name] * column for name, column in self.offset_indicators.items())
        return self.observable.predict(self.table, cosmology) + shifts

    def compute_pulls(self, prediction: Array) -> Array:
        """Return (value - prediction) / error for each row.

        A non-Gaussian row gets its signed deviance, or NaN outside the range of its table.
        """
        pulls = (self.values - prediction) / self.table["error"].to_numpy()
        for index, likelihood in self.non_gaussian_rows.items():
            pull = pulls[index]
            pulls[index] = likelihood(pull) if likelihood.is_in_range(pull) else np.nan
        return pulls

    def draw_noise(self, rng: np.random.Generator) -> Array:
        """Return one realization of value - truth for each row."""
        pulls = rng.standard_normal(len(self.table))
        for index, likelihood in self.non_gaussian_rows.items():
            pulls[index] = likelihood.draw_pulls(1, rng)[0]
        return self.whitener.unwhiten(pulls)

    def with_rows(self, table: pd.DataFrame) -> Block:
        """Return a copy with the rows `table`, whose covariance is factored anew."""
        return replace(self, table=table.reset_index(drop=True), stored_whitener=None)

    def with_columns(self, **columns: object) -> Block:
        """Return a copy with `columns` assigned, which keeps the covariance's factorization."""
        whitener = vars(self).get("whitener", self.stored_whitener)
        return replace(self, table=self.table.assign(**columns), stored_whitener=whitener)

    def with_offset(self, name: str, prior: Any, mask: Array) -> Block:
        """Return a copy with the offset `name`, of serialized `prior`, on the rows in `mask`."""
        block = self.with_columns(**{f"offset {name}": mask.astype(float)})
        return replace(block, offsets={**self.offsets, name: prior})

    def with_restored_source(self) -> Block:
        """Return a copy whose source is its own rows, so that a stored block can be cut again."""
        rows, row_covariance = self.table["row"].to_numpy(), self.whitener.compute_covariance()
        covariance = np.zeros((rows.max() + 1,) * row_covariance.ndim)
        covariance[np.ix_(*[rows] * row_covariance.ndim)] = row_covariance
        table = self.table.set_index(rows).reindex(range(len(covariance)))
        return replace(self, source_table=table, source_covariance=covariance)

    def merge_subset(self, other: Block) -> Block:
        """Return the union with a disjoint subset of the same source, with the cross-covariance."""
        if self.auxiliary:  # two analyses of the same data: keep the smaller errors
            return min(self, other, key=lambda block: (block.table["error"].prod(), block.mock))
        if not self.has_same_source(other):
            raise build_duplicate_name_error(self.source)
        common_rows = np.intersect1d(self.table["row"], other.table["row"])
        if common_rows.size:
            raise InputError(
                f"'{self.name}' and '{other.name}' have {common_rows.size} points in common, which "
                "would count twice. Cut them so that each point is in one."
            )
        check_compatibility([self.claims, other.claims])
        union = self.with_rows(pd.concat([self.table, other.table]).sort_values(["dataset", "row"]))
        objects = tuple(sorted({*self.objects, *other.objects}))
        return replace(union, objects=objects, offsets={**self.offsets, **other.offsets})

    def has_same_source(self, other: Block) -> bool:
        """Return whether both are subsets of one table, with equal errors and prediction."""
        table, covariance = self._get_source()
        other_table, other_covariance = other._get_source()
        return (
            (not (self.is_user_defined or self.mock) or self.observable == other.observable)
            and table.equals(other_table)
            and (covariance is other_covariance or np.array_equal(covariance, other_covariance))
            and self.row_likelihoods.keys() == other.row_likelihoods.keys()
            and all(
                _are_likelihoods_equal(likelihood, other.row_likelihoods[row])
                for row, likelihood in self.row_likelihoods.items()
            )
        )

    def has_same_content(self, other: Block) -> bool:
        """Return whether both are equal in everything but the name of their data set."""
        return self is other or (
            all(getattr(self, name) == getattr(other, name) for name in _COMPARED_FIELDS)
            and self.has_same_source(other)
            and self.table.drop(columns="dataset").equals(other.table.drop(columns="dataset"))
        )

    def _get_source(self) -> tuple[pd.DataFrame, Array]:
        if self.source_table is None or self.source_covariance is None:
            raise InputError(
                f"'{self.name}' was stored without its source table and covariance. Load it "
                "again to cut or join it."
            )
        return self.source_table, self.source_covariance


def build_duplicate_name_error(name: str) -> InputError:
    return InputError(f"Two different data sets are called '{name}'. Give each a name of its own.")


def _are_likelihoods_equal(first: TabulatedLikelihood, second: TabulatedLikelihood) -> bool:
    names = (attribute.name for attribute in fields(TabulatedLikelihood))
    return all(np.array_equal(getattr(first, name), getattr(second, name)) for name in names)
