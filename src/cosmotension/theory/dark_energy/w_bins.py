"""Dark energy with a constant w in each redshift bin. NumPy is imported only to evaluate it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING

from cosmotension.exceptions import InputError
from cosmotension.parameters import DARK_ENERGY_PARAMETERS

if TYPE_CHECKING:
    from cosmotension.arrays import Array
    from cosmotension.theory.model import Model

_DEFAULT_PRIOR = (-3.0, 1.0)  # of each bin's w; the same as that of w0
_MAX_BIN_COUNT = 100


@dataclass(frozen=True)
class BinnedDensity:
    """ρ ∝ (1 + z)^3(1 + w) within each bin. It is continuous, and constant outside the bins."""

    edges: tuple[float, ...]

    @classmethod
    def from_edges(cls, edges: Sequence[float], where: str) -> BinnedDensity:
        """Validate the `edges` that the user gave at the config location `where`."""
        values = [] if isinstance(edges, Real | str) else list(edges)
        are_redshifts = all(isinstance(z, Real) and 0 <= z < math.inf for z in values)
        if len(values) < 2 or not are_redshifts or any(a >= b for a, b in pairwise(values)):
            raise InputError(f"{where}: give the bins' edges as rising redshifts, as [0, 0.5, 1].")
        if (bin_count := len(values) - 1) > _MAX_BIN_COUNT:
            raise InputError(f"{where}: {bin_count} bins are over the limit of {_MAX_BIN_COUNT}.")
        return cls(tuple(map(float, values)))

    @property
    def names(self) -> tuple[str, ...]:
        """The parameters w_1, w_2, ..., by increasing redshift."""
        return tuple(f"w_{number}" for number in range(1, len(self.edges)))

    def __call__(self, z: Array, **w: Array) -> Array:
        """Return ρ(z) / ρ(0) as (point, z), for a column of each parameter in `names`."""
        import numpy as np

        from cosmotension.theory.quadrature import sum_products

        ln_spans = (np.log((1 + z.clip(a, b)) / (1 + a)) for a, b in pairwise(self.edges))
        exponents = (np.reshape(3 * (1 + w[name]), (-1, 1)) for name in self.names)
        return np.exp(sum_products(*zip(exponents, map(np.atleast_2d, ln_spans), strict=True)))


def expand_w_bins(model: Model) -> dict[str, object]:
    """Return the field values that the `w_bins` of a `model`, not yet normalized, stand for."""
    if isinstance(model.w_bins, Sequence) and not model.w_bins:
        return {"w_bins": ()}
    where = f"models.{model.name}.w_bins"
    density = BinnedDensity.from_edges(model.w_bins, where)
    has_w0_wa = any(name in model.parameters for name in DARK_ENERGY_PARAMETERS)
    if model.dark_energy not in (None, density) or has_w0_wa:
        raise InputError(f"{where}: the model has another dark energy too. Remove one.")
    inline_priors = model.parameters if isinstance(model.parameters, Mapping) else {}
    return {
        "w_bins": density.edges,
        "dark_energy": density,
        "parameters": (*density.names, *model.parameters),
        "priors": {**dict.fromkeys(density.names, _DEFAULT_PRIOR), **inline_priors, **model.priors},
        "nested_at": dict.fromkeys(density.names, -1.0) | dict(model.nested_at),
        "breaks": tuple(dict.fromkeys([*filter(None, density.edges), *model.breaks])),
    }
