"""
Fits, evidences and tensions without CMB spectra, against a separate implementation's values for
the same data and priors. Tolerances: means 0.1σ, widths 5%, χ² 0.05, ln Z 0.1.
"""

import numpy as np
import pytest

import cosmotension
from cosmotension.statistics.leave_out import LeaveOutPredictor
from expectations import assert_parameters

pytestmark = pytest.mark.integration

LCDM = {
    "union21": ({"Omega_m": (0.2784, 0.0196), "h": (0.69995, 0.0034)}, 562.23),
    "union21_binned": ({"Omega_m": (0.299, 0.042), "h": (0.697, 0.010)}, 21.28),
    "pantheon_plus+sh0es_m": ({"Omega_m": (0.332, 0.018), "H0": (73.26, 0.94)}, 1402.92),
    "pantheon_plus": ({"Omega_m": (0.3322, 0.0183)}, 1402.92),
    "pantheon_sh0es": ({"Omega_m": (0.3324, 0.0182), "H0": (73.56, 1.02)}, 1452.02),
    "union3": ({"Omega_m": (0.3576, 0.0272)}, 23.96),
    "des_dovekie": ({"Omega_m": (0.3307, 0.0152)}, 1631.42),
    "desi_dr2": ({"Omega_m": (0.2976, 0.0086), "h_rd": (101.53, 0.73)}, 10.28),
}
# w0, wa, Δχ², and ln B of w0wa and of wCDM
DARK_ENERGY = {
    "desi_dr2": ((-0.470, 0.262), (-1.68, 0.95), 4.66, -1.40, -2.40),
    "desi_dr2+pantheon_plus": ((-0.888, 0.060), (-0.17, 0.45), 4.90, -2.49, -1.36),
    "desi_dr2+union3": ((-0.696, 0.112), (-1.00, 0.57), 10.07, 0.50, -0.09),
    "desi_dr2+des_dovekie": ((-0.843, 0.070), (-0.51, 0.48), 7.20, -1.40, -0.84),
}
DELTA_LN_Z_BY_NOISE_MODEL = {
    "lcdm": (0, 3.74, 3.79),
    "wcdm": (-2.16, 1.54, 1.60),
    "w0wa": (-2.4, 1.27, 1.32),
}
BAO_ELPD = [1.32, -1.50, -1.27, 0.98, 0.52, -1.14, 0.67]


@pytest.mark.parametrize("data", LCDM)
def test_lcdm_posterior_and_chi2_match_the_reference(get_default_fit, data):
    parameters, chi2 = LCDM[data]
    assert_parameters(get_default_fit(data).summary(), parameters)
    assert get_default_fit(data).chi2 == pytest.approx(chi2, abs=0.05)


def test_bao_evidence_and_hubble_constant_match_the_reference(get_default_fit):
    assert get_default_fit("desi_dr2").ln_z == pytest.approx(-9.645, abs=0.1)
    assert get_default_fit("desi_dr2+bbn").samples["H0"].mean() == pytest.approx(68.54, abs=0.063)


@pytest.mark.parametrize("data", DARK_ENERGY)
def test_dark_energy_posterior_and_bayes_factors_match_the_reference(get_default_fit, data):
    w0, wa, delta_chi2, ln_b, ln_b_wcdm = DARK_ENERGY[data]
    lcdm, wcdm, w0wa = (get_default_fit(data, model) for model in ("lcdm", "wcdm", "w0wa"))
    assert_parameters(w0wa.summary(), {"w0": w0, "wa": wa})
    assert lcdm.chi2 - w0wa.chi2 == pytest.approx(delta_chi2, abs=0.05)
    assert [w0wa.ln_z - lcdm.ln_z, wcdm.ln_z - lcdm.ln_z] == pytest.approx(
        [ln_b, ln_b_wcdm], abs=0.1
    )


def test_dark_energy_with_the_compressed_cmb_is_as_desi_published(get_default_fit):
    lcdm, w0wa = (get_default_fit("desi_dr2+cmb_compressed", model) for model in ("lcdm", "w0wa"))
    assert lcdm.chi2 - w0wa.chi2 == pytest.approx(8.0, abs=0.3)


def test_evidence_for_each_noise_model_matches_the_reference(load_public_dataset):
    result = cosmotension.evidence(
        load_public_dataset("pantheon_sh0es"),
        list(DELTA_LN_Z_BY_NOISE_MODEL),
        ["gaussian", "scaled", "student_t"],
    )
    expected = np.concatenate(list(DELTA_LN_Z_BY_NOISE_MODEL.values()))
    assert result.tables["grid"]["delta_ln_z"].to_numpy() == pytest.approx(expected, abs=0.1)
    nested = result.tables["comparisons"]
    assert nested["savage_dickey"].to_numpy() == pytest.approx(nested["ln_b"], abs=0.1)


