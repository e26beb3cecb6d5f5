"""Data are used only under the physics that they assume, and each constraint counts once."""

import pandas as pd
import pytest

import cosmotension as ct

POINT = {"Omega_m": 0.3, "h": 0.69, "omega_b": 0.0226}


def create_constraint(parameter, value, **keys):
    table = pd.DataFrame({"parameter": [parameter], "value": [value], "error": [0.007]})
    return ct.own_data("mine", "parameters", table, **keys)


@pytest.mark.integration
@pytest.mark.parametrize("data", ["bbn", ct.load("bbn")])
def test_bbn_is_the_joint_constraint_if_n_eff_is_free(data):
    samples = ct.fit(data, "neff").samples
    assert samples["omega_b"].mean() == pytest.approx(0.02196, abs=3e-5)
    assert samples["N_eff"].std() == pytest.approx(0.2128, rel=0.03)
    assert samples["N_eff"].corr(samples["omega_b"]) == pytest.approx(0.541, abs=0.03)


@pytest.mark.integration
def test_all_models_of_an_evidence_study_use_the_same_bbn():
    """The Savage-Dickey ratio for N_eff = 2.944 ± 0.213, in a prior of width 4.5."""
    result = ct.evidence("bbn", ["lcdm", "neff"], simulations=100)
    assert result.summary["models"]["neff"]["ln_b"] == pytest.approx(-2.022, abs=0.04)


@pytest.mark.integration
def test_bbn_counts_dark_radiation_in_n_eff():
    result = ct.evaluate("bbn", "dark_radiation", POINT | {"N_idr": 0.5})
    assert result.tables["points"]["prediction"].tolist() == pytest.approx([0.0226, 3.544], 1e-3)


@pytest.mark.integration
@pytest.mark.parametrize(
    "model",
    [
        ct.Model("m", class_parameters={"YHe": (0.1, 0.4)}),
        ct.Model("m", class_settings={"T_cmb": 3}),
        ct.Model("m", class_settings={"varying_alpha": 1.01}),
        ct.Model("m", dark_energy=lambda z: 1 + 2e-5 * (1 + z) ** 4),
    ],
)
def test_bbn_is_rejected_if_nucleosynthesis_changes(model):
    with pytest.raises(ct.InputError, match="standard nucleosynthesis"):
        ct.fit("desi_dr2+bbn", model, effective_samples=200)


@pytest.mark.parametrize(("parameter", "value"), [("tau", 0.06), ("A_planck", 1.0)])
def test_second_constraint_on_a_parameter_that_planck_constrains_is_rejected(
    load_public_dataset, parameter, value
):
    planck = load_public_dataset("planck_tt")
    with pytest.raises(ct.InputError, match="count twice"):
        planck + create_constraint(parameter, value)
    with pytest.raises(ct.InputError, match="count twice"):
        ct.fit(planck, ct.Model("m", priors={parameter: {"normal": [value, 0.01]}}))
    assert len(planck + create_constraint(parameter, value, independent=True)) == len(planck) + 1


@pytest.mark.integration
def test_mocks_share_tau_and_the_calibration_with_each_other_and_with_real_data(
    load_public_dataset,
):
    planck = load_public_dataset("planck_tt")
    low, high = (planck.select(cut) for cut in ("ell < 1000", "ell >= 1000"))
    low_mock, high_mock = ct.simulate(low, name="low"), ct.simulate(high, name="high")
    assert len(low_mock + high_mock) == len(low + high_mock) == len(planck)
    assert (low + high_mock).table.query("name == 'tau'")["value"].item() == 0.0506


def test_planck_without_low_ell_ee_accepts_another_constraint_on_tau(locate_public_file):
    planck = ct.load("planck_tt", locate_public_file, low_ell_ee="none")
    joined = planck + create_constraint("tau", 0.06)
    assert joined.table.query("name == 'tau'")["value"].tolist() == [0.06]
