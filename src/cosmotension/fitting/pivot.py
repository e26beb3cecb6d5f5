"""The pivot of w(a) = w0 + wa (1 - a): the scale factor at which a posterior measures w best."""

import pandas as pd

from cosmotension.parameters import PIVOT_SYMBOLS


def compute_pivot(samples: pd.DataFrame) -> float | None:
    """Return 1 - a = -Cov(w0, wa) / Var(wa), or None if `samples` have no pivot at any a > 0."""
    if not {"w0", "wa"} <= set(samples) or set(PIVOT_SYMBOLS) & set(samples):
        return None
    pivot = float(-samples["w0"].cov(samples["wa"]) / samples["wa"].var())
    return pivot if pivot < 1 else None


def add_w_pivot(points: pd.DataFrame, pivot: float | None) -> pd.DataFrame:
    """Return `points` with the column `w_pivot`, which is w at 1 - a = `pivot`, if there is one."""
    return points if pivot is None else points.assign(w_pivot=points["w0"] + pivot * points["wa"])
