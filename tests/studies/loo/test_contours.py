"""The explorer's contours enclose their nominal fractions of the draws."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path as Polygon

from cosmotension.studies.loo.contours import CONTOUR_LEVELS, compute_contours

WIDE_RANGE = (-30, 30)


@pytest.mark.parametrize("lower_bound", [-30, -0.5])
def test_contours_of_a_tight_degeneracy_enclose_their_fraction_of_the_draws(lower_bound):
    rng = np.random.default_rng(1)
    points = rng.multivariate_normal([0, 0], [[1, -0.99], [-0.99, 1]], 6000)
    draws = pd.DataFrame(points, columns=["x", "y"]).query("y > @lower_bound")
    regions = compute_contours(draws, {"x": WIDE_RANGE, "y": (lower_bound, 30)})
    for level, (polygon,) in zip(CONTOUR_LEVELS, regions, strict=True):
        assert Polygon(polygon).contains_points(draws).mean() == pytest.approx(level, abs=0.025)
        assert polygon[:, 1].min() >= lower_bound - 1e-9


def test_one_parameter_gives_its_density():
    draws = pd.DataFrame({"x": np.random.default_rng(1).normal(3, 0.5, 4000)})
    ((curve,),) = compute_contours(draws, {"x": WIDE_RANGE})
    assert curve[curve[:, 1].argmax()] == pytest.approx([3, 0.8], abs=0.06)


@pytest.mark.parametrize(("outlier_count", "polygon_count"), [(30, 1), (400, 2)])
def test_a_second_mode_gets_a_contour_but_a_few_outliers_do_not(outlier_count, polygon_count):
    points = np.random.default_rng(1).normal(size=(4000, 2))
    points[:outlier_count] = 0.02 * points[:outlier_count] + [7, 0]
    draws = pd.DataFrame(points, columns=["x", "y"])
    assert len(compute_contours(draws, dict.fromkeys(draws, WIDE_RANGE))[0]) == polygon_count
