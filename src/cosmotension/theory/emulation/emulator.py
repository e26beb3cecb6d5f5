"""
A solver's outputs as a scale times a polynomial in quantities of the cosmology.

The outputs are linear in the polynomial's terms. So are band powers, for which a likelihood
therefore needs only the terms.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cosmotension.arrays import Array
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.dark_energy_modes import MODE_COUNT, DarkEnergyModes
from cosmotension.theory.emulation.dark_energy_variables import DARK_ENERGY_VARIABLES
from cosmotension.theory.emulation.polynomial import Polynomial

_CONDITIONING_NOISE_VARIANCE = 0.01  # relative to that of a training run


@dataclass(frozen=True)
class ExactOutputs:
    """The solver's outputs as a `LinearForm`, valid only for the batch at which it ran."""

    coefficients: Mapping[str, Array]

    def compute_features(self, cosmology: CosmologyBatch) -> Array:
        """Return the identity matrix, which selects each point's row of the outputs."""
        return np.eye(cosmology.size)


@dataclass(frozen=True)
class Emulator:
    """
    The emulator of one product.

    variables: Quantities of a `CosmologyBatch`, each as "name", "ln name" or "name ^ exponent".
    scale: The quantity that multiplies the polynomial; "" for none.
    polynomial: Has the outputs in consecutive columns.
    output_widths: The number of columns of each output.
    training_points: The parameters of its successful runs beyond the initial design.
    failed_points: The parameters at which the solver failed.
    order: The highest degree of its terms; see `terms.select_terms`.
    run_count: The size of its training set, including the initial design.
    max_validated_leverage: The leverage up to which it interpolates, or has been validated against
        the solver.
    modes: The dark-energy modes, if any. Their amplitudes are variables after `variables`.
    """

    variables: Sequence[str]
    scale: str
    polynomial: Polynomial
    output_widths: Mapping[str, int]
    training_points: Mapping[str, Array]
    failed_points: Mapping[str, Array]
    order: int
    run_count: int
    max_validated_leverage: float = 1.0
    modes: DarkEnergyModes | None = None

    @cached_property
    def coefficients(self) -> dict[str, Array]:
        """The polynomial's coefficients by output name, each of shape (feature, column)."""
        boundaries = np.cumsum([*self.output_widths.values()])
        blocks = np.split(self.polynomial.coefficients, boundaries, axis=1)
        return dict(zip(self.output_widths, blocks, strict=False))

    def compute_coordinates(self, cosmology: CosmologyBatch) -> Array:
        """Return the polynomial's variables at each point, as (point, variable)."""
        return compute_coordinates(self.variables, cosmology, self.modes)

    def compute_features(self, cosmology: CosmologyBatch) -> Array:
        """Return the scale times the polynomial's basis, as (point, feature)."""
        x = self.compute_coordinates(cosmology)
        if self.modes:
            x[:, -MODE_COUNT:] = x[:, -MODE_COUNT:].clip(-self.modes.limits, self.modes.limits)
        return compute_scale(self.scale, cosmology) * self.polynomial.compute_basis(x)

    def compute_leverage(self, cosmology: CosmologyBatch) -> Array:
        """Return each point's prediction variance, in units of the variance of a training run."""
        return self.polynomial.compute_leverage(self.compute_coordinates(cosmology))

    def stack_outputs(self, outputs: Mapping[str, Array]) -> Array:
        """Return `outputs` as (point, column), in the order of the polynomial's columns."""
        return np.hstack([outputs[name] for name in self.output_widths])

    def correct_bias(self, points: CosmologyBatch, outputs: Mapping[str, Array]) -> Emulator:
        """Shift the constant term so that the mean error against `outputs` at `points` is 0."""
        coefficients = self.polynomial.coefficients.copy()
        residuals = self.stack_outputs(outputs) - self.compute_features(points) @ coefficients
        coefficients[0] += np.mean(residuals / compute_scale(self.scale, points), axis=0)
        return replace(self, polynomial=replace(self.polynomial, coefficients=coefficients))

    def condition_on_run(self, point: CosmologyBatch, outputs: Mapping[str, Array]) -> Emulator:
        """Return an emulator that reproduces `outputs` at `point`, and changes least elsewhere."""
        x, modes = self.compute_coordinates(point), self.modes
        if modes:
            modes = replace(modes, limits=np.maximum(modes.limits, 2 * np.abs(x[0, -MODE_COUNT:])))
        expected = self.stack_outputs(outputs) / compute_scale(self.scale, point)
        residual, basis = (expected - self.polynomial(x))[0], self.polynomial.compute_basis(x)[0]
        polynomial = self.polynomial.condition_on_point(
            basis, residual, _CONDITIONING_NOISE_VARIANCE
        )
        return replace(self, polynomial=polynomial, modes=modes)


def compute_coordinates(
    variables: Sequence[str], cosmology: CosmologyBatch, modes: DarkEnergyModes | None = None
) -> Array:
    """Return `variables`, then the amplitudes of any `modes`, at each point of `cosmology`."""
    x = np.empty((cosmology.size, len(variables)))
    for column, variable in enumerate(variables):
        name, _, exponent = variable.removeprefix("ln ").partition(" ^ ")
        compute_variable = DARK_ENERGY_VARIABLES.get(name)
        x[:, column : column + 1] = (
            compute_variable(cosmology) if compute_variable else cosmology[name]
        )
        if variable.startswith("ln "):
            x[:, column] = np.log(x[:, column])
        elif exponent:
            x[:, column] **= float(exponent)
    return np.hstack([x, modes.project(cosmology)]) if modes else x


def compute_scale(scale: str, cosmology: CosmologyBatch) -> Array | float:
    """Return the quantity named `scale` at each point, or 1 if the name is empty."""
    return cosmology[scale] if scale else 1.0
