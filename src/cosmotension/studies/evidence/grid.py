"""The grid of an evidence study: each model with each option of each axis."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any

from cosmotension.config.base import ConfigModel, Expected, Omittable
from cosmotension.config.fields import Text
from cosmotension.exceptions import InputError
from cosmotension.planning.names import require_known_names

MAX_GRID_SIZE = 1000
_RESERVED_AXIS_NAMES = ("model", "models", "scatter", "ln_z", "ln_z_error", "chi2", "probability")

_Priors = Annotated[dict[str, Any], Expected("priors by name, as {w0: [-2, 0]}")]


class AxisOption(ConfigModel):
    """What one option of an axis changes: another treatment of the `data`, or `priors`."""

    data: Omittable[Text] = None
    priors: Omittable[_Priors] = None


type Axes = Mapping[str, Mapping[str, AxisOption | None]]
type Weights = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class GridPoint:
    """
    choices: The name of its option on each axis.
    priors, data: What those options set.
    weight, model_weight: The unnormalized prior weights of its `choices` and of its `model`.
    """

    model: str
    choices: dict[str, str]
    priors: dict[str, Any]
    data: list[str]
    weight: float
    model_weight: float


def build_grid(
    models: Sequence[str], noise_models: Sequence[str], axes: Axes, weights: Weights, where: str
) -> list[GridPoint]:
    """List each combination of `models`, `noise_models` and the options of `axes`.

    `weights` are by axis and option, and are equal by default. `where` is the study's key path.
    """
    if reserved := [name for name in axes if name in _RESERVED_AXIS_NAMES]:
        raise InputError(f"{where}.axes: '{reserved[0]}' is reserved. Choose another name.")
    axes = {"scatter": dict.fromkeys(noise_models), **axes}
    weights = _complete_weights(weights, {"models": models, **axes}, f"{where}.weights")
    if (size := len(models) * math.prod(map(len, axes.values()))) > MAX_GRID_SIZE:
        raise InputError(f"{where}: a grid of {size} fits is over the limit of {MAX_GRID_SIZE}.")
    points = []
    for model, *option_names in product(models, *axes.values()):
        choices = dict(zip(axes, option_names, strict=True))
        options = [option for axis, name in choices.items() if (option := axes[axis][name])]
        priors = {key: prior for option in options for key, prior in (option.priors or {}).items()}
        data = [option.data for option in options if option.data]
        weight = math.prod(weights[axis][name] for axis, name in choices.items())
        points.append(GridPoint(model, choices, priors, data, weight, weights["models"][model]))
    return points


def _complete_weights(
    weights: Weights, option_names: Mapping[str, Collection[str]], where: str
) -> Weights:
    """Validate `weights` at `where`, and add equal ones for the other axes of `option_names`."""
    require_known_names("axis", weights, option_names, where)
    for axis, axis_weights in weights.items():
        require_known_names("option", axis_weights, option_names[axis], f"{where}.{axis}")
        if missing := [name for name in option_names[axis] if name not in axis_weights]:
            raise InputError(f"{where}.{axis}: add a weight for '{missing[0]}', above 0.")
    return {
        axis: weights.get(axis, dict.fromkeys(names, 1.0)) for axis, names in option_names.items()
    }
