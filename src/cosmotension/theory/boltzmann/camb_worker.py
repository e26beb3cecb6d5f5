"""The worker process that runs CAMB. Its `inputs` are `messages.CambInputs`."""

from importlib import import_module
from typing import Any

import camb
import numpy as np
from camb import correlations
from scipy.interpolate import CubicSpline

protocol: Any = import_module(f"{__package__}.protocol" if __package__ else "protocol")

_K_MAX = 10.0  # 1/Mpc; P(k) is a power law beyond this
_POWER_REDSHIFT_COUNT = 16
_MAX_RATE_ERROR = 2e-4
_REFERENCE_AMPLITUDE = 2.1e-9


def compute_background(inputs: dict[str, Any], z: list[float]) -> dict[str, Any]:
    """Return H at `z` in 1/Mpc, ω_c, r_d in Mpc, θ* and the recombination redshifts."""
    results = camb.get_background(_create_parameters(inputs))
    derived = results.get_derived_params()
    return {
        "hubble_rate": results.h_of_z(np.array(z)),
        "omega_c": [inputs["cosmology"]["omch2"]],
        "r_d": [derived["rdrag"]],
        "theta_star": [derived["thetastar"] / 100],
        "redshifts": [derived["zdrag"], derived["zstar"]],
    }


def compute_spectra(inputs: dict[str, Any], l_max: int) -> dict[str, Any]:
    """Return σ8, and C_ℓ from ℓ = 0 to `l_max` of PP and of the lensed TT, TE and EE in μK²."""
    parameters = _create_parameters(inputs)
    parameters.set_for_lmax(l_max)
    parameters.WantTransfer, parameters.Want_cl_2D_array = True, False
    results = camb.get_results(parameters)
    _require_expansion_rate(results, inputs)
    tt, ee, _, te = results.get_lensed_scalar_cls(l_max, CMB_unit="muK", raw_cl=True).T
    potential = results.get_lens_potential_cls(l_max, raw_cl=True)[:, 0]
    return {"TT": tt, "TE": te, "EE": ee, "PP": potential, "sigma8": [results.get_sigma8_0()]}


def compute_power(
    inputs: dict[str, Any], sigma8: float, z: list[float], ell: list[float]
) -> dict[str, Any]:
    """
    Return the matter power spectrum for `inputs`, normalized to `sigma8`, and the lensing factors.

    The outputs are the logarithms, at each `z`, of D_M / z, of H, of σ8(z) / σ8, of the lensing
    potential's Laplacian over the density contrast, and of P((ℓ + ½) / D_M) at each of `ell`.
    Lengths are in Mpc.
    """
    parameters, redshifts = _create_parameters(inputs), np.array(z)
    nodes = np.linspace(0, np.sqrt(np.log1p(redshifts.max())), _POWER_REDSHIFT_COUNT)
    nodes = 0.5 * (nodes**2 + nodes * nodes[-1])  # of ln(1 + z), denser at late times
    parameters.WantCls = False
    parameters.set_matter_power(np.expm1(nodes)[::-1], _K_MAX, nonlinear=True, silent=True)
    results = camb.get_transfer_functions(parameters)
    _require_expansion_rate(results, inputs)
    results.Params.NonLinear = camb.model.NonLinear_none
    results.calc_power_spectra()
    sigma8_at_nodes = results.get_sigma8()[::-1]
    results.Params.InitPower.As *= (sigma8 / sigma8_at_nodes[0]) ** 2
    results.Params.NonLinear = camb.model.NonLinear_pk
    results.calc_power_spectra()
    k, _, power = results.get_nonlinear_matter_power_spectrum(hubble_units=False, k_hunit=False)

    ln_one_plus_z, distances = np.log1p(redshifts), results.angular_diameter_distance(redshifts)
    distances = distances * (1 + redshifts)
    ln_k = np.log((np.array(ell) + 0.5) / distances[:, None])
    ln_power = CubicSpline(nodes, np.log(power))(ln_one_plus_z)
    hubble_constant = results.h_of_z(0.0)
    return {
        "ln_power": np.hstack(
            [_interpolate_power(k, *row) for row in zip(ln_power, ln_k, strict=True)]
        ),
        "ln_distance": np.log(distances / redshifts),
        "ln_rate": np.log(results.h_of_z(redshifts)),
        "ln_growth": CubicSpline(nodes, np.log(sigma8_at_nodes / sigma8_at_nodes[0]))(
            ln_one_plus_z
        ),
        "ln_lensing": np.log(1.5 * parameters.omegam * hubble_constant**2) + ln_one_plus_z,
    }


