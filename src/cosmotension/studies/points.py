"""The table of a study's data points."""

import pandas as pd

from cosmotension.data.block import Block
from cosmotension.data.dataset import Dataset
from cosmotension.probes.observable import get_observable_type

_SERIES_COLUMNS = ("series", "quantity", "spectrum", "role")  # in order of precedence
_COORDINATE_COLUMNS = ("z", "ell", "experiment", "spectrum", "form")
_BIN_PAIR_COLUMNS = ("bin1", "bin2", "scale")


def build_point_table(dataset: Dataset) -> pd.DataFrame:
    """
    Return the name, coordinates, value and error of each point of `dataset`.

    The column `series` has a point's quantity, spectrum, statistic or role.
    """
    return pd.concat(map(_build_block_table, dataset.blocks), ignore_index=True)


def extract_bin_pair_details(points: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the `points` that have bin pairs as the detail "bin_pairs", if there are any."""
    tags = [tag for tag in points["observable"].unique() if get_observable_type(tag).has_bin_pairs]
    pairs = points[points["observable"].isin(tags)]
    return {"bin_pairs": pairs.reset_index(drop=True)} if len(pairs) else {}


def _build_block_table(block: Block) -> pd.DataFrame:
    table = block.table
    series_columns: tuple[str, ...] = _SERIES_COLUMNS
    coordinates: tuple[str, ...] = _COORDINATE_COLUMNS
    if block.observable.has_bin_pairs:
        series_columns, coordinates = ("statistic",), coordinates + _BIN_PAIR_COLUMNS
    points = table[["dataset", "name", "row"]].assign(
        observable=block.observable.tag,
        auxiliary=block.auxiliary,
        series=next((table[column] for column in series_columns if column in table), ""),
        **{column: table[column] for column in (*coordinates, "value", "error") if column in table},
    )
    for row, likelihood in block.non_gaussian_rows.items():
        errors = [table["error"][row] * side for side in likelihood.one_sigma_interval]
        points.loc[row, ["error_plus", "error_minus"]] = errors
    return points
