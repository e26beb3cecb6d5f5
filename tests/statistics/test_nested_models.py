"""The Savage-Dickey ratio, its dependence on the prior width, and the detection of nesting."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cosmotension import Model
from cosmotension.statistics.nested_models import (
    compute_savage_dickey_ratio,
    find_nested_point,
    scan_prior_width,
)

RANGES = {"x": (-5, 5), "y": (-10, 10)}


def draw_gaussian_samples(mean, covariance):
    draws = np.random.default_rng(0).multivariate_normal(mean, covariance, 30_000)
    return pd.DataFrame(draws, columns=list(RANGES)[: len(mean)])


@pytest.mark.parametrize(
    ("mean", "covariance"), [([1.1], [[0.25]]), ([0.6, -0.9], [[0.1, -0.15], [-0.15, 0.3]])]
)
def test_savage_dickey_matches_the_gaussian_closed_form(mean, covariance):
    samples = draw_gaussian_samples(mean, covariance)
    ranges = {name: RANGES[name] for name in samples}
    ratio = compute_savage_dickey_ratio(samples, dict.fromkeys(samples, 0.0), {}, ranges)
    volume = np.prod([high - low for low, high in ranges.values()])
    expected = -np.log(volume) - stats.multivariate_normal(mean, covariance).logpdf(0)
    assert ratio.error < 0.1
    assert ratio.value == pytest.approx(expected, abs=4 * ratio.error)


def test_savage_dickey_is_undefined_far_in_the_tail():
    assert np.isnan(
        compute_savage_dickey_ratio(
            draw_gaussian_samples([2.5], [[0.25]]), {"x": 0.0}, {}, {"x": (-5, 5)}
        ).value
    )


def test_ln_b_follows_the_retained_mass_over_the_prior_width():
    curve = scan_prior_width(
        draw_gaussian_samples([0.5], [[0.25]]), {"x": 0.0}, {"x": (-5, 5)}, 0.0, 30_000, True
    )
    retained_mass = stats.norm(0.5, 0.5).cdf(5 * curve["scale"]) - stats.norm(0.5, 0.5).cdf(
        -5 * curve["scale"]
    )
    assert curve["ln_b"].to_numpy() == pytest.approx(
        np.log(retained_mass / curve["scale"]), abs=0.04
    )


def test_savage_dickey_uses_the_density_of_a_normal_prior():
    samples = pd.DataFrame({"x": np.random.default_rng(0).normal(0.2, 0.3, 30_000)})
    ratio = compute_savage_dickey_ratio(samples, {"x": 0.0}, {}, {"x": {"normal": (0.5, 1)}})
    expected = stats.norm(0.5, 1).logpdf(0) - stats.norm(0.2, 0.3).logpdf(0)
    assert ratio.value == pytest.approx(expected, abs=4 * ratio.error)


def test_fixed_values_determine_the_nested_point():
    w0, both = {"w0": (-3, 1)}, {"w0": (-3, 1), "wa": (-3, 2)}
    free, fixed_wa = Model("free", ("w0", "wa")), Model("tilted", ("w0", "wa"), {"wa": -0.5})
    assert find_nested_point(w0, both, (fixed_wa, free)) == {"wa": -0.5}
    assert find_nested_point({}, w0, (Model("lcdm"), fixed_wa)) == {}
