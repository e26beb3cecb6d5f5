"""The arguments of a library call, which may be objects where a config has names."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from cosmotension.data.dataset import Dataset
from cosmotension.data.grouping import Grouping
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.parameters import LogUniform, Normal, Uniform, serialize_prior
from cosmotension.pipeline.library.datasets import LibraryDatasetRegistry, escape_join_operator
from cosmotension.probes.loading import load
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import Model

Data = Dataset | Fit | str


class ArgumentRegistry:
    """
    The objects among the arguments of one call.

    datasets, models, chains: By the names under which results show them.
    fits: Each `Fit`, with the names of its data's members.
    """

    def __init__(self) -> None:
        self.datasets = LibraryDatasetRegistry()
        self.models: dict[str, Model] = {}
        self.chains: dict[str, PosteriorSamples] = {}
        self.fits: list[tuple[Fit, list[str]]] = []

    def register_value(self, value: Any) -> Any:
        """Register each object in `value`, and return `value` as a config would have it."""
        match value:
            case Fit():
                data = self.datasets.register_dataset(value.dataset)
                self._register_model(value.theory.model)
                self.fits.append((value, data.split("+")))
                return data
            case PosteriorSamples():
                return self._register_chain(value)
            case Dataset():
                return self.datasets.register_dataset(value)
            case Model():
                return self._register_model(value)
            case Grouping():
                return self.register_value(drop_none_values(asdict(value)))
            case Mapping():
                return {str(key): self.register_value(item) for key, item in value.items()}
            case list() | tuple() | range():
                items = [self.register_value(item) for item in value]
                are_fits = all(isinstance(item, Fit) for item in value)  # they may share their data
                return list(dict.fromkeys(items)) if are_fits else items
            case Uniform() | Normal() | LogUniform():
                return serialize_prior(value)
            case np.ndarray() | np.generic():
                return value.tolist()
        return value

    def _register_model(self, model: Model) -> str:
        if self.models.setdefault(model.name, model) != model:
            raise InputError(f"Two different models are called '{model.name}'. Rename one.")
        return model.name

    def _register_chain(self, samples: PosteriorSamples) -> str:
        name = escape_join_operator(samples.typed_summary.data)
        while name in self.chains or name in self.datasets.specs:
            name += "′"
        self.chains[name] = samples
        return name


def drop_none_values(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}


def resolve_dataset(data: Data) -> Dataset:
    """Return the data set of `data`, which may also be a fit, or built-in names as "a+b"."""
    match data:
        case Dataset():
            return data
        case Fit():
            return data.dataset
        case str():
            return load(data)
    raise InputError(f"data: give a data set, its name or a fit, not a {type(data).__name__}.")


def resolve_model(model: Model | str) -> Model:
    """Return `model`, or the built-in model of that name."""
    if not isinstance(model, str):
        return model
    if model not in MODELS:
        raise build_unknown_name_error("model", model, MODELS)
    return MODELS[model]
