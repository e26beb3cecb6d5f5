"""Statistical detection of measurements that occur in two tables."""

import numpy as np
import pandas as pd
from scipy import special

from cosmotension.data.columns import count_decimals

# The columns that say what a row is a measurement of. A table with none uses all but its metadata.
_COORDINATE_COLUMNS = ("z", "quantity", "parameter", "ell", "statistic", "pair", "theta", "mode")
_METADATA_COLUMNS = ("name", "value", "error", "row", "dataset")
_MAX_FALSE_POSITIVE_RATE = 1e-5
_MAX_FALSE_POSITIVE_RATE_WITH_ERRORS = 0.05  # of the values alone, if the errors also agree


def select_identifying_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of `table` that duplicate detection uses."""
    return table[["name", "value", "error", *_list_coordinate_columns(table)]]


def count_duplicate_points(
    first: pd.DataFrame, second: pd.DataFrame, is_same_observable: bool, shift: float = 0.0
) -> int:
    """Return how many points of the smaller table the larger one repeats, within rounding.

    `shift` is added to the values of `second` before the comparison with `first`. The result is 0
    if the matches are consistent with chance; fewer suffice if `is_same_observable`.
    """
    first_columns, second_columns = map(_list_coordinate_columns, (first, second))
    columns = [column for column in first_columns if column in second_columns]
    if not (len(first) and len(second)) or (not columns and (first_columns or second_columns)):
        return 0
    step = max(10.0 ** -count_decimals(table["value"].to_numpy()) for table in (first, second))
    first, second = assign_coordinate_ids(first, second, columns)
    second["value"] += shift
    smaller, larger = sorted((first, second), key=len)
    pairs = _pair_nearest_values(smaller, larger)
    errors = pairs[["error_x", "error_y"]]
    tolerance = np.minimum((1.01 if shift else 0.51) * step, 0.05 * errors.min(axis=1))
    is_match = (pairs["value"] - pairs["nearest"]).abs() <= tolerance
    if not is_match.any():
        return 0

    # gammainc(k, λ) is the probability of at least k chance matches, where λ are expected.
    expected_count = np.minimum(pairs["candidate_count"] * step / errors.max(axis=1), 1).sum()
    if special.gammainc(is_match.sum() - bool(shift), expected_count) < _MAX_FALSE_POSITIVE_RATE:
        return int(is_match.sum())
    # A few rounded values are evidence only if most pairs match, in their errors too.
    has_equal_errors = np.isclose(errors["error_x"], errors["error_y"], rtol=0.05, atol=0)
    exact_count = (is_match & has_equal_errors).sum()
    min_exact_count = 1 if len(smaller) <= 20 and not shift else 3
    is_significant_majority = (
        exact_count >= len(pairs) / 2
        and special.gammainc(exact_count, expected_count) < _MAX_FALSE_POSITIVE_RATE_WITH_ERRORS
    )
    is_copy = is_significant_majority or exact_count == len(pairs)
    is_testable = is_same_observable and exact_count >= min_exact_count
    return int(is_match.sum()) if is_testable and is_copy else 0


def assign_coordinate_ids(
    first: pd.DataFrame, second: pd.DataFrame, columns: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the `value` and `error` of `first` and of `second`, each with a `coordinate_id`.

    Rows have equal ids if they agree in `columns`, with z rounded to the coarser precision.
    """
    tables = (first, second)
    rows = pd.concat([table[[*columns, "value", "error"]] for table in tables], ignore_index=True)
    if "z" in columns:
        decimal_count = min(count_decimals(table["z"].to_numpy()) for table in tables)
        rows["z"] = rows["z"].round(max(decimal_count, 2))
    ids = rows.groupby(columns, dropna=False, sort=False).ngroup() if columns else 0
    rows = rows[["value", "error"]].assign(coordinate_id=ids)
    return rows[: len(first)].copy(), rows[len(first) :].copy()


def _pair_nearest_values(smaller: pd.DataFrame, larger: pd.DataFrame) -> pd.DataFrame:
    """Pair each row of `smaller` with the `nearest` value in `larger` at its coordinates."""
    candidate_count = larger.groupby("coordinate_id")["value"].transform("size")
    candidates = larger.assign(nearest=larger["value"], candidate_count=candidate_count)
    return pd.merge_asof(
        smaller.sort_values("value"),
        candidates.sort_values("value"),
        on="value",
        by="coordinate_id",
        direction="nearest",
    ).dropna()


def _list_coordinate_columns(table: pd.DataFrame) -> list[str]:
    columns = [column for column in _COORDINATE_COLUMNS if column in table]
    return columns or [column for column in table if column not in _METADATA_COLUMNS]
