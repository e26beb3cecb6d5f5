"""Detection of what a user's function depends on, by calling it once with a mock `universe`."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import build_unknown_name_error
from cosmotension.parameters import PARAMETERS, Dependency, Parameter, get_dependencies
from cosmotension.theory.products import Product

_EXPANSION = frozenset({Dependency.EXPANSION})
_GROWTH_METHODS = ("growth_factor", "growth_rate", "f_sigma8")
_DISTANCE_METHODS = ("transverse_distance", "luminosity_distance", "angular_distance")
# The methods of `CosmologyBatch` that a user's function may call.
_METHOD_DEPENDENCIES: Mapping[str, frozenset[str]] = {
    **dict.fromkeys(("expansion_rate", "dark_energy_density", "matter_density"), _EXPANSION),
    **dict.fromkeys(("hubble_rate", *_DISTANCE_METHODS), _EXPANSION | {"h"}),
    **dict.fromkeys(("growth_factor", "growth_rate"), _EXPANSION | {Product.GROWTH}),
    "f_sigma8": _EXPANSION | {Product.GROWTH, "S8"},
}


class DependencyTracer:
    """
    A mock `CosmologyBatch` of two points, which records in `dependencies` what is read from it.

    Its values have only the right order of magnitude. `extra_parameters` are the names that it
    accepts in addition to the built-in ones.
    """

    size = 2

    def __init__(self, extra_parameters: Mapping[str, Parameter]) -> None:
        self.dependencies: set[str] = set()
        self._parameters = {**PARAMETERS, **extra_parameters}

    def __getitem__(self, name: str) -> Array:
        if name not in self._parameters:
            raise build_unknown_name_error("quantity", name, self._parameters, "universe[...]")
        self.dependencies |= get_dependencies(name)
        value = self._parameters[name].fiducial_value
        return np.full((self.size, 1), 0.3 if value is None else value)

    def __getattr__(self, name: str) -> Callable[[Array], Array]:
        if name not in _METHOD_DEPENDENCIES:
            raise build_unknown_name_error("method", name, _METHOD_DEPENDENCIES, "universe")
        self.dependencies |= _METHOD_DEPENDENCIES[name]
        return partial(self._compute_mock_result, name)

    def _compute_mock_result(self, method: str, z: Array) -> Array:
        one_plus_z = np.tile(1 + np.ravel(z), (self.size, 1))
        if method in _GROWTH_METHODS:
            return 0.5 / one_plus_z
        if method in _DISTANCE_METHODS:
            return 4300 * np.log(one_plus_z)
        rate = np.sqrt(0.3 * one_plus_z**3 + 0.7)
        return 70 * rate if method == "hubble_rate" else rate
