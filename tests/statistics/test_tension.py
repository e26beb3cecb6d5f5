"""Every tension statistic against its closed form for two straight lines."""

import numpy as np
import pytest
from scipy import linalg, stats

import cosmotension
from cosmotension import fit, tension
from cosmotension.exceptions import InputError
from cosmotension.statistics.sigma import compute_chi2_tail
from linear import LineProblem, compute_gaussian_kl

pytestmark = pytest.mark.integration

A, B = LineProblem.simulate(1), LineProblem.simulate(2, size=15, truth=(1.6, 1.2), span=(1.0, 3.0))
JOINT = LineProblem(
    np.append(A.x, B.x), np.append(A.y, B.y), linalg.block_diag(A.covariance, B.covariance)
)
SHIFT = A.best - B.best
Q = SHIFT @ np.linalg.solve(A.posterior_covariance + B.posterior_covariance, SHIFT)


@pytest.fixture(scope="module")
def result():
    return tension(A.to_dataset("a"), B.to_dataset("b"), groups={"a": "batch", "b": "batch"})


@pytest.fixture(scope="module")
def checks(result):
    return result.tables["cross_checks"].set_index("statistic")


def get_points(result, name):
    points = result.tables["points"]
    return points[points["dataset"] == name].sort_values("row")


def test_q_and_its_p_value_match_the_closed_form(result):
    summary = result.summary
    assert summary["q"] == pytest.approx(Q, abs=1e-4)
    assert (summary["dof"], summary["law"]) == (2, "chi2")
    assert summary["p"] == pytest.approx(stats.chi2(2).sf(Q), rel=1e-3)
    assert summary["sigma"] == pytest.approx(stats.norm.isf(summary["p"] / 2))
    assert stats.kstest(result.details["simulated"]["q"], stats.chi2(2).cdf).pvalue > 1e-3


def test_each_cross_check_matches_its_closed_form(checks):
    weights = 1 + np.linalg.eigvals(np.linalg.solve(A.posterior_covariance, B.posterior_covariance))
    expected = {
        "Parameter shift, Gaussian": Q,
        "Suspiciousness ln S": 1 - Q / 2,
        "Evidence ratio ln R": JOINT.ln_z - A.ln_z - B.ln_z,
        "Surprise": (SHIFT @ np.linalg.solve(A.posterior_covariance, SHIFT) - weights.sum()) / 2,
    }
    sampled = checks.loc["Parameter shift, from samples"]
    assert sampled["bound"] and stats.chi2(2).sf(Q) < sampled["p"] < 1e-3
    for name, value in expected.items():
        assert checks["value"][name] == pytest.approx(value, abs=4 * checks["error"][name]), name
    suspiciousness = checks.loc["Suspiciousness ln S"]
    assert suspiciousness["dof"] == pytest.approx(2, abs=4 * suspiciousness["dof_error"])


def test_point_contributions_match_the_formula_and_sum_to_q(result):
    joint, separate = A.y - A.design @ JOINT.best, A.y - A.design @ A.best
    expected = (A.precision @ (joint - separate)) * (joint + separate)
    assert get_points(result, "a")["share"].to_numpy() == pytest.approx(expected, abs=1e-2)
    for table in ("points", "groups"):
        assert result.tables[table]["share"].sum() == pytest.approx(result.summary["q"])


def test_group_offset_and_remaining_tension_match_the_linear_fit(result):
    rows = np.arange(1, 12, 3)
    design = np.column_stack([JOINT.design, np.isin(np.arange(27), rows)])
    covariance = np.linalg.inv(design.T @ JOINT.precision @ design)
    offset, error = (covariance @ design.T @ JOINT.precision @ JOINT.y)[2], covariance[2, 2] ** 0.5
    q_without = JOINT.exclude_rows(rows).chi2 - A.exclude_rows(rows).chi2 - B.chi2

    group = result.tables["groups"].set_index(["dataset", "group"]).loc["a", "batch 1"]
    assert [group["offset"], group["offset_error"]] == pytest.approx([offset, error], abs=1e-3)
    assert group["p"] == pytest.approx(
        1 - (1 - 2 * stats.norm.sf(abs(offset) / error)) ** 6, abs=1e-3
    )
    assert group["sigma_without"] == pytest.approx(compute_chi2_tail(q_without, 2).sigma, abs=1e-3)


