"""Šidák's correction, against its closed form."""

import pytest

from cosmotension.fitting.multiple_testing import apply_sidak_correction, compute_sidak_threshold


@pytest.mark.parametrize(("local_p", "expected"), [(0.1, 1 - 0.9**5), (1e-30, 5e-30), (1.0, 1.0)])
def test_correction_is_the_probability_of_at_least_one_event(local_p, expected):
    assert apply_sidak_correction(local_p, 5) == pytest.approx(expected, rel=1e-12, abs=0)


def test_threshold_inverts_the_correction():
    assert compute_sidak_threshold(1 - 0.9**5, 5) == pytest.approx(0.1)
