"""The joint prior, against SciPy's distributions."""

import numpy as np
import pytest
from scipy import stats

from cosmotension.likelihoods.prior import Prior

DISTRIBUTIONS = [
    ([-2, 3], stats.uniform(-2, 5)),
    ({"normal": [1, 0.5]}, stats.norm(1, 0.5)),
    ({"normal": [1, 0.5], "limits": [0.8, None]}, stats.truncnorm(-0.4, np.inf, 1, 0.5)),
    ({"normal": [0, 1], "limits": [8, 9]}, stats.truncnorm(8, 9)),
    ({"log_uniform": [0.01, 30]}, stats.loguniform(0.01, 30)),
]


@pytest.mark.parametrize(("entry", "expected"), DISTRIBUTIONS)
def test_quantiles_and_density_match_scipy(entry, expected):
    prior, probabilities = Prior({"x": entry}), np.linspace(0.01, 0.99, 9)[:, None]
    points = prior.from_unit(probabilities)
    assert points == pytest.approx(expected.ppf(probabilities))
    assert prior.to_unit(points) == pytest.approx(probabilities)
    assert prior.compute_log_density(points) == pytest.approx(expected.logpdf(points[:, 0]))
    assert Prior(prior.entries).distributions == prior.distributions


@pytest.mark.parametrize(
    ("w0", "wa", "area"),
    [((-3, 1), (-3, 2), 15.5), ((-1.5, -0.4), (-2, 0), 2.2), ((0, 1), (-1, 0), 0.5)],
)
def test_volume_is_that_of_the_allowed_region(w0, wa, area):
    assert Prior({"w0": w0, "wa": wa}).log_volume == pytest.approx(np.log(area))


def test_normal_density_is_normalized_where_w0_plus_wa_is_negative():
    prior = Prior({"w0": {"normal": [-0.5, 0.4]}, "wa": {"normal": [0.2, 0.3]}})
    allowed_fraction = stats.norm(-0.3, 0.5).cdf(0)
    unnormalized = stats.norm.logpdf(-1, -0.5, 0.4) + stats.norm.logpdf(0, 0.2, 0.3)
    expected = [unnormalized - np.log(allowed_fraction), -np.inf]
    assert prior.compute_log_density(np.array([[-1, 0], [0, 0.1]])) == pytest.approx(expected, 1e-4)
