"""The order-of-magnitude checks of band powers, against spectra from CAMB."""

from itertools import pairwise

import camb
import numpy as np
import pandas as pd
import pytest

from cosmotension import own_data
from data.advice import follow_advice, get_error

pytestmark = pytest.mark.integration

ELL = np.arange(2, 4001)


@pytest.fixture(scope="module")
def c_ell():
    """CAMB's spectra at `ELL`, in a cosmology well away from the Planck best fit."""
    settings = {"H0": 60, "omch2": 0.15, "ombh2": 0.02, "As": 2.5e-9, "ns": 0.93, "tau": 0.08}
    results = camb.get_results(camb.set_params(**settings, lmax=4100, lens_potential_accuracy=1))
    tt, ee, _, te = results.get_total_cls(4000, CMB_unit="muK", raw_cl=True)[2:].T
    pp = results.get_lens_potential_cls(4000, raw_cl=True)[2:, 0]
    return {"TT": tt, "TE": te, "EE": ee, "PP": pp, "KK": pp * (ELL * (ELL + 1.0)) ** 2 / 4}


def create_bands(c_ell, spectrum, form, edges=(50, 150, 400, 900), scale=1.0):
    """Return a table with 2% errors, and its windows."""
    weights = np.column_stack([(a <= ELL) & (b > ELL) for a, b in pairwise(edges)])
    weights = weights / weights.sum(axis=0)
    modes = (ELL * (ELL + 1.0)) ** (2 if spectrum == "PP" else 1) / (2 * np.pi)
    values = scale * (c_ell[spectrum] * (modes if form == "D_ell" else 1)) @ weights
    table = pd.DataFrame({"spectrum": spectrum, "value": values, "error": np.abs(values) / 50})
    return table, np.column_stack([ELL, weights])


@pytest.mark.parametrize("spectrum", ["TT", "TE", "EE", "PP", "KK"])
@pytest.mark.parametrize(("form", "wrong_form"), [("D_ell", "C_ell"), ("C_ell", "D_ell")])
def test_the_error_for_a_wrong_form_names_the_correct_one(c_ell, spectrum, form, wrong_form):
    table, windows = create_bands(c_ell, spectrum, form)
    dataset = follow_advice("band_powers", table, windows=windows, form=wrong_form)
    assert set(dataset.table["form"]) == {form}


@pytest.mark.parametrize("spectrum", ["TT", "TE", "EE", "PP", "KK"])
def test_a_real_band_is_accepted_at_any_multipole(c_ell, spectrum):
    for start in np.geomspace(3, 3500, 25).astype(int):
        table, windows = create_bands(c_ell, spectrum, "D_ell", (start, start + 20))
        assert len(own_data("mine", "band_powers", table, windows=windows, form="D_ell")) == 1


def test_noise_dominated_band_powers_are_accepted(c_ell):
    table, windows = create_bands(c_ell, "EE", "D_ell", range(3000, 4001, 50))
    noisy = table.assign(value=np.random.default_rng(0).normal(0, 100, len(table)), error=100)
    assert len(own_data("mine", "band_powers", noisy, windows=windows, form="D_ell")) == 20


@pytest.mark.parametrize(
    ("spectrum", "scale", "message"),
    [("EE", 1e-12, "in K²"), ("TE", 2.7255e6**-2, "dimensionless"), ("KK", 1e7, "such as 10⁷")],
)
def test_band_powers_in_other_units_are_refused(c_ell, spectrum, scale, message):
    table, windows = create_bands(c_ell, spectrum, "D_ell", scale=scale)
    assert message in get_error("band_powers", table, windows=windows, form="D_ell")


def test_windows_may_be_padded_transposed_or_unnormalized(c_ell):
    table, windows = create_bands(c_ell, "KK", "C_ell")
    expected = own_data("mine", "band_powers", table, windows=windows, form="C_ell")
    padded = np.pad(windows, ((2, 3), (0, 0)))
    from_zero = np.pad(windows[:, 1:], ((2, 0), (0, 0)))
    ones = np.column_stack([ELL, windows[:, 1:] > 0])
    for dataset in (
        own_data("mine", "band_powers", table, windows=padded, form="C_ell"),
        *(
            follow_advice("band_powers", table, windows=variant, form="C_ell")
            for variant in (from_zero, from_zero.T, ones)
        ),
    ):
        actual = dataset.blocks[0].observable.windows
        np.testing.assert_allclose(actual, expected.blocks[0].observable.windows)
    error = get_error("band_powers", table, windows=windows, form="C_ell", first_ell=2)
    assert "Remove `first_ell`" in error
