"""The window function of each shear statistic: weights of the E-mode spectrum at `MULTIPOLES`."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import scipy  # `scipy.interpolate` loads on first use, which saves other jobs 0.3 s
from numpy.polynomial import legendre
from scipy import special

from cosmotension.arrays import Array
from cosmotension.data.readers.sacc_file import Window
from cosmotension.theory.power_grid import MULTIPOLES

_ARCMINUTE = np.pi / 180 / 60
_ELL = np.arange(2, MULTIPOLES[-1])
_COSEBIS_NODE_COUNT = 160


def compute_point_windows(
    points: pd.DataFrame, band_windows: Mapping[int, Window], cosebis_range: Sequence[float] | None
) -> Array:
    """Return the window functions of `points`, of shape (points, `MULTIPOLES`).

    band_windows: The windows of C_ℓ, by row. A C_ℓ without one is predicted at its multipole.
    cosebis_range: The COSEBIs' angles in arcminutes, if there are any.
    """
    mode_count = int(points["mode"].fillna(0).max())
    cosebis_windows: Array = np.empty((0, 0))
    if mode_count and cosebis_range:
        cosebis_windows = compute_cosebis_windows(mode_count, *cosebis_range)
    get_correlation_window = cache(compute_correlation_window)

    def compute_window(point: Any) -> Array:
        if point.statistic == "cosebis":
            return cosebis_windows[int(point.scale) - 1]
        if point.statistic != "cl_ee":
            return get_correlation_window(point.statistic, point.low, point.high)
        ell, weights = band_windows.get(point.Index, (np.array([point.scale]), np.ones(1)))
        is_on_grid = (ell >= 2) & (ell <= MULTIPOLES[-1])
        return compute_band_window(ell[is_on_grid], weights[is_on_grid])

    return np.array([compute_window(point) for point in points.itertuples()])


def compute_correlation_window(statistic: str, low: float, high: float) -> Array:
    """Return the window of ξ₊ or ξ₋, for the `statistic` "xip" or "xim".

    It is averaged over the area between `low` and `high`, in arcminutes, which may be equal. On the
    sphere, Wigner's d is a Bessel function times √(θ / sin θ), with a wavenumber just below ℓ + ½.
    """
    wavenumber = np.sqrt((_ELL + 0.5) ** 2 + 1 / 12 - (4 if statistic == "xip" else 4 / 3))
    theta = _ARCMINUTE * (low + high) / 2
    if low == high:
        kernel = _evaluate_bessel(statistic, wavenumber * theta)
    else:
        inner, outer = (wavenumber * _ARCMINUTE * angle for angle in (low, high))
        area = (outer**2 - inner**2) / 2
        kernel = (_integrate_bessel(statistic, outer) - _integrate_bessel(statistic, inner)) / area
    return _sum_over_multipoles(kernel) * np.sqrt(theta / np.sin(theta))


def compute_cosebis_windows(mode_count: int, low: float, high: float) -> Array:
    """Return a window for each of `mode_count` logarithmic E-modes, E_n = ∫ θ T_n ξ₊ dθ.

    θ runs from `low` to `high` arcminutes. T_n is a polynomial of degree n + 1 in ln θ with a mean
    square of 1, orthogonal to θ, θ³ and the lower modes (Schneider, Eifler & Krause 2010,
    arXiv:1002.2136).
    """
    x, weights = legendre.leggauss(_COSEBIS_NODE_COUNT)
    theta = _ARCMINUTE * low * (high / low) ** ((x + 1) / 2)
    weights = weights * theta * np.log(high / low) / 2  # of dθ
    polynomials, functions = legendre.legvander(x, mode_count + 1), [theta, theta**3]
    for degree in range(2, mode_count + 2):
        basis = polynomials[:, : degree + 1]
        overlaps = (np.array(functions) * weights) @ basis
        overlaps /= np.linalg.norm(overlaps, axis=1, keepdims=True)
        t_n = basis @ np.append(np.linalg.solve(overlaps[:, :-1], -overlaps[:, -1]), 1)
        functions.append(t_n / np.sqrt(weights @ t_n**2 / weights.sum()))
    xi_plus = np.array([_sum_over_multipoles(special.j0((_ELL + 0.5) * angle)) for angle in theta])
    return (np.array(functions[2:]) * weights * theta) @ xi_plus


def compute_band_window(ell: Array, weights: Array) -> Array:
    """Return the window of the sum of `weights` times C_ℓ at the multipoles `ell`."""
    return weights @ _build_interpolation_matrix(ell)


def _evaluate_bessel(statistic: str, x: Array) -> Array:
    """Return J₀(x) for ξ₊, or J₄(x) for ξ₋."""
    return special.j0(x) if statistic == "xip" else special.jv(4, x)


def _integrate_bessel(statistic: str, x: Array) -> Array:
    """Return the antiderivative of x J(x), with J as in `_evaluate_bessel`."""
    if statistic == "xip":
        return x * special.j1(x)
    return (x - 24 / x) * special.j1(x) + 8 * special.j0(x)


def _sum_over_multipoles(kernel: Array) -> Array:
    """Return the window of Σ (2ℓ + 1) C_ℓ `kernel` / 4π, for a `kernel` at every ℓ of `_ELL`."""
    return kernel @ _build_summation_matrix()


@cache
def _build_summation_matrix() -> Array:
    """Return the map to (2ℓ + 1) C_ℓ / 4π at every ℓ. Its upper half is tapered against ringing."""
    taper = np.cos(np.pi * (_ELL / _ELL[-1] - 0.5).clip(0)) ** 2
    return (taper * (2 * _ELL + 1) / (4 * np.pi))[:, None] * _build_interpolation_matrix(_ELL)


def _build_interpolation_matrix(ell: Array) -> Array:
    """Return the map from the Limber integrals at `MULTIPOLES` to C_ℓ at `ell`.

    It is a cubic spline of ℓ C_ℓ in ln ℓ, times the prefactor of a spin-2 field.
    """
    grid = MULTIPOLES + 0.5
    spin_factor = (ell + 2) * (ell + 1) * ell * (ell - 1) / (ell + 0.5) ** 4
    spline = scipy.interpolate.CubicSpline(np.log(grid), np.diag(grid))(np.log(ell + 0.5))
    return (spin_factor / (ell + 0.5))[:, None] * spline
