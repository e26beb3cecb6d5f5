"""The column conventions that apply to the tables of all probes.

They are shared because a table for one observable, or for a user's function, may map any column.
"""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import pandas as pd

from cosmotension.data.columns import normalize_column_name
from cosmotension.data.readers.cells import (
    find_missing_cells,
    parse_numbers,
    parse_positive_numbers,
    parse_required_labels,
)
from cosmotension.data.readers.table_spec import ColumnParser, TableSpec


def _parse_host_distances(table: pd.DataFrame, column: str, where: str) -> pd.Series:
    """Return calibrators' distance moduli, with NaN for a blank or a sentinel such as -9."""
    moduli = parse_numbers(table[~find_missing_cells(table, column)], column, where)
    return moduli.where(moduli > 0).reindex(table.index)


class ProbeTableSpec(TableSpec):
    suggested_names: ClassVar[Mapping[str, Sequence[str]]] = {
        "z": ["zHD", "zcmb", "z_cmb", "redshift", "zeff", "z_eff"],
        "value": ["m_b_corr", "mu", "hz", "H(z)", "H", "mean"],
    }
    parsers: ClassVar[Mapping[str, ColumnParser]] = {
        "z_helio": parse_positive_numbers,
        "host_distance": _parse_host_distances,
        "tracer": parse_required_labels,
    }

    def has_approximate_errors(self, table: pd.DataFrame) -> bool:
        """Return whether `table` is Pantheon+'s, whose errors exceed those of its covariance."""
        return any(
            normalize_column_name(column).endswith("_err_diag") or column == "m_b_corr"
            for column in table
        )
