"""A `Fit` in a directory of its own, with its data and its model, and without pickles."""

import math
import shutil
from pathlib import Path
from typing import Any

from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.storage import load_fit, save_fit
from cosmotension.planning.model_spec import ModelSpec
from cosmotension.probes.storage import load_dataset, save_dataset
from cosmotension.storage.serialization import read_json, write_json
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.model import Model

_INPUTS_FILE = "inputs.json"  # written last, so that it marks a complete fit
_CHI2_TOLERANCE = 1e-6  # relative


def save_library_fit(fit: Fit, directory: Path) -> None:
    """Write `fit` to `directory`, without a model or data set that holds a Python function."""
    (directory / _INPUTS_FILE).unlink(missing_ok=True)
    shutil.rmtree(directory / "data", ignore_errors=True)
    save_fit(fit, directory)
    functions = [getattr(block.observable, "function", None) for block in fit.dataset.blocks]
    if not _contains_callable(functions):
        save_dataset(fit.dataset, directory / "data")
    model_keys = ModelSpec.from_model(fit.theory.model).to_json() | {
        "label": fit.theory.model.label
    }
    is_storable = not _contains_callable(model_keys)
    write_json(directory / _INPUTS_FILE, {"model": model_keys if is_storable else None})


def load_library_fit(directory: Path, model: Model | None, dataset: Dataset | None) -> Fit:
    """Read the fit in `directory`. A `model` or `dataset` replaces the stored one.

    They must reproduce the stored χ².
    """
    if not (directory / _INPUTS_FILE).is_file():
        raise InputError(f"{directory.parent} holds no fit. Write one with `save(fit, directory)`.")
    model = model or _load_model(directory)
    dataset = dataset or _load_dataset(directory)
    expected_chi2 = read_json(directory / "summary.json")["chi2"]
    try:
        fit = load_fit(directory, dataset, model, BoltzmannSolver())
        chi2 = fit.chi2
    except KeyError, IndexError, ValueError:  # their parameters are not the stored chain's
        chi2 = math.nan
    if not abs(chi2 - expected_chi2) < _CHI2_TOLERANCE * max(expected_chi2, 1):
        raise InputError(
            f"load_fit: the fit in {directory.parent} has χ² = {expected_chi2:.6g}, and its "
            f"model and data now give {chi2:.6g}. Give those that were fitted, or fit again."
        )
    return fit


def _load_model(directory: Path) -> Model:
    model_keys = read_json(directory / _INPUTS_FILE)["model"]
    if model_keys is None:
        raise _build_missing_argument_error("model")
    return Model(**{key: value for key, value in model_keys.items() if key != "checksums"})


def _load_dataset(directory: Path) -> Dataset:
    if not (directory / "data").is_dir():
        raise _build_missing_argument_error("data")
    return load_dataset(directory / "data").with_restored_sources()


def _build_missing_argument_error(argument: str) -> InputError:
    return InputError(
        f"load_fit: the fit's {argument} has a Python function, which cannot be stored. "
        f"Give it again, as the argument `{argument}`."
    )


def _contains_callable(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_contains_callable, value.values() if isinstance(value, dict) else value))
    return callable(value)
