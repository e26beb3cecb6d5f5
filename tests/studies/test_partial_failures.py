"""A statistic that fails blanks only its own part of a study, and data caveats always appear."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cosmotension as ct
from cosmotension.exceptions import ConvergenceError, TheoryError
from cosmotension.statistics import attribution, offsets
from cosmotension.studies.result import Result
from cosmotension.studies.tension import distance, significance
from cosmotension.studies.tension.matrix import pair
from cosmotension.studies.tension.matrix.report.figures import plot_matrix
from linear import LineProblem

pytestmark = pytest.mark.integration

FAST_OPTIONS = {"effective_samples": 300, "simulations": 200}
LINE_A = LineProblem.simulate(1)
LINE_B = LineProblem.simulate(2, size=15, truth=(1.6, 1.2), span=(1.0, 3.0))
SHIFT = LINE_A.best - LINE_B.best
SHIFT_COVARIANCE = LINE_A.posterior_covariance + LINE_B.posterior_covariance
EXPECTED_Q = SHIFT @ np.linalg.solve(SHIFT_COVARIANCE, SHIFT)


@pytest.fixture(scope="module")
def fits():
    datasets = LINE_A.to_dataset("a"), LINE_B.to_dataset("b")
    return [ct.fit(dataset, effective_samples=300) for dataset in datasets]


def raise_convergence_error(*arguments):
    raise ConvergenceError("It did not converge.\nSome advice.")


def test_one_bao_point_has_a_distance_in_the_space_of_the_cmb():
    table = pd.DataFrame({"z": [0.7], "quantity": ["DV_over_rd"], "value": [16.0], "error": [0.5]})
    result = ct.tension(ct.own_data("one", "bao", table), "cmb_compressed", **FAST_OPTIONS)
    cmb_distance = result.summary["distance"]["b"]
    assert np.isfinite(cmb_distance["s"])
    parameters = cmb_distance["hypothetical_parameters"]
    values = {name: parameters[name] for name in ("Omega_m", "h", "omega_b")}
    assert ct.evaluate(ct.own_data("one", "bao", table), values=values).summary["chi2"] < 0.01


@pytest.mark.parametrize("failing_sides", ["a", "ab"])
def test_a_failed_distance_leaves_q_and_every_file(fits, monkeypatch, tmp_path, failing_sides):
    compute_hypothetical_data = distance.compute_hypothetical_data

    def compute_or_fail(source, target, *arguments):
        if target.dataset.name in failing_sides:
            raise_convergence_error()
        return compute_hypothetical_data(source, target, *arguments)

    monkeypatch.setattr(distance, "compute_hypothetical_data", compute_or_fail)
    ct.tension(*fits, **FAST_OPTIONS).save(tmp_path / "result.npz")
    result = Result.load(tmp_path / "result.npz")
    assert result.summary["q"] == pytest.approx(EXPECTED_Q, abs=1e-3)
    assert list(result.tables["distance"]["s"].isna()) == [True, "b" in failing_sides]
    assert "space of a was not computed: It did not converge." in ct.verdict(result)
    ct.save(result, tmp_path)
    file_names = {path.name for path in tmp_path.iterdir()}
    assert {"hypothetical_data.png", "shifts.pdf", "distance.tex"} <= file_names


def test_a_failed_hypothetical_posterior_leaves_the_distance(fits, monkeypatch):
    monkeypatch.setattr(distance, "estimate_evidence", raise_convergence_error)
    result = ct.tension(*fits, **FAST_OPTIONS)
    expected = np.sqrt(SHIFT @ np.linalg.solve(LINE_A.posterior_covariance, SHIFT))
    assert result.summary["distance"]["a"]["s"] == pytest.approx(expected, rel=0.15)
    assert result.tables["distance"]["kl"].isna().all()
    assert "hypothetical posterior in the space of a was not computed" in ct.verdict(result)


def test_failed_refits_and_cross_checks_leave_q_and_its_contributions(fits, monkeypatch, tmp_path):
    monkeypatch.setattr(offsets, "run_best_fit_search", raise_convergence_error)
    monkeypatch.setattr(attribution, "find_active_table_bound", raise_convergence_error)
    monkeypatch.setattr(significance, "compute_cross_checks", raise_convergence_error)
    result = ct.tension(*fits, **FAST_OPTIONS)
    assert result.tables["points"]["share"].sum() == pytest.approx(EXPECTED_Q, abs=1e-3)
    assert result.tables["groups"][["offset", "sigma_without"]].isna().all(axis=None)
    assert "refit failed" in ct.verdict(result) and "stands out" not in ct.verdict(result)
    ct.save(result, tmp_path)


def test_a_failed_pair_leaves_the_rest_of_a_matrix(fits, monkeypatch):
    summarize_significance = pair.summarize_significance

    def summarize_or_fail(problem, *arguments):
        if problem.likelihood.theory.model.name == "narrow":
            raise TheoryError("It left the emulator.")
        return summarize_significance(problem, *arguments)

    monkeypatch.setattr(pair, "summarize_significance", summarize_or_fail)
    models = ["lcdm", ct.Model("narrow", priors={"gradient": (0, 5)})]
    result = ct.tension(*fits, models=models, **FAST_OPTIONS)
    matrix = result.tables["matrix"]
    assert matrix["q"][0] == pytest.approx(EXPECTED_Q, abs=1e-3)
    assert "left the emulator" in matrix["note"][1]
    assert "In narrow the tension could not be computed" in ct.verdict(result)
    assert plot_matrix(result).axes[0].texts[1].get_text() == "not computed"


def test_every_kind_of_study_repeats_the_caveat_of_a_data_set():
    dataset = LINE_A.to_dataset("a")
    block = replace(dataset.blocks[0], caveat="These errors are rough.")
    dataset = replace(dataset, blocks=(block,))
    results = [
        ct.tension(dataset, LINE_B.to_dataset("b"), **FAST_OPTIONS),
        ct.evidence(dataset, ["lcdm"], **FAST_OPTIONS),
        ct.leave_out(data=dataset, models=["lcdm"], by="batch", **FAST_OPTIONS),
        ct.evaluate(dataset, values={"intercept": 1, "gradient": 2}),
    ]
    for result in results:
        assert ct.verdict(result).endswith("These errors are rough.")
