"""A `dark_energy` function or `w_bins` reaches CAMB as a table of w(a), or is refused."""

import camb
import numpy as np
import pytest

import cosmotension as ct
from cosmotension.theory.dark_energy.equation_of_state import SCALE_FACTORS, fit_w0_wa, tabulate_w
from cosmotension.theory.products import Product
from cosmotension.theory.products.runs import run_solver
from cosmotension.theory.theory import Theory
from densities import W0WA_FUNCTION
from expectations import compute_whitened_difference, predict_data

BACKGROUND = {"Omega_m": 0.31, "h": 0.68, "omega_b": 0.0224}
POINTS = {
    "planck": BACKGROUND | {"ln10As": 3.04, "n_s": 0.966, "tau": 0.055},
    "kids_legacy": BACKGROUND | {"S8": 0.8, "n_s": 0.966, "log10_T_AGN": 7.9},
}
EQUATIONS_OF_STATE = pytest.mark.parametrize(
    ("w0", "wa"), [(-0.7, -1.0), (-1.3, 0.8), (-0.4, -2.5)]
)
UNSOLVABLE = {
    "changes sign at z = ": {"dark_energy": lambda z, p: 1 - p * z},
    r"jumps at z = 1\.\d+": {"dark_energy": lambda z, p: 1 + (z > p), "breaks": ["p"]},
}


@EQUATIONS_OF_STATE
def test_the_table_of_a_w0wa_density_is_linear_in_the_scale_factor(w0, wa):
    cosmology = Theory(W0WA_FUNCTION).create_cosmology(BACKGROUND | {"w_today": w0, "w_slope": wa})
    w, defects = tabulate_w(cosmology)
    is_late = SCALE_FACTORS > 0.25
    assert defects == [""]
    assert w[0, is_late] == pytest.approx(w0 + wa * (1 - SCALE_FACTORS[is_late]), abs=5e-3)
    assert fit_w0_wa(cosmology)[0] == pytest.approx([w0, wa], abs=1e-3)


@pytest.mark.integration
@EQUATIONS_OF_STATE
@pytest.mark.parametrize("name", POINTS)
def test_a_function_equal_to_w0wa_predicts_what_w0wa_does(load_public_dataset, name, w0, wa):
    data, values = load_public_dataset(name), POINTS[name]
    built_in = predict_data(data, "w0wa", values | {"w0": w0, "wa": wa})
    tabulated = predict_data(data, W0WA_FUNCTION, values | {"w_today": w0, "w_slope": wa})
    assert compute_whitened_difference(data, built_in, tabulated) < 1e-3


@pytest.mark.integration
@pytest.mark.parametrize(
    ("edges", "w"),
    [((0.4, 1.2), (-0.7, -1.5)), ((0.308, 1.5), (-1.8, -0.2))],  # H(z) is checked near the second
)
def test_the_spectra_of_w_bins_match_camb_with_a_dense_table_of_the_steps(edges, w):
    point, model = POINTS["planck"], ct.Model("binned", w_bins=[0, *edges])
    cosmology = Theory(model).create_cosmology(point | {"w_1": w[0], "w_2": w[1]})
    outputs = run_solver(cosmology, Product.SPECTRA).get_outputs(Product.SPECTRA)

    a = np.append(np.geomspace(1e-7, 0.3, 100, endpoint=False), np.linspace(0.3, 1, 7000))
    parameters = camb.set_params(
        **{"H0": 68, "ombh2": point["omega_b"], "omch2": cosmology.omega_c.item(), "mnu": 0.06},
        **{"As": 1e-10 * np.exp(point["ln10As"]), "ns": point["n_s"], "tau": point["tau"]},
        **{"lmax": 2508, "WantTransfer": True, "dark_energy_model": "ppf"},
    )
    parameters.DarkEnergy.set_w_a_table(a, np.select([a > 1 / (1 + z) for z in edges], w, -1))
    results = camb.get_results(parameters)
    expected = results.get_lensed_scalar_cls(2508, CMB_unit="muK", raw_cl=True)
    assert outputs["TT"][0, 2:] == pytest.approx(expected[2:, 0], rel=1e-3)
    assert outputs["EE"][0, 2:] == pytest.approx(expected[2:, 1], rel=1e-3)
    assert outputs["sigma8"].item() == pytest.approx(results.get_sigma8_0(), rel=3e-4)


@pytest.mark.integration
@pytest.mark.parametrize("reason", UNSOLVABLE)
@pytest.mark.parametrize("name", POINTS)
def test_a_density_without_an_equation_of_state_is_refused_with_the_reason(
    load_public_dataset, name, reason
):
    model = ct.Model("m", {"p": (1, 2)}, **UNSOLVABLE[reason])
    with pytest.raises(ct.InputError, match=rf"models\.m\.dark_energy: .*{reason}.*no w\(a\)"):
        ct.fit(load_public_dataset(name), model)


@pytest.mark.integration
def test_a_point_without_an_equation_of_state_fails_without_affecting_other_runs():
    model = ct.Model("m", {"p": (-1, 1)}, dark_energy=lambda z, p: 1 + p * z)
    runs = run_solver(
        Theory(model).create_cosmology(POINTS["planck"] | {"p": [-0.1, 0.1]}), Product.SPECTRA
    )
    assert runs.successful_rows.tolist() == [1]
    assert "changes sign at z = 10" in str(runs.failures[0])


@pytest.mark.integration
@pytest.mark.parametrize(
    ("keys", "solver", "message"),
    [
        ({"w_bins": [0, 1]}, "class", "only CAMB can evolve `w_bins`"),
        ({"dark_energy": lambda z: 1 + z}, "class", "only CAMB can evolve a `dark_energy`"),
        ({"matter": lambda z: (1 + z) ** 3}, "camb", "no solver can evolve a `matter`"),
        ({"sound_horizon": lambda: 0.97}, "camb", "no solver can evolve a `sound_horizon`"),
    ],
)
@pytest.mark.parametrize("name", POINTS)
def test_a_function_that_the_solver_cannot_evolve_is_refused(
    load_public_dataset, name, keys, solver, message
):
    with pytest.raises(ct.InputError, match=message):
        ct.fit(load_public_dataset(name), ct.Model("m", **keys), solver=solver)
