"""Reading a covariance from a square table, from N and then N² values, or from a binary file."""

import io
import re
import zlib
from math import isqrt
from pathlib import Path
from typing import TextIO
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.file_formats import has_fits_suffix
from cosmotension.data.limits import MAX_COVARIANCE_SIZE
from cosmotension.data.readers.fits_file import read_fits_matrix
from cosmotension.data.readers.symmetry import BLOCK_SIZE, symmetrize_covariance
from cosmotension.data.readers.text import COMMENT_MARK, is_number, normalize_text, open_text
from cosmotension.exceptions import InputError

CHUNK_CHARACTERS = 2**22
_COMMENT = re.compile(f"{COMMENT_MARK}.*")


def read_covariance(path: Path, size: int) -> Array:
    """Return the symmetric (`size`, `size`) matrix in `path`, not checked for definiteness."""
    path = Path(path)
    check_size_limit(size, path)
    if has_fits_suffix(path):
        matrix = read_fits_matrix(path)
    else:
        matrix = _BINARY_READERS.get(path.suffix.lower(), _read_text)(path, size)
    return validate_covariance(matrix, size, str(path))


def read_row_names(path: Path) -> list[str]:
    """Return the fields of the last line above a text matrix, where samplers name its rows."""
    names: list[str] = []
    if path.suffix.lower() not in _BINARY_READERS and not has_fits_suffix(path):
        with open_text(path) as file:
            for line in file:
                if any(map(is_number, _split_fields(line))):
                    break
                names = _split_fields(line.lstrip("# ")) or names
    return names


def check_size_limit(size: int, where: object) -> None:
    if size > MAX_COVARIANCE_SIZE:
        raise InputError(
            f"{where}: {size:,} points are more than the limit of {MAX_COVARIANCE_SIZE:,} for a "
            "covariance. Bin the data, or give errors only."
        )


def validate_covariance(matrix: Array, size: int, where: str) -> Array:
    """Check that `matrix` is finite and (`size`, `size`), and symmetrize it in place.

    Errors start with `where`.
    """
    _check_shape(matrix, size, where)
    matrix = matrix.astype(float, copy=False)
    for start in range(0, size, BLOCK_SIZE):
        is_finite = np.isfinite(matrix[start : start + BLOCK_SIZE])
        if not is_finite.all():
            i, j = np.argwhere(~is_finite)[0] + (start, 0)
            raise InputError(
                f"{where}, row {i + 1}, column {j + 1}: the covariance is {matrix[i, j]}. "
                "Every entry must be a finite number."
            )
    return symmetrize_covariance(matrix, where)


def _check_shape(matrix: Array, size: int, where: object) -> None:
    """Check that `matrix` is real and (`size`, `size`). Errors start with `where`."""
    check_size_limit(size, where)
    if matrix.shape != (size, size):
        raise _build_size_error(where, f"has shape {matrix.shape}", size)
    if matrix.dtype.kind not in "fiu":
        raise InputError(f"{where}: the covariance must hold real numbers, not {matrix.dtype}.")


def _build_size_error(where: object, problem: str, size: int) -> InputError:
    """Return the error for a matrix at `where` that should have `size` rows, but has `problem`."""
    return InputError(
        f"{where}: the covariance {problem}, but the table's {size} rows need {size} x {size}. "
        "Give the full matrix, without labels, for the table before any `select`."
    )


def _read_npy(path: Path, size: int) -> Array:
    try:
        memory_map = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except ValueError:
        raise InputError(f"{path} is not a whole array of numbers. Use numpy.save.") from None
    _check_shape(memory_map, size, path)
    return (
        np.load(path) if memory_map.dtype == float else np.array(memory_map, dtype=float, order="C")
    )


