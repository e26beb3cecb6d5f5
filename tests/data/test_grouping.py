"""Splitting a table's rows into groups."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cosmotension import Grouping, load
from cosmotension.exceptions import InputError


@given(st.one_of(st.none(), st.integers(2, 20), st.lists(st.floats(-1, 3), min_size=1, max_size=5)))
def test_every_row_is_in_exactly_one_group(bins):
    groups = Grouping("z", bins).split_rows(load("desi_dr2").table)
    assert sorted(np.concatenate(list(groups.values()))) == list(range(13))


def test_a_grouping_accepts_a_numpy_integer_as_bin_count():
    table = load("desi_dr2").table
    assert len(Grouping("z", np.int64(3)).split_rows(table)) == 3


@pytest.mark.parametrize(
    "arguments",
    [{"by": "point", "bins": 2}, {"by": ["z"]}]
    + [{"by": "z", "bins": bins} for bins in (0, 2.5, "5", [], [np.nan], ["a"], True)],
)
def test_an_invalid_grouping_is_refused(arguments):
    with pytest.raises(InputError):
        Grouping(**arguments)
