"""The growth of structure, against a closed form and against CAMB."""

import camb
import numpy as np
import pandas as pd
import pytest
from scipy.special import hyp2f1

import cosmotension
from cosmotension.exceptions import InputError
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.growth import solve_linear_growth
from cosmotension.theory.theory import Theory

Z = np.array([2.0, 1.0, 0.4, 0.1])


def create_growth_table():
    cosmology = Theory(MODELS["lcdm"]).create_cosmology({"Omega_m": 0.3, "S8": 0.8})
    return pd.DataFrame({"z": Z, "value": cosmology.f_sigma8(Z)[0], "error": 0.005})


def test_growth_in_flat_lcdm_matches_the_hypergeometric_solution():
    def compute_exact_growth(a):
        return a * hyp2f1(1 / 3, 1, 11 / 6, -(a**3) * 0.7 / 0.3)

    def compute_matter_density(z):
        return np.atleast_2d(0.3 * (1 + z) ** 3)

    factor, rate = solve_linear_growth(
        Z, lambda z: np.sqrt(compute_matter_density(z) + 0.7), compute_matter_density, step_count=16
    )
    a = 1 / (1 + Z)
    assert factor[0] == pytest.approx(compute_exact_growth(a) / compute_exact_growth(1.0), rel=2e-4)
    assert rate[0] == pytest.approx(
        np.log(compute_exact_growth(a * 1.0001) / compute_exact_growth(a)) / np.log(1.0001),
        rel=2e-4,
    )


@pytest.mark.integration
@pytest.mark.parametrize(
    ("w0", "wa", "omega_k", "mass"), [(-1, 0, 0, 0.06), (-0.7, -1, 0, 0.06), (-1, 0, 0.05, 0.3)]
)
def test_f_sigma8_agrees_with_camb(w0, wa, omega_k, mass):
    settings = {"H0": 68, "ombh2": 0.022, "omch2": 0.12, "omk": omega_k, "mnu": mass, "kmax": 1.5}
    settings |= {"num_massive_neutrinos": 3, "w": w0, "wa": wa, "dark_energy_model": "ppf"}
    camb_results = camb.get_results(camb.set_params(**settings, redshifts=[*Z, 0], WantCls=False))
    values = {"h": 0.68, "omega_b": 0.022, "omega_c": 0.12, "Omega_k": omega_k, "m_nu_sum": mass}
    cosmology = Theory(MODELS["lcdm"]).create_cosmology(values | {"w0": w0, "wa": wa})
    cosmology = cosmology.with_values(
        S8=camb_results.get_sigma8_0() * np.sqrt(cosmology["Omega_m"] / 0.3)
    )
    assert cosmology.f_sigma8(Z)[0] == pytest.approx(camb_results.get_fsigma8()[:-1], rel=0.005)


@pytest.mark.integration
def test_a_table_and_a_custom_function_of_growth_rates_give_the_same_fit():
    def predict(table, universe):
        z = table["z"].to_numpy()
        return universe.growth_rate(z) * universe.growth_factor(z) * universe["sigma8"]

    table = cosmotension.own_data("table", "bao", create_growth_table().assign(quantity="fσ8"))
    for data in (table, cosmotension.own_data("function", predict, create_growth_table())):
        fit = cosmotension.fit(data, effective_samples=1000)
        assert fit.likelihood.prior.names == ["Omega_m", "S8"]
        assert fit.best == pytest.approx([0.3, 0.8], rel=0.006)


def test_growth_data_are_refused_in_a_model_with_a_matter_function():
    model = cosmotension.Model("decay", {"e": (0, 1)}, matter=lambda z, e: (1 + z) ** (3 + e))
    with pytest.raises(InputError, match="growth of structure"):
        cosmotension.fit(
            cosmotension.own_data("t", "bao", create_growth_table().assign(quantity="fs8")), model
        )
