"""Resolving a table's columns, and the hints for a missing one."""

import numpy as np
import pandas as pd
import pytest

from cosmotension import Grouping, own_data
from cosmotension.data.readers import read_measurements
from cosmotension.exceptions import InputError
from cosmotension.probes.hubble_rate.table_spec import HubbleRateTableSpec
from cosmotension.probes.supernovae.table_spec import SupernovaTableSpec


@pytest.fixture
def read_text(tmp_path):
    def read_text(text, spec=None, **columns):
        spec = spec or SupernovaTableSpec()
        (tmp_path / "table").write_text(text)
        return read_measurements(spec, tmp_path / "table", columns=columns)[0]

    return read_text


@pytest.mark.parametrize("blank", ["", "-9", "-999.0", "0", "...", "NaN"])
@pytest.mark.parametrize(("name", "columns"), [("HOST_Distance", {}), ("c", {"host_distance": 4})])
def test_a_blank_or_sentinel_host_distance_becomes_nan(read_text, blank, name, columns):
    table = read_text(f"z,value,error,{name}\n0.004,12,0.1,31.3\n0.1,19,0.1,{blank}\n", **columns)
    np.testing.assert_array_equal(table["host_distance"], [31.3, np.nan])


@pytest.mark.parametrize("distance", [18.2, 99.0])
def test_an_implausible_host_distance_is_reported_with_its_row(distance):
    rows = {"z": [0.004, 0.1], "value": [12, 19], "error": 0.1, "host_distance": [distance, None]}
    with pytest.raises(InputError, match="host_distance of row 1"):
        own_data("ladder", "distance_modulus", pd.DataFrame(rows))


def test_muerr_renorm_is_preferred_to_muerr(read_text):
    table = read_text("VARNAMES: CID zHD MU MUERR MUERR_RENORM\nSN: 7 0.5 42.3 0.1 0.9\n")
    assert table["error"][0] == 0.9


def test_cosmomc_magnitudes_are_accepted_only_if_standardized(read_text):
    header = "#name zcmb zhel dz mb dmb x1 dx1 color dcolor\n"
    table = read_text(header + "a 0.5 0.51 0 22.9 0.1 0 0 0 0\n")
    assert table.loc[0, ["z", "z_helio", "value", "error"]].tolist() == [0.5, 0.51, 22.9, 0.1]
    with pytest.raises(InputError, match="stretch and colour"):
        read_text(header + "a 0.5 0.51 0 22.9 0.1 1.2 0.1 -0.01 0.03\n")


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("dz redshift value error\n0 1 70 1\n", "{z: redshift}"),
        ("dz zerr value error\n0 1 70 1\n", "It has: dz, zerr"),
        ("z value err_up err_down\n1 70 1 2\n", "asymmetric"),
        ("# z Hz errHz\n1 70 2\n", "{value: Hz}"),
        ("# redshift Hz errHz\n1 70 2\n", "{z: redshift}"),
    ],
)
def test_a_missing_column_error_suggests_a_mapping(read_text, text, hint):
    with pytest.raises(InputError, match=hint):
        read_text(text, HubbleRateTableSpec())


def test_column_names_are_case_insensitive_in_mappings_filters_and_groupings():
    rows = {"Redshift": [0.1, 0.2, 0.3], "H": [70, 75, 80], "Error": 3, "ID": [1, 2, 2]}
    columns = {"Z": "redshift", "value": "h", "survey": "id"}
    table = own_data(
        "a", "hubble_rate", pd.DataFrame(rows), columns=columns, select="Z > 0.1"
    ).table
    assert list(table["value"]) == [75, 80]
    assert [list(rows) for rows in Grouping("SURVEY").split_rows(table).values()] == [[0, 1]]