def test_point_surprise_and_tail_probability_match_the_closed_form(result):
    expected = [compute_gaussian_kl(JOINT, JOINT.exclude_rows([row])) for row in range(12)]
    assert get_points(result, "a")["surprise"].to_numpy() == pytest.approx(
        expected, rel=0.15, abs=2e-3
    )

    others, row = JOINT.exclude_rows([5]), JOINT.precision[5]
    loading = row @ JOINT.design / row[5]
    variance = 1 / row[5] + loading @ others.posterior_covariance @ loading
    z = row @ (JOINT.y - JOINT.design @ others.best) / row[5] / variance**0.5
    tail_probability = get_points(result, "a")["tail_probability"].iloc[5]
    assert tail_probability == pytest.approx(2 * stats.norm.sf(abs(z)), abs=0.02)


def test_the_data_space_distance_matches_the_closed_form(result):
    metric = A.precision @ A.design @ A.posterior_covariance @ A.design.T @ A.precision
    delta = A.y - A.design @ B.best
    s = np.sqrt(delta @ metric @ delta)
    distance, points = result.summary["distance"]["a"], get_points(result, "a")
    assert distance["s"] == pytest.approx(s, rel=0.02)
    assert distance["kl"] == pytest.approx(s**2 / 2, abs=4 * distance["kl_error"])
    assert distance["metric_eigenvalues"] == pytest.approx([1, 1], abs=0.04)
    assert [distance["mean"], distance["std"]] == pytest.approx(
        [stats.rice(s).mean(), stats.rice(s).std()], rel=0.03
    )

    slopes = A.y * (metric @ delta) / s
    shifts = [np.sqrt(d @ metric @ d) - s for d in delta * (1 - np.eye(12))]
    assert points["slope"].to_numpy() == pytest.approx(slopes, abs=0.03 * np.abs(slopes).max())
    assert points["shift"].to_numpy() == pytest.approx(shifts, abs=0.03 * np.abs(shifts).max())
    assert points["n_sigma"].to_numpy() == pytest.approx(
        delta / np.diag(A.covariance) ** 0.5, abs=0.01
    )

    predictive = A.covariance + A.design @ B.posterior_covariance @ A.design.T
    assert distance["predictive_chi2"] == pytest.approx(
        delta @ np.linalg.solve(predictive, delta), rel=0.1
    )


def test_correlated_halves_use_the_duplicated_fit():
    line = LineProblem.simulate(4, size=16, correlation=0.8)
    dataset, near = line.to_dataset(), line.x < 1
    design = np.hstack([line.design * near[:, None], line.design * ~near[:, None]])
    normal = design.T @ line.precision
    residual = line.y - design @ np.linalg.solve(normal @ design, normal @ line.y)

    halves = tension(
        dataset.select("x < 1", "near"), dataset.select("x >= 1", "far"), simulations=2000
    )
    assert halves.summary["q"] == pytest.approx(
        line.chi2 - residual @ line.precision @ residual, abs=1e-4
    )
    assert (halves.summary["dof"], halves.summary["follows_chi2"]) == (2, True)
    assert halves.tables["points"]["share"].sum() == pytest.approx(halves.summary["q"])
    assert len(halves.tables["cross_checks"]) == 1


def test_an_offset_that_a_parameter_absorbs_is_not_measurable():
    table = cosmotension.load("desi_dr2").table.assign(everything="all")
    bao = cosmotension.own_data("bao", "bao", table)
    matter = table.head(1).assign(parameter="Omega_m", value=0.33, error=0.02)
    result = tension(
        bao,
        cosmotension.own_data("matter", "parameters", matter),
        groups={"bao": "everything"},
        simulations=200,
    )
    offsets = result.tables["offsets"].set_index("template")["offset"]
    assert np.isnan(offsets["isotropic"])
    assert np.isfinite(offsets["D_M against D_H"])


def test_sides_with_nothing_in_common_are_an_error():
    with pytest.raises(InputError, match="nothing to compare"):
        tension("sh0es", "desi_dr2")


def test_non_gaussian_noise_models_are_refused():
    with pytest.raises(InputError, match="assume Gaussian scatter"):
        tension(fit(A.to_dataset("a"), scatter="scaled", effective_samples=500), B.to_dataset("b"))