@pytest.mark.parametrize(
    ("data", "q", "sigma"),
    [("pantheon_plus", 2.975, 1.72), ("union3", 4.607, 2.15), ("des_dovekie", 3.618, 1.90)],
)
def test_tension_of_bao_and_supernovae_matches_the_reference(get_default_fit, data, q, sigma):
    result = cosmotension.tension(get_default_fit("desi_dr2"), get_default_fit(data))
    summary, top_group = result.summary, result.tables["groups"].iloc[0]
    assert (summary["q"], summary["dof"]) == pytest.approx((q, 1), abs=0.05)
    assert summary["sigma"] == pytest.approx(sigma, abs=0.02)
    assert "No group of points stands out" in cosmotension.verdict(result)
    if data == "pantheon_plus":
        assert list(summary["shares"].values()) == pytest.approx([0.60, 2.37], abs=0.05)
        assert top_group["group"] == "survey 10"
        assert [top_group["offset"], top_group["offset_error"]] == pytest.approx(
            [-0.032, 0.012], abs=5e-4
        )


@pytest.mark.parametrize(("pinned", "s"), [(False, 6.2), (True, 16.2)])
def test_distance_of_union3_in_the_bao_metric_matches_the_reference(get_default_fit, pinned, s):
    result = cosmotension.tension(
        get_default_fit("desi_dr2"), get_default_fit("union3"), pinned=pinned, simulations=100
    )
    assert result.summary["distance"]["a"]["s"] == pytest.approx(s, rel=0.05)


def test_tension_of_correlated_pantheon_halves_matches_the_reference(load_public_dataset):
    near, far = (
        load_public_dataset("pantheon_plus").select(f"z {sign} 0.15") for sign in ("<", ">=")
    )
    summary = cosmotension.tension(near, far, simulations=1000).summary
    assert (summary["q"], summary["dof"]) == pytest.approx((0.87, 2), abs=0.05)


@pytest.mark.slow
def test_in_w0wa_the_simulation_gives_p(get_default_fit):
    sides = (get_default_fit(data, "w0wa") for data in ("desi_dr2", "pantheon_plus"))
    groups = {
        "desi_dr2": cosmotension.Grouping("z", 2),
        "pantheon_plus": cosmotension.Grouping("z", 2),
    }
    summary = cosmotension.tension(*sides, groups=groups).summary
    assert summary["law"] == "simulation"
    assert (summary["q"], summary["p"]) == pytest.approx((3.26, 0.27), abs=0.04)


def test_elpd_of_each_bao_tracer_matches_the_reference(get_default_fit):
    table = cosmotension.leave_out([get_default_fit("desi_dr2")], by="tracer").tables["loo"]
    assert table["elpd"].to_numpy() == pytest.approx(BAO_ELPD, abs=0.05)
    assert table["elpd"].sum() == pytest.approx(-0.42, abs=0.05)


@pytest.mark.parametrize("data", ["desi_dr2", "desi_dr2+pantheon_plus"])
@pytest.mark.parametrize("model", ["lcdm", "w0wa"])
def test_psis_agrees_with_refits_wherever_k_hat_allows(get_default_fit, data, model):
    fit, rng = get_default_fit(data, model), np.random.default_rng(0)
    predictor = LeaveOutPredictor(fit, 0, 7)
    for rows in cosmotension.Grouping("tracer").split_rows(fit.dataset.blocks[0].table).values():
        if (psis := predictor.predict_by_reweighting(rows)).k_hat < 0.7:
            exact = predictor.predict_by_refitting(rows, psis, rng)
            assert psis.elpd == pytest.approx(
                exact.elpd, abs=4 * np.hypot(psis.elpd_error, exact.elpd_error)
            )


def test_pointwise_loo_of_pantheon_covers_every_row_and_matches_a_refit(get_default_fit):
    fit = get_default_fit("pantheon_plus")
    table = cosmotension.leave_out([fit], by="point").tables["loo"]
    assert table["group"].nunique() == 1590
    assert table["p_loo"].sum() == pytest.approx(2, abs=0.7)
    max_p_loo_row, predictor = np.array([table["p_loo"].argmax()]), LeaveOutPredictor(fit, 0, 1)
    exact = predictor.predict_by_refitting(
        max_p_loo_row, predictor.predict_by_reweighting(max_p_loo_row), np.random.default_rng(0)
    )
    assert table["elpd"][max_p_loo_row[0]] == pytest.approx(exact.elpd, abs=0.03)
