"""Tables and covariances in binary and compressed formats, and names that start with #."""

import gzip

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import Table

from cosmotension import own_data
from cosmotension.data.readers import read_covariance, read_table
from cosmotension.exceptions import InputError
from data.advice import get_error

TABLE = pd.DataFrame({"name": ["007", "b", "c"], "z": [0.25, 0.5, 1.0], "value": [77.0, 90, 121]})
MATRIX = np.array([[9, 2, 1], [2, 16, 3], [1, 3, 25.0]])
PACKED = MATRIX[np.triu_indices(3)]


@pytest.mark.parametrize("name", ["t.fits", "t.fits.gz", "t.fit", "t.ecsv"])
def test_astropy_tables_load_without_their_array_columns(tmp_path, name):
    table = Table.from_pandas(TABLE.rename(columns=str.upper))
    table["SPECTRUM"] = MATRIX
    table.write(tmp_path / name)
    actual, expected = (
        own_data("mine", "hubble_rate", t, MATRIX) for t in (tmp_path / name, TABLE)
    )
    pd.testing.assert_frame_equal(actual.table, expected.table)
    assert len(actual.select("z > 0.3 and name != 'b'")) == 1


def test_a_masked_value_in_a_fits_table_is_named_by_its_row(tmp_path):
    Table.from_pandas(TABLE.assign(value=[77, np.nan, 121])).write(tmp_path / "t.fits")
    assert "t.fits, row 2: value" in get_error("hubble_rate", tmp_path / "t.fits", MATRIX)


def test_files_that_are_not_one_table_are_refused_with_their_content(tmp_path):
    tables = [fits.BinTableHDU(Table.from_pandas(TABLE), name=name) for name in ("A", "B")]
    fits.HDUList([fits.PrimaryHDU(), *tables]).writeto(tmp_path / "two.fits")
    fits.writeto(tmp_path / "image.fits", MATRIX)
    np.save(tmp_path / "array.npy", MATRIX)
    (tmp_path / "text.fits").write_text("z value\n1 120\n")
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(TABLE.to_csv().encode())[:30])
    for name, message in {
        "two.fits": "2 tables (A, B)",
        "image.fits": "only an image of shape (3, 3)",
        "array.npy": "a NumPy file",
        "text.fits": "not a complete FITS",
        "cut.csv.gz": "not a complete gzip file",
        "absent.fits": "Check the path",
    }.items():
        assert message in get_error("hubble_rate", tmp_path / name, MATRIX)


@pytest.mark.parametrize(
    ("name", "write_file"),
    [
        ("c.npz", lambda path: np.savez(path, [3], PACKED)),
        ("c.npz", lambda path: np.savez(path, 3, MATRIX.ravel())),
        ("c.npz", lambda path: np.savez_compressed(path, MATRIX)),
        ("c.npz", lambda path: np.savez(path, mean=np.ones(3), matrix=MATRIX)),
        ("c.fits", lambda path: fits.writeto(path, MATRIX.astype(np.float32))),
        ("c.txt.gz", lambda path: np.savetxt(path, MATRIX.ravel(), header="3", comments="")),
    ],
)
def test_a_covariance_loads_from_each_format(tmp_path, name, write_file):
    write_file(tmp_path / name)
    dataset = own_data("mine", "hubble_rate", TABLE, tmp_path / name)
    np.testing.assert_array_equal(dataset.blocks[0].source_covariance, MATRIX)


def test_an_archive_of_several_matrices_is_refused_with_their_names(tmp_path):
    np.savez(tmp_path / "c.npz", stat=MATRIX, total=2 * MATRIX)
    with pytest.raises(InputError, match=r"stat \(3, 3\), total \(3, 3\)"):
        read_covariance(tmp_path / "c.npz", 3)


@pytest.mark.parametrize(
    ("upper", "lower", "is_accepted"),
    [(0.3, 0.32, True), (0.3, 0.4, False), (0.97, 0.99, False), (0, 0.02, False)],
)
def test_asymmetry_is_accepted_only_if_it_is_small_once_whitened(
    tmp_path, upper, lower, is_accepted
):
    np.savetxt(tmp_path / "c.txt", [[1, upper], [lower, 1]])
    if is_accepted:
        assert read_covariance(tmp_path / "c.txt", 2)[0, 1] == pytest.approx((upper + lower) / 2)
    else:
        with pytest.raises(InputError, match="not symmetric"):
            read_covariance(tmp_path / "c.txt", 2)


@pytest.mark.parametrize("separator", [",", " ", "\t", ";"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["#1", "#2", "#3"], ["#1", "#2", "#3"]),
        (["#1", "b", "c"], ["#1", "b", "c"]),
        (["a", "#b", "#12"], ["a", "#12"]),
        (["a", '"#b"', "c"], ["a", "#b", "c"]),
        (["1", "#2", "3"], ["1", "3"]),
        (["a", "# 2", "3"], ["a", "3"]),
        (["a", '"#2"', "3"], ["a", "#2", "3"]),
    ],
)
def test_a_name_that_starts_with_a_hash_is_distinguished_from_a_comment(
    tmp_path, separator, cells, expected
):
    rows = [["#2024"], ["name", "z", "value"], ["#1", "2", "3"]]
    rows += [[cell, "0.5", "90.5"] for cell in cells]
    (tmp_path / "t.txt").write_text("\n".join(map(separator.join, rows)))
    assert read_table(tmp_path / "t.txt")["name"].astype(str).tolist() == expected


def test_an_ambiguous_hash_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("name,z,value\na,0.2,75\n#2,0.5,90\n3,1,120\n")
    with pytest.raises(InputError, match=r'line 3: .* Write "#2" in quotes'):
        read_table(tmp_path / "t.csv")
