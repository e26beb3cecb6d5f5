"""Mapping the package's standard column names to the columns of a user's table."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches

import pandas as pd

from cosmotension.data.columns import match_columns, normalize_column_name
from cosmotension.data.readers.asymmetric_errors import has_asymmetric_errors
from cosmotension.data.readers.table import infer_numeric_column
from cosmotension.data.readers.table_spec import TableSpec
from cosmotension.data.row_labels import ROW_LABEL_EXAMPLES
from cosmotension.exceptions import InputError, build_unknown_name_error

# The key `columns`: by standard name, the file's name for a column or its number from 1.
type ColumnMapping = Mapping[str, str | int]

# Usual names of a column of errors. {} is the name of the column of values.
_ERROR_NAME_PATTERNS = (
    *("d{}", "{}err", "{}_err", "{}_error", "err{}", "err_{}", "e_{}", "sigma_{}", "{}_err_DIAG"),
    *("err", "errors", "sigma", "std", "uncertainty", "stat", "stat_err", "stat_error"),
)
_LIKELIHOOD_COLUMNS = ("likelihood", "chi2", "ln_likelihood")
_ONE_SIDED_ERROR_NAME = re.compile(
    r"(^|_|err(or)?|sigma)(plus|minus|up(per)?|down|lo(w|wer)?|hi(gh)?)(_|$)"
)


def resolve_columns(
    spec: TableSpec,
    table: pd.DataFrame,
    columns: ColumnMapping,
    requires_errors: bool,
    where: str,
    label_keys: Collection[str] = (),
) -> dict[str, str]:
    """Return the name in `table` of each column of `spec` that it has, and of each in `columns`.

    requires_errors: Whether `error`, or both asymmetric errors, must be present.
    where: The prefix of error messages.
    label_keys: The columns that a key of the data set replaces, which `table` must not have.
    """
    requested = _normalize_mapping(spec, columns, where)
    aliases = spec.get_aliases(table)
    file_columns: dict[str, str] = {}
    for name in dict.fromkeys([*spec.standard_columns, *requested]):
        spellings = [requested[name]] if name in requested else [name, *aliases.get(name, [])]
        matches = match_name_or_number(table, spellings)
        if len(matches) > 1:
            raise InputError(f"{where}: {name} could be any of {matches}. Choose with `columns`.")
        if matches and name in label_keys:
            raise InputError(
                f"{where}: the column '{matches[0]}' already gives each row's {name}. Remove the "
                f"key `{name}`."
            )
        is_required = name in spec.required_columns or (
            name == "error" and requires_errors and not has_asymmetric_errors(file_columns)
        )
        if matches:
            file_columns[name] = matches[0]
        elif name in requested or (is_required and name not in label_keys):
            problem = _describe_missing_column(spec, table, name, spellings[0], file_columns)
            raise InputError(f"{where}: {problem}")
    return file_columns


def match_name_or_number(table: pd.DataFrame, spellings: Sequence[str]) -> list[str]:
    """Return the columns that match the first of `spellings` that has a match.

    If none has, a number from 1 as the first spelling selects that column.
    """
    matches = next(filter(None, (match_columns(table, name) for name in spellings)), [])
    if not matches and spellings[0].isdecimal() and 0 < int(spellings[0]) <= table.shape[1]:
        return [table.columns[int(spellings[0]) - 1]]
    return matches


def guess_error_column(table: pd.DataFrame, value_column: str) -> str | None:
    """Return a column whose name suggests that it holds the errors of `value_column`."""
    return _find_first_column(table, (name.format(value_column) for name in _ERROR_NAME_PATTERNS))


def _normalize_mapping(spec: TableSpec, columns: ColumnMapping, where: str) -> dict[str, str]:
    """Return `columns` with the keys in the spelling of `spec`. Errors start with `where`."""
    standard = spec.standard_columns
    mapping = {}
    for key, file_name in columns.items():
        if (name := normalize_column_name(key)) in standard:
            mapping[name] = str(file_name)
        elif spec.accepts_any_column or not get_close_matches(key, standard, cutoff=0.7):
            mapping[key] = str(file_name)
        else:
            location = f"{where}: `columns` maps our names to the file's"
            raise build_unknown_name_error("key", key, standard, location)
    return mapping


def _find_first_column(table: pd.DataFrame, names: Iterable[str]) -> str | None:
    return next((column for name in names for column in match_columns(table, name)), None)


def _describe_missing_column(
    spec: TableSpec, table: pd.DataFrame, name: str, spelling: str, file_columns: Mapping[str, str]
) -> str:
    """Return the diagnosis and the fix when `table` lacks the column `name` of `spec`.

    `spelling` is what was looked up, and `file_columns` are the columns resolved so far.
    """
    available = {normalize_column_name(column): str(column) for column in table}
    if spec.along_example and _find_first_column(table, _LIKELIHOOD_COLUMNS):
        return (
            f"no column '{spelling}'. If it is a table of likelihood, say what it runs along, as "
            f"in `along: {spec.along_example}`."
        )
    if name in ROW_LABEL_EXAMPLES and spelling == name:
        return _describe_missing_labels(table, name)
    alternative = ", or give a covariance" if name == "error" else ""
    if all(column.isdigit() for column in available):
        if spelling.isdigit():
            return (
                f"`columns` maps {name} to column {spelling}, and the table has columns 1 to "
                f"{len(available)}."
            )
        return (
            f"no header names its {len(available)} columns, so '{spelling}' is not found. Add one, "
            f"or give the number of that column, from 1, as `columns: {{{name}: N}}`{alternative}."
        )
    one_sided = [available[key] for key in available if _ONE_SIDED_ERROR_NAME.search(key)]
    if spelling == "error" and len(one_sided) > 1:
        return (
            f"'{one_sided[0]}' and '{one_sided[1]}' are asymmetric errors. Say which is which, as "
            "distances from the value, with `columns: {error_plus: …, error_minus: …}`."
        )

    unused = [key for key in available if available[key] not in file_columns.values()]
    guess: str | None
    if close_matches := get_close_matches(normalize_column_name(spelling), unused, 1, 0.8):
        guess = available[close_matches[0]]
    elif name == "error":
        guess = guess_error_column(table, file_columns["value"])
    else:
        guess = _find_first_column(table, spec.suggested_names.get(name, ()))
    if guess and normalize_column_name(guess).endswith("_diag"):
        return f"its '{guess}' is not meant for fits. Give the covariance."
    hint = f"Did you mean '{guess}'?" if guess else f"It has: {', '.join(available.values())}."
    if name == "value" and not guess:
        alternative = spec.get_missing_value_hint(table)
    return (
        f"no column '{spelling}'. {hint} "
        f"Map it with `columns: {{{name}: {guess or 'its name'}}}`{alternative}."
    )


def _describe_missing_labels(table: pd.DataFrame, name: str) -> str:
    example = ROW_LABEL_EXAMPLES[name]
    message = (
        f"no column '{name}'. Give one for all rows, as in `{name}: {example}`, or each with its "
        f"row count in the table's order, as in [[{example}, 3], …]."
    )
    text_columns = [c for c in table if infer_numeric_column(table[c]).dtype.kind not in "fiub"]
    if text_columns:
        message += f" Or map a column, as in `columns: {{{name}: {text_columns[-1]}}}`."
    return message
