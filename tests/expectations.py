"""Comparisons that several test modules share."""

import numpy as np
import pytest

import cosmotension

# CLASS takes minutes where CAMB takes seconds.
SOLVERS_WITH_SLOW_CLASS = ["camb", pytest.param("class", marks=pytest.mark.slow)]


def assert_parameters(summary, expected, sigmas=0.1, width_tolerance=0.05):
    """Assert that `summary` has each `expected` (mean, width).

    The mean is within `sigmas` widths, and the width within the fraction `width_tolerance`.
    """
    for name, (mean, width) in expected.items():
        actual = summary["parameters"][name]
        assert actual["mean"] == pytest.approx(mean, abs=sigmas * width), name
        assert actual["std"] == pytest.approx(width, rel=width_tolerance), name


def assert_same_posterior(summary, expected_summary):
    """Assert each parameter that `expected_summary` constrains, to the default tolerances."""
    rows = {name: expected_summary["parameters"][name] for name in expected_summary["constrained"]}
    assert_parameters(summary, {name: (row["mean"], row["std"]) for name, row in rows.items()})


def predict_data(data, model, values, solver=None):
    """Return the prediction of `solver` for each point of `data`, in `model` at `values`."""
    points = cosmotension.evaluate(data, model, values, solver=solver).tables["points"]
    return points["prediction"].to_numpy()


def compute_whitened_difference(data, first, second):
    """Return the χ² of the prediction `first` against `second`, under the covariance of `data`."""
    parts = np.split(first - second, np.cumsum([len(block.table) for block in data.blocks])[:-1])
    whitened = (block.whitener.whiten(x) for block, x in zip(data.blocks, parts, strict=True))
    return sum(vector @ vector for vector in whitened)
