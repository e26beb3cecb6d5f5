"""Reading a table file into a DataFrame."""

import csv
import io
import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from cosmotension.data.file_formats import get_suffix, has_fits_suffix, has_sacc_suffix
from cosmotension.data.limits import MAX_ROWS
from cosmotension.data.readers.fits_file import read_ecsv_table, read_fits_table
from cosmotension.data.readers.hash_prefixed_rows import find_hash_prefixed_rows
from cosmotension.data.readers.layout import (
    LAYOUT_SAMPLE_SIZE,
    Lines,
    find_header,
    find_separator,
    split_fields,
    split_lines,
)
from cosmotension.data.readers.sacc_file import is_sacc_file
from cosmotension.data.readers.text import COMMENT_MARK, is_number, normalize_text, open_text
from cosmotension.exceptions import InputError

_COMMENT = re.compile(rf'\s*"?{COMMENT_MARK}')
_TRAILING_COMMENT = re.compile(rf'\s{COMMENT_MARK}(\s[^"]*|(?!\d)[^",;\t]*)$')
_SUMMARY_ROW = re.compile(r"(grand |sub)?(totals?|sum|mean|average|median):?", re.IGNORECASE)
_SNANA_KEY = re.compile(r"\s*(VARNAMES|SN|ROW|GAL):", re.IGNORECASE)
MISSING_VALUES = [
    "",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "-",
    "--",
    "---",
    "...",
    "…",
    "–",
    "—",
]
_UNSUPPORTED_FORMATS = {
    **dict.fromkeys((".npy", ".npz"), "a NumPy file, which has no column names"),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "a spreadsheet"),
    ".parquet": "a Parquet file",
}


def read_table(path: Path) -> pd.DataFrame:
    """Return the table in `path`, with a numeric type for each column that holds numbers.

    Columns are named by the header, or "1", "2", ... if there is none.
    """
    return read_cells(path).apply(infer_numeric_column).reset_index(drop=True)


def read_cells(path: Path, expected_names: Collection[str] = ()) -> pd.DataFrame:
    """Return a FITS or ECSV table, or the cells of a text table as strings by line number.

    `expected_names` are column names that identify the header of a text table.
    """
    if has_sacc_suffix(path) and is_sacc_file(path):
        raise InputError(
            f"{path} is a SACC or HDF5 file, not a table. SACC is read as the `table` of "
            "`observable: shear` and of `observable: band_powers`."
        )
    if has_fits_suffix(path):
        return validate_frame(read_fits_table(path), str(path))
    if get_suffix(path) == ".ecsv":
        return validate_frame(read_ecsv_table(path), str(path))
    if get_suffix(path) in _UNSUPPORTED_FORMATS:
        format_name = _UNSUPPORTED_FORMATS[get_suffix(path)]
        raise InputError(f"{path} is {format_name}. Save the table as CSV, with a header.")
    return _read_text_cells(path, expected_names)


def validate_frame(table: pd.DataFrame, where: str) -> pd.DataFrame:
    """Return a copy of `table` with a unique index, after checking its size and column names."""
    if len(table) > MAX_ROWS:
        raise _build_row_limit_error(where)
    if len(table) == 0:
        raise InputError(f"{where}: the table has no rows.")
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()][0]
        raise InputError(f"{where}: two columns are called '{repeated}'. Rename one.")
    return (table if table.index.is_unique else table.reset_index(drop=True)).copy()


