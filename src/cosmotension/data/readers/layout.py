"""Inferring the separator, the header and the first data line of a text table."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from statistics import median_high

from cosmotension.data.columns import normalize_column_name
from cosmotension.data.readers.text import is_number

type Lines = dict[int, str]  # text by line number

LAYOUT_SAMPLE_SIZE = 200  # the number of lines from which the layout is inferred
# Files with this header, in CosmoMC's format, often name a last column that the rows omit.
_COSMOMC_HEADER = ["name", "zcmb", "zhel", "dz", "mb", "dmb"]


def split_lines(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Yield the fields of each line. A space as `separator` matches any run of spaces and tabs."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def split_fields(line: str, separator: str) -> list[str]:
    """Return the fields of `line`, without the empty ones from trailing separators."""
    fields = [field.strip() for field in next(split_lines([line], separator), [])]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def find_separator(lines: Collection[str]) -> str:
    """Return the separator that yields the most numeric fields, and a space only as a fallback."""

    def list_fields(separator: str) -> list[str]:
        rows = [split_fields(line, separator) for line in lines]
        return [field for row in rows if len(row) > 1 for field in row]

    counts = {separator: sum(map(is_number, list_fields(separator))) for separator in ";\t,| "}
    best = max(";\t,|", key=counts.__getitem__)
    if 2 * counts[best] <= counts[" "] and not all(best in line for line in lines):
        return " "
    has_unsplit_numbers = any(sum(map(is_number, field.split())) > 1 for field in list_fields(best))
    if counts[best] == 0 or (has_unsplit_numbers and counts[" "] >= counts[best]):
        return " "
    is_padded_with_tabs = best == "\t" and any("\t\t" in line for line in lines)
    if is_padded_with_tabs and len({len(split_fields(line, " ")) for line in lines}) == 1:
        return " "
    return best


def find_header(
    lines: Lines, comments: Lines, separator: str, expected_names: Collection[str]
) -> tuple[list[str], int]:
    """Return the column names, and the number of the last line above the data.

    The header is that of the `lines` and `comments` above the data which has the most
    `expected_names` when split at `separator`, or else the last that is as wide as the data.
    Without a header, the columns are numbered from 1.
    """
    rows = {number: split_fields(line, separator) for number, line in lines.items()}
    numeric_counts = {number: sum(map(is_number, row)) for number, row in rows.items()}
    median_count = median_high(count for count in numeric_counts.values() if count)
    data_lines = [number for number, count in numeric_counts.items() if count >= median_count]
    width = median_high(len(rows[number]) for number in data_lines)
    text_rows = {n: row for n, row in rows.items() if n < data_lines[0] and not numeric_counts[n]}
    comment_rows = {
        n: names
        for n, comment in comments.items()
        if n < data_lines[0] and (names := _parse_header_comment(comment, separator, width))
    }
    candidates = comment_rows | text_rows
    expected = set(map(normalize_column_name, expected_names))
    match_counts = {
        n: sum(normalize_column_name(name) in expected for name in names)
        for n, names in candidates.items()
    }
    if max(match_counts.values(), default=0) > 1:
        best = max(
            candidates,
            key=lambda n: (match_counts[n], n in text_rows, len(candidates[n]) == width, -n),
        )
        return candidates[best], best

    # Without recognized names, any largely numeric row may be data, so none is skipped.
    first_data_line = min(n for n, count in numeric_counts.items() if 2 * count > median_count)
    preamble = [n for n in text_rows if n < first_data_line]
    if wide_lines := [n for n in preamble if len(text_rows[n]) >= width]:
        best = max(wide_lines, key=lambda n: (len(text_rows[n]) == width, n))
        return text_rows[best], best
    if comment_rows and not expected:
        return comment_rows[max(comment_rows)], max(preamble, default=0)
    return [str(column + 1) for column in range(width)], max(preamble, default=0)


def _parse_header_comment(comment: str, separator: str, width: int) -> list[str]:
    """Return the `width` column names in `comment`, split preferably at `separator`, or []."""
    text = comment.lstrip("# \t").strip()
    if text.startswith("["):  # Cobaya's "# [z] [value at z] [quantity]"
        names = re.findall(r"\[([^]]*)]", text)
    else:
        names = split_fields(text, separator if separator in text else "," if "," in text else " ")
        names = [name.removesuffix(",") for name in names]
    if [normalize_column_name(name) for name in names[:6]] == _COSMOMC_HEADER:
        names = names[:width]
    return names if len(names) == width and not any(map(is_number, names)) else []
