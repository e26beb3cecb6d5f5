"""Reading the table and the covariance of a user's data set, for any observable."""

from dataclasses import dataclass, replace

import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.columns import normalize_column_name
from cosmotension.data.observable import Observable
from cosmotension.data.readers import read_measurements
from cosmotension.data.readers.asymmetric_errors import LOWER_ERROR_COLUMN, UPPER_ERROR_COLUMN
from cosmotension.data.readers.likelihood_table import read_likelihood_table
from cosmotension.data.readers.table_spec import TableSpec
from cosmotension.data.tabulated_likelihood import TabulatedLikelihood
from cosmotension.exceptions import InputError
from cosmotension.probes.catalog import get_user_source
from cosmotension.probes.config import HARTLAP_REQUIRES_COVARIANCE, TableDatasetConfig

_DIAGONAL_ERRORS_CAVEAT = (
    "Pantheon+'s *_DIAG errors are meant for plots: a fit needs its covariance."
)


@dataclass(frozen=True)
class UserTable:
    """The validated measurements of the data set `name`. The other fields are as in `Block`."""

    name: str
    table: pd.DataFrame
    covariance: Array
    row_likelihoods: dict[int, TabulatedLikelihood]
    caveat: str

    def to_block(self, observable: Observable) -> Block:
        source = get_user_source(self.name)
        block = Block.from_source(source, observable, self.table, self.covariance)
        return replace(block, caveat=self.caveat, row_likelihoods=self.row_likelihoods)


def read_user_table(name: str, config: TableDatasetConfig, spec: TableSpec) -> UserTable:
    """Read the data set `name` from the files or arrays in `config`, with the columns of `spec`."""
    if config.hartlap and config.covariance is None:
        raise InputError(f"datasets.{name}: {HARTLAP_REQUIRES_COVARIANCE}")
    source, columns, row_likelihoods = config.table, config.columns, {}
    if axis := config.likelihood_axis:
        source, row_likelihoods[0] = read_likelihood_table(source, axis, columns, f"'{name}'")
        columns = {}
    table, covariance = read_measurements(
        spec,
        source,
        config.covariance,
        columns,
        covariance_is=config.covariance_is,
        covariance_order=config.covariance_order,
        row_labels=config.row_labels,
        name=f"'{name}'",
    )
    if UPPER_ERROR_COLUMN in table:
        errors = zip(table.pop(UPPER_ERROR_COLUMN), table.pop(LOWER_ERROR_COLUMN), strict=True)
        row_likelihoods = {
            row: TabulatedLikelihood.from_split_normal(upper, lower)
            for row, (upper, lower) in enumerate(errors)
            if upper > 0
        }
    error_column = normalize_column_name(columns.get("error"))
    has_diagonal_errors = config.covariance is None and error_column.endswith("_err_diag")
    caveat = _DIAGONAL_ERRORS_CAVEAT if has_diagonal_errors else ""
    return UserTable(name, table, covariance, row_likelihoods, caveat)
