"""The overlaps and the requirements of the built-in CMB data sets."""

import pytest

import cosmotension as ct
from cosmotension.exceptions import InputError
from cosmotension.probes.cmb.catalog import CATALOG
from cosmotension.theory.precision import HIGH_ELL_PRECISION, STANDARD_PRECISION


@pytest.mark.parametrize(
    ("data", "tau"),
    [("act+spt", 0.0566), ("spt+act", 0.0566), ("planck+spt", 0.051), ("cmb_spa", 0.051)],
)
def test_the_tighter_constraint_on_tau_counts_once(load_public_dataset, data, tau):
    table = load_public_dataset(data).table
    assert list(table["value"][table["name"] == "tau"]) == [tau]


@pytest.mark.parametrize(
    ("data", "reason"),
    {
        "act+planck": "ACT's part of the sky",
        "act+planck_tt": "ACT's part of the sky",
        "act+cmb_compressed": "ACT's part of the sky",
        "act+p_act": "ACT's part of the sky",
        "p_act+planck_tt": "Planck's maps",
        "cmb_lensing+planck": "lensing reconstruction",
        "cmb_lensing+cmb_spa": "lensing reconstruction",
        "spt+cmb_spa": "SPT-3G's spectra",
    }.items(),
)
def test_overlaps_are_refused_with_the_reason(data, reason):
    with pytest.raises(InputError, match=reason):
        ct.fit(data)


def test_the_catalog_names_the_emulator_that_each_dataset_requires(load_public_dataset):
    for name in CATALOG:
        requirements = load_public_dataset(name).requirements
        expected = requirements.precision.name if requirements.precision else "recombination"
        assert CATALOG[name].emulator == ("lensing" if requirements.lensing else expected)
    assert load_public_dataset("cmb_lensing").requirements.products == ["lensing"]
    assert load_public_dataset("planck").requirements.precision is STANDARD_PRECISION
    assert (
        load_public_dataset("act").select("ell < 1000").requirements.precision is HIGH_ELL_PRECISION
    )
