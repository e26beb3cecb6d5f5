"""Training of the recombination emulator, which every model and every other product shares."""

from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.parameters import EXTENSIONS
from cosmotension.theory import radiation
from cosmotension.theory.boltzmann.camb_requests import build_camb_requests, run_camb_requests
from cosmotension.theory.boltzmann.class_requests import build_class_requests, run_class_requests
from cosmotension.theory.boltzmann.runner import BoltzmannSolver, stack_outputs
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.emulation.initial_design import (
    draw_corner_candidates,
    select_design_points,
)
from cosmotension.theory.emulation.recombination import (
    TERMS,
    VALIDATION_POINT_COUNT,
    RecombinationEmulator,
)
from cosmotension.theory.products import Product
from cosmotension.theory.requirements import select_design_solver
from cosmotension.theory.theory import Theory

# These move the redshifts of recombination by 1e-6, and save four fifths of a CLASS run.
_COARSE_TABLES = {"background_Nloga": 2000, "thermo_Nz_lin": 10_000, "thermo_Nz_log": 1000}


def train_recombination_emulator(solver: BoltzmannSolver) -> RecombinationEmulator:
    """Run `solver` on a fixed design of ΛCDM, and fit z_drag and z_star."""
    theory = Theory(MODELS["lcdm"], solver)
    design = theory.create_cosmology(_create_design())
    if solver.code == "camb":
        results = run_camb_requests(build_camb_requests("background", design, z=[1.0]), theory)
    else:
        requests = build_class_requests("background", design, _COARSE_TABLES, z=[])
        results = run_class_requests(requests, theory)
    return RecombinationEmulator.fit(design, stack_outputs(results)["redshifts"])


def add_recombination_emulator(theory: Theory) -> Theory:
    """Return `theory` with a recombination emulator, which is trained if it has none."""
    if theory.has_product(Product.RECOMBINATION):
        return theory
    return theory.with_product(Product.RECOMBINATION, train_recombination_emulator(theory.solver))


def create_design_theory(theory: Theory, product: Product) -> Theory:
    """Return ΛCDM with the halo model of `theory`, on the solver of `product`'s initial design."""
    code = select_design_solver(product, theory.solver.code)
    lcdm = MODELS["lcdm"]
    if halo_model := theory.model.halo_model:
        lcdm = replace(lcdm, nonlinear=halo_model)
    design_theory = Theory(lcdm, replace(theory.solver, code=code), precision=theory.precision)
    if theory.solver.code == code and theory.has_product(Product.RECOMBINATION):
        recombination = theory.get_product(Product.RECOMBINATION)
        return design_theory.with_product(Product.RECOMBINATION, recombination)
    return add_recombination_emulator(design_theory)


def _create_design() -> dict[str, Array]:
    """
    Return the validation points, then the training points, as a column for each parameter.

    They span the ω_b of CLASS's table of the helium fraction, and any plausible ω_c and N_eff.
    """
    rng = np.random.default_rng(0)
    validation = rng.uniform(-1, 1, (VALIDATION_POINT_COUNT, 3))
    near_fiducial = rng.normal([0.4, -0.2, -0.3], 0.1, (6, 3))
    selected = select_design_points(TERMS, draw_corner_candidates(3), 58, existing=near_fiducial)
    unit = np.vstack([validation, near_fiducial, selected])
    omega_b = 0.0175 * np.exp(0.62 * unit[:, 0])
    omega_c = 0.24 * np.exp(1.38 * unit[:, 1]) - 0.06
    omega_nu = radiation.compute_massive_neutrino_density(1.0, EXTENSIONS["m_nu"])
    h = np.full(len(unit), 1.1)
    return {
        "omega_b": omega_b,
        "h": h,
        "Omega_m": (omega_b + omega_c + omega_nu) / h**2,
        "N_eff": 3.75 + 2.25 * unit[:, 2],
    }
