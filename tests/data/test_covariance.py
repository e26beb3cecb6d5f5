"""The Cholesky factor of a covariance, against dense linear algebra."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cosmotension import own_data
from cosmotension.data.covariance import Whitener
from cosmotension.exceptions import InputError
from linear import LineProblem


@pytest.mark.parametrize("correlation", [1.0, 1.5])
def test_a_covariance_that_is_not_positive_definite_is_refused(correlation):
    covariance = np.array([[1, 0, 0], [0, 1, correlation], [0, correlation, 1.0]])
    table = pd.DataFrame({"z": [0.1, 0.2, 0.3], "value": [70.0, 75.0, 80.0]})
    with pytest.raises(InputError, match=r"not positive definite|correlation"):
        _ = own_data("clocks", "hubble_rate", table, covariance).blocks[0].whitener


@given(st.sets(st.integers(0, 11), min_size=1, max_size=11), st.sampled_from([0.0, 0.7]))
def test_projecting_out_rows_equals_deleting_them(rows, correlation):
    line, rows = LineProblem.simulate(1, correlation=correlation), np.array(sorted(rows))
    whitener, reduced = (
        Whitener.from_covariance(line.covariance, np.arange(12), ""),
        line.exclude_rows(rows),
    )
    projected, log_det = whitener.project_out_rows(rows, whitener.whiten(line.y[:, None]))
    assert np.sum(projected**2) == pytest.approx(reduced.y @ reduced.precision @ reduced.y)
    assert whitener.log_det - log_det == pytest.approx(np.linalg.slogdet(reduced.covariance)[1])
