"""The lensed CMB spectra, and the CMB lensing potential alone."""

from collections.abc import Mapping

import numpy as np

from cosmotension.arrays import Array
from cosmotension.parameters import get_fiducial_value
from cosmotension.theory.boltzmann.camb_requests import build_camb_requests, run_camb_requests
from cosmotension.theory.boltzmann.class_precision import compute_corrected_spectra
from cosmotension.theory.boltzmann.runner import Outputs, RunResult
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.initial_design import (
    STANDARD_PARAMETER_COUNT,
    create_log_box_points,
    create_spectra_points,
    draw_corner_candidates,
    select_design_points,
)
from cosmotension.theory.emulation.polynomial import list_monomials
from cosmotension.theory.precision import HIGH_ELL_PRECISION
from cosmotension.theory.products import Product
from cosmotension.theory.products.definition import ProductDefinition, select_shape_parameters
from cosmotension.theory.products.recombination import create_design_theory
from cosmotension.theory.requirements import INITIAL_DESIGN_SIZES
from cosmotension.theory.theory import Theory

# The fraction of the standard parameters' box that the initial design spans. Runs at the corners
# would bias the quadratic.
_SPECTRA_BOX_FRACTION = 0.8
# The region that CMB lensing allows together with BAO.
_LENSING_BOX = {
    "omega_b": (0.0205, 0.0242),
    "omega_c": (0.098, 0.142),
    "h": (0.645, 0.72),
    "n_s": (0.82, 1.12),
    "ln10As": (2.85, 3.3),
}


class SpectraDefinition(ProductDefinition):
    """The lensed CMB spectra, σ8, and the derived parameters in a model's `class_derived`."""

    product = Product.SPECTRA
    scale = "amplitude"
    dark_energy_resolution = 3e-4

    def run_camb(self, cosmology: CosmologyBatch) -> list[RunResult]:
        theory = cosmology.theory
        requests = build_camb_requests("spectra", cosmology, l_max=theory.precision.l_max)
        return run_camb_requests(requests, theory)

    def run_class(self, cosmology: CosmologyBatch, low_fidelity: bool) -> list[RunResult]:
        return compute_corrected_spectra(cosmology, low_fidelity)

    def list_standard_variables(self, cosmology: CosmologyBatch) -> list[str]:
        return ["ln omega_b", "ln omega_bc", "ln theta_star", "n_s", "tau", "ln amplitude"]

    def list_model_parameters(self, theory: Theory) -> list[str]:
        model, names = theory.model, super().list_model_parameters(theory)
        if model.has_feedback_in_spectra and "log10_T_AGN" not in model.fixed_values:
            names.append("log10_T_AGN")
        return names

    def stack_comparable_outputs(self, outputs: Outputs) -> Array:
        return np.log(outputs["TT"][:, 2::10])

    def create_initial_design(self, theory: Theory) -> CosmologyBatch:
        """Return the center of the standard parameters' box, and points that fix a quadratic."""
        center = np.zeros((1, STANDARD_PARAMETER_COUNT))
        unit = select_design_points(
            list_monomials(STANDARD_PARAMETER_COUNT, 2),
            draw_corner_candidates(STANDARD_PARAMETER_COUNT),
            INITIAL_DESIGN_SIZES[theory.precision.name] - 1,
            existing=center,
        )
        unit = _SPECTRA_BOX_FRACTION * np.vstack([center, unit])
        return self.create_design_points(create_design_theory(theory, self.product), unit, {})

    def create_design_points(
        self, theory: Theory, unit: Array, extra_values: Mapping[str, Array]
    ) -> CosmologyBatch:
        return create_spectra_points(theory, unit, extra_values)


class LensingDefinition(SpectraDefinition):
    """
    The CMB lensing potential and σ8, for data without the primary spectra.

    Such data allow a much wider range of the standard parameters, but the potential has no acoustic
    peaks and does not depend on τ.
    """

    product = Product.LENSING
    scale = "primordial_amplitude"
    dark_energy_resolution = 1e-3
    narrow_variable_count = 1
    initial_max_leverage = 4.0

    def run_camb(self, cosmology: CosmologyBatch) -> list[RunResult]:
        requests = build_camb_requests("spectra", cosmology, l_max=HIGH_ELL_PRECISION.l_max)
        return run_camb_requests(requests, cosmology.theory)

    def run_class(self, cosmology: CosmologyBatch, low_fidelity: bool) -> list[RunResult]:
        theory = cosmology.theory.with_precision(HIGH_ELL_PRECISION)
        with_tau = theory.create_cosmology({"tau": get_fiducial_value("tau"), **cosmology.values})
        return compute_corrected_spectra(with_tau, low_fidelity=False)

    def list_standard_variables(self, cosmology: CosmologyBatch) -> list[str]:
        return ["ln omega_b", "ln omega_bc", "ln h", "n_s", "ln10As"]

    def select_parameters(self, cosmology: CosmologyBatch) -> CosmologyBatch:
        return select_shape_parameters(cosmology, "ln10As", "log10_T_AGN")

    def transform_outputs(self, cosmology: CosmologyBatch, solver_outputs: Outputs) -> Outputs:
        return {name: solver_outputs[name] for name in ("PP", "sigma8")}

    def stack_comparable_outputs(self, outputs: Outputs) -> Array:
        return np.log(outputs["PP"][:, 2::10])

    def create_initial_design(self, theory: Theory) -> CosmologyBatch:
        """Return points that fix a polynomial that is cubic in all variables but ω_b."""
        terms = list_monomials(len(_LENSING_BOX), 3)
        terms = terms[(terms[:, 0] == 0) | ~(terms == 1).any(axis=1)]
        candidates = draw_corner_candidates(len(_LENSING_BOX))
        unit = select_design_points(terms, candidates, INITIAL_DESIGN_SIZES[self.product])
        return self.create_design_points(create_design_theory(theory, self.product), unit, {})

    def create_design_points(
        self, theory: Theory, unit: Array, extra_values: Mapping[str, Array]
    ) -> CosmologyBatch:
        return create_log_box_points(theory, _LENSING_BOX, unit, extra_values)