def lens_spectra(unlensed: dict[str, str], l_max: int) -> dict[str, Any]:
    """Lens another solver's TT, EE, BB and TE with its PP. All are C_ℓ from ℓ = 0."""
    spectra = {name: protocol.decode_array(text) for name, text in unlensed.items()}
    ell = np.arange(len(spectra["PP"]))
    ell_factor = np.maximum(ell * (ell + 1.0), 1)
    d_ell = np.column_stack([spectra[name] * ell_factor for name in ("TT", "EE", "BB", "TE")])
    lensed = correlations.lensed_cls(
        d_ell / (2 * np.pi),
        spectra["PP"] * ell_factor**2 / (2 * np.pi),
        lmax_lensed=l_max,
        cache=False,
    )
    tt, ee, _, te = 2 * np.pi * lensed.T / ell_factor[: l_max + 1]
    return {"TT": tt, "TE": te, "EE": ee, "PP": spectra["PP"][: l_max + 1]}


def _create_parameters(inputs: dict[str, Any]) -> Any:
    """Convert `inputs` to a `camb.CAMBparams`."""
    parameters = camb.CAMBparams()
    parameters.DarkEnergy = camb.dark_energy.DarkEnergyPPF()
    dark_energy = parameters.DarkEnergy  # the assignment made a copy
    if table := inputs.get("w_table"):
        dark_energy.set_w_a_table(*(protocol.decode_array(table[key]) for key in ("a", "w")))
    # Beside a table, only the halo model reads these.
    dark_energy.w, dark_energy.wa = inputs["dark_energy"]["w"], inputs["dark_energy"]["wa"]
    parameters.set_cosmology(**inputs["cosmology"])
    # set_cosmology cools the neutrinos below the standard N_eff, which would put a kink there.
    neutrinos = inputs["neutrinos"]
    parameters.omnuh2, parameters.num_nu_massless = neutrinos["omega"], neutrinos["massless"]
    parameters.nu_mass_degeneracies = [neutrinos["massive"]]
    parameters.InitPower.set_params(**{"As": _REFERENCE_AMPLITUDE} | inputs["primordial"])
    parameters.NonLinearModel.set_params(**inputs["halo_model"])
    return parameters


def _require_expansion_rate(results: Any, inputs: dict[str, Any]) -> None:
    """Check that CAMB's integral of its spline of w(a) reproduces the expected H(z)."""
    if table := inputs.get("w_table"):
        z, expected = (protocol.decode_array(table[key]) for key in ("z", "hubble_rate"))
        error = np.abs(results.hubble_parameter(z.copy()) / expected - 1)
        if error.max() > _MAX_RATE_ERROR:
            raise ValueError(
                f"its table of w(a) gives an H(z) that is off by {error.max():.1e} at "
                f"z = {z[error.argmax()]:.3g}"
            )


def _interpolate_power(k: Any, ln_power: Any, ln_k: Any) -> Any:
    """Interpolate `ln_power` from `k` to `ln_k`; constant below `k`, a power law above `_K_MAX`."""
    spline, clipped_ln_k = CubicSpline(np.log(k), ln_power), ln_k.clip(np.log(k[0]), np.log(_K_MAX))
    slope = (spline(np.log(_K_MAX)) - spline(np.log(0.8 * _K_MAX))) / -np.log(0.8)
    return spline(clipped_ln_k) + slope * (ln_k - clipped_ln_k).clip(0)


if __name__ == "__main__":
    TASKS = {
        "background": compute_background,
        "spectra": compute_spectra,
        "power": compute_power,
        "lens": lens_spectra,
    }
    protocol.serve_requests(TASKS, camb.CAMBError)
