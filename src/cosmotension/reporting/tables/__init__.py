"""Tables as CSV for programs and as a `TableView` for readers. User text is escaped in both."""

from typing import Any

import pandas as pd

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def to_csv(table: pd.DataFrame) -> str:
    """Format `table` as CSV, with an apostrophe before text that a spreadsheet would evaluate."""
    text_columns = table.select_dtypes(exclude=["number", "bool"])
    escaped = table.assign(**{name: table[name].map(_escape_formula) for name in text_columns})
    return escaped.rename(columns=_escape_formula).to_csv(index=False, lineterminator="\n")


def _escape_formula(value: Any) -> Any:
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_PREFIXES)
    return f"'{value}" if is_formula else value
