"""χ² at one point, mocks, and offsets named in advance."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate

import cosmotension as ct
from cosmotension.exceptions import InputError
from cosmotension.planning.dataset_builder import build_part
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.probes.storage import load_dataset, save_dataset

pytestmark = pytest.mark.integration

QUICK = {"effective_samples": 1000}
REDSHIFTS = np.linspace(0.05, 1.0, 20)


def compute_expansion_rate(z, omega_m=0.3):
    return np.sqrt(omega_m * (1 + z) ** 3 + 1 - omega_m)


def create_hubble_data(shift=0.0, noise=0.0, **keys):
    values = 70 * compute_expansion_rate(REDSHIFTS) + shift * (REDSHIFTS < 0.3) + noise
    table = pd.DataFrame({"z": REDSHIFTS, "value": values, "error": 1.0})
    return ct.own_data("clocks", "hubble_rate", table, **keys)


def test_evaluate_gives_the_prediction_and_chi2_of_each_data_set(tmp_path):
    result = ct.evaluate(
        create_hubble_data() + ct.load("sh0es"), "lcdm", {"Omega_m": 0.32, "H0": 71}
    )
    expected = 71 * compute_expansion_rate(REDSHIFTS, 0.32)
    points = result.tables["points"].query("dataset == 'clocks'")
    assert points["prediction"].to_numpy() == pytest.approx(expected, rel=3e-4)
    by_data = result.summary["chi2_by_data"]
    assert by_data["sh0es"] == pytest.approx((2.04 / 1.04) ** 2)
    assert by_data["clocks"] == pytest.approx(
        np.sum((points["prediction"] - 70 * compute_expansion_rate(REDSHIFTS)) ** 2)
    )
    assert result.summary["chi2"] == pytest.approx(sum(by_data.values()))
    ct.save(result, tmp_path)
    assert f"{result.summary['chi2']:.2f}" in (tmp_path / "section.html").read_text()


def test_evaluate_agrees_with_a_fit_under_either_name_of_a_parameter():
    fit = ct.fit("desi_dr2+bbn", "wcdm", effective_samples=200)
    best = fit.parameters["best"]
    result = ct.evaluate(fit, values=dict(best[["Omega_m", "h", "omega_b", "w0"]]))
    assert result.summary["chi2"] == pytest.approx(fit.chi2, abs=0.01)
    assert result.summary["ln_l"] == pytest.approx(fit.summary()["ln_l_max"], abs=0.01)
    aliased = {key: result.summary["values"][key] for key in ("omega_c", "H0", "omega_b", "w0")}
    assert ct.evaluate(fit, values=aliased).summary["chi2"] == pytest.approx(result.summary["chi2"])


def test_a_nuisance_parameter_that_is_omitted_takes_its_prior_mean():
    distances = [
        (1 + z) * integrate.quad(lambda x: 1 / compute_expansion_rate(x), 0, z)[0]
        for z in REDSHIFTS
    ]
    moduli = 5 * np.log10(2997.92458 / 0.7 * np.array(distances)) + 25
    table = pd.DataFrame({"z": REDSHIFTS, "value": moduli + 0.1, "error": 0.1})
    data = ct.own_data("sn", "distance_modulus", table, offsets={"all": {"prior": [-0.1, 0.3]}})
    result = ct.evaluate(data, values={"Omega_m": 0.3})
    assert result.summary["chi2"] < 1e-3 and "all = 0.1" in ct.verdict(result)
    shifted = ct.evaluate(data, values={"Omega_m": 0.3, "all": 0})
    assert shifted.summary["chi2"] == pytest.approx(20, rel=0.01)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"Omega_m": 0.3}, "also needs h_rd"),
        ({"Omega_m": 0.3, "h_rd": 100, "w0": -0.9}, "w0"),
        ({"Omega_m": 0.3, "h": 0.7, "H0": 70, "omega_b": 0.022}, "Keep one"),
        ({"Omega_m": [0.1, 0.3], "h_rd": 100}, "one number"),
    ],
)
def test_evaluate_rejects_invalid_values_by_name(values, message):
    with pytest.raises(InputError, match=message):
        ct.evaluate("desi_dr2", "lcdm", values)


def test_a_mock_recovers_its_cosmology_with_scaled_errors_and_is_labeled_as_a_mock():
    at = {"w0": -0.8, "Omega_m": 0.3}
    mocks = [ct.simulate("desi_dr2", "wcdm", at, error_scale=scale) for scale in (0.1, 0.2)]
    narrow, wide = (ct.fit(mock, "wcdm", **QUICK) for mock in mocks)
    assert narrow.chi2 < 0.01
    assert narrow.parameters["best"][list(at)].tolist() == pytest.approx([*at.values()], abs=1e-3)
    assert wide.samples["w0"].std() / narrow.samples["w0"].std() == pytest.approx(2, rel=0.1)
    assert "DESI DR2 (mock) is simulated, from wCDM at w0 = -0.8" in ct.verdict(narrow)
    assert "degrees of freedom" not in ct.verdict(narrow)
    assert mocks[0].select("z < 1", "near").label == "near (mock)"


def test_mocks_of_different_data_at_the_same_values_agree():
    bao, cmb = (ct.simulate(name, at={"H0": 70}) for name in ("desi_dr2", "cmb_compressed"))
    fit = ct.fit(bao + cmb, effective_samples=200)
    assert fit.chi2 < 0.01 and fit.parameters["best"]["H0"] == pytest.approx(70, abs=0.01)


def test_the_noise_of_a_mock_has_the_scaled_covariance():
    covariance = 2 + 2 * np.eye(300)
    table = pd.DataFrame({"z": np.linspace(0.1, 1, 300), "value": 90.0})
    data = ct.own_data("clocks", "hubble_rate", table, covariance)
    exact = ct.simulate(data).table["value"]
    first, repeated, other_seed = (
        ct.simulate(data, noise=True, error_scale=3, seed=seed).table["value"] for seed in (1, 1, 2)
    )
    chi2 = (first - exact) @ np.linalg.solve(9 * covariance, first - exact)
    assert chi2 == pytest.approx(300, abs=4 * 600**0.5)
    assert first.equals(repeated) and not first.equals(other_seed)


def test_a_free_offset_is_that_of_linear_least_squares():
    model = ct.Model("fixed", priors={"Omega_m": 0.3})
    data = create_hubble_data(
        2.0, (-1) ** np.arange(20), offsets={"near": {"select": "z < 0.3", "prior": [-10, 10]}}
    )
    fit = ct.fit(data, model, **QUICK)
    design = np.column_stack([compute_expansion_rate(REDSHIFTS), REDSHIFTS < 0.3])
    error = np.linalg.inv(design.T @ design)[1, 1] ** 0.5
    offset = np.linalg.lstsq(design, data.table["value"])[0][1]
    (estimate,) = fit.checks.named_offsets
    assert fit.parameters["best"]["near"] == pytest.approx(offset, abs=0.01)
    assert estimate.sigma == pytest.approx(offset / error, abs=0.02)
    assert f"{offset / error:.1f}σ from zero" in ct.verdict(fit)


def test_a_fixed_offset_moves_the_prediction_and_survives_cuts_and_storage(tmp_path):
    data = create_hubble_data(2.0).with_offsets({"near": {"select": "z < 0.3", "prior": 2.0}})
    save_dataset(data.select("z < 0.2", "one") + data.select("z >= 0.2", "two"), tmp_path)
    stored = load_dataset(tmp_path)
    assert stored.blocks[0].offset_indicators["near"].sum() == (REDSHIFTS < 0.3).sum()
    assert ct.evaluate(data, values={"Omega_m": 0.3, "h": 0.7}).summary["chi2"] < 0.01
    assert "near" not in data.select("z > 0.5").nuisances


def test_two_data_sets_cannot_share_the_name_of_an_offset():
    offsets = {"step": {"select": "z < 0.6", "prior": [-1, 1]}}
    with pytest.raises(InputError, match="each have a parameter 'step'"):
        create_hubble_data(offsets=offsets) + ct.load("desi_dr2").with_offsets(offsets)
    entries = {name: {"base": name, "offsets": offsets} for name in ("desi_dr2", "union3")}
    with pytest.raises(InputError, match="each have a parameter 'step'"):
        DatasetRegistry(entries).resolve_members("desi_dr2+union3", "here")
    spec = DatasetRegistry(entries).specs["desi_dr2"]
    assert build_part([spec], None, ()).blocks[0].offset_indicators["step"].sum() == 3


@pytest.mark.parametrize("pair", ["cchp+sh0es", "h0dn+cchp", "h0dn+sh0es_m", "cchp+pantheon_sh0es"])
def test_the_distance_ladders_are_not_independent(pair):
    with pytest.raises(InputError, match="share"):
        DatasetRegistry({}).resolve_members(pair, "here")
