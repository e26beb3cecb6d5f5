"""Distances and the sound horizon, against CLASS and CAMB."""

import camb
import numpy as np
import pytest

from cosmotension.theory.boltzmann.class_requests import build_class_inputs
from cosmotension.theory.boltzmann.class_worker import run_class
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.cosmology import solve_for_acoustic_angle
from cosmotension.theory.model import Model
from cosmotension.theory.products.recombination import train_recombination_emulator
from cosmotension.theory.theory import Theory

Z = np.array([0.01, 0.3, 1.0, 2.33])
PLANCK = {"Omega_m": 0.315, "h": 0.6736, "omega_b": 0.02237}
RANGES = {
    "Omega_m": (0.15, 0.6),
    "h": (0.55, 0.9),
    "omega_b": (0.012, 0.03),
    "w0": (-2.5, -0.5),
    "wa": (-3, 0.2),
    "Omega_k": (-0.1, 0.2),
    "N_eff": (2, 5),
    "m_nu": (0, 0.6),
}


@pytest.fixture(scope="module")
def theory():
    return Theory(MODELS["w0wa"]).with_products(
        recombination=train_recombination_emulator(BoltzmannSolver(code="class"))
    )


@pytest.mark.integration
@pytest.mark.parametrize("mass", ["m_nu", "m_nu_sum"])
def test_distances_and_sound_horizon_agree_with_class(theory, mass):
    rng = np.random.default_rng(0)
    values = {name: rng.uniform(*bounds, 12) for name, bounds in RANGES.items()}
    values[mass] = values.pop("m_nu")
    if mass == "m_nu_sum":
        values["N_eff"] = np.maximum(values["N_eff"], 3.044)
    cosmology = theory.create_cosmology(values)
    for i, inputs in enumerate(build_class_inputs(cosmology)):
        with run_class(inputs, "thermodynamics") as reference:
            distances = [reference.angular_distance(z) for z in Z]
            rates = [299792.458 * reference.Hubble(z) for z in Z]
            assert cosmology.angular_distance(Z)[i] == pytest.approx(distances, rel=1e-4)
            assert cosmology.hubble_rate(Z)[i] == pytest.approx(rates, rel=1e-4)
            assert cosmology.r_d[i, 0] == pytest.approx(reference.rs_drag(), rel=1e-4)
            assert cosmology.age[i, 0] == pytest.approx(reference.age(), rel=1e-4)
            assert cosmology["Omega_m"][i, 0] == pytest.approx(reference.Omega_m(), rel=1e-4)


@pytest.mark.integration
def test_theta_star_agrees_with_camb_to_a_quarter_of_the_planck_error(theory):
    cosmology = theory.create_cosmology(PLANCK)
    inputs = camb.set_params(H0=67.36, ombh2=0.02237, omch2=cosmology.omega_c.item(), mnu=0.06)
    expected = camb.get_background(inputs).get_derived_params()["thetastar"] / 100
    assert cosmology.theta_star.item() == pytest.approx(expected, abs=2.57e-6 / 4)


@pytest.mark.integration
def test_solving_for_h_reproduces_the_acoustic_angle_and_the_matter_density(theory):
    cosmology = theory.create_cosmology(
        {"omega_b": 0.0223, "w0": [-1.3, -1, -0.5], "wa": [0.3, 0, -1.5]}
    )
    solution = solve_for_acoustic_angle(cosmology, np.full((3, 1), 0.143), 0.01041)
    assert solution.theta_star == pytest.approx(0.01041, rel=1e-6)
    assert solution.omega_m == pytest.approx(0.143)


def test_a_density_function_is_normalized_and_matches_the_built_in_form():
    model = Model("power", ("p",), {"p": (-1, 1)}, dark_energy=lambda z, p: 7 * (1 + z) ** p)
    custom = Theory(model).create_cosmology({"Omega_m": 0.3, "p": 0.6})
    built_in = Theory(MODELS["wcdm"]).create_cosmology({"Omega_m": 0.3, "w0": -0.8})
    assert custom.luminosity_distance(Z) == pytest.approx(built_in.luminosity_distance(Z))
