"""Detection of supernovae that occur in two samples."""

import pandas as pd

from cosmotension.data.overlap import assign_coordinate_ids

_IAU_NAME = r"^(?:sn|at)?\s?((?:19|20)\d\d[a-z]{1,3})$"  # such as SN 2011fe
_REDSHIFT_TOLERANCE = 0.005
_MIN_MAGNITUDE_TO_MODULUS_SHIFT = 15  # mag


def estimate_zero_point_shift(
    first: pd.DataFrame, second: pd.DataFrame, is_published: bool
) -> float:
    """Return the median of `first` - `second` at equal redshifts, if it can indicate a copy.

    Two simulations may differ by a small constant. Unless one sample `is_published`, only a shift
    between magnitudes and distance moduli is therefore returned, and otherwise 0.
    """
    first, second = (
        table.drop_duplicates("coordinate_id", keep=False)
        for table in assign_coordinate_ids(first, second, ["z"])
    )
    pairs = first.merge(second, on="coordinate_id")
    shift = float((pairs["value_x"] - pairs["value_y"]).median()) if len(pairs) > 2 else 0.0
    return shift if is_published or abs(shift) > _MIN_MAGNITUDE_TO_MODULUS_SHIFT else 0.0


def find_shared_supernovae(first: pd.DataFrame, second: pd.DataFrame) -> list[str]:
    """Return the IAU names that both tables list at nearly the same redshift."""
    first, second = (
        table[["z"]].assign(id=table["name"].str.lower().str.extract(_IAU_NAME)[0]).dropna()
        for table in (first, second)
    )
    pairs = first.merge(second, on="id")
    return list(pairs["id"][(pairs["z_x"] - pairs["z_y"]).abs() < _REDSHIFT_TOLERANCE].unique())
