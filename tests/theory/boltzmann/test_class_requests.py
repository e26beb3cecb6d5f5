"""A model's input for CLASS runs as the physics that it describes."""

import sys
from functools import cache

import camb
import classy
import numpy as np
import pandas as pd
import pytest

import cosmotension as ct
from cosmotension.planning.model_spec import ModelSpec
from cosmotension.theory.boltzmann.class_requests import build_class_inputs, build_class_requests
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.products import Product
from cosmotension.theory.products.recombination import train_recombination_emulator
from cosmotension.theory.products.runs import run_solver
from cosmotension.theory.theory import Theory

POINT = {"Omega_m": 0.3, "h": 0.69, "omega_b": 0.0226}
SHEAR_POINT = POINT | {"n_s": 0.96, "S8": 0.8, "log10_T_AGN": 8.0}
QUINTESSENCE = {
    **{"Omega_Lambda": 0, "Omega_fld": 0, "Omega_scf": -1, "attractor_ic_scf": "no"},
    **{"scf_parameters": "0.4,0,0.1,0,40.2,0", "scf_tuning_index": 2},
}
CLASS_SOLVER = BoltzmannSolver(code="class")


@cache
def train_recombination():
    return train_recombination_emulator(CLASS_SOLVER)


def build_cosmology(point=POINT, **keys):
    theory = Theory(ct.Model("m", **keys), CLASS_SOLVER)
    return theory.with_products(recombination=train_recombination()).create_cosmology(point)


def compute_power(**settings):
    runs = run_solver(build_cosmology(SHEAR_POINT, class_settings=settings), Product.POWER)
    return runs.get_outputs(Product.POWER)["ln_power"], runs.warnings


@pytest.mark.integration
@pytest.mark.parametrize(
    ("settings", "mass", "n_eff"),
    [
        ({"N_ncdm": 0}, 0, 3.044),
        ({"m_ncdm": None}, 0, 3.044),
        ({"m_ncdm": 0.1, "deg_ncdm": 3}, 0.3, 3.044),
        ({"m_ncdm": [0.01, 0.05]}, 0.06, 3.044),
        ({"N_ur": 3.5}, 0, 3.5),
        ({"Neff": 3.4, "m_ncdm": 0.2}, 0.2, 3.4),
    ],
)
def test_neutrino_settings_give_the_stated_mass_and_n_eff(settings, mass, n_eff):
    cosmology = classy.Class()
    cosmology.set(build_class_inputs(build_cosmology(class_settings=settings))[0])
    cosmology.compute(["background"])
    assert cosmology.Neff() == pytest.approx(n_eff, abs=1e-3)
    assert cosmology.Omega_nu * POINT["h"] ** 2 * 93.14 == pytest.approx(mass, abs=1e-3)


@pytest.mark.integration
def test_massless_species_complete_a_given_n_eff_with_an_asymmetric_species():
    settings = {"m_ncdm": 0.1, "ksi_ncdm": 0.5}
    runs = run_solver(build_cosmology(class_settings=settings, priors={"N_eff": 3.3}))
    assert runs.get_outputs(Product.BACKGROUND)["total_N_eff"] == pytest.approx(3.3, abs=1e-3)


@pytest.mark.integration
def test_n_eff_is_reported_from_class_where_the_model_adds_radiation():
    result = ct.evaluate("desi_dr2", "dark_radiation", POINT | {"N_idr": 0.5})
    assert result.summary["values"]["N_eff"] == pytest.approx(3.544, abs=1e-3)


@pytest.mark.integration
def test_a_fluid_setting_replaces_the_cosmological_constant():
    z = np.array([0.5, 2.0])
    rate = run_solver(build_cosmology(class_settings={"w0_fld": -0.8})).cosmology.expansion_rate(z)
    expected = Theory(MODELS["wcdm"]).create_cosmology(POINT | {"w0": -0.8}).expansion_rate(z)
    assert rate == pytest.approx(expected, rel=1e-5)


def test_a_constraint_on_a_replaced_parameter_is_refused():
    table = pd.DataFrame({"parameter": ["w0", "H0"], "value": [-0.9, 70], "error": 0.1})
    with pytest.raises(ct.InputError, match="w0, which has no value"):
        ct.fit(
            ct.own_data("w", "parameters", table), ct.Model("m", class_settings={"w0_fld": -0.8})
        )


