"""The columns and conventions of a table of BAO measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.columns import normalize_column_name
from cosmotension.data.readers.asymmetric_errors import LOWER_ERROR_COLUMN, UPPER_ERROR_COLUMN
from cosmotension.data.readers.cells import format_row_location, reject_invalid_rows
from cosmotension.data.readers.text import is_number
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.probes.bao.config import BaoAxisConfig
from cosmotension.probes.bao.observable import QUANTITIES
from cosmotension.probes.table_spec import ProbeTableSpec

_COBAYA_COLUMNS = {3: ["z", "value", "quantity"], 4: ["z", "value", "error", "quantity"]}
# Values beyond these limits were scaled by a fiducial sound horizon of about 150 Mpc.
_MAX_DISTANCE_OVER_RD = 150
_MIN_HZ_RD = 1000  # km/s
_MAX_RELATIVE_ERROR = 0.15


@dataclass(frozen=True)
class BaoTableSpec(ProbeTableSpec):
    """`fiducial_rd` is the sound horizon, in Mpc, by which the table's values are scaled."""

    fiducial_rd: float | None = None

    required = ("z", "quantity")
    optional = ("tracer",)
    aliases: ClassVar[Mapping[str, Sequence[str]]] = {
        "value": ["value at z"],
        "quantity": ["observable"],
    }
    along_example = BaoAxisConfig.example

    def assign_default_header(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Name the columns of a file in Cobaya's format that has no header."""
        names = _COBAYA_COLUMNS.get(cells.shape[1])
        if names and cells.columns[0] == "1" and not is_number(cells.iloc[0, -1]):
            return cells.set_axis(names, axis=1)
        return cells

    def complete_table(self, table: pd.DataFrame, where: str) -> pd.DataFrame:
        """Return `table` with each `quantity` in its standard spelling, and with a `tracer`."""
        quantity, value = _parse_quantities(table, where), table["value"]
        fix = "A BAO measurement must be positive."
        reject_invalid_rows(table, "value", value <= 0, where, fix)
        is_distance, is_rate = quantity.str.endswith("over_rd"), quantity == "Hz_rd"
        is_scaled = (is_distance & (value > _MAX_DISTANCE_OVER_RD)) | (
            is_rate & (value < _MIN_HZ_RD)
        )
        if self.fiducial_rd:
            fix = "It does not seem scaled by a fiducial r_d. Remove `fiducial_rd`."
            reject_invalid_rows(table, "value", (is_distance | is_rate) & ~is_scaled, where, fix)
        else:
            fix = "It seems scaled by a fiducial r_d (Cobaya's rs_fid). Give that as `fiducial_rd`."
            reject_invalid_rows(table, "value", is_scaled, where, fix)
        if "tracer" not in table:
            table = table.assign(tracer=[f"z = {z:.10g}" for z in table["z"]])
        return table.assign(quantity=quantity)

    def convert_units(self, table: pd.DataFrame, covariance: Array) -> tuple[pd.DataFrame, Array]:
        """Convert D r_fid / r_d to D / r_d, and H r_d / r_fid to H r_d."""
        if not self.fiducial_rd:
            return table, covariance
        quantity = table["quantity"]
        if (quantity == "rd_over_DV").any():
            raise InputError(
                "rd_over_DV cannot be scaled by `fiducial_rd`. Give DV_over_rd instead."
            )
        exponents = 1.0 * (quantity == "Hz_rd") - quantity.str.endswith("over_rd")
        factors = self.fiducial_rd**exponents
        columns = ("value", "error", UPPER_ERROR_COLUMN, LOWER_ERROR_COLUMN)
        table = table.assign(**{name: table[name] * factors for name in columns if name in table})
        return table, covariance * (
            np.outer(factors, factors) if covariance.ndim == 2 else factors.to_numpy() ** 2
        )

    def get_max_errors(self, values: Array) -> Array:
        return _MAX_RELATIVE_ERROR * values


def _parse_quantities(table: pd.DataFrame, where: str) -> pd.Series:
    """Return the column `quantity` in the spelling of `QUANTITIES`."""
    spellings = {_normalize_quantity_name(quantity): quantity for quantity in QUANTITIES}
    for row, name in table["quantity"].drop_duplicates().items():
        if _normalize_quantity_name(name) not in spellings:
            location = format_row_location(where, table, row)
            raise build_unknown_name_error("BAO quantity", name, QUANTITIES, location)
    return table["quantity"].map(lambda name: spellings[_normalize_quantity_name(name)])


def _normalize_quantity_name(quantity: str) -> str:
    """Return a key that is equal for spellings such as DM_over_rs, D_M/r_d and dm_over_rd."""
    key = normalize_column_name(quantity).removeprefix("bao_").replace("/", "over").replace("_", "")
    key = key.replace("σ", "sigma").replace("fs8", "fsigma8").replace("fsig8", "fsigma8")
    return key.replace("rdrag", "rd").replace("rs", "rd")
