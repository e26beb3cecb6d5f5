"""The prediction of a user's function, `predict(table, universe, **parameters)`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.columns import restore_user_columns
from cosmotension.data.compatibility import DatasetClaims
from cosmotension.data.observable import LinearPrediction
from cosmotension.exceptions import InputError
from cosmotension.parameters import Parameter, parse_prior
from cosmotension.probes.observable import ProbeObservable, declare_storage_key
from cosmotension.storage.pickling import get_field_state
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.dependency_tracer import DependencyTracer
from cosmotension.user_code.loading import UserFunction

_MIN_SINGULAR_VALUE = 1e-9  # of the normalized predictions; smaller directions are dropped


@dataclass(frozen=True)
class CustomPrediction(ProbeObservable):
    """
    function: A callable, or "file.py:name".
    priors: Those of its parameters, as the config writes them.
    shared: The parameters that are identical to another data set's, or the model's.
    """

    function: Callable[..., Array] | str = field(metadata=declare_storage_key("function"))
    priors: Mapping[str, Any] = field(default_factory=dict, metadata=declare_storage_key("priors"))
    shared: Sequence[str] = field(default=(), metadata=declare_storage_key("shared"))

    tag = "CustomPrediction"
    is_user_function = True

    __getstate__ = get_field_state

    def get_dependencies(self, table: pd.DataFrame) -> set[str]:
        """Call the function once, and return what it requests from the cosmology."""
        tracer = DependencyTracer(self.builtin_nuisances)
        arguments = {
            parameter.name: np.full((2, 1), parameter.fiducial_value)
            for parameter in self.get_nuisances()
        }
        shape = np.shape(self._callable(restore_user_columns(table), tracer, **arguments))
        if shape != (2, len(table)):
            raise InputError(
                f"{self.function}: returned shape {shape} for 2 parameter points and {len(table)} "
                "data points. Return one row a parameter point and one column a data point."
            )
        return tracer.dependencies

    def extend_claims(self, claims: DatasetClaims) -> DatasetClaims:
        """Identify the function by its code, which closures and partials of it have in common."""
        function = self.function.func if isinstance(self.function, partial) else self.function
        return replace(claims, function=getattr(function, "__code__", function), shared=self.shared)

    def get_nuisances(self) -> list[Parameter]:
        priors = {name: parse_prior(entry, name) for name, entry in self.priors.items()}
        return [
            Parameter(name, prior, prior if isinstance(prior, float) else prior.center)
            for name, prior in priors.items()
        ]

    def predict(self, table: pd.DataFrame, cosmology: CosmologyBatch) -> Array:
        arguments = {name: cosmology[name] for name in self.priors}
        prediction = self._callable(restore_user_columns(table), cosmology, **arguments)
        return np.broadcast_to(prediction, (cosmology.size, len(table)))

    def build_linear_model(
        self, table: pd.DataFrame, prior_samples: CosmologyBatch
    ) -> LinearPrediction:
        """Project a long `table` onto the subspace that the predictions at `prior_samples` span.

        Each fit validates that subspace with more samples.
        """
        predict = partial(self.predict, table)
        if len(table) <= prior_samples.size:
            return LinearPrediction.from_function(len(table), predict)
        errors = table["error"].to_numpy()
        predictions = predict(prior_samples) / errors
        predictions = predictions[np.isfinite(predictions).all(axis=1) & predictions.any(axis=1)]
        predictions /= np.linalg.norm(predictions, axis=1, keepdims=True)
        _, singular_values, directions = np.linalg.svd(predictions, full_matrices=False)
        basis = directions[singular_values > _MIN_SINGULAR_VALUE].T
        projection = basis / errors[:, None]
        return LinearPrediction(
            np.zeros(len(table)),
            basis * errors[:, None],
            lambda cosmology: predict(cosmology) @ projection,
        )

    @cached_property
    def _callable(self) -> Callable[..., Array]:
        return UserFunction(self.function) if isinstance(self.function, str) else self.function
