"""Reading tables of measurements from text files and from memory."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cosmotension import own_data
from cosmotension.data.readers import read_measurements, read_table
from cosmotension.exceptions import InputError
from cosmotension.probes.bao.table_spec import BaoTableSpec
from cosmotension.probes.constraints.table_spec import ConstraintTableSpec
from cosmotension.probes.custom.table_spec import CustomTableSpec
from cosmotension.probes.hubble_rate.table_spec import HubbleRateTableSpec
from cosmotension.probes.supernovae.table_spec import SupernovaTableSpec

VALID_CSV = "name,z,value,error\n007,0.1,38.25,0.125\n1e5,0.5,42.5,0.25\n"
SNANA = """# zHD = redshift
NVAR: 6
VARNAMES: CID IDSURVEY zHD zHEL MU MUERR
SN: 0012  10 0.1 0.11 38.25 0.125
SN: 2003it 4 0.5 0.51 42.5 0.25
"""


@pytest.fixture(scope="module")
def write_file(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tables")

    def write_file(text, name="table.txt", encoding="utf-8"):
        (directory / name).write_bytes(text.encode(encoding))
        return directory / name

    return write_file


def test_a_csv_table_gives_its_columns_and_variances(write_file):
    table, variances = read_measurements(SupernovaTableSpec(), write_file(VALID_CSV))
    assert table.to_dict("list") == {
        "name": ["007", "1e5"],
        "z": [0.1, 0.5],
        "z_helio": [0.1, 0.5],
        "value": [38.25, 42.5],
        "error": [0.125, 0.25],
    }
    assert isinstance(table.index, pd.RangeIndex)
    assert list(variances) == [0.125**2, 0.25**2]


positive = st.floats(1e-6, 1e4) | st.integers(1, 2000).map(float)
names = st.sampled_from(["007", "1993ah", "SN 2011fe", "a,b", "a;b", "José", "SN#1", "NA", "12"])


@pytest.mark.integration
@settings(max_examples=250)
@given(
    rows=st.lists(st.tuples(names, positive, positive, positive), min_size=1, max_size=5),
    separator=st.sampled_from([",", ", ", ";", "\t", "\t\t", " ", "   ", " | "]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    preamble=st.sampled_from(["", "My own supernova table", "Table 1, from 2024", "# z is in CMB"]),
    spacer=st.sampled_from([None, "", "  ", "# checked, twice", ";;;"]),
    header_mark=st.sampled_from(["", "#", "# "]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    variations=st.sets(
        st.sampled_from(["decimal comma", "quote all", "trailing separator", "bom"])
    ),
)
def test_a_table_reads_the_same_however_it_is_saved(
    write_file, rows, separator, newline, preamble, spacer, header_mark, case, variations
):
    mark = "," if "decimal comma" in variations else "."

    def format_line(fields):
        delimiter = separator.strip(" ") or " "
        quoted = [f'"{f}"' if "quote all" in variations or delimiter in f else f for f in fields]
        return separator.join([*quoted, ""] if "trailing separator" in variations else quoted)

    if separator in (", ", "\t\t"):
        rows = [(name.replace(",", "").replace(" ", ""), *rest) for name, *rest in rows]
        mark = "."
    lines = [preamble, header_mark + format_line(map(case, ["name", "z", "value", "error"]))]
    for name, *numbers in rows:
        lines += [format_line([name, *(repr(x).replace(".", mark) for x in numbers)]), spacer]
    bom = "\ufeff" if "bom" in variations else ""
    text = bom + newline.join(x for x in lines if x is not None)
    table, _ = read_measurements(HubbleRateTableSpec(), write_file(text))
    assert list(table[["name", "z", "value", "error"]].itertuples(index=False)) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VALID_CSV.replace("42.5", "nan"), "table.txt, line 3: value is 'nan'"),
        (VALID_CSV.replace("42.5", ""), "line 3: value is empty"),
        (VALID_CSV.replace("42.5", "4_2"), "line 3: value is '4_2'"),
        (VALID_CSV.replace("42.5", '"42,500"'), "line 3: .*ambiguous"),
        (VALID_CSV.replace("42.5", "42,5"), "line 3: .*decimal comma"),
        (VALID_CSV.replace("42.5,", ""), "line 3: the table has 4 columns, but this row 3"),
        ("# a\n\n" + VALID_CSV.replace("0.5", "0"), "line 5: z is '0'. It must be above 0"),
        (VALID_CSV.replace("0.25", "-0.25"), "line 3: error is '-0.25'"),
        (VALID_CSV.replace("error", "eror"), "Did you mean 'eror'.*columns"),
        (VALID_CSV.replace("name", "z"), "two columns are called 'z'"),
        (VALID_CSV.replace("007", '"007'), "line 2: a quote"),
        (VALID_CSV.replace("error\n", "error\n-,-,mag,mag\n"), "line 2: z is '-'"),
        (VALID_CSV + VALID_CSV, "line 4: z is 'z'"),
        (VALID_CSV + "Total,0.6,80.75,0.375\n", "line 4: 'Total' is not a point"),
        ("z,value,error\n#N/A,1,1\n1,1,1\n", "line 2: z is '#N/A'"),
        ("z value error\nSN1 0.1 38 0.1\n", "line 2: the table has 3 columns"),
        ("0.1 38 0.1\n", "no header"),
        ("z,value,error\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_an_invalid_table_is_refused_with_its_cause(write_file, text, message):
    with pytest.raises(InputError, match=message):
        read_measurements(SupernovaTableSpec(), write_file(text))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_other_encodings_are_refused(write_file, encoding):
    with pytest.raises(InputError, match="not UTF-8"):
        read_table(write_file(VALID_CSV.replace("007", "José"), encoding=encoding))


def test_a_table_beyond_the_row_limit_is_refused(write_file, monkeypatch):
    monkeypatch.setattr("cosmotension.data.readers.table.MAX_ROWS", 1)
    with pytest.raises(InputError, match="limit of 1 rows"):
        read_table(write_file(VALID_CSV))


def test_columns_are_mapped_by_name_or_number(write_file):
    path = write_file("z zcmb mb dmb\n9 0.1 38 0.2\n")
    columns = {"z": "zCMB", "value": "mb", "error": "dmb"}
    table, _ = read_measurements(SupernovaTableSpec(), path, columns=columns)
    assert table.loc[0, ["name", "z", "value", "zcmb"]].tolist() == ["1", 0.1, 38, 0.1]
    with pytest.raises(InputError, match="Did you mean 'value'"):
        read_measurements(SupernovaTableSpec(), path, columns={"valeu": "mb"})
    path = write_file("# alpha 0.12\n1993ah\t0.1\t38\t0.2\n")
    table, _ = read_measurements(
        HubbleRateTableSpec(), path, columns={"z": 2, "value": 3, "error": 4}
    )
    assert table.loc[0, ["z", "value", "error"]].tolist() == [0.1, 38, 0.2]


def test_an_snana_table_is_read_by_its_aliases(write_file):
    table, _ = read_measurements(SupernovaTableSpec(), write_file(SNANA))
    columns = ["name", "z", "z_helio", "value", "error", "IDSURVEY"]
    assert table.loc[0, columns].tolist() == ["0012", 0.1, 0.11, 38.25, 0.125, 10]
    with pytest.raises(InputError, match="systematics only"):
        read_measurements(
            SupernovaTableSpec(), write_file(SNANA), write_file("2 1e-3 0 0 1e-3", "cov")
        )


def test_cosmomc_header_may_name_a_column_too_many(write_file):
    table = read_table(write_file("#name zcmb zhel dz mb dmb biascor\nbin00 0.05 0.06 0 36.6 0\n"))
    assert table.loc[0, ["zhel", "mb"]].tolist() == [0.06, 36.6]


@pytest.mark.parametrize("header", ["", "# [z] [value at z] [quantity]\n", "# my BAO data\n"])
def test_a_cobaya_bao_file_is_read_with_or_without_a_header(write_file, header):
    path = write_file(
        header + "0.510 13.6 DM_over_rs\n0.510 21.9 DH_over_rs\n2.33 0.03 rs_over_DV\n"
    )
    table, covariance = read_measurements(
        BaoTableSpec(), path, write_file("4 1 0\n1 9 0\n0 0 1\n", "cov")
    )
    assert list(table["quantity"]) == ["DM_over_rd", "DH_over_rd", "rd_over_DV"]
    assert list(table["tracer"]) == ["z = 0.51", "z = 0.51", "z = 2.33"]
    assert list(table["value"]) == [13.6, 21.9, 0.03]
    assert list(table["error"]) == [2, 3, 1]
    assert covariance[0, 1] == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0.38 0.49 0.04 beta", "line 1: unknown BAO quantity 'beta'"),
        ("0.38 1512.4 25 DM_over_rs", "rs_fid"),
        ("0.38 81.2 2.4 bao_Hz_rs", "rs_fid"),
    ],
)
def test_an_unknown_or_rescaled_bao_quantity_is_refused(write_file, row, message):
    with pytest.raises(InputError, match=message):
        read_measurements(BaoTableSpec(), write_file(row))


def test_constraints_and_custom_observables_have_their_own_columns(write_file):
    table, _ = read_measurements(
        ConstraintTableSpec(), write_file("parameter value error\nw0 -1 0.1\n")
    )
    assert table.loc[0, ["name", "parameter", "value"]].tolist() == ["w0", "w0", -1]
    table, _ = read_measurements(CustomTableSpec(), write_file("k,value,error\n3,-2,1\n"))
    assert table.loc[0, ["k", "value"]].tolist() == [3, -2]
    with pytest.raises(InputError, match="z is '-3'"):
        read_measurements(CustomTableSpec(), write_file("z,value,error\n-3,2,1\n"))
    with pytest.raises(InputError, match="Did you mean 'hubble_rate'"):
        own_data("mine", "hubble", write_file(VALID_CSV))


def test_data_in_memory_is_validated_and_not_modified():
    frame = pd.DataFrame({"Z": [0.1, 0.2], "value": [70, 75]}, index=[5, 9])
    covariance = np.array([[4, 1], [1 + 1e-9, 9]])
    table, validated = read_measurements(HubbleRateTableSpec(), frame, covariance, name="mine")
    assert table.loc[1, ["name", "z", "error"]].tolist() == ["2", 0.2, 3]
    assert validated[0, 1] == validated[1, 0] and covariance[0, 1] != covariance[1, 0]
    assert list(frame) == ["Z", "value"]
    assert list(
        read_measurements(HubbleRateTableSpec(), frame, np.array([4, 9]), name="mine")[1]
    ) == [4, 9]
    with pytest.raises(InputError, match="mine, row 9: value is 'nan'"):
        read_measurements(
            HubbleRateTableSpec(), frame.assign(value=[1, np.nan]), covariance, name="mine"
        )
