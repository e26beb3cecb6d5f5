"""Distinguishing a data row with a name such as #1 from a comment."""

import re
from itertools import islice
from pathlib import Path

from cosmotension.data.readers.layout import LAYOUT_SAMPLE_SIZE, Lines, find_separator, split_fields
from cosmotension.data.readers.text import is_number
from cosmotension.exceptions import InputError

_HASH_NAME = re.compile(r'\s*(#\d+[\s,;|]|"#[^\s"][^"]*")')


def find_hash_prefixed_rows(path: Path, lines: Lines, comments: Lines) -> Lines:
    """Return the `comments` of the file `path` that are data rows, given its other `lines`.

    Such a row has numbers in the same fields as the others, and starts with `#` and digits or with
    a quoted name. If the other rows start with a number, the `#` comments the row out.
    """
    candidates = {number: line for number, line in comments.items() if _HASH_NAME.match(line)}
    if not candidates:
        return {}
    sample = [*islice(lines.values(), LAYOUT_SAMPLE_SIZE)]
    candidate_sample = [*islice(candidates.values(), LAYOUT_SAMPLE_SIZE)]
    separator = find_separator(sample + candidate_sample)
    rows = [row for line in sample if any(map(is_number, row := split_fields(line, separator)))]
    patterns = {
        _get_numeric_pattern(row)
        for row in rows or (split_fields(c, separator) for c in candidate_sample)
    }
    starts_with_number = {is_number(row[0]) for row in rows}

    data_rows = {}
    for number, line in candidates.items():
        row = split_fields(line, separator)
        pattern, is_quoted = _get_numeric_pattern(row), line.lstrip().startswith('"')
        is_column_numbering = row == ["#1", *map(str, range(2, len(row) + 1))]
        if pattern not in patterns or not any(pattern) or is_column_numbering:
            continue
        if True not in starts_with_number or (is_quoted and False in starts_with_number):
            data_rows[number] = line
        elif False in starts_with_number:
            raise InputError(
                f"{path}, line {number}: {row[0]} could be a name or the start of a comment. "
                f'Write "{row[0]}" in quotes to keep the row, or put a space after # to skip it.'
            )
    return data_rows


def _get_numeric_pattern(row: list[str]) -> tuple[bool, ...]:
    """Return whether each field after the first is a number."""
    return tuple(map(is_number, row[1:]))
