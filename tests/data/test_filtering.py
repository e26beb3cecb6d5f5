"""Row filters, and their error messages."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cosmotension.data.filtering import evaluate_row_filter
from cosmotension.exceptions import InputError

TABLE = pd.DataFrame(
    {
        "z": [0.01, 0.1, 0.5, 1.0],
        "survey": [10, 15, 10, 4],
        "tracer": ["BGS", "LRG1", "A&B", "QSO"],
        "host mass": [-4.0, 2.0, np.nan, 3.0],
        "calibrator": [1, 0, 0, 0],
    }
)


@pytest.mark.parametrize(
    ("expression", "rows"),
    [
        ("z > 0.05 and survey in [10, 15]", [1, 2]),
        ("0.1 < z <= 1", [2, 3]),
        ("tracer != 'LRG1'", [0, 2, 3]),
        ("tracer not in ('BGS', 'QSO')", [1, 2]),
        ("tracer == 'A&B'", [2]),
        ("not (z > 0.05 or survey == 4)", [0]),
        ("abs(`host mass`) < 3", [1]),
        ("`host mass` > -5 AND survey == 10", [0]),
        ("1 / (1 + z) ** 2 < 0.5", [2, 3]),
        ("z > 0.05 & survey == 10 | survey == 4", [2, 3]),
        ("~(z > 0.05)", [0]),
        ("z > 0.7 or calibrator", [0, 3]),
        ("calibrator == true", [0]),
        ("z < 9 ** 9 ** 9 ** 9", [0, 1, 2, 3]),
    ],
)
def test_a_filter_selects_the_expected_rows(expression, rows):
    mask = evaluate_row_filter(TABLE, expression)
    assert mask.dtype == bool
    assert list(np.flatnonzero(mask)) == rows


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("survy == 10", "Did you mean 'survey'"),
        ("tracer == QSO", "Text needs quotes"),
        ("tracer != 'LRG'", "Did you mean 'LRG1'"),
        ("tracer > 3", r"compares text \(tracer\) with a number"),
        ("survey in ['10']", "compares text"),
        ("tracer * 2 == 'a'", "arithmetic needs numbers"),
        ("z > 5", "leaves none of the 4 rows"),
        ("survey = 10", "with =="),
        ("z", "not true or false"),
        ("", "cannot be read"),
        ("z.max() > 0", "not allowed"),
        ("z[0] > 0", "not allowed"),
        ("[x for x in z]", "not allowed"),
    ],
)
def test_an_invalid_filter_is_refused_with_its_cause(expression, message):
    with pytest.raises(InputError, match=message):
        evaluate_row_filter(TABLE, expression)


def test_a_filter_runs_no_code(tmp_path):
    with pytest.raises(InputError, match="not allowed"):
        evaluate_row_filter(TABLE, f"open('{tmp_path / 'created'}', 'w')")
    assert not (tmp_path / "created").exists()


TOKENS = "z survey tracer 'QSO' 0.1 10 < == != in not and | & ( ) [ ] , - * ** abs `".split()  # noqa: SIM905


@settings(max_examples=300)
@given(st.lists(st.sampled_from(TOKENS), max_size=7))
def test_any_expression_gives_a_mask_or_a_message(tokens):
    try:
        mask = evaluate_row_filter(TABLE, " ".join(tokens))
    except InputError as error:
        assert str(error).startswith("select")
    else:
        assert mask.shape == (len(TABLE),) and mask.any()
