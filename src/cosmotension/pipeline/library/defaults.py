"""The keys of a study that default to the settings of the fits among its arguments."""

from collections.abc import Iterable, Mapping
from typing import Any

from cosmotension.exceptions import InputError
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.pipeline.library.executor import LibraryExecutor
from cosmotension.studies.result import Result
from cosmotension.theory.model import Model


def get_fit_model(data: object) -> Model | None:
    """Return the model of `data` if it is a fit."""
    return data.theory.model if isinstance(data, Fit) else None


def infer_tension_keys(sides: Iterable[object], has_model: bool) -> dict[str, Any]:
    """Return the `scatter` of the fits among `sides`, and their `model` unless `has_model`."""
    fits = [side for side in sides if isinstance(side, Fit)]
    keys: dict[str, Any] = {}
    if fits and not has_model:
        keys["model"], *other_models = _list_distinct_models(fits)
        if other_models:
            raise InputError(
                "tension: the sides were fitted with different models. Name a `model`."
            )
    for fit in fits:
        if fit.likelihood.noise_model != "gaussian":
            keys["scatter"] = fit.likelihood.noise_model  # which the study refuses
    return keys


def infer_leave_out_keys(data: Iterable[object], keys: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `models` and noise model of the fits among `data`, which `keys` may override."""
    fits = [item for item in data if isinstance(item, Fit)]
    if not fits:
        return {}
    noise_keys = _get_noise_model_keys(fits[0])
    if "scatter" not in keys and any(_get_noise_model_keys(fit) != noise_keys for fit in fits):
        raise InputError("leave_out: the fits have different scatter models. Name a `scatter`.")
    return {"models": _list_distinct_models(fits), **noise_keys}


def convert_to_result(value: Result | Fit | PosteriorSamples) -> Result:
    """Return a `Result` as it is, and for a fit or a chain the fit study that describes it."""
    if isinstance(value, Fit):
        keys = {"data": value, "model": value.theory.model, **_get_noise_model_keys(value)}
        return LibraryExecutor("fit", keys).run_study()
    if isinstance(value, PosteriorSamples):
        return LibraryExecutor("fit", {"data": value}).run_study()
    return value


def _get_noise_model_keys(fit: Fit) -> dict[str, str | None]:
    return {"scatter": fit.likelihood.noise_model, "scatter_on": fit.likelihood.noise_model_target}


def _list_distinct_models(fits: Iterable[Fit]) -> list[Model]:
    models = [fit.theory.model for fit in fits]  # not hashable
    return [model for index, model in enumerate(models) if model not in models[:index]]
