"""The background and the linear growth of a model that only CLASS solves. Their runs are cheap."""

from collections.abc import Collection

from cosmotension.parameters import Dependency, get_fiducial_value, has_sound_horizon_parameters
from cosmotension.theory.boltzmann.camb_requests import build_camb_requests, run_camb_requests
from cosmotension.theory.boltzmann.class_requests import build_class_requests, run_class_requests
from cosmotension.theory.boltzmann.runner import Outputs, RunResult
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.background import (
    GROWTH_REDSHIFTS,
    RATE_REDSHIFTS,
    compute_background_corrections,
    compute_growth_corrections,
)
from cosmotension.theory.model import Model
from cosmotension.theory.precision import STANDARD_PRECISION
from cosmotension.theory.products import Product
from cosmotension.theory.products.definition import ProductDefinition, select_shape_parameters
from cosmotension.theory.requirements import Requirements

_PERTURBATION_PARAMETERS = ("ln10As", "n_s", "tau")


class BackgroundDefinition(ProductDefinition):
    """The ratios of the solver's H(z), r_d and θ* to the built-in ones."""

    product = Product.BACKGROUND
    initial_order = 4
    # The solver's numerical noise is far below the errors of any data.
    initial_max_leverage = 100.0
    target_leverage = 10.0
    pooling_tolerance = 3e-4

    def is_required(
        self, model: Model, dependencies: Collection[str], requirements: Requirements
    ) -> bool:
        if not model.has_class_background:
            return False
        if any(Dependency.EXPANSION in model.get_dependencies(name) for name in dependencies):
            return True
        return has_sound_horizon_parameters(model.list_required_parameters(dependencies))

    def run_camb(self, cosmology: CosmologyBatch) -> list[RunResult]:
        requests = build_camb_requests("background", cosmology, z=RATE_REDSHIFTS.tolist())
        return run_camb_requests(requests, cosmology.theory)

    def run_class(self, cosmology: CosmologyBatch, low_fidelity: bool) -> list[RunResult]:
        # CLASS reads the parameters of perturbations only if its settings ask for spectra.
        requests = build_class_requests(
            "background", cosmology, STANDARD_PRECISION.settings, z=RATE_REDSHIFTS.tolist()
        )
        return run_class_requests(requests, cosmology.theory)

    def list_standard_variables(self, cosmology: CosmologyBatch) -> list[str]:
        return [f"ln {name}" for name in ("Omega_m", "h", "omega_b") if name in cosmology.values]

    def list_extra_variables(self, cosmology: CosmologyBatch) -> list[str]:
        variables = super().list_extra_variables(cosmology)
        return [name for name in variables if name.removeprefix("ln ") in cosmology.values]

    def select_parameters(self, cosmology: CosmologyBatch) -> CosmologyBatch:
        values = {
            name: column
            for name, column in cosmology.values.items()
            if name not in _PERTURBATION_PARAMETERS
        }
        return CosmologyBatch(cosmology.theory, values)

    def complete_parameters(self, cosmology: CosmologyBatch) -> CosmologyBatch:
        values = self.select_parameters(cosmology).values
        defaults = {"omega_b": get_fiducial_value("omega_b")}
        return CosmologyBatch(cosmology.theory, {**defaults, **values})

    def transform_outputs(self, cosmology: CosmologyBatch, solver_outputs: Outputs) -> Outputs:
        return compute_background_corrections(cosmology.to_uncorrected(), solver_outputs)


class GrowthDefinition(BackgroundDefinition):
    """The ratio of CLASS's σ8(z) to the built-in one."""

    product = Product.GROWTH
    initial_order = 3
    pooling_tolerance = 2e-3

    def is_required(
        self, model: Model, dependencies: Collection[str], requirements: Requirements
    ) -> bool:
        return model.has_class_background and self.product in dependencies

    def run_camb(self, cosmology: CosmologyBatch) -> list[RunResult]:
        raise NotImplementedError("CAMB's models use the built-in growth, which has no correction")

    def run_class(self, cosmology: CosmologyBatch, low_fidelity: bool) -> list[RunResult]:
        requests = build_class_requests("growth", cosmology, {}, z=GROWTH_REDSHIFTS.tolist())
        return run_class_requests(requests, cosmology.theory, "class_structure.py")

    def select_parameters(self, cosmology: CosmologyBatch) -> CosmologyBatch:
        return select_shape_parameters(cosmology)

    def transform_outputs(self, cosmology: CosmologyBatch, solver_outputs: Outputs) -> Outputs:
        return compute_growth_corrections(cosmology.to_uncorrected(), solver_outputs)