def _read_npz(path: Path, size: int) -> Array:
    """Read an archive with one square matrix, or with N and a packed upper triangle (SNANA)."""
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except ValueError, TypeError, EOFError, BadZipFile, zlib.error:
        raise InputError(f"{path} is not a complete archive of arrays. Use numpy.savez.") from None
    matrices = {name: array for name, array in arrays.items() if array.shape == (size, size)}
    if "cov" in matrices or len(matrices) == 1:
        return matrices.get("cov", next(iter(matrices.values())))
    # SNANA's arrays are `nsn` and `cov`. Saved without names, they are arr_0 and arr_1.
    count, packed = (arrays.get(n, arrays.get(f"arr_{i}")) for i, n in enumerate(("nsn", "cov")))
    if count is None or packed is None or count.size != 1 or packed.ndim != 1:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(
            f"{path}: expected one array of shape ({size}, {size}), or N and the upper triangle, "
            f"but it has {shapes or 'no arrays'}. Save the covariance alone, with numpy.save."
        )
    if packed.size == size**2:
        return packed.reshape(size, size)
    if packed.size != size * (size + 1) // 2 or packed.dtype.kind not in "fiu":
        raise _build_size_error(path, f"has {packed.size:,} values for {count.item()} rows", size)
    matrix = np.zeros((size, size))
    matrix[np.triu_indices(size)] = packed
    return matrix + np.triu(matrix, 1).T


_BINARY_READERS = {".npy": _read_npy, ".npz": _read_npz}


def _read_text(path: Path, size: int) -> Array:
    with open_text(path) as file:
        first_line, first_row = _skip_title(file)
        start = file.tell()
        size_header = re.fullmatch(r'"?(\d+)["\s,;]*', first_row)
        if size_header and size > 1 and int(size_header[1]) != size:
            raise _build_size_error(path, f"starts with the size {size_header[1]}", size)
        # The number of values decides whether commas are separators or decimal marks.
        sample = first_row + file.read(4096)
        decimal_comma_options = [True, False] if "," in sample and "." not in sample else [False]
        counts = []
        for decimal_comma in decimal_comma_options:
            file.seek(start)
            try:
                values = _read_values(file, first_row, decimal_comma)
            except ValueError:
                continue
            header_length = len(values) - size**2  # a file may start with N, or with the shape N N
            if header_length in (1, 2) and (values[:header_length] == size).all():
                values = values[header_length:]
            if len(values) == size**2:
                return values.reshape(size, size)
            counts.append(len(values))
    if not counts:
        raise _build_parse_error(path, first_line)
    side = isqrt(counts[0])
    shape_text = f" ({side} x {side})" if side not in (0, size) and counts[0] - side**2 <= 2 else ""
    raise _build_size_error(path, f"has {counts[0]:,} values{shape_text}", size)


def _split_fields(line: str) -> list[str]:
    return re.findall(r'[^\s,;"]+', normalize_text(_COMMENT.sub("", line)))


def _is_finite(field: str) -> bool:
    return is_number(field) and field.lower().lstrip("+-") not in ("nan", "inf")


def _skip_title(file: TextIO) -> tuple[int, str]:
    """Read up to the first line that is mostly numbers; return its number and its text."""
    for number, line in enumerate(iter(file.readline, ""), start=1):
        fields = _split_fields(line)
        if 2 * sum(map(is_number, fields)) > len(fields):
            return number, _COMMENT.sub("", line).strip()
    raise InputError(f"{file.name} has no rows of numbers. Give the covariance as a square table.")


def _read_values(file: TextIO, first_row: str, decimal_comma: bool) -> Array:
    """Return the numbers in `first_row` and the rest of `file`, which may use a `decimal_comma`."""
    chunks = []
    text = first_row
    while text:
        text = normalize_text(_COMMENT.sub("", text))
        if decimal_comma:
            text = re.sub(r"(?<=\d),(?=\d)", ".", text)
        for separator in ' \t,;"\x1a':
            text = text.replace(separator, "\n")
        column = pd.read_csv(
            io.BytesIO(text.encode()), names=["value"], dtype=float, na_filter=False
        )
        chunks.append(column["value"].to_numpy())
        text = file.read(CHUNK_CHARACTERS) + file.readline()
    return np.concatenate(chunks)


def _build_parse_error(path: Path, first_line: int) -> InputError:
    with open_text(path) as file:
        for number, line in enumerate(file, start=1):
            invalid_fields = [field for field in _split_fields(line) if not _is_finite(field)]
            if invalid_fields and number >= first_line:
                return InputError(
                    f"{path}, line {number}: '{invalid_fields[0]}' is not a finite number. "
                    "A covariance holds numbers only; remove labels, and start a note with #."
                )
    return InputError(f"{path} is not a table of numbers. Save the covariance as a square table.")
