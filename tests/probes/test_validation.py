"""Validation of a data set's keys, in the config and in the library."""

from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest

from cosmotension import own_data
from cosmotension.exceptions import InputError
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.probes.registry import PROBES
from cosmotension.probes.validation import parse_dataset_arguments, parse_dataset_config


@pytest.mark.parametrize(
    "keys",
    [
        {"observable": "hubble"},
        {"calibrated": True},
        {"covariance_is": "inverse"},
        {"covariance": "c.txt", "covariance_is": "precision"},
        {"parameters": {"A": [0, 1]}},
        {"observable": "f.py:f", "parameters": {"h": [0, 1]}},
        {"observable": "f.py:f", "parameters": {"A": [1, 0]}},
        {"observable": "f.py:f", "shared": ["A"]},
    ],
)
def test_config_and_library_refuse_an_entry_with_the_same_message(keys):
    entry = {"observable": "hubble_rate", "table": "t.csv"} | keys
    with pytest.raises(InputError) as in_config:
        DatasetRegistry({"mine": entry})
    with pytest.raises(InputError) as in_library:
        own_data("mine", **entry)
    assert str(in_config.value) == f"config.{in_library.value}"


HUBBLE_RATE = {"observable": "hubble_rate", "table": "t.csv"}
BAND_POWERS = {"observable": "band_powers", "table": "t.csv", "windows": "w.txt", "form": "C_ell"}
SHEAR = {"observable": "shear", "table": "t.fits"}
FUNCTION = {"observable": "f.py:predict", "table": "t.csv", "parameters": {"A": [0, 1]}}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("desi_dr2", "Give its keys"),
        ({"bse": "desi_dr2"}, "Did you mean 'base'"),
        ({"table": "t.csv"}, "add the key 'observable'"),
        ({"base": "planck", "table": "t.csv"}, "'table' does not go with `base`"),
        ({"base": "planck", "low_ell_ee": "off"}, "low_ell_ee: unknown value 'off'"),
        ({"base": "union3", "columns": {"value": "mb"}}, "map z or z_helio, not 'value'"),
        ({"base": "union3", "select": None}, "select: None is invalid"),
        ({"base": "union3", "offsets": None}, "Give offsets by name"),
        ({"base": "union3", "simulate": {"error_scale": 0}}, "Give a number above 0"),
        ({"base": "union3", "shares_objects": "a"}, "give a list, as [a]"),
        (HUBBLE_RATE | {"low_ell_ee": "none"}, "named under `base`"),
        (HUBBLE_RATE | {"table": 3}, "table: 3 is invalid. Give a path"),
        (HUBBLE_RATE | {"covariance": [1, 2]}, "Give a path"),
        (HUBBLE_RATE | {"independent": "yes"}, "Give true or false"),
        (HUBBLE_RATE | {"covariance_order": "z"}, "describes a `covariance`"),
        (HUBBLE_RATE | {"normalise_windows": False}, "belongs to band_powers and shear"),
        (HUBBLE_RATE | {"along": "H0"}, "as {z: 0.75}"),
        (HUBBLE_RATE | {"along": {"z": 1, "from": 60}}, "give `from` and `to`"),
        (HUBBLE_RATE | {"along": {"z": 1, "tracer": "a"}}, "unknown key 'tracer'"),
        (HUBBLE_RATE | {"along": {"z": 1}, "covariance": "c.txt"}, "has no covariance"),
        (BAND_POWERS | {"along": "H0"}, "belongs to bao, hubble_rate and parameters"),
        (BAND_POWERS | {"first_ell": True}, "the ℓ of the first weight"),
        (BAND_POWERS | {"windows": {"TT": 3}}, "windows.TT: 3 is invalid"),
        (BAND_POWERS | {"calibration": None}, "mine.calibration: None"),
        (SHEAR | {"columns": {"z": 1}}, "has all that `columns` could say"),
        (SHEAR | {"cosebis_range": [2, 5000]}, "from 0.1 to 1200"),
        (SHEAR | {"scale_cuts": {"xip": [9, 4]}}, "scale_cuts.xip: [9, 4] is invalid"),
        (SHEAR | {"nz": []}, "a path for each redshift bin"),
        (FUNCTION | {"parameters": {"α": [0, 1]}}, "a name of letters and digits"),
        (FUNCTION | {"shared": ["A", "A"]}, "different names"),
    ],
)
def test_an_invalid_config_entry_is_refused_with_its_key_path(entry, message):
    with pytest.raises(InputError, match=r"^datasets\.mine") as error:
        parse_dataset_config(entry, "datasets.mine")
    assert message in str(error.value)


@pytest.mark.parametrize(
    "arguments",
    [
        HUBBLE_RATE | {"table": pd.DataFrame(), "covariance": [1, 2], "independent": np.True_},
        HUBBLE_RATE | {"covariance": np.eye(2), "covariance_order": np.array([2, 1])},
        HUBBLE_RATE | {"covariance": np.eye(2), "hartlap": np.int64(50)},
        HUBBLE_RATE | {"calibrated": False, "hartlap": False, "shifts": (), "label": ""},
        HUBBLE_RATE | {"shares_objects": {"a"}, "along": {"z": np.float32(0.5)}},
        SHEAR | {"scale_cuts": MappingProxyType({"xip": (4, np.inf)}), "shifts": (0, (0, 0.1))},
        FUNCTION | {"observable": print, "parameters": {"α": (0, 1)}, "shared": ("α",)},
    ],
)
def test_the_library_accepts_python_objects_and_ignores_empty_arguments(arguments):
    assert parse_dataset_arguments(arguments, "mine").observable is arguments["observable"]


@pytest.mark.parametrize("key", ["simulate", "base", "covarience_is"])
def test_the_library_refuses_an_unknown_argument_even_if_it_is_none(key):
    with pytest.raises(InputError, match=f"unknown key '{key}'"):
        parse_dataset_arguments(HUBBLE_RATE | {key: None}, "mine")


def test_source_keys_keep_the_hartlap_count_of_the_entry_and_omit_its_cuts():
    entry = HUBBLE_RATE | {"covariance": "c.txt", "hartlap": 50}
    config = parse_dataset_config(entry | {"select": "z < 1", "label": "Mine"}, "mine")
    assert config.to_source_keys() == entry | {"hartlap": {"simulations": 50, "points": "z < 1"}}


def test_source_keys_spell_the_likelihood_axis_as_the_config_does():
    entry = HUBBLE_RATE | {"along": {"z": 1, "from": 60, "to": 80}}
    assert parse_dataset_config(entry, "mine").to_source_keys() == entry


def test_the_help_of_own_data_describes_every_key():
    keys = {key for probe in PROBES.values() for key in probe.config_type.model_fields}
    words = set(own_data.__doc__.replace(",", " ").replace(":", " ").split())
    assert keys - words == {"simulate"}
