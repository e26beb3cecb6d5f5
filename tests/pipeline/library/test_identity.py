"""The library treats two objects as the same only if their content is equal."""

import pickle

import numpy as np
import pandas as pd
import pytest

import cosmotension as ct

pytestmark = pytest.mark.integration

RATES = pd.DataFrame({"z": [0.2, 0.6, 1.1, 1.6], "value": [74.0, 96, 128, 170], "error": 4.0})
SMALL_SAMPLING = {"effective_samples": 500}


@pytest.fixture(scope="module")
def fit():
    return ct.fit(
        ct.load("desi_dr2+bbn") + ct.own_data("rates", "hubble_rate", RATES), **SMALL_SAMPLING
    )


def create_asymmetric_constraint(error_plus, error_minus):
    row = {"parameter": "H0", "value": 70, "error_plus": error_plus, "error_minus": error_minus}
    return ct.own_data("siren", "parameters", pd.DataFrame([row]))


def test_a_given_fit_is_reused_only_for_its_own_noise_model():
    data = ct.own_data("rates", "hubble_rate", RATES)
    scaled = ct.fit(data, scatter="scaled", **SMALL_SAMPLING)
    grid = ct.evidence(scaled, ["lcdm"], scatter=["gaussian", "scaled"], **SMALL_SAMPLING).tables[
        "grid"
    ]
    assert grid["ln_z"].tolist() == [ct.fit(data, **SMALL_SAMPLING).ln_z, scaled.ln_z]


def test_leave_out_refuses_fits_of_different_noise_models():
    fits = [
        ct.fit("desi_dr2", **SMALL_SAMPLING),
        ct.fit("desi_dr2", "wcdm", "scaled", **SMALL_SAMPLING),
    ]
    with pytest.raises(ct.InputError, match="different scatter"):
        ct.leave_out(fits)


def test_data_sets_that_differ_only_in_an_offset_prior_are_fitted_separately():
    rates = ct.own_data("rates", "hubble_rate", RATES)
    datasets = [rates.with_offsets({"shift": {"prior": value}}) for value in (0, 10)]
    first, second = ct.fit(datasets, **SMALL_SAMPLING).summary["constraints"]
    assert first["parameters"]["H0"]["mean"] - second["parameters"]["H0"]["mean"] > 5


def test_data_sets_that_differ_only_in_the_sides_of_their_errors_are_fitted_separately():
    datasets = [create_asymmetric_constraint(6, 2), create_asymmetric_constraint(2, 6)]
    first, second = ct.fit(datasets, **SMALL_SAMPLING).summary["constraints"]
    assert first["parameters"]["H0"]["mean"] > 72 > 68 > second["parameters"]["H0"]["mean"]


def test_a_pickled_fit_has_the_same_samples_and_likelihood(fit):
    expected = fit.summary()
    copy = pickle.loads(pickle.dumps(fit))
    assert copy.samples.equals(fit.samples)
    assert np.array_equal(copy.likelihood.log_likelihood(fit.points), fit.ln_likelihood)
    assert copy.summary()["chi2"] == expected["chi2"]


def test_a_saved_fit_loads_and_is_usable_in_a_study(fit, tmp_path):
    ct.save(fit, tmp_path)
    loaded = ct.load_fit(tmp_path)
    assert loaded.ln_z == fit.ln_z
    assert loaded.samples.to_numpy() == pytest.approx(fit.samples.to_numpy(), rel=1e-5)
    tensions = [
        ct.tension(side, "sh0es", models=["lcdm"], simulations=100, **SMALL_SAMPLING)
        for side in (fit, loaded)
    ]
    assert tensions[1].summary["q"] == pytest.approx(tensions[0].summary["q"], abs=1e-4)
    assert len(loaded.dataset.select("z > 1")) == 8


def test_a_saved_fit_asks_for_its_function_and_checks_it(tmp_path):
    def create_model(power):
        return ct.Model("m", {"p": (-1, 1)}, dark_energy=lambda z, p: (1 + z) ** (power * p))

    fit = ct.fit("desi_dr2", create_model(1), **SMALL_SAMPLING)
    ct.save(fit, tmp_path)
    with pytest.raises(ct.InputError, match="argument `model`"):
        ct.load_fit(tmp_path)
    with pytest.raises(ct.InputError, match="now give"):
        ct.load_fit(tmp_path, create_model(2))
    assert ct.load_fit(tmp_path, create_model(1)).chi2 == pytest.approx(fit.chi2)


def test_a_chains_custom_model_is_required_only_if_data_are_fitted():
    model = ct.Model("narrow_w", {"w0": (-2, 0)})
    samples = ct.fit("desi_dr2", model, **SMALL_SAMPLING).posterior_samples
    assert ct.fit([samples]).summary["fits"][0]["model"] == "narrow_w"
    with pytest.raises(ct.InputError, match="unknown model 'narrow_w'"):
        ct.tension(pairs_of=[samples, "sh0es"])


def test_a_chain_cannot_be_joined_to_a_data_set(fit):
    with pytest.raises(ct.InputError, match="only to another data set"):
        ct.load("sh0es") + fit


def test_columns_with_the_names_of_internal_ones_stay_the_users():
    table = RATES.assign(row=[9, 7, 5, 3], dataset=["a", "a", "b", "b"])
    data = ct.own_data("rates", "hubble_rate", table, np.diag([16.0, 16, 16, 16]))
    assert data.table[["row", "dataset"]].equals(table[["row", "dataset"]])
    assert data.select("row < 8 and dataset == 'a'").table["z"].tolist() == [0.6]
    scores = ct.leave_out(data, by="dataset", models=["lcdm"], **SMALL_SAMPLING).tables["loo"]
    assert scores["group"].tolist() == ["a", "b"]


def test_a_prediction_gets_the_users_columns():
    table = pd.DataFrame({"row": [5.0, 2.0], "value": [10.0, 4.0], "error": 1.0})
    data = ct.own_data(
        "line", lambda t, _, a: a * t["row"].to_numpy(), table, parameters={"a": (0, 4)}
    )
    assert ct.evaluate(data, values={"a": 2}).summary["chi2"] == 0
