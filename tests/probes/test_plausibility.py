"""Values that cannot be the quantity that they declare."""

import pandas as pd
import pytest

from cosmotension import own_data
from data.advice import get_error


@pytest.mark.parametrize(
    ("observable", "row", "message"),
    [
        ("hubble_rate", {"z": 0.5, "value": 1.3, "error": 0.1}, "not H(z)/H0"),
        ("hubble_rate", {"z": 90, "value": 0.5, "error": 5}, "which columns"),
        ("bao", {"z": 0.7, "value": 0.98, "error": 0.02, "quantity": "DV_over_rd"}, "an α"),
        ("bao", {"z": 0.7, "value": 17, "error": 0.3, "quantity": "f_sigma8"}, "`quantity`"),
        ("parameters", {"parameter": "h", "value": 73, "error": 1}, "is H0"),
        ("parameters", {"parameter": "H0", "value": 0.73, "error": 0.01}, "call it h"),
        ("parameters", {"parameter": "omega_b", "value": 2.23, "error": 0.02}, "factor of 100"),
        ("distance_modulus", {"z": 0.5, "value": 0.03, "error": 0.02}, "residuals"),
        ("distance_modulus", {"z": 6000, "value": 34.7, "error": 0.2}, "velocity"),
    ],
)
def test_a_wrong_unit_or_column_is_refused_with_its_cause(observable, row, message):
    assert message in get_error(observable, pd.DataFrame([row]))


@pytest.mark.parametrize(("value", "error"), [(0, 3), (1, 3), (10, 40)])
def test_placeholders_and_noisy_values_are_accepted(value, error):
    table = pd.DataFrame({"z": [0.5, 1.5], "value": value, "error": error})
    assert len(own_data("mine", "hubble_rate", table)) == 2
