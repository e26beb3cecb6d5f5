"""Labels and validation of the points of a two-point file."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.readers.sacc_file import Window
from cosmotension.exceptions import InputError
from cosmotension.probes.two_point.theta_edges import THETA_RANGE

_SCALE_COLUMNS = {"xip": "theta", "xim": "theta", "cosebis": "mode", "cl_ee": "ell"}
_SCALE_RANGES = {"theta": THETA_RANGE, "mode": (1, 20), "ell": (2, 50_000)}
_SCALE_HINTS = {
    "theta": "That is in arcminutes. If the file's unit is wrong, set `theta_unit`. Or remove",
    "mode": "Modes are integers that count from 1. Remove",
    "ell": "Remove",
}
_NAME_FORMATS = {
    "xip": "ξ+ {} θ={:.3g}′",
    "xim": "ξ− {} θ={:.3g}′",
    "cosebis": "E{1:.0f} {0}",
    "cl_ee": "EE {} ℓ={:.0f}",
}
# Over ten times what any survey measures of ξ±, of E_n in rad², and of ℓ² C_ℓ / 2π.
_MAX_AMPLITUDES = {"xip": 1e-2, "xim": 1e-2, "cosebis": 1e-4, "cl_ee": 3e-3}
_EXPECTED_VALUES = {
    "xip": "ξ₊ itself, without a factor such as θ or 10⁴",
    "xim": "ξ₋ itself, without a factor such as θ or 10⁴",
    "cosebis": "E_n in rad², not in arcmin²",
    "cl_ee": "C_ℓ itself, not ℓ C_ℓ or ℓ(ℓ+1) C_ℓ / 2π",
}
_WINDOW_SUM_RANGE = (0.5, 1.5)  # mode coupling moves real sums by several per cent
_DUPLICATE_TOLERANCE = 1e-3  # of an error, and of a correlation coefficient


def label_points(table: pd.DataFrame, where: str) -> pd.DataFrame:
    """Add each point's `name` and `pair`, and its scale again as `theta`, `mode` or `ell`."""
    bins = np.sort(table[["bin1", "bin2"]].to_numpy(), axis=1)
    table = table.assign(
        bin1=bins[:, 0], bin2=bins[:, 1], pair=[f"{bin1}–{bin2}" for bin1, bin2 in bins]
    )
    for column in _SCALE_RANGES:
        table[column] = table["scale"].where(table["statistic"].map(_SCALE_COLUMNS) == column)
    table["name"] = [
        _NAME_FORMATS[statistic].format(pair, scale)
        for statistic, pair, scale in table[["statistic", "pair", "scale"]].to_numpy()
    ]
    if (is_invalid := ~np.isfinite(table[["value", "scale"]]).all(axis=1)).any():
        name = table["name"][is_invalid].iloc[0]
        raise InputError(f"{where}: the value or the scale of {name} is not a number.")
    return table


def check_scales(points: pd.DataFrame, where: str) -> None:
    """Refuse `points` at an angle, mode or multipole that the theory does not cover."""
    for column, (low, high) in _SCALE_RANGES.items():
        scales = points[column].dropna()
        is_valid = scales.between(low, high) & ((scales % 1 == 0) | (column != "mode"))
        if not is_valid.all():
            raise InputError(
                f"{where}: {column} is {scales[~is_valid].iloc[0]:.3g}, and must lie from {low} to "
                f"{high}. {_SCALE_HINTS[column]} such points with `scale_cuts`."
            )


def find_duplicate_points(
    table: pd.DataFrame, covariance: Array, is_selected: Array, where: str
) -> Array:
    """Return the mask of `is_selected` rows of `table` that repeat another, as 2–1 does 1–2.

    Two rows that `covariance` correlates fully, but that differ, raise an error at `where`.
    """
    is_duplicate, values = np.zeros(len(table), bool), table["value"].to_numpy()
    for rows in table[is_selected].groupby(["statistic", "pair", "scale"]).groups.values():
        first, *others = rows
        for row in others:
            scale = np.sqrt(np.abs(covariance[first, first] * covariance[row, row]))
            if abs(values[row] - values[first]) <= _DUPLICATE_TOLERANCE * np.sqrt(scale):
                is_duplicate[row] = True
            elif covariance[first, row] > (1 - _DUPLICATE_TOLERANCE) * scale:
                raise InputError(
                    f"{where}: it has {table['name'][row]} twice, fully correlated but with the "
                    f"values {values[first]:.4g} and {values[row]:.4g}. Remove one from the file."
                )
    return is_duplicate


def normalize_windows(
    points: pd.DataFrame, windows: Mapping[int, Window], normalize: bool | None, where: str
) -> dict[int, Window]:
    """Return the `windows` of `points`, divided by their sums if `normalize` is true.

    If `normalize` is None, a sum far from 1 raises an error that starts with `where`.
    """
    normalized_windows = {}
    for row in points.index.intersection(list(windows)):
        ell, weights = windows[row]
        total, (low, high) = weights.sum(), _WINDOW_SUM_RANGE
        if total <= 0 or (normalize is None and not low <= total <= high):
            advice = (
                "If a band is the weighted mean of C_ℓ, set `normalise_windows: true`. If it is "
                "the weighted sum, set `normalise_windows: false`."
            )
            raise InputError(
                f"{where}: the window of {points['name'][row]} sums to {total:.3g}, not to 1. "
                f"{advice if total > 0 else 'Remove the point with `scale_cuts`.'}"
            )
        normalized_windows[row] = ell, weights / total if normalize else weights
    return normalized_windows


def check_amplitudes(
    points: pd.DataFrame, variances: Array, windows: Mapping[int, Window], where: str
) -> None:
    """Refuse `points` whose values or `variances` are far above those of any cosmic shear.

    A C_ℓ is divided by the sum of its item in `windows`. Errors start with `where`.
    """
    if (variances <= 0).any():
        name = points["name"].iloc[(variances <= 0).argmax()]
        raise InputError(
            f"{where}: the variance of {name} is not positive. Correct the covariance, or remove "
            "the point with `scale_cuts`."
        )
    window_sums = [windows[row][1].sum() if row in windows else 1 for row in points.index]
    factors = (points["ell"] ** 2 / (2 * np.pi) / window_sums).fillna(1)
    for label, magnitudes in (("values", points["value"].abs()), ("errors", np.sqrt(variances))):
        for statistic, amplitude in (
            (factors * magnitudes).groupby(points["statistic"]).median().items()
        ):
            if amplitude > _MAX_AMPLITUDES[str(statistic)]:
                advice = f"Give {_EXPECTED_VALUES[str(statistic)]}."
                if label == "errors":
                    advice = "Give the covariance in the units of the values, and not its inverse."
                raise InputError(
                    f"{where}: its {label} of {statistic} are far too large for cosmic shear. "
                    f"{advice}"
                )
