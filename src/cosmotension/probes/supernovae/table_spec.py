"""The columns of a table of supernovae, with SNANA's and CosmoMC's names for them."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.columns import match_columns
from cosmotension.probes.table_spec import ProbeTableSpec

_COSMOMC_NAMES = {"z": "zcmb", "value": "mb", "error": "dmb"}
_LIGHT_CURVE_COLUMNS = ("x1", "color", "c")
_MAX_ERROR = 1.0  # mag


class SupernovaTableSpec(ProbeTableSpec):
    required = ("z",)
    optional = ("z_helio", "host_distance", "survey", "role")
    # As in SNANA's Hubble diagrams, MUERR_RENORM, which allows for contamination, precedes MUERR.
    aliases: ClassVar[Mapping[str, Sequence[str]]] = {
        "z": ["zHD"],
        "z_helio": ["zHEL", "z_hel", "zhelio"],
        "value": ["MU"],
        "error": ["MUERR_FINAL", "MUERR_RENORM", "MUERR"],
        "name": ["CID"],
    }

    def list_header_names(self) -> list[str]:
        return [*super().list_header_names(), *_COSMOMC_NAMES.values()]

    def get_aliases(self, table: pd.DataFrame) -> Mapping[str, Sequence[str]]:
        """Add CosmoMC's names. Its `mb` is standardized only if stretch and color are all 0."""
        if not all(match_columns(table, name) for name in _COSMOMC_NAMES.values()):
            return self.aliases
        columns = [column for name in _LIGHT_CURVE_COLUMNS for column in match_columns(table, name)]
        is_raw = any(pd.to_numeric(table[column], errors="coerce").any() for column in columns)
        return dict(self.aliases) | {
            name: [*self.aliases[name], cosmomc_name]
            for name, cosmomc_name in _COSMOMC_NAMES.items()
            if not (is_raw and name == "value")
        }

    def complete_table(self, table: pd.DataFrame, where: str) -> pd.DataFrame:
        return table if "z_helio" in table else table.assign(z_helio=table["z"])

    def get_max_errors(self, values: Array) -> float:
        return _MAX_ERROR

    def get_missing_value_hint(self, table: pd.DataFrame) -> str:
        if match_columns(table, "mb") and match_columns(table, "x1"):
            return ", once the magnitudes are corrected for stretch and colour"
        return ""
