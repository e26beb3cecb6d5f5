"""The nonlinear matter power spectrum, with the distances and growth that project it."""

from collections.abc import Mapping

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.parameters import DARK_ENERGY_PARAMETERS
from cosmotension.theory import power_grid
from cosmotension.theory.boltzmann.camb_requests import build_camb_requests, run_camb_requests
from cosmotension.theory.boltzmann.class_requests import (
    HALO_MODEL_SETTINGS,
    build_class_requests,
    build_standard_inputs,
    run_class_requests,
)
from cosmotension.theory.boltzmann.messages import TaskArguments
from cosmotension.theory.boltzmann.runner import RunResult, round_input
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.initial_design import create_log_box_points, select_design_points
from cosmotension.theory.emulation.polynomial import list_monomials
from cosmotension.theory.products import Product
from cosmotension.theory.products.definition import ProductDefinition, select_shape_parameters
from cosmotension.theory.products.recombination import create_design_theory
from cosmotension.theory.requirements import INITIAL_DESIGN_SIZES
from cosmotension.theory.theory import Theory

_DEFAULT_HALO_MODEL = "hmcode_feedback"
_GRID = TaskArguments(z=power_grid.REDSHIFTS.tolist(), ell=power_grid.MULTIPOLES.tolist())
# The priors of the weak-lensing surveys, and the ranges of S8 and Ω_m that their data allow.
_SURVEY_BOX = {
    "omega_b": (0.019, 0.026),
    "omega_c": (0.051, 0.255),
    "h": (0.64, 0.82),
    "n_s": (0.84, 1.1),
    "S8": (0.72, 0.89),
    "log10_T_AGN": (7.3, 8.3),
}
_MIN_OMEGA_M, _MAX_OMEGA_M = 0.16, 0.55


class PowerDefinition(ProductDefinition):
    """ln P(k, z) on `power_grid`, and the logarithms of the factors of the lensing kernel."""

    product = Product.POWER
    initial_max_leverage = 4.0  # a best fit to shear alone lies in a corner of the prior
    narrow_variable_count = 1
    dark_energy_resolution = 2e-3
    has_feedback_variable = True
    corrects_bias_at_mean = True

    def run_camb(self, cosmology: CosmologyBatch) -> list[RunResult]:
        requests = build_camb_requests("power", cosmology, _DEFAULT_HALO_MODEL, **_GRID)
        for request, sigma8 in zip(requests, _list_sigma8(cosmology), strict=True):
            if not isinstance(request, TheoryError):
                request["sigma8"] = sigma8
        return run_camb_requests(requests, cosmology.theory)

    def run_class(self, cosmology: CosmologyBatch, low_fidelity: bool) -> list[RunResult]:
        settings = HALO_MODEL_SETTINGS[_DEFAULT_HALO_MODEL]
        requests = build_class_requests("power", cosmology, settings, **_GRID)
        for request, standard_inputs, sigma8 in zip(
            requests,
            build_standard_inputs(cosmology, settings),
            _list_sigma8(cosmology),
            strict=True,
        ):
            request["sigma8"] = sigma8
            if cosmology.model.has_class_background:
                request["standard_inputs"] = standard_inputs
        return run_class_requests(requests, cosmology.theory, "class_structure.py")

    def list_standard_variables(self, cosmology: CosmologyBatch) -> list[str]:
        feedback = ["log10_T_AGN"] if cosmology.model.has_feedback else []
        return ["baryon_share", "omega_dark ^ -0.3", "ln h", "n_s", "S8 ^ -1", *feedback]

    def list_extra_variables(self, cosmology: CosmologyBatch) -> list[str]:
        """List the model's variables, with the effects of any w0 and wa in place of those."""
        effects = iter(["ln growth_over_lambdas", "ln rate_over_lambdas"])
        names = super().list_extra_variables(cosmology)
        return [next(effects) if name in DARK_ENERGY_PARAMETERS else name for name in names]

    def uses_dark_energy_modes(self, theory: Theory) -> bool:
        """
        Return whether the solver is CAMB. Shear leaves w0 and wa so wide that they have up to four
        nonlinear modes, whose cubic terms need more runs than CLASS is allowed.
        """
        return theory.solver.code == "camb"

    def select_parameters(self, cosmology: CosmologyBatch) -> CosmologyBatch:
        return select_shape_parameters(cosmology, "S8", "log10_T_AGN")

    def create_initial_design(self, theory: Theory) -> CosmologyBatch:
        """Return points that fix a polynomial that is cubic in all variables but ω_b."""
        lcdm = create_design_theory(theory, self.product)
        candidates = np.random.default_rng(0).uniform(-1.1, 1.1, (2000, len(_SURVEY_BOX)))
        candidates = candidates.clip(-1, 1)
        omega_m = self.create_design_points(lcdm, candidates, {})["Omega_m"][:, 0]
        candidates = candidates[(omega_m > _MIN_OMEGA_M) & (omega_m < _MAX_OMEGA_M)]
        terms = list_monomials(len(_SURVEY_BOX), 3)
        terms = terms[terms[:, 0] != 1]
        unit = select_design_points(terms, candidates, INITIAL_DESIGN_SIZES[self.product])
        return self.create_design_points(lcdm, unit, {})

    def create_design_points(
        self, theory: Theory, unit: Array, extra_values: Mapping[str, Array]
    ) -> CosmologyBatch:
        return create_log_box_points(theory, _SURVEY_BOX, unit, extra_values)


def _list_sigma8(cosmology: CosmologyBatch) -> list[float]:
    return [round_input(sigma8) for sigma8 in cosmology.stack_columns("sigma8")[:, 0]]
