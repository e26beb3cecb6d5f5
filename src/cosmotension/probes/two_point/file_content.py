"""The content of a file of two-point functions, whatever its format."""

from dataclasses import dataclass, field

import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.readers.sacc_file import Window

COLUMNS = ["statistic", "sources", "value", "bin1", "bin2", "scale", "low", "high"]
SACC_SOURCES = ""  # the name of the only n(z) in a SACC file


@dataclass(frozen=True)
class TwoPointData:
    """
    table: A row for each point of shear, with the `COLUMNS`. `statistic` is "xip", "xim",
        "cosebis" or "cl_ee". `sources` names an n(z), whose bins count from 1. `scale` is an angle
        in arcminutes, a mode or a multipole. `low` and `high` are the edges of an angular bin in
        arcminutes, and are NaN where the file has none.
    covariance: Of those rows, in their order.
    distributions: Each n(z) by its name: a column of redshifts, then a column for each bin.
    skipped: The names of the parts of the file that are not in `table`.
    windows: By row, the window of each C_ℓ that has one.
    lens_names: The `distributions` that the file uses for galaxy positions.
    is_binned: Whether the format declares the points to be bins. Otherwise they may be samples.
    """

    table: pd.DataFrame
    covariance: Array
    distributions: dict[str, Array]
    skipped: list[str]
    windows: dict[int, Window] = field(default_factory=dict)
    lens_names: frozenset[str] = frozenset()
    is_binned: bool = False
