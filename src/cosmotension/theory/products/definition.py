"""The interface of an emulated product: how to request it from each solver, and how to train it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import ClassVar

import numpy as np

from cosmotension.arrays import Array
from cosmotension.parameters import EXTENSIONS, LogUniform
from cosmotension.theory.boltzmann.runner import Outputs, RunResult
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.model import Model
from cosmotension.theory.products import Product
from cosmotension.theory.requirements import Requirements
from cosmotension.theory.theory import Theory


class ProductDefinition(ABC):
    """
    Everything that is specific to one emulated product.

    product: The product that it defines.
    scale: The quantity of a `CosmologyBatch` that multiplies the polynomial; "" for none.
    initial_order: The polynomial's order until the emulator fails a validation.
    initial_max_leverage: The leverage up to which the emulator is used without validation.
    target_leverage: The leverage that training reaches over a posterior.
    narrow_variable_count: How many of the first standard variables have too narrow a range to need
        terms of high degree.
    dark_energy_resolution: The change of `summarize_dark_energy` that no data can detect in this
        product. If it is 0, the dark energy's parameters are variables themselves.
    has_feedback_variable: Whether `log10_T_AGN` is a standard variable of the initial design.
    corrects_bias_at_mean: Whether the emulator's bias is removed at the posterior mean, because the
        best fit is not typical of the posterior.
    pooling_tolerance: The largest error, in the logarithm of its outputs, of an emulator that is
        retrained on the runs of several fits; None if the runs are never pooled.
    """

    product: ClassVar[Product]
    scale: ClassVar[str] = ""
    initial_order: ClassVar[int] = 3
    initial_max_leverage: ClassVar[float] = 1.0
    target_leverage: ClassVar[float] = 1.0
    narrow_variable_count: ClassVar[int] = 6
    dark_energy_resolution: ClassVar[float] = 0.0
    has_feedback_variable: ClassVar[bool] = False
    corrects_bias_at_mean: ClassVar[bool] = False
    pooling_tolerance: ClassVar[float | None] = None

    def is_required(
        self, model: Model, dependencies: Collection[str], requirements: Requirements
    ) -> bool:
        """Return whether data with `dependencies` and `requirements` need it in `model`."""
        return self.product in requirements.products

    @abstractmethod
    def run_camb(self, cosmology: CosmologyBatch) -> list[RunResult]:
        """Run CAMB at each point. Its default precision is fast, and sufficient for all data."""

    @abstractmethod
    def run_class(self, cosmology: CosmologyBatch, low_fidelity: bool) -> list[RunResult]:
        """Run CLASS at each point, for the same outputs. `low_fidelity` permits faster settings."""

    def run_solver(self, cosmology: CosmologyBatch, low_fidelity: bool) -> list[RunResult]:
        """Run the Boltzmann code of `cosmology.theory` at each point."""
        cosmology = self.complete_parameters(cosmology)
        if cosmology.theory.solver.code == "camb":
            return self.run_camb(cosmology)
        return self.run_class(cosmology, low_fidelity)

    @abstractmethod
    def list_standard_variables(self, cosmology: CosmologyBatch) -> list[str]:
        """List the emulator's variables that ΛCDM has too, as `Emulator.variables` writes them."""

    def list_extra_variables(self, cosmology: CosmologyBatch) -> list[str]:
        """List the emulator's variables that the model adds to the standard ones."""
        theory, model = cosmology.theory, cosmology.model
        return [
            f"ln {name}" if isinstance(model.priors.get(name), LogUniform) else name
            for name in self.list_model_parameters(theory)
        ]

    def list_model_parameters(self, theory: Theory) -> list[str]:
        """List the parameters of `theory` that are variables of the emulator themselves."""
        summarized = self.list_summarized_parameters(theory)
        return [name for name in theory.model.free_parameters if name not in summarized]

    def list_summarized_parameters(self, theory: Theory) -> tuple[str, ...]:
        """List the parameters of `theory` that enter only through the dark-energy modes."""
        return theory.model.dark_energy_parameters if self.uses_dark_energy_modes(theory) else ()

    def uses_dark_energy_modes(self, theory: Theory) -> bool:
        """Return whether principal modes replace any parameters of the dark energy of `theory`."""
        return bool(self.dark_energy_resolution)

    def select_parameters(self, cosmology: CosmologyBatch) -> CosmologyBatch:
        """Return the same points with only the parameters that this product depends on."""
        return cosmology

    def complete_parameters(self, cosmology: CosmologyBatch) -> CosmologyBatch:
        """Return `select_parameters`, plus defaults for what a solver needs and the data do not."""
        return self.select_parameters(cosmology)

    def transform_outputs(self, cosmology: CosmologyBatch, solver_outputs: Outputs) -> Outputs:
        """Convert the solver's outputs at the points of `cosmology` to those that are emulated."""
        return solver_outputs

    def stack_comparable_outputs(self, outputs: Outputs) -> Array:
        """Return `outputs` as (run, column), such that equal changes matter equally in all."""
        return np.hstack([*outputs.values()])

    def create_initial_design(self, theory: Theory) -> CosmologyBatch | None:
        """Return the points of ΛCDM from which the emulator starts; None if it has none."""
        return None

    def create_design_points(
        self, theory: Theory, unit: Array, extra_values: Mapping[str, Array]
    ) -> CosmologyBatch:
        """
        Return points of `theory` in the bounding box of the initial design.

        `unit` is (point, 6), and spans the box from -1 to 1. `extra_values` has the model's other
        parameters. Only a product of `EXPENSIVE_PRODUCTS` has an initial design.
        """
        raise NotImplementedError(f"the product '{self.product}' has no initial design")


def select_shape_parameters(cosmology: CosmologyBatch, *extra_names: str) -> CosmologyBatch:
    """Keep the parameters that shape the linear matter power spectrum, and add `extra_names`."""
    names = {"Omega_m", "h", "omega_b", "n_s", *cosmology.model.parameters, *EXTENSIONS}
    values = {name: column for name, column in cosmology.values.items() if name in names}
    selected = CosmologyBatch(cosmology.theory, values)
    if not extra_names:
        return selected
    return selected.with_values(**{name: cosmology[name] for name in extra_names})
