"""Order-of-magnitude checks of band powers against their declared spectrum, form and unit."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.readers.sacc_file import Window
from cosmotension.exceptions import InputError
from cosmotension.probes.cmb.bands import compute_form_factor

# Lensed ΛCDM from CAMB, smoothed over ±15% in ℓ: D_ℓ in μK², or [L(L+1)]² C_L / 2π for PP.
# TE, which changes sign, is its root mean square.
_ELL = (2, 10, 20, 60, 140, 220, 400, 700, 1000, 2000, 3000, 4000, 6400)
_ENVELOPES: dict[str, Any] = {
    "TT": (1000, 820, 910, 1600, 4100, 5600, 2000, 2100, 1400, 240, 33, 4.7, 0.5),
    "TE": (2.5, 1, 1.3, 2.7, 43, 33, 57, 90, 52, 13, 2.1, 0.24, 0.01),
    "EE": (0.03, 0.0034, 0.0055, 0.22, 1.1, 1.2, 19, 29, 28, 7.9, 1.2, 0.15, 0.008),
    "PP": 1e-8 * np.array((5, 11, 13, 13, 8, 5.2, 2.6, 1.2, 0.67, 0.22, 0.11, 0.067, 0.028)),
}
# The smallest and the largest accepted ratio to the envelope. TE passes through 0.
_RATIO_LIMITS = {
    "TT": (0.25, 4),
    "TE": (0.001, 10),
    "EE": (0.1, 10),
    "PP": (0.2, 5),
    "KK": (0.2, 5),
}
_T_CMB = 2.7255e6  # μK


def convert_weights(spectrum: str, form: str, ell: Array, weights: Array) -> Array:
    """Convert `weights` of `spectrum` in `form`, at `ell`, to weights of C_ℓ (of PP, for KK)."""
    if spectrum == "KK":
        return weights * (
            compute_form_factor("TT", form, ell) * compute_form_factor("PP", "kappa", ell)
        )
    return weights * compute_form_factor(spectrum, form, ell)


def check_band_scale(table: pd.DataFrame, windows: Sequence[Window], form: str, where: str) -> None:
    """Raise an InputError at `where`, with the likely cause, if an amplitude is impossible.

    `table` has `spectrum`, and `value` and `error` in `form`. `windows` has an item for each row.
    """
    if not table["value"].any():
        return  # placeholders, which `simulate` will replace
    for spectrum in table["spectrum"].unique():
        is_selected = (table["spectrum"] == spectrum).to_numpy()
        bands, band_windows = table[is_selected], list(compress(windows, is_selected))
        expected = _predict_envelope(spectrum, form, band_windows)
        if _is_plausible(spectrum, bands, expected):
            continue
        corrections = [
            advice
            for advice, alternative in _list_alternatives(spectrum, form, band_windows)
            if _is_plausible(spectrum, bands, alternative)
        ]
        unit = "without a factor such as 10⁷" if spectrum in ("PP", "KK") else "in μK²"
        advice = f"Give them {unit}, and check `spectrum`, `form` and the windows' normalisation."
        ratio = np.median(bands["value"].abs() / expected)
        raise InputError(
            f"{where}: its {spectrum} values are {ratio:.2g} times the real sky's {form} "
            f"through these windows. {' '.join(corrections) or advice}"
        )


def _list_alternatives(
    spectrum: str, form: str, windows: Sequence[Window]
) -> Iterator[tuple[str, Array]]:
    """Yield the advice for each common mistake, with the envelope that it would produce.

    `spectrum`, `form` and `windows` are as the user declared them.
    """
    other_form = "C_ell" if form == "D_ell" else "D_ell"
    advice = f"If they are {_format_band_power(spectrum, other_form)}, set `form: {other_form}`."
    yield advice, _predict_envelope(spectrum, other_form, windows)
    expected = _predict_envelope(spectrum, form, windows)
    sums = np.array([np.abs(weights).sum() for _, weights in windows])
    yield "If each window is meant to sum to 1, set `normalise_windows: true`.", expected / sums
    if spectrum in ("PP", "KK"):
        other = "KK" if spectrum == "PP" else "PP"
        advice = f"If they are {_format_band_power(other, form)}, their spectrum is {other}."
        yield advice, _predict_envelope(other, form, windows)
    else:
        yield (
            "They seem to be in K², or dimensionless. Give them in μK².",
            expected / (1e6 * _T_CMB),
        )


def _format_band_power(spectrum: str, form: str) -> str:
    """Return the formula of `spectrum` in `form`, as text."""
    c_ell = {"PP": "C_L^φφ", "KK": "C_L^κκ"}.get(spectrum, "C_ℓ")
    modes = {"PP": "[L(L+1)]²", "KK": "L(L+1)"}.get(spectrum, "ℓ(ℓ+1)")
    return c_ell if form == "C_ell" else f"{modes} {c_ell} / 2π"


def _predict_envelope(spectrum: str, form: str, windows: Sequence[Window]) -> Array:
    """Return the typical absolute value of `spectrum` in `form` through each of `windows`."""
    source = spectrum.replace("KK", "PP")

    def predict_band(ell: Array, weights: Array) -> float:
        d_ell = np.exp(np.interp(np.log(ell), np.log(_ELL), np.log(_ENVELOPES[source])))
        c_ell = d_ell / compute_form_factor(source, "D_ell", ell)
        return abs(convert_weights(spectrum, form, ell, weights) @ c_ell)

    return np.array([predict_band(*window) for window in windows])


def _is_plausible(spectrum: str, bands: pd.DataFrame, expected: Array) -> bool:
    """Return whether `bands` of `spectrum` have a total (S/N)² near that of `expected`."""
    error = bands["error"].to_numpy()
    observed, predicted = (np.square(values / error).sum() for values in (bands["value"], expected))
    noise_margin = 4 * len(bands) + 12
    low, high = _RATIO_LIMITS[spectrum]
    return bool(low**2 * predicted - noise_margin <= observed <= high**2 * predicted + noise_margin)
