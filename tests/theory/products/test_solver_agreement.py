"""CAMB against CLASS, product by product. Differences on data are whitened and squared."""

from functools import cache

import numpy as np
import pytest

import cosmotension as ct
from cosmotension.config.solvers import SOLVERS
from cosmotension.fitting.emulator_validation import MAX_MEDIAN_ERROR, MAX_WORST_ERROR
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.products import Product
from cosmotension.theory.products.recombination import train_recombination_emulator
from cosmotension.theory.products.runs import run_solver
from cosmotension.theory.theory import Theory
from expectations import compute_whitened_difference, predict_data

pytestmark = pytest.mark.integration

BACKGROUND = {"Omega_m": 0.31, "h": 0.68, "omega_b": 0.0224}
SPECTRA_POINT = BACKGROUND | {"ln10As": 3.04, "n_s": 0.966, "tau": 0.055}
SHEAR_POINT = BACKGROUND | {"S8": 0.8, "n_s": 0.966, "log10_T_AGN": 7.9}
EXTENSIONS = {
    **{"w0": -0.8, "wa": -0.7, "Omega_k": 0.004},
    **{"N_eff": 3.2, "m_nu_sum": 0.15, "alpha_s": -0.02},
}
EXTENDED = ct.Model("extended", tuple(EXTENSIONS))
MODEL_POINTS = pytest.mark.parametrize(
    ("model", "extensions"), [("lcdm", {}), (EXTENDED, EXTENSIONS)], ids=["lcdm", "extended"]
)


@cache
def create_theory(code):
    solver = BoltzmannSolver(code=code)
    return Theory(MODELS["lcdm"], solver).with_products(
        recombination=train_recombination_emulator(solver)
    )


def compare_solvers(data, model, values):
    camb, class_ = (predict_data(data, model, values, code) for code in SOLVERS)
    return compute_whitened_difference(data, camb, class_)


@pytest.mark.parametrize(
    "extensions",
    [
        {},
        {"w0": -0.6, "wa": -1.5},
        {"Omega_k": -0.08},
        {"Omega_k": 0.08},
        {"N_eff": 2.2},
        {"N_eff": 4.5},
        {"m_nu": 0.4},
        {"m_nu_sum": 0.6},
        {"m_nu_sum": 0.3, "N_eff": 2.5},
    ],
    ids=str,
)
def test_the_backgrounds_agree(extensions):
    """Planck measures the acoustic angle to 2.5e-4 of its value, and the sound horizon to 2e-3."""
    camb, class_ = (
        run_solver(
            create_theory(code).create_cosmology(BACKGROUND | extensions), Product.BACKGROUND
        ).cosmology
        for code in SOLVERS
    )
    z = np.array([0.05, 0.5, 2.3, 20, 90])
    assert camb.hubble_rate(z) == pytest.approx(class_.hubble_rate(z), rel=1e-4)
    assert camb.transverse_distance(z) == pytest.approx(class_.transverse_distance(z), rel=1e-4)
    assert camb.r_d == pytest.approx(class_.r_d, rel=2e-4)
    assert camb.theta_star == pytest.approx(class_.theta_star, rel=2.5e-4 / 4)


def test_the_recombination_fits_agree_on_the_compressed_cmb():
    assert (
        compare_solvers(ct.load("desi_dr2+cmb_compressed"), "lcdm", BACKGROUND) < MAX_MEDIAN_ERROR
    )


@MODEL_POINTS
def test_the_spectra_agree_on_planck(load_public_dataset, model, extensions):
    assert (
        compare_solvers(load_public_dataset("planck"), model, SPECTRA_POINT | extensions)
        < MAX_WORST_ERROR
    )


@pytest.mark.slow
@pytest.mark.parametrize("data", ["cmb_spa", "cmb_lensing"])
def test_the_spectra_at_high_multipoles_agree(load_public_dataset, data):
    assert compare_solvers(load_public_dataset(data), "lcdm", SPECTRA_POINT) < MAX_WORST_ERROR


@MODEL_POINTS
def test_the_matter_power_agrees_on_kids_legacy(load_public_dataset, model, extensions):
    assert (
        compare_solvers(load_public_dataset("kids_legacy"), model, SHEAR_POINT | extensions)
        < MAX_MEDIAN_ERROR
    )


@pytest.mark.parametrize("nonlinear", ["hmcode", "halofit"])
def test_a_halo_model_changes_the_shear_equally_in_both_solvers(load_public_dataset, nonlinear):
    data, model = load_public_dataset("kids_legacy"), ct.Model("halos", nonlinear=nonlinear)
    default, chosen = (predict_data(data, variant, SHEAR_POINT) for variant in ("lcdm", model))
    assert compute_whitened_difference(data, default, chosen) > 1
    assert compare_solvers(data, model, SHEAR_POINT) < MAX_MEDIAN_ERROR
    assert "log10_T_AGN" not in model.list_required_parameters(data.dependencies)


@pytest.mark.parametrize(
    "nonlinear", [pytest.param("hmcode", marks=pytest.mark.slow), "hmcode_feedback"]
)
def test_a_halo_model_changes_the_lensing_potential_equally_in_both_solvers(nonlinear):
    """Up to L = 700. At these settings CLASS ends at too low a wavenumber for L = 2000."""

    def compute_potential(code, name):
        theory = Theory(ct.Model("halos", nonlinear=name), BoltzmannSolver(code=code))
        runs = run_solver(
            theory.create_cosmology(SPECTRA_POINT | {"log10_T_AGN": 8.2}), Product.SPECTRA
        )
        return runs.get_outputs(Product.SPECTRA)["PP"][0, [200, 400, 700]]

    camb, class_ = (
        compute_potential(code, nonlinear) / compute_potential(code, "halofit") - 1
        for code in SOLVERS
    )
    assert np.abs(camb).max() > 0.005
    assert camb == pytest.approx(class_, abs=0.1 * np.abs(camb).max())
