"""Profiles, the pivot and Δχ² on DESI DR2 with Pantheon+, against a separate implementation."""

import numpy as np
import pytest

import cosmotension

pytestmark = pytest.mark.integration

DATA = "desi_dr2+pantheon_plus"


def test_the_profile_of_w0_matches_the_reference(get_default_fit):
    result = cosmotension.profile(get_default_fit(DATA, "w0wa"), parameter="w0")
    estimates = [result.summary[key] for key in ("best", "lower_68", "upper_68")]
    assert estimates == pytest.approx([-0.890, -0.950, -0.827], abs=0.006)
    table = result.tables["profile"]
    assert np.interp(-1, table["value"], table["delta_chi2"]) == pytest.approx(3.59, abs=0.05)


def test_the_pivot_redshift_and_w_match_the_reference(get_default_fit):
    parameters = get_default_fit(DATA, "w0wa").parameters
    assert parameters["mean"]["z_pivot"] == pytest.approx(0.10, abs=0.01)
    assert parameters["mean"]["w_pivot"] == pytest.approx(-0.904, abs=0.0042)
    assert parameters["std"]["w_pivot"] == pytest.approx(0.042, rel=0.05)


def test_delta_chi2_without_each_tracer_matches_the_reference(get_default_fit):
    result = cosmotension.leave_out(
        [get_default_fit(DATA), get_default_fit(DATA, "w0wa")], "desi_dr2", "tracer"
    )
    expected = [4.90, 4.96, 3.54, 5.16, 4.57, 4.85, 5.61]
    assert list(result.tables["without"]["delta_chi2"]) == pytest.approx(expected, abs=0.05)
    assert "at least 3.5, its value without LRG2" in cosmotension.verdict(result)


def test_simulations_agree_with_wilks_for_w0wa(get_default_fit):
    result = cosmotension.evidence(
        get_default_fit(DATA, "w0wa"), ["lcdm", "w0wa"], effective_samples=500
    )
    row = result.tables["comparisons"].iloc[0]
    assert row["law"] == "wilks"
    assert row["simulated_p"] == pytest.approx(np.exp(-4.90 / 2), abs=3 * row["simulated_p_error"])
