"""What the generic table reader needs to know about one observable."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

import pandas as pd

from cosmotension.arrays import Array

# Maps (table, column, where) to the validated column. `where` prefixes error messages.
type ColumnParser = Callable[[pd.DataFrame, str, str], pd.Series]

ASYMMETRIC_ERROR_COLUMNS = ("error_plus", "error_minus")


class TableSpec:
    """The columns of an observable's table, and hooks for its conventions. A probe subclasses it.

    Every table also has `value`, and may have `error`, `error_plus`, `error_minus` and `name`.
    Column names are the package's standard ones, unless they are called the file's.

    required, optional: The observable's other columns.
    aliases: The file's names that are accepted for a column, in order of preference.
    suggested_names: The file's names that an error message suggests for a missing column.
    parsers: The parser of each column that has one. Other columns become numeric if possible.
    along_example: An example value of the key `along`, or "" if it is not supported.
    accepts_any_column: Whether a key of `columns` may resemble a standard name. If not, such a
        key is reported as a misspelling.
    """

    required: ClassVar[Sequence[str]] = ()
    optional: ClassVar[Sequence[str]] = ()
    aliases: ClassVar[Mapping[str, Sequence[str]]] = {}
    suggested_names: ClassVar[Mapping[str, Sequence[str]]] = {}
    parsers: ClassVar[Mapping[str, ColumnParser]] = {}
    along_example: ClassVar[str] = ""
    accepts_any_column: ClassVar[bool] = False

    @property
    def required_columns(self) -> list[str]:
        return [*self.required, "value"]

    @property
    def standard_columns(self) -> list[str]:
        """All required and optional columns, in the order in which they are looked up."""
        return [*self.required_columns, *ASYMMETRIC_ERROR_COLUMNS, "error", *self.optional, "name"]

    def list_header_names(self) -> list[str]:
        """Return the names that identify a line of a text file as the header."""
        aliases = [alias for aliases in self.aliases.values() for alias in aliases]
        return [*self.standard_columns, *aliases]

    def get_aliases(self, table: pd.DataFrame) -> Mapping[str, Sequence[str]]:
        """Return the `aliases` that apply to the file's `table`."""
        return self.aliases

    def assign_default_header(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Return `cells` with column names, if they are in a known format that has no header."""
        return cells

    def complete_table(self, table: pd.DataFrame, where: str) -> pd.DataFrame:
        """Validate the parsed `table`, and return it with defaults for its optional columns."""
        return table

    def convert_units(self, table: pd.DataFrame, covariance: Array) -> tuple[pd.DataFrame, Array]:
        """Return `table` and its `covariance`, a matrix or variances, in the prediction's units."""
        return table, covariance

    def get_max_errors(self, values: Array) -> Array | float | None:
        """Return the largest plausible errors of `values`, or None if there is no such limit."""
        return None

    def has_approximate_errors(self, table: pd.DataFrame) -> bool:
        """Return whether the errors in the file's `table` may exceed those of its covariance."""
        return False

    def get_missing_value_hint(self, table: pd.DataFrame) -> str:
        """Return a clause to append to the advice to map `value` in the file's `table`, or ""."""
        return ""
