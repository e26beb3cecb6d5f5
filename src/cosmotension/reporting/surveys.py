"""The survey names for the IDs in the `survey` column of the built-in supernova samples."""

import pandas as pd

from cosmotension.probes.catalog import CATALOG

# As in the README of the Pantheon+ release. DES's samples number their surveys in the same way.
_SURVEY_NAMES = {
    **{1: "SDSS", 4: "SNLS", 5: "CSP", 10: "DES", 15: "PS1MD", 18: "CNIa0.02", 50: "JRK07"},
    **{51: "LOSS1", 56: "SOUSA", 57: "LOSS2", 61: "CfA1", 62: "CfA2", 63: "CfA3S", 64: "CfA3K"},
    **{65: "CfA4", 66: "CfA4", 100: "HST", 101: "SNAP", 106: "CANDELS", 150: "Foundation"},
}
_GROUP_LABELS = {
    f"survey {number}": f"{name} (survey {number})" for number, name in _SURVEY_NAMES.items()
}
_BUILTIN_DATA_LABELS = {entry.label for entry in CATALOG.values()}


def format_group_label(group: str, data_label: str) -> str:
    """Add the survey's name to `group` if `data_label` is built in. User IDs may mean anything."""
    return _GROUP_LABELS.get(group, group) if data_label in _BUILTIN_DATA_LABELS else group


def add_survey_names(table: pd.DataFrame, data_label: str = "") -> pd.DataFrame:
    """Name the surveys in `group`, by the labels in the `dataset` column or else `data_label`."""
    if "group" not in table:
        return table
    data_labels = table.get("dataset", [data_label] * len(table))
    return table.assign(
        group=list(map(format_group_label, table["group"], data_labels, strict=True))
    )
