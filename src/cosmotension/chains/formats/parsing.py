"""The text parsing that the readers of all chain formats share."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from cosmotension.chains.files import open_run_file
from cosmotension.data.readers.text import is_number
from cosmotension.exceptions import InputError


def read_text(path: Path) -> str:
    with open_run_file(path) as file:
        return file.read()


def read_rows(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    """Read a chain file, without the unfinished last line that a running sampler may leave."""
    text = read_text(path)
    text = text[: text.rfind("\n") + 1]
    try:
        rows = pd.read_csv(io.StringIO(text), sep=r"\s+", comment="#", header=None, dtype=float)
    except pd.errors.EmptyDataError:
        return pd.DataFrame(columns=columns, dtype=float)
    except ValueError:
        _require_numeric_lines(path, text, len(columns))
        raise InputError(f"{path} is not a table of numbers. Copy the chain again.") from None
    if rows.shape[1] != len(columns) or rows.iloc[:, -1].isna().any():
        _require_numeric_lines(path, text, len(columns))
    rows = rows.set_axis(columns, axis=1)
    return rows.loc[:, ~rows.columns.duplicated()]


def parse_numeric_entries(settings: Mapping[str, object]) -> dict[str, float]:
    """Return those `settings` that are numbers. A list gives `name__1`, `name__2` and so on."""
    numbers = {}
    for name, value in settings.items():
        parts = value if isinstance(value, list | tuple) else str(value).split(",")
        texts = [str(part).strip() for part in parts]
        if all(is_number(text) and "," not in text for text in texts):
            for index, text in enumerate(texts, start=1):
                numbers[f"{name}__{index}" if len(texts) > 1 else name] = float(text)
    return numbers


def _require_numeric_lines(path: Path, text: str, column_count: int) -> None:
    """Raise an error at the first line of `text`, from `path`, without `column_count` numbers."""
    for line_number, line in enumerate(text.splitlines(), start=1):
        fields, where = line.partition("#")[0].split(), f"{path}, line {line_number}"
        if fields and len(fields) != column_count:
            raise InputError(
                f"{where}: {len(fields)} columns, but the run describes {column_count}. "
                "Remove the line if it is damaged; else check that the files are of one run."
            )
        if invalid := [field for field in fields if not is_number(field)]:
            raise InputError(f"{where}: '{invalid[0]}' is not a number. Remove it.")
