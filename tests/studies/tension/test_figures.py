"""The figures of a tension show the numbers that their titles give."""

from dataclasses import replace

import pandas as pd
import pytest

import cosmotension
from cosmotension.studies.result import Result
from cosmotension.studies.tension.report.figures import plot_q_contributions

pytestmark = pytest.mark.integration


def create_h0_measurement(name, value):
    table = pd.DataFrame({"parameter": ["H0"], "value": value, "error": 1.0})
    return cosmotension.own_data(name, "parameters", table)


def test_a_cumulative_sum_ends_at_its_sides_total_and_starts_from_points_without_a_coordinate():
    sides = create_h0_measurement("cmb", 67), create_h0_measurement("other", 71)
    summary = cosmotension.tension(*sides, effective_samples=300, simulations=200).record
    summary = replace(summary, q=7.5, shares={"a": 4.5, "b": 3.0})
    points = pd.DataFrame({"dataset": "cmb", "side": [*"aaab"], "row": range(4)}).assign(
        name=["one", "two", "tau", "H0"], ell=[20, 10, None, None], share=[1.0, 2.0, 1.5, 3.0]
    )
    tables = {"points": points, "groups": points.assign(group=points["name"])}
    _, axis_a, axis_b = plot_q_contributions(Result.from_record(summary, tables)).axes
    assert list(axis_a.lines[0].get_ydata()) == [1.5, 3.5, 4.5]
    assert axis_a.get_title() == "cmb: 4.5 in all\nstarting at +1.5, from $\\tau$"
    assert axis_b.lines[0].get_ydata()[-1] == 3