def _read_text_cells(path: Path, expected_names: Collection[str]) -> pd.DataFrame:
    lines, comments = _read_lines(path)
    try:
        if data_rows := find_hash_prefixed_rows(path, lines, comments):
            lines = dict(sorted((lines | data_rows).items()))
        sample = dict(islice(lines.items(), LAYOUT_SAMPLE_SIZE))
        separator = find_separator(sample.values())
        if not any(
            is_number(field) for line in sample.values() for field in split_fields(line, separator)
        ):
            raise InputError(f"{path} has no rows of numbers. Give one row for each point.")
        names, header_line = find_header(sample, comments, separator, expected_names)
        lines = {number: line for number, line in lines.items() if number > header_line}
        _check_quotes(path, lines)
        _check_widths(path, lines, separator, len(names))
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}. Check its quotes.") from None
    if len(lines) > MAX_ROWS:
        raise _build_row_limit_error(path)
    names = [name or str(column + 1) for column, name in enumerate(names)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{path}: two columns are called '{repeated[0]}'. Rename one.")
    cells = pd.read_csv(
        io.StringIO("\n".join(lines.values())),
        sep=r"\s+" if separator == " " else separator,
        header=None,
        usecols=range(len(names)),
        dtype=object,
        na_filter=False,
        skipinitialspace=True,
    ).map(str.strip)
    cells = cells.set_axis(names, axis=1).set_axis(pd.Index(list(lines), name="line"))
    if _SUMMARY_ROW.fullmatch(label := cells.iloc[-1, 0]):
        raise InputError(f"{path}, line {cells.index[-1]}: '{label}' is not a point. Remove it.")
    return _convert_decimal_commas(cells)


def infer_numeric_column(column: pd.Series) -> pd.Series:
    """Return a text `column` as integers or floats, if all its entries are numbers or missing."""
    if pd.api.types.infer_dtype(column) != "string":
        return column
    cells = column.astype(object)
    if not any("_" in str(cell) for cell in cells):  # Python would read 1_2 as 12
        for dtype in (np.int64, float):
            try:
                return cells.astype(dtype)
            except ValueError, OverflowError:
                continue
        is_missing = cells.str.lower().isin(MISSING_VALUES)
        if all(is_number(str(cell)) and "," not in str(cell) for cell in cells[~is_missing]):
            return cells.mask(is_missing).astype(float)
    return column.infer_objects()


def _build_row_limit_error(where: object) -> InputError:
    return InputError(f"{where} has more than the limit of {MAX_ROWS:,} rows. Bin or cut it.")


def _read_lines(path: Path) -> tuple[Lines, Lines]:
    """Return the lines that have content, and the comment lines."""
    lines: Lines = {}
    comments: Lines = {}
    with open_text(path) as file:
        for number, line in enumerate(file, start=1):
            line = normalize_text(line.rstrip("\n"))
            if "#" in line:
                if _COMMENT.match(line):
                    comments[number] = line
                    continue
                line = _TRAILING_COMMENT.sub("", line)
            if line.strip(' \t,;|"-=+:\x1a'):  # not blank, nor a rule under the header
                lines[number] = line
            if len(lines) > MAX_ROWS + LAYOUT_SAMPLE_SIZE:
                raise _build_row_limit_error(path)
    if any(line.lstrip().upper().startswith("VARNAMES:") for line in lines.values()):
        lines = _strip_snana_keys(lines)
    return lines, comments


def _strip_snana_keys(lines: Lines) -> Lines:
    """Return SNANA's header and rows without their keys, and drop entries such as `NVAR: 9`."""
    return {
        number: _SNANA_KEY.sub("", line, count=1).lstrip(" \t,;")
        for number, line in lines.items()
        if _SNANA_KEY.match(line) or not re.match(r"\s*[A-Z_]+:", line)
    }


def _check_quotes(path: Path, lines: Lines) -> None:
    for number, line in lines.items():
        if line.count('"') % 2:
            raise InputError(f'{path}, line {number}: a quote (") is not closed on this line.')


def _check_widths(path: Path, lines: Lines, separator: str, width: int) -> None:
    """Raise an InputError unless `separator` splits all `lines` of `path` into `width` fields."""
    for number, row in zip(lines, split_lines(lines.values(), separator), strict=False):
        if len(row) < width or "".join(row[width:]).strip():
            fix = "Fill every field, and quote any that holds the separator"
            if separator == "," and len(row) > width:
                fix += " or a decimal comma"
            raise InputError(
                f"{path}, line {number}: the table has {width} columns, but this row {len(row)}. "
                f"{fix}; start a note with #."
            )


def _convert_decimal_commas(cells: pd.DataFrame) -> pd.DataFrame:
    """Replace decimal commas by points, unless the table has both, which makes 1,234 ambiguous."""

    def has_decimal_mark(mark: str, column: pd.Series) -> bool:
        return any(mark in cell and is_number(cell) for cell in column.to_numpy())

    comma_columns = [name for name in cells if has_decimal_mark(",", cells[name])]
    if comma_columns and not any(has_decimal_mark(".", cells[name]) for name in cells):
        for name in comma_columns:
            cells[name] = [c.replace(",", ".") if is_number(c) else c for c in cells[name]]
    return cells
