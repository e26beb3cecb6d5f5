"""The least-squares polynomial: its fit, leverage and updates."""

import numpy as np
import pytest

from cosmotension.theory.emulation.polynomial import Polynomial, list_monomials

X = np.random.default_rng(0).uniform(-1, 3, (60, 3))


def test_a_quadratic_is_recovered_and_leverage_exceeds_one_outside_the_training_set():
    def compute_quadratic(x):
        return 1 + x[:, :1] * x[:, 1:2] - 2 * x[:, 2:] ** 2

    polynomial = Polynomial.fit(X, compute_quadratic(X), list_monomials(3, 2))
    assert polynomial(X + 5) == pytest.approx(compute_quadratic(X + 5))
    assert polynomial.compute_leverage(X).max() <= 1 < polynomial.compute_leverage(X + 5).min()


def test_points_selected_by_leverage_bring_every_leverage_within_the_limit():
    terms, prior_std = list_monomials(X.shape[1], 2), 1e3
    initial = Polynomial.fit(X[:2], np.ones((2, 1)), terms, region=X, prior_stds=prior_std)
    rows = [0, 1, *initial.select_by_leverage(X, 1.0, len(X), existing=X[:0])]
    refined = Polynomial.fit(
        X[rows], np.ones((len(rows), 1)), terms, region=X, prior_stds=prior_std
    )
    assert refined.compute_leverage(X).max() <= 1
    assert len(terms) <= len(rows) <= 2 * len(terms)


def test_conditioning_on_a_run_equals_a_weighted_fit_that_includes_it():
    y, terms, noise_variance = np.sin(X[:, :2] * X[:, 2:]), list_monomials(3, 2), 0.01
    previous = Polynomial.fit(X[1:], y[1:], terms, region=X, prior_stds=30.0)
    weights = np.append(noise_variance**-0.5, np.ones(len(X) - 1))
    expected = Polynomial.fit(X, y, terms, region=X, weights=weights, prior_stds=30.0)
    conditioned = previous.condition_on_point(
        previous.compute_basis(X)[0], (y - previous(X))[0], noise_variance
    )
    assert conditioned(X + 2) == pytest.approx(expected(X + 2))
    assert conditioned.compute_leverage(X + 2) == pytest.approx(expected.compute_leverage(X + 2))


def test_a_recentered_polynomial_takes_new_values_and_slopes_and_keeps_its_curvature():
    def compute_quadratic(x):
        return 1 + x[:, :1] * x[:, 1:2] - 2 * x[:, 2:] ** 2

    def compute_tilted(x):
        return compute_quadratic(x) + 4 - 3 * x[:, 1:2]

    polynomial = Polynomial.fit(X, compute_quadratic(X), list_monomials(3, 3))
    stencil = 8 + np.vstack([np.zeros(3), 0.1 * np.eye(3)])
    recentered = polynomial.recenter(stencil, compute_tilted(stencil), prior_std=1e6)
    assert recentered(X + 7) == pytest.approx(compute_tilted(X + 7))
