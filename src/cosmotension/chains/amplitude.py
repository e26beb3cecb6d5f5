"""Detection of a sampled column that is the primordial amplitude under an unknown name."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.chains.dependence import build_quadratic_design, is_varying
from cosmotension.chains.formats.raw_chain import Quantity

_SLOPE_TOLERANCE = 0.02
_MAX_RELATIVE_SCATTER = 0.1  # about the relation, over the column's effect on ln σ8²
_MIN_ROWS_PER_TERM = 5


def find_amplitude_column(
    inputs: pd.DataFrame,
    rows: Array,
    quantities: Mapping[str, Quantity],
    candidates: Collection[str],
) -> str | None:
    """Return the one of `candidates` that is the run's amplitude, or None.

    `inputs` has the sampled cosmological columns, and `rows` indexes an equally weighted sample of
    them. The mapped `quantities` must include a derived σ8 or S8, and no sampled amplitude. With
    the other inputs fixed, σ8² must then be proportional to exp(x), 10ˣ, x or x² of a candidate x.
    """
    amplitudes = [quantities[name] for name in ("sigma8", "S8", "ln10As") if name in quantities]
    derived = quantities.get("sigma8", quantities.get("S8"))
    if derived is None or not is_varying(derived.values) or (derived.values[rows] <= 0).any():
        return None
    varying = [amplitude for amplitude in amplitudes if is_varying(amplitude.values)]
    if any(amplitude.columns[0] in inputs for amplitude in varying):
        return None
    table, ln_power = inputs.iloc[rows], 2 * np.log(derived.values[rows])
    for column in candidates:
        x, other_inputs = table[column].to_numpy(), table.drop(columns=column).to_numpy()
        design = build_quadratic_design(other_inputs, use_logarithms=True)
        if len(np.unique(x)) <= _MIN_ROWS_PER_TERM * design.shape[1]:
            continue
        predictors = [x, np.log(10) * x]
        if (x > 0).all():
            predictors += [np.log(x), 2 * np.log(x)]
        if any(_has_unit_slope(ln_power, predictor, design) for predictor in predictors):
            return column
    return None


def _has_unit_slope(response: Array, predictor: Array, design: Array) -> bool:
    """Return whether `response` is `predictor` plus a combination of the columns of `design`."""
    y, x = (v - design @ np.linalg.lstsq(design, v)[0] for v in (response, predictor))
    slope_error, scatter = abs(x @ y / (x @ x) - 1), np.std(y - x)
    return bool(slope_error < _SLOPE_TOLERANCE and scatter < _MAX_RELATIVE_SCATTER * x.std())
