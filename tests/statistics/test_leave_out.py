"""Leave-out predictions against ratios of evidences in closed form."""

import numpy as np
import pytest
from scipy import stats

import cosmotension
from cosmotension import fit
from cosmotension.data.grouping import Grouping
from cosmotension.statistics.conditional import ConditionalLikelihood
from cosmotension.statistics.leave_out import LeaveOutPredictor
from cosmotension.studies.loo import prediction as loo
from linear import LineProblem

pytestmark = pytest.mark.integration

LINE = LineProblem.simulate(0, size=20, correlation=0.7)


@pytest.fixture(scope="module")
def line_fit():
    return fit(LINE.to_dataset())


def test_elpd_of_each_correlated_point_is_the_ratio_of_evidences(line_fit):
    table = cosmotension.leave_out([line_fit], by="point").tables["loo"]
    expected = [LINE.ln_z - LINE.exclude_rows([row]).ln_z for row in range(20)]
    assert (np.abs(table["elpd"] - expected) < 4 * table["elpd_error"] + 2e-3).all()
    assert 0.5 < table["p_loo"].sum() < 4


def test_a_large_k_hat_triggers_an_accurate_refit(line_fit):
    rows = np.arange(4, 20)
    prediction = LeaveOutPredictor(line_fit, 0, 1).predict_rows(rows, np.random.default_rng(0))
    assert prediction.k_hat > 0.7
    assert prediction.method == "refit"
    assert prediction.elpd == pytest.approx(
        LINE.ln_z - LINE.exclude_rows(rows).ln_z, abs=4 * prediction.elpd_error
    )


@pytest.mark.parametrize("scatter", ["scaled", "student_t"])
def test_elpd_under_other_noise_models_matches_a_fit_to_the_remaining_data(scatter):
    full_fit, reduced_fit = (
        fit(dataset, scatter=scatter)
        for dataset in (LINE.to_dataset(), LINE.to_dataset().select("batch != 1"))
    )
    row = cosmotension.leave_out([full_fit], by="batch").tables["loo"].iloc[1]
    error = np.linalg.norm([row["elpd_error"], full_fit.ln_z_error, reduced_fit.ln_z_error])
    assert row["elpd"] == pytest.approx(full_fit.ln_z - reduced_fit.ln_z, abs=4 * error)


def test_the_predictive_density_is_conditional_on_the_other_points(line_fit):
    rows, others = np.array([3, 4]), np.delete(np.arange(20), [3, 4])
    residual, covariance = LINE.y - LINE.design @ LINE.best, LINE.covariance
    regression = covariance[3, others] @ np.linalg.inv(covariance[np.ix_(others, others)])
    std = np.sqrt(covariance[3, 3] - regression @ covariance[others, 3])
    grid = np.linspace(-1, 1, 9)
    conditional = ConditionalLikelihood(line_fit.likelihood, 0, LINE.best[None])
    (density,) = conditional.compute_predictive_density(rows, np.array([[1.0], [0.0]]), grid)
    assert density == pytest.approx(
        stats.norm(regression @ residual[others] - residual[3], std).pdf(grid)
    )


@pytest.mark.parametrize(("max_rows", "subset_count"), [(20, 15), (19, 4)])
def test_a_large_covariance_is_explored_a_group_at_a_time(
    line_fit, monkeypatch, max_rows, subset_count
):
    monkeypatch.setattr(loo, "_MAX_CORRELATED_POINTS_FOR_ALL_SUBSETS", max_rows)
    result = loo.predict_withheld_groups(
        line_fit, line_fit.dataset.name, Grouping("row", bins=4), True, seed=1
    )
    assert len(result.details["subsets"]) == subset_count


def test_delta_elpd_is_the_first_model_less_the_second(get_default_fit):
    result = cosmotension.leave_out(
        [get_default_fit("desi_dr2"), get_default_fit("desi_dr2", "wcdm")], by="tracer"
    )
    elpd = result.tables["loo"].pivot(index="group", columns="model", values="elpd")
    terms = elpd["lcdm"] - elpd["wcdm"]
    assert result.summary["delta_elpd"] == pytest.approx(terms.sum())
    assert result.summary["delta_elpd_error"] == pytest.approx(np.sqrt(7) * terms.std())
