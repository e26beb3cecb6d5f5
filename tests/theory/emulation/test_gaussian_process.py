"""The radial basis, against the exact Gaussian process and on a chirp."""

import numpy as np
import pytest

from cosmotension.theory.emulation.gaussian_process import GaussianProcessSpec
from cosmotension.theory.emulation.polynomial import Polynomial

SIGNAL_STD, TERMS = 30.0, np.array([[0], [1]])


def compute_chirp(x):
    return x[:, :1] * np.sin(2 * np.exp(1.5 * x[:, 1:]))


@pytest.fixture(scope="module")
def get_default_fit():
    x, held_out = np.random.default_rng(0).uniform(-1, 1, (2, 80, 2))
    box, spec = (
        np.array([[-1, -1], [1, 1]]),
        GaussianProcessSpec([0, 1], [0], compute_chirp(x), held_out, SIGNAL_STD),
    )
    return (
        x,
        held_out,
        Polynomial.fit(x, compute_chirp(x), TERMS, box, prior_stds=10.0, gaussian_process=spec),
    )


def test_the_radial_basis_fits_a_chirp_and_vanishes_at_the_nested_point(get_default_fit):
    _, held_out, polynomial = get_default_fit
    assert (
        np.median(np.abs(polynomial(held_out) - compute_chirp(held_out))) < 1 / SIGNAL_STD
    )  # the noise
    assert not polynomial.radial_basis.evaluate(held_out * [0, 1]).any()


def test_the_leverage_is_the_variance_of_the_exact_gaussian_process(get_default_fit):
    x, held_out, polynomial = get_default_fit
    all_points, count = np.vstack([x, held_out]), len(x)
    prior = SIGNAL_STD**2 * polynomial.radial_basis.compute_covariance(all_points) + 100 * (
        1 + all_points[:, :1] * all_points[:, 0]
    )
    gain = np.linalg.solve(prior[:count, :count] + np.eye(count), prior[:count, count:])
    variance = np.diag(prior[count:, count:] - prior[count:, :count] @ gain)
    assert polynomial.compute_leverage(held_out) == pytest.approx(variance, abs=0.15, rel=0.1)
