"""The directions that parameters can reach in residual space."""

import numpy as np
import pytest

from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.rank import compute_tangent_basis


def test_degenerate_and_negligible_directions_are_excluded():
    def compute_residuals(x):
        return np.column_stack([3 * (x[:, 0] + x[:, 1]), 4 * (x[:, 0] + x[:, 1]), 0.1 * x[:, 2]])

    prior = Prior(dict.fromkeys("abc", (0, 1)))
    (direction,) = compute_tangent_basis(compute_residuals, np.full(3, 0.5), prior)
    assert np.abs(direction) == pytest.approx([0.6, 0.8, 0], abs=1e-6)


@pytest.mark.parametrize(("value", "expected_rank"), [(1e-6, 0), (0.1, 1)])
def test_log_uniform_parameter_is_constrained_only_where_its_logarithm_matters(
    value, expected_rank
):
    prior = Prior({"x": {"log_uniform": (1e-8, 1)}})
    assert len(compute_tangent_basis(lambda x: 10 * x, np.array([value]), prior)) == expected_rank
