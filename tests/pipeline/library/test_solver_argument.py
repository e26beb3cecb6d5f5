"""The library runs each study on one solver, and every result names it."""

from dataclasses import asdict
from importlib.metadata import version

import pytest

import cosmotension as ct
from cosmotension.pipeline.library import executor
from expectations import predict_data

pytestmark = pytest.mark.integration

DATA, SMALL_SAMPLING = "desi_dr2+bbn", {"effective_samples": 500}
POINT = {"Omega_m": 0.3, "h": 0.68, "omega_b": 0.0222}
BUILDS = {
    "camb": {"name": "camb", "version": version("camb")},
    "class": {"name": "class", "version": version("classy")},
}
STUDIES = {
    "fit": {"kind": "fit", "data": DATA},
    "constraints": {"kind": "fit", "data": ["sh0es", DATA]},
    "profile": {"kind": "profile", "data": DATA, "parameter": "H0"},
    "tension": {"kind": "tension", "a": "sh0es", "b": DATA, "simulations": 100},
    "matrix": {"kind": "tension", "pairs_of": ["sh0es", DATA], "simulations": 100},
    "evidence": {"kind": "evidence", "data": DATA, "models": ["lcdm"]},
    "loo": {"kind": "loo", "data": DATA, "leave_out": "desi_dr2", "models": ["lcdm"]},
}


@pytest.fixture(scope="module")
def fits():
    return {code: ct.fit(DATA, solver=code, **SMALL_SAMPLING) for code in BUILDS}


def test_a_fit_names_its_solver_which_is_camb_by_default(fits):
    assert {code: fit.summary()["solver"] for code, fit in fits.items()} == BUILDS
    assert asdict(ct.fit(DATA, **SMALL_SAMPLING).solver) == BUILDS["camb"]
    assert ct.fit("desi_dr2", solver="class", **SMALL_SAMPLING).solver is None


@pytest.mark.parametrize("name", STUDIES)
def test_the_summary_of_each_kind_of_study_names_its_solver(name):
    keys = {"explorer": False} if name == "loo" else {}
    summary = ct.study(**STUDIES[name], **keys, solver="class", **SMALL_SAMPLING).summary
    assert summary["solver"] == BUILDS["class"]
    assert all(fit["solver"] in (None, BUILDS["class"]) for fit in summary["fits"])


@pytest.mark.parametrize(
    ("model", "solver", "expected"),
    [("lcdm", None, "camb"), ("lcdm", "class", "class"), ("electron_mass", None, "class")],
)
def test_an_evaluation_names_its_solver(model, solver, expected):
    values = POINT | ({"varying_me": 1} if model == "electron_mass" else {})
    assert (
        ct.evaluate("desi_dr2", model, values, solver=solver).summary["solver"] == BUILDS[expected]
    )


def test_a_given_fit_is_reused_only_on_its_own_solver(fits, monkeypatch):
    refitted = ct.evidence(fits["camb"], ["lcdm"], solver="class", **SMALL_SAMPLING)
    assert refitted.summary["solver"] == BUILDS["class"]
    assert refitted.tables["grid"]["ln_z"].item() == fits["class"].ln_z != fits["camb"].ln_z
    monkeypatch.setattr(executor, "run_fit", None)
    for code, fit in fits.items():
        assert ct.evidence(fit, ["lcdm"], **SMALL_SAMPLING).summary["solver"] == BUILDS[code]


def test_sides_that_were_fitted_on_different_solvers_are_compared_on_class(fits):
    cmb = ct.fit("cmb_compressed", solver="class", **SMALL_SAMPLING)
    result = ct.tension(fits["camb"], cmb, models=["lcdm"], simulations=100, **SMALL_SAMPLING)
    assert [fit["solver"] for fit in result.summary["fits"]] == [BUILDS["class"]] * 3


def test_a_saved_fit_keeps_its_solver(fits, tmp_path):
    ct.save(fits["class"], tmp_path)
    loaded = ct.load_fit(tmp_path)
    assert (asdict(loaded.solver), loaded.theory.solver.code) == (BUILDS["class"], "class")


def test_a_mock_has_the_prediction_of_its_solver():
    data = ct.load("cmb_compressed")
    predictions = {code: predict_data(data, "lcdm", POINT, code).tolist() for code in BUILDS}
    assert predictions["camb"] != predictions["class"]
    for keys, expected in (({}, "camb"), ({"solver": "class"}, "class")):
        assert ct.simulate(data, at=POINT, **keys).table["value"].tolist() == predictions[expected]


@pytest.mark.parametrize(
    "call",
    [
        lambda **keys: ct.fit("desi_dr2", **keys),
        lambda **keys: ct.evaluate("desi_dr2", values=POINT | {"varying_me": 1}, **keys),
        lambda **keys: ct.simulate("desi_dr2", **keys),
    ],
    ids=["fit", "evaluate", "simulate"],
)
def test_an_unknown_solver_and_camb_for_a_class_model_are_refused(call):
    with pytest.raises(ct.InputError, match="Did you mean 'class'"):
        call(model="electron_mass", solver="clas")
    with pytest.raises(ct.InputError, match="'electron_mass' has input for CLASS"):
        call(model="electron_mass", solver="camb")
