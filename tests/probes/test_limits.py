"""The limits on the size of inputs and of error messages."""

import numpy as np
import pandas as pd
import pytest

from cosmotension import Grouping
from cosmotension.config.base import parse_config
from cosmotension.data.filtering import evaluate_row_filter
from cosmotension.exceptions import InputError
from cosmotension.planning.grouping import GroupingKey
from data.advice import get_error

Z = np.linspace(0.2, 1.6, 8)
HUBBLE_RATES = pd.DataFrame({"z": Z, "value": 65 + 55 * Z, "tracer": list("aaaaabbb")})


@pytest.mark.parametrize("bins", [10**9, 10**30, range(10**9)])
def test_too_many_bins_are_refused_before_any_is_made(bins):
    with pytest.raises(InputError, match="limit of 10,000"):
        Grouping("z", bins)


def test_too_many_bins_in_a_study_are_refused():
    with pytest.raises(InputError, match="limit of 10,000"):
        parse_config(GroupingKey, {"by": "z", "bins": 10**9}, "by")


def test_too_many_parameters_are_refused():
    parameters = {f"p{index}": [0, 1] for index in range(201)}
    assert "limit of 200" in get_error("f.py:predict", HUBBLE_RATES, parameters=parameters)


@pytest.mark.parametrize(
    "expression",
    [
        "z > 1 and " * 3000,
        "z > 9 and " * 300 + "z > 9",
        "x" * 9000 + " > 1",
        f"name == '{'x' * 9000}'",
        "name == 'absent'",
        "z" + " + 1" * 200,
    ],
    ids=lambda expression: expression[:16],
)
def test_the_error_of_a_long_filter_is_short(expression):
    table = pd.DataFrame({"z": 0.5, "name": [f"SN {number}" for number in range(2000)]})
    with pytest.raises(InputError) as caught:
        evaluate_row_filter(table, expression)
    assert len(str(caught.value)) < 450
