"""A spline in a slow density function's arguments and in redshift, which replaces it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy  # its `interpolate` and `ndimage` load on first use

from cosmotension.arrays import Array
from cosmotension.storage.pickling import get_field_state

# By the number of arguments that vary. A table takes at most 730 evaluations.
NODES_PER_ARGUMENT = {0: 1, 1: 64, 2: 24, 3: 9, 4: 5}
_REDSHIFT_NODE_COUNT = 240
_RANK_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class DensityTable:
    """
    A density function on a regular grid of its arguments.

    low, high: The range of each of the function's arguments. They are equal for a constant one.
    z: The nodes in redshift.
    values: ρ(z) / ρ(0) at the nodes, with an axis for each argument that varies and one for z.
    """

    low: Array
    high: Array
    z: Array
    values: Array

    __getstate__ = get_field_state

    @classmethod
    def from_function(
        cls, function: Callable[[Array, Array], Array], low: Array, high: Array, z_max: float
    ) -> DensityTable:
        """
        Tabulate `function` for arguments from `low` to `high`, and redshifts up to `z_max`.

        `function(z, arguments)` takes a row of `arguments` for each point, and returns ρ(z) / ρ(0).
        """
        x = 0.5 * np.sinh(np.linspace(0, np.arcsinh(2 * np.log1p(z_max)), _REDSHIFT_NODE_COUNT))
        axes = _list_grid_axes(low, high)
        arguments = np.tile(low, (np.prod([len(axis) for axis in axes], dtype=int), 1))
        for column, grid in zip(
            np.flatnonzero(high > low), np.meshgrid(*axes, indexing="ij"), strict=True
        ):
            arguments[:, column] = grid.ravel()
        values = np.broadcast_to(function(np.expm1(x), arguments), (len(arguments), len(x)))
        return cls(low, high, np.expm1(x), values.reshape(*map(len, axes), -1))

    def contains(self, arguments: Array) -> Array:
        """Return for each row of `arguments` whether it lies within the table."""
        return ((arguments >= self.low) & (arguments <= self.high)).all(axis=1)

    def compute_coefficients(self, arguments: Array) -> Array:
        """Return each point's weights of the basis in redshift; NaN near a node that is NaN."""
        varying, is_finite = self.high > self.low, self._is_finite
        spline, _ = self._splines
        if not varying.any():
            return np.tile(spline, (len(arguments), 1))
        x, low, high = arguments[:, varying], self.low[varying], self.high[varying]
        nearest = np.rint((x - low) / (high - low) * (np.array(is_finite.shape) - 1)).astype(int)
        return np.where(is_finite[tuple(nearest.T)][:, None], spline(x), np.nan)

    def evaluate(self, coefficients: Array, z: Array) -> Array:
        """Return ρ(z) / ρ(0) as (point, z). `z` has one row, or one for each of `coefficients`."""
        basis = self._splines[1](np.log1p(z))
        if len(z) == 1:
            transformed = coefficients @ basis[0].T
        else:
            transformed = np.einsum(
                "nk,nzk->nz", np.broadcast_to(coefficients, basis.shape[::2]), basis
            )
        return np.exp(transformed) if self._is_positive else np.sinh(transformed)

    @cached_property
    def _is_finite(self) -> Array:
        return np.asarray(np.isfinite(self.values).all(axis=-1))

    @cached_property
    def _is_positive(self) -> bool:
        return bool((self.values[self._is_finite] >= 0).all())

    @cached_property
    def _splines(self) -> tuple[Any, Any]:
        """The spline in the arguments of a few coefficients, and their basis in ln(1 + z)."""
        values = self.values
        if not self._is_finite.all():  # each such node takes its nearest neighbour's values
            nearest = scipy.ndimage.distance_transform_edt(
                ~self._is_finite, return_distances=False, return_indices=True
            )
            values = values[tuple(nearest)]
        transformed = np.log(values + 1e-9) if self._is_positive else np.arcsinh(values)
        _, singular_values, basis = np.linalg.svd(
            transformed.reshape(-1, len(self.z)), full_matrices=False
        )
        basis = basis[singular_values >= _RANK_TOLERANCE * singular_values[0]]
        coefficients, knots = transformed @ basis.T, []
        for index, axis in enumerate(_list_grid_axes(self.low, self.high)):
            spline = scipy.interpolate.make_interp_spline(axis, coefficients, k=3, axis=index)
            coefficients = np.moveaxis(spline.c, 0, index)
            knots.append(spline.t)
        redshift_spline = scipy.interpolate.CubicSpline(np.log1p(self.z), basis.T)
        if not knots:
            return coefficients, redshift_spline
        return scipy.interpolate.NdBSpline(tuple(knots), coefficients, 3), redshift_spline


class TableLookup(NamedTuple):
    """The `rows` of a batch that lie in `table`, and their `coefficients` there."""

    table: DensityTable
    rows: Array
    coefficients: Array


def locate_in_tables(tables: Sequence[DensityTable], arguments: Array) -> list[TableLookup]:
    """
    Assign each row of `arguments` to the first of `tables` that contains it.

    The last table spans the prior. A point beyond it has no posterior mass, and is clipped to it.
    """
    arguments = arguments.clip(tables[-1].low, tables[-1].high)
    remaining, lookups = np.flatnonzero(np.isfinite(arguments).all(axis=1)), []
    for table in tables:
        is_inside = table.contains(arguments[remaining])
        rows, remaining = remaining[is_inside], remaining[~is_inside]
        if rows.size:
            lookups.append(TableLookup(table, rows, table.compute_coefficients(arguments[rows])))
    return lookups


def _list_grid_axes(low: Array, high: Array) -> list[Array]:
    """List the grid's nodes along each argument that varies between `low` and `high`."""
    ranges = [(start, end) for start, end in zip(low, high, strict=True) if end > start]
    return [np.linspace(*bounds, NODES_PER_ARGUMENT[len(ranges)]) for bounds in ranges]
