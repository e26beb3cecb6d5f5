"""Q and leave-out scores where there are several modes, or priors that are not uniform."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cosmotension import Model, fit, leave_out, own_data
from cosmotension.statistics.significance import simulate_q
from cosmotension.statistics.tension import TensionProblem
from linear import LineProblem

pytestmark = pytest.mark.integration

A, B = LineProblem.simulate(1), LineProblem.simulate(2, size=15, truth=(1.6, 1.2), span=(1.0, 3.0))


def build_problem(a, b, model="lcdm"):
    return TensionProblem.from_fits(
        *(fit(dataset, model, effective_samples=300) for dataset in (a, b, a + b))
    )


def build_line_problem(gradient):
    return build_problem(
        A.to_dataset("a"), B.to_dataset("b"), Model("m", priors={"gradient": gradient})
    )


def test_elpd_includes_a_mode_that_appears_when_a_point_is_excluded():
    def predict_power(table, universe, a):
        return a ** table["n"].to_numpy()

    table = pd.DataFrame({"n": [2, 3], "value": [4.0, 8.0], "error": [0.2, 0.3]})
    posterior = fit(
        own_data("s", predict_power, table, parameters={"a": (-3, 3)}), effective_samples=2000
    )
    a = np.linspace(-3, 3, 60_001)
    square, cube = stats.norm.pdf(4, a**2, 0.2), stats.norm.pdf(8, a**3, 0.3)
    row = leave_out([posterior], by="point").tables["loo"].iloc[1]
    assert row["elpd"] == pytest.approx(np.log(square @ cube / square.sum()), abs=0.05)


def test_q_uses_the_global_minimum_of_each_side():
    def predict_wave(table, universe, k):
        return 2 * np.sin(k * table["x"].to_numpy())

    rng, k, sides, chi2 = np.random.default_rng(0), np.linspace(0, 200, 200_001), [], []
    for name, truth in (("a", 41), ("b", 150)):
        x = rng.uniform(0, 2, 20)
        y = 2 * np.sin(truth * x) + rng.normal(size=20)
        table = pd.DataFrame({"x": x, "value": y, "error": 1.0})
        sides.append(own_data(name, predict_wave, table, parameters={"k": (0, 200)}))
        chi2.append(np.square(y - 2 * np.sin(np.outer(k, x))).sum(axis=1))
    expected = sum(chi2).min() - chi2[0].min() - chi2[1].min()
    assert build_problem(*sides).q == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("std", "limit"), [(1e-5, 1.5), (100, (-20, 20))])
def test_a_normal_prior_tends_to_a_fixed_or_a_free_parameter(std, limit):
    normal, expected = build_line_problem({"normal": (1.5, std)}), build_line_problem(limit)
    assert (normal.q, normal.dof) == pytest.approx((expected.q, expected.dof), abs=0.01)


def test_q_is_calibrated_under_a_normal_prior():
    model, rng = Model("m", priors={"gradient": {"normal": (1.5, 0.2)}}), np.random.default_rng(0)
    simulated = simulate_q(build_problem(A.to_dataset("a"), B.to_dataset("b"), model), 4000, rng)
    gradients, half_prior_precision, normal_equations = (
        rng.normal(1.5, 0.2, 4000),
        np.diag([0, 0.5 / 0.2**2]),
        [],
    )
    for line in (A, B):  # the normal equations, about the prior's mean, for truths drawn from it
        noise = rng.multivariate_normal(0 * line.x, line.covariance, 4000)
        y, weighted = np.outer(gradients - 1.5, line.x) + noise, line.precision @ line.design
        normal_equations.append((line.design.T @ weighted + half_prior_precision, y @ weighted))
    joint_equations = (
        normal_equations[0][0] + normal_equations[1][0],
        normal_equations[0][1] + normal_equations[1][1],
    )
    a, b, joint = (
        np.sum(v @ np.linalg.inv(m) * v, axis=1) for m, v in (*normal_equations, joint_equations)
    )
    assert stats.ks_2samp(simulated, a + b - joint).pvalue > 1e-3
