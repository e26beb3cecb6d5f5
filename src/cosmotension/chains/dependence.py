"""Tests of whether a column of samples is constant, or a function of other columns."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cosmotension.arrays import Array

_MAX_RESIDUAL_VARIANCE = 1e-3  # the fraction that a function of other columns leaves unexplained
_REGRESSION_ROW_COUNT = 2000


def is_varying(values: ArrayLike) -> bool:
    """Return whether `values` differ by more than the rounding in a chain file."""
    array: Array = np.asarray(values)
    return bool(np.ptp(array) > 1e-5 * np.abs(array).max())


def is_function_of(values: pd.Series, predictors: pd.DataFrame) -> bool:
    """Return whether a quadratic in `predictors` fits `values`, with or without logarithms.

    The standard relations, such as those of h_rd, S8 and ω_b, are linear in logarithms.
    """
    distinct = pd.concat([values, predictors], axis=1).drop_duplicates()
    rows = distinct.iloc[:: max(len(distinct) // _REGRESSION_ROW_COUNT, 1)].to_numpy()
    for use_logarithms in (True, False):
        response = standardize_columns(_take_logarithms(rows) if use_logarithms else rows)[:, 0]
        design = build_quadratic_design(rows[:, 1:], use_logarithms)
        residuals = response - design @ np.linalg.lstsq(design, response)[0]
        if np.var(residuals) < _MAX_RESIDUAL_VARIANCE:
            return True
    return False


def select_independent_parameters(names: Sequence[str], *tables: pd.DataFrame) -> list[str]:
    """Return `names` without each that is a function of earlier ones in all of `tables`."""
    selected: list[str] = []
    for name in names:
        if not (selected and all(is_function_of(table[name], table[selected]) for table in tables)):
            selected.append(name)
    return selected


def build_quadratic_design(columns: Array, use_logarithms: bool) -> Array:
    """Return a constant, the standardized `columns`, and their products if the rows suffice."""
    terms = list(standardize_columns(_take_logarithms(columns) if use_logarithms else columns).T)
    pairs = list(combinations_with_replacement(terms, 2))
    products = [a * b for a, b in pairs] if len(columns) > 5 * len(pairs) else []
    return np.column_stack([np.ones(len(columns)), *terms, *products])


def standardize_columns(columns: Array) -> Array:
    return (columns - columns.mean(axis=0)) / columns.std(axis=0)


def _take_logarithms(columns: Array) -> Array:
    """Replace each column that is positive throughout by its logarithm."""
    return np.where((columns > 0).all(axis=0), np.log(np.abs(columns) + 1e-300), columns)
