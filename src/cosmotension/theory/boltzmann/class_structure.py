"""
The CLASS worker for the growth of structure: the matter power spectrum for lensing, and σ8(z).

Like `class_worker`, it runs under Python 3.9 with only NumPy and `classy`.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

import numpy as np

class_worker: Any = import_module(f"{__package__}.class_worker" if __package__ else "class_worker")

_K_MAX, _K_EXTRAPOLATION = 5.0, 4.95  # 1/Mpc; P(k) is a power law beyond the second
_Z_MAX = 3.0  # at higher redshifts, the linear power scales as a²
_K_LENSING = 0.2  # 1/Mpc; the ratio of the potential to the density is evaluated here
_LINEAR_SETTINGS: dict[str, Any] = {"output": "mPk", "P_k_max_1/Mpc": 1.0, "A_s": 2.1e-9}
# CLASS would refuse these keys here, or take another range of k or z from them.
_IGNORED_KEYS = ("modes", "P_k_max_h/Mpc", "P_k_max_1/Mpc", "z_pk", "z_max_pk")
_NEGLIGIBLE_OMEGA = 1e-4
# Enough wavenumbers to normalize the amplitude to σ8.
_COARSE_SETTINGS = {
    "k_per_decade_for_bao": 25,
    "k_per_decade_for_pk": 6,
    "k_min_tau0": 10,
    "k_step_sub": 0.2,
}


def compute_growth(
    inputs: dict[str, Any], targets: dict[str, float], z: list[float]
) -> dict[str, Any]:
    """
    Return ln of the cold matter's σ8 at each `z`, over today's σ8 of all matter.

    `inputs` and `targets` are as in `class_worker.match_targets`.
    """
    inputs, _ = _match_targets(inputs, targets)
    with _run_linear(inputs | {"z_max_pk": max(z)}) as cosmology:
        sigma8 = [cosmology.sigma_cb(8 / inputs["h"], redshift) for redshift in z]
        return {"ln_growth": np.log(np.divide(sigma8, cosmology.sigma8()))}


def compute_power(
    inputs: dict[str, Any],
    targets: dict[str, float],
    sigma8: float,
    z: list[float],
    ell: list[float],
    standard_inputs: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """
    Return the outputs of `camb_worker.compute_power`, for this `sigma8`, `z` and `ell`.

    `inputs` and `targets` are as in `class_worker.match_targets`. HMcode's feedback counts only
    CLASS's `cdm` in haloes. With other cold matter, the power without feedback is therefore
    multiplied by the feedback's response in `standard_inputs`, which is the same point with all
    dark matter as `cdm`.
    """
    inputs, other_cold_matter = _match_targets(inputs, targets, check_halo_model=True)
    if other_cold_matter < _NEGLIGIBLE_OMEGA or "baryon" not in str(inputs.get("hmcode_version")):
        return _run_nonlinear(inputs, sigma8, z, ell)
    assert standard_inputs
    no_feedback = {"hmcode_version": "2020"}
    outputs = _run_nonlinear(inputs | no_feedback, sigma8, z, ell)
    outputs["ln_power"] += _run_nonlinear(standard_inputs, sigma8, z, ell)["ln_power"]
    outputs["ln_power"] -= _run_nonlinear(standard_inputs | no_feedback, sigma8, z, ell)["ln_power"]
    return outputs


def _run_nonlinear(
    inputs: dict[str, Any], sigma8: float, z: list[float], ell: list[float]
) -> dict[str, Any]:
    """Run CLASS on `inputs`, with the A_s that gives `sigma8`, for the grid of `z` and `ell`."""
    with _run_linear(_COARSE_SETTINGS | inputs) as cosmology:
        amplitude = _LINEAR_SETTINGS["A_s"] * (sigma8 / cosmology.sigma8()) ** 2
    settings = {"output": "mPk,mTk", "P_k_max_1/Mpc": _K_MAX, "z_max_pk": _Z_MAX, "A_s": amplitude}
    with class_worker.run_class(inputs | settings, drop_unread=True) as cosmology:
        z_nonlinear = 0.0 if class_worker.is_linear(inputs) else _find_max_nonlinear_z(cosmology)
        rows = [_extract_outputs(cosmology, redshift, np.array(ell), z_nonlinear) for redshift in z]
        outputs = {name: np.hstack([row[name] for row in rows]) for name in rows[0]}
        outputs["ln_power"] += 2 * np.log(sigma8 / cosmology.sigma8())  # a few parts in 10,000
        return outputs


def _extract_outputs(cosmology: Any, z: float, ell: Any, z_nonlinear: float) -> dict[str, Any]:
    """
    Return the outputs of `cosmology` at one redshift `z`, with P at each of `ell`.

    `z_nonlinear` is the highest redshift of the halo model, or 0 for the linear power.
    """
    clipped_z, h = min(z, _Z_MAX), cosmology.h()
    distance, growth_ratio = (1 + z) * cosmology.angular_distance(z), (1 + clipped_z) / (1 + z)
    k = (ell + 0.5) / distance
    # The last two wavenumbers give the slope of the extrapolation.
    clipped_k = np.append(
        k.clip(1e-4, _K_EXTRAPOLATION), [0.8 * _K_EXTRAPOLATION, _K_EXTRAPOLATION]
    )
    ln_power = _compute_ln_power(cosmology, clipped_k, clipped_z, False) + 2 * np.log(growth_ratio)
    if z_nonlinear:
        ln_power += _compute_ln_boost(cosmology, clipped_k, z, z_nonlinear)
    slope = (ln_power[-1] - ln_power[-2]) / np.log(clipped_k[-1] / clipped_k[-2])
    transfer = cosmology.get_transfer(clipped_z)
    wavenumbers = h * transfer["k (h/Mpc)"]
    lensing = -(wavenumbers**2) * (transfer["phi"] + transfer["psi"]) / (2 * transfer["d_m"])
    return {
        "ln_power": ln_power[:-2] + slope * np.log(k / clipped_k[:-2]).clip(0),
        "ln_distance": np.log(distance / z),
        "ln_rate": np.log(cosmology.Hubble(z)),
        "ln_growth": np.log(growth_ratio * cosmology.sigma(8 / h, clipped_z) / cosmology.sigma8()),
        "ln_lensing": np.log(np.interp(_K_LENSING, wavenumbers, lensing) / growth_ratio),
    }


def _find_max_nonlinear_z(cosmology: Any) -> float:
    """Find where CLASS silently drops HMcode, because the nonlinear scale exceeds its largest k."""
    z, k = np.expm1(np.linspace(0, np.log1p(_Z_MAX), 100)), np.array([_K_EXTRAPOLATION])
    boosts = np.hstack([_compute_ln_boost(cosmology, k, redshift, _Z_MAX) for redshift in z])
    linear_z = z[boosts < 0.05]
    # The factor avoids the ringing of CLASS's spline.
    z_nonlinear = 0.85 * (1 + linear_z[0]) - 1 if linear_z.size else _Z_MAX
    if z_nonlinear < 0.2:
        raise ValueError("the amplitude of fluctuations is too small for HMcode")
    return float(z_nonlinear)


def _compute_ln_boost(cosmology: Any, k: Any, z: float, z_nonlinear: float) -> Any:
    """Return ln(P / P_linear) of `cosmology` at `k` and `z`; a power of a beyond `z_nonlinear`."""
    if z <= z_nonlinear:
        return _compute_ln_power(cosmology, k, z, True) - _compute_ln_power(cosmology, k, z, False)
    at_limit, later = (
        _compute_ln_boost(cosmology, k, redshift, z_nonlinear)
        for redshift in (z_nonlinear, (1 + z_nonlinear) / 1.1 - 1)
    )
    exponent = np.log(np.abs(later / (at_limit + 1e-12)) + 1e-12) / np.log(1.1)
    return at_limit * ((1 + z_nonlinear) / (1 + z)) ** exponent.clip(1, 2.5)


def _compute_ln_power(cosmology: Any, k: Any, z: float, is_nonlinear: bool) -> Any:
    """Return ln P in Mpc³ of `cosmology` at `k` and `z`, with the halo model if `is_nonlinear`."""
    arguments = k, np.array([z], dtype=float), len(k), 1, int(is_nonlinear)
    if hasattr(cosmology, "get_pk_arrays"):  # from CLASS 3.4, which deprecates get_pk_array
        return np.log(cosmology.get_pk_arrays(*arguments)[0])
    return np.log(cosmology.get_pk_array(*arguments))


def _match_targets(
    inputs: dict[str, Any], targets: dict[str, float], check_halo_model: bool = False
) -> tuple[dict[str, Any], float]:
    """
    Return the `inputs` that apply here, matched to `targets`, and Ω of cold matter beside `cdm`.

    With `check_halo_model`, a model for which the halo model is invalid is refused.
    """
    inputs = {key: value for key, value in inputs.items() if key not in _IGNORED_KEYS}
    if not targets:
        return inputs, 0.0
    matching = class_worker.match_targets(inputs | _LINEAR_SETTINGS, targets, drop_unread=True)
    with matching as (cosmology, matched):
        if check_halo_model:
            class_worker.require_valid_halo_model(cosmology, inputs)
        adjusted = {key: matched[key] for key in ("omega_cdm", "N_ur") if key in matched}
        return inputs | adjusted, class_worker.measure_densities(cosmology)["other_cold_matter"]


def _run_linear(inputs: dict[str, Any]) -> Any:
    """Return the context manager of a run on `inputs` that ends with the linear power spectrum."""
    inputs = {key: value for key, value in inputs.items() if key != "non_linear"}
    return class_worker.run_class(inputs | _LINEAR_SETTINGS, "fourier", drop_unread=True)


if __name__ == "__main__":
    class_worker.serve_tasks(growth=compute_growth, power=compute_power)
