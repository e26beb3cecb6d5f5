"""Reading covariances from text and NumPy files."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cosmotension.data.readers import read_covariance
from cosmotension.exceptions import InputError


def draw_covariance(size, seed=0):
    factor = np.random.default_rng(seed).normal(size=(size, size + 2))
    return factor @ factor.T


@pytest.mark.integration
@settings(max_examples=200)
@given(
    size=st.integers(1, 4),
    scale=st.sampled_from([1e-18, 1e-6, 1, 1e6]),
    layout=st.sampled_from(["square", "size, square", "size, column", "size, wrapped"]),
    marks=st.sampled_from([" .", "\t.", ",.", ";.", ";,", "\t,", " ,"]),
    style=st.sampled_from(["{!r}", "{:.15e}", "{:.35f}", '"{!r}"']),
    preamble=st.sampled_from(["", "\ufeff", "# 3 by 3\n", "Covariance of release 2\n\n"]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_a_covariance_reads_the_same_however_it_is_saved(
    tmp_path_factory, size, scale, layout, marks, style, preamble, newline
):
    matrix = scale * draw_covariance(size)
    cells = [style.format(x).replace(".", marks[1]) for x in matrix.ravel().tolist()]
    width = {"size, column": 1, "size, wrapped": 5}.get(layout, size)
    lines = [marks[0].join(cells[i : i + width]) for i in range(0, len(cells), width)]
    path = tmp_path_factory.getbasetemp() / "covariance.txt"
    header = [str(size)] if "size" in layout else []
    path.write_bytes((preamble + newline.join(header + lines)).encode())
    np.testing.assert_allclose(read_covariance(path, size), matrix, rtol=1e-11)


def test_a_file_longer_than_one_chunk_is_read_completely(tmp_path, monkeypatch):
    monkeypatch.setattr("cosmotension.data.readers.covariance.CHUNK_CHARACTERS", 100)
    matrix = draw_covariance(12)
    np.savetxt(tmp_path / "c.txt", matrix, footer="the end")
    np.testing.assert_allclose(read_covariance(tmp_path / "c.txt", 12), matrix, rtol=1e-13)


@pytest.mark.parametrize("dtype", [float, np.float32])
def test_rounding_asymmetry_is_removed_and_more_is_refused(tmp_path, dtype):
    matrix = draw_covariance(300).astype(dtype)
    matrix[280, 3] += 1e-4
    np.save(tmp_path / "c.npy", matrix)
    actual = read_covariance(tmp_path / "c.npy", 300)
    np.testing.assert_array_equal(actual, (matrix.astype(float) + matrix.T) / 2)
    matrix[280, 3] += 30
    np.save(tmp_path / "c.npy", matrix)
    with pytest.raises(InputError, match="not symmetric: row 281, column 4"):
        read_covariance(tmp_path / "c.npy", 300)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 0 0\n0 1 0\n0 0 1\n", r"9 values \(3 x 3\), but the table's 2 rows"),
        ("60000\n1\n", "starts with the size 60000"),
        ("1 0\n0\n", "has 3 values"),
        ("2\n1\n0\nnan\n1\n", "line 4: 'nan'"),
        ("1,0\n#DIV/0!,1\n", "line 2: '#DIV/0!'"),
        (",a,b\na,1.0,0.0\nb,0.0,1.0\n", "line 2: 'a' .*remove labels"),
        ("1 inf\ninf 1\n", "row 1, column 2"),
        ("1 0\n0.5 1\n", "both triangles"),
        ("", "no rows of numbers"),
    ],
)
def test_an_invalid_text_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "c.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_covariance(tmp_path / "c.txt", 2)


def test_an_invalid_npy_file_is_refused_with_its_cause(tmp_path):
    np.save(tmp_path / "c.npy", np.eye(3))
    with pytest.raises(InputError, match=r"shape \(3, 3\)"):
        read_covariance(tmp_path / "c.npy", 2)
    with pytest.raises(InputError, match="limit of 50,000"):
        read_covariance(tmp_path / "c.npy", 50_001)
    with pytest.raises(InputError, match="Check the path"):
        read_covariance(tmp_path / "absent.npy", 2)
    (tmp_path / "c.npy").write_text("1 0\n0 1\n")
    with pytest.raises(InputError, match=r"numpy\.save"):
        read_covariance(tmp_path / "c.npy", 2)