@pytest.mark.integration
def test_three_massive_neutrinos_with_low_n_eff_agree_with_camb():
    point = POINT | {"N_eff": 2.4, "m_nu_sum": 0.5}
    built_in, z = build_cosmology(point, parameters=("N_eff", "m_nu_sum")), np.array([1.0, 90.0])
    parameters = camb.set_params(
        H0=69,
        ombh2=0.0226,
        omch2=built_in.omega_c.item(),
        nnu=2.4,
        mnu=0.5,
        num_massive_neutrinos=3,
    )
    expected = camb.get_background(parameters, no_thermo=True).hubble_parameter(z)
    assert built_in.hubble_rate(z)[0] == pytest.approx(expected, rel=1e-4)
    assert (
        np.abs(
            run_solver(built_in, Product.BACKGROUND).get_outputs(Product.BACKGROUND)["ln_rate"]
        ).max()
        < 1e-4
    )


@pytest.mark.integration
def test_a_scalar_field_is_not_counted_as_matter():
    batch, z = (
        run_solver(build_cosmology(class_settings=QUINTESSENCE)).cosmology,
        np.array([60.0]),
    )
    assert batch.omega_c == pytest.approx(build_cosmology().omega_c, abs=1e-5)
    assert batch.expansion_rate(z) == pytest.approx(build_cosmology().expansion_rate(z), rel=1e-4)


@pytest.mark.integration
@pytest.mark.slow
def test_a_halo_model_that_would_count_a_scalar_field_as_matter_is_refused():
    with pytest.raises(ct.InputError, match="non_linear: none"):
        compute_power(**QUINTESSENCE)
    assert np.isfinite(compute_power(**QUINTESSENCE, non_linear="none")[0]).all()


@pytest.mark.integration
def test_a_halo_model_that_would_count_warm_matter_as_neutrinos_is_refused():
    with pytest.raises(ct.InputError, match="warm"):
        compute_power(m_ncdm=3000, omega_ncdm=0.05, T_ncdm=0.16, N_ur=3.044)


@pytest.mark.integration
@pytest.mark.slow
def test_a_given_omega_c_is_unchanged_by_decaying_matter():
    model = ct.Model("m", class_settings={"omega_ini_dcdm": 0.02, "Gamma_dcdm": 10})
    values = {"omega_c": 0.1, "omega_b": 0.0226, "h": 0.69}
    reported = ct.evaluate("desi_dr2", model, values).summary["values"]
    assert reported["omega_c"] == pytest.approx(0.1, abs=5e-6)
    surviving = 0.02 * np.exp(-10 * reported["age"] / 977.8)
    assert reported["Omega_m"] * 0.69**2 == pytest.approx(0.12324 + surviving, abs=2e-4)


@pytest.mark.integration
@pytest.mark.slow
def test_interacting_matter_without_interaction_has_the_standard_power_and_a_warning():
    power, warnings = compute_power(f_idm=0.6, u_idm_g=1e-14, m_idm=1e9)
    assert np.abs(power - compute_power()[0]).max() < 0.01
    assert any("interacting dark matter" in warning for warning in warnings)


@pytest.mark.integration
@pytest.mark.slow
def test_settings_of_the_cmb_leave_the_matter_power_unchanged():
    settings = {"modes": "s,t", "r": 0.1, "A_L": 1.2, "P_k_max_h/Mpc": 3}
    assert np.abs(compute_power(**settings)[0] - compute_power()[0]).max() < 1e-4


@pytest.mark.integration
def test_a_halo_model_without_feedback_has_no_feedback_parameter():
    model = ct.Model("m", class_settings={"non linear": "halofit"})
    assert "log10_T_AGN" not in model.list_required_parameters({Product.POWER})
    assert np.abs(compute_power(non_linear="halofit")[0] - compute_power()[0]).max() > 0.05


@pytest.mark.integration
def test_an_external_spectrum_gets_the_sampled_amplitude_and_tilt(tmp_path):
    script = tmp_path / "spectrum.py"
    script.write_text(
        "import sys\namplitude, tilt = map(float, sys.argv[2:4])\n"
        "for step in range(280):\n    k = 10 ** (step / 20 - 7)\n"
        "    print(k, amplitude * (k / 0.05) ** (tilt - 1))\n"
    )
    settings = {"Pk_ini_type": "external_Pk", "command": f"{sys.executable} {script}"}
    settings |= {"custom2": "{A_s}", "custom3": "{n_s}"}
    assert np.abs(compute_power(**settings)[0] - compute_power()[0]).max() < 0.01


@pytest.mark.integration
def test_a_file_that_a_setting_names_is_part_of_the_request_and_of_the_model(tmp_path):
    path = tmp_path / "distribution.dat"
    settings = {"m_ncdm": 0.1, "use_ncdm_psd_files": 1, "ncdm_psd_filenames": path, "N_ur": 2}
    states = []
    for text in ("0 1\n1 0\n", "0 1\n2 0\n"):
        path.write_text(text)
        batch = build_cosmology(class_settings=settings)
        states.append(
            (build_class_requests("background", batch, {}), ModelSpec.from_model(batch.model))
        )
    assert all(before != after for before, after in zip(*states, strict=True))
