"""Numbers and lists in sentences."""

import pytest

from cosmotension.reporting.text.formatting import (
    format_percent,
    format_sigma,
    format_with_error,
    join_words,
)


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [(0.199, 0.033, "0.20 ± 0.03"), (-0.0321, 0.0119, "−0.032 ± 0.012"), (-1e-5, 0.5, "0.0 ± 0.5")],
)
def test_a_value_is_rounded_to_the_precision_of_its_error(value, error, expected):
    assert format_with_error(value, error) == expected


def test_a_percentage_never_claims_certainty():
    assert list(map(format_percent, [0.004, 0.5, 0.996])) == ["under 1%", "50%", "over 99%"]


def test_a_lower_bound_on_sigma_is_rounded_down():
    assert (format_sigma(2.79), format_sigma(2.79, is_bound=True)) == ("2.8σ", "over 2.7σ")


def test_only_the_last_of_several_words_follows_the_conjunction():
    assert (join_words("a"), join_words("abc", "or")) == ("a", "a, b or c")
