"""Order-of-magnitude checks of a user's values against the quantity that they declare.

The tolerances are wide: they detect a wrong unit or column, and exclude no cosmological model.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.theory import Theory

_SIGMA_MARGIN = 3.0
_SCALE_ADVICE = " If the axis is a ratio such as α, give its fiducial value as `along.scale`."


@dataclass(frozen=True)
class ExpectedMagnitude:
    """
    label: The name of the quantity, for the error message.
    values: Its typical value, or one for each row.
    advice: The sentence that corrects the usual mistake.
    tolerance: The largest accepted ratio between measured and typical values, either way.
    """

    label: str
    values: Array | float
    advice: str
    tolerance: float = 3.0


def check_magnitude(
    rows: pd.DataFrame, expected: ExpectedMagnitude, is_tabulated: bool, where: str
) -> None:
    """Raise an InputError, prefixed by `where`, if `rows` are far from `expected` despite noise.

    `is_tabulated` says that the one row represents a table of likelihood.
    """
    value, margin = rows["value"].to_numpy(), _SIGMA_MARGIN * rows["error"].to_numpy()
    is_too_large = np.median((value - margin) / expected.values) > expected.tolerance
    is_too_small = np.median((value + margin) / expected.values) < 1 / expected.tolerance
    if is_too_large or is_too_small:
        raise InputError(
            f"{where}: its {expected.label} is {np.median(value):.3g}, where about "
            f"{np.median(expected.values):.3g} is expected. {expected.advice}"
            f"{_SCALE_ADVICE if is_tabulated else ''}"
        )


def has_placeholder_values(table: pd.DataFrame) -> bool:
    """Return whether the values are all 0 or all equal, as in a table that `simulate` will fill."""
    return (len(table) > 1 and table["value"].nunique() == 1) or not table["value"].any()


def create_fiducial_cosmology() -> CosmologyBatch:
    """Return the flat ΛCDM cosmology that predicts the typical values."""
    return Theory(MODELS["lcdm"]).create_cosmology({"Omega_m": 0.3, "h": 0.68, "h_rd": 100.0})
