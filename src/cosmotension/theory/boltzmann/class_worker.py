"""
The worker process that runs CLASS for the background and the CMB spectra.

It may run in a user's interpreter: Python 3.9 or later, with only NumPy and `classy`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import count
from typing import Any

import numpy as np

protocol: Any = import_module(f"{__package__}.protocol" if __package__ else "protocol")

_PRIMORDIAL_DEFAULTS = {"A_s": 2.1e-9, "n_s": 0.965}
_UNREAD_PATTERN = re.compile(r"did not read input parameter\(s\): (.*)")
_PHOTONS_PER_NEUTRINO = 8 / 7 * (11 / 4) ** (4 / 3)  # the ratio of their densities
_Z_NUCLEOSYNTHESIS = 1e9
_TOLERANCES = {"Omega_m": 3e-6, "N_eff": 1e-3, "h": 1e-6, "omega_b": 1e-7, "Omega_k": 3e-6}
_MAX_MATCHING_ITERATIONS = 8
_MAX_MISCOUNTED_MATTER = 0.01  # of Ω_m
_MAX_WARM_PRESSURE = 1.2e-9  # p / ρ today of a neutrino of 10 eV, from which CLASS warns


@contextmanager
def run_class(
    inputs: dict[str, Any], last_module: str = "lensing", drop_unread: bool = False
) -> Iterator[Any]:
    """
    Yield a `classy.Class` computed on `inputs` up to `last_module`, and always free its memory.

    `drop_unread` omits the inputs that apply only to other outputs. The background's run reads
    every input, so a misspelled one is still an error.
    """
    import classy

    cosmology, inputs = classy.Class(), _fill_primordial_spectrum(inputs)
    try:
        try:
            cosmology.set(inputs)
            cosmology.compute([last_module])
        except classy.CosmoError as error:
            unread = _UNREAD_PATTERN.search(str(error))
            if not (drop_unread and unread):
                raise
            names = {name.strip() for name in unread[1].split(",")}
            cosmology.struct_cleanup()
            cosmology = classy.Class()
            cosmology.set({key: value for key, value in inputs.items() if key not in names})
            cosmology.compute([last_module])
        yield cosmology
    finally:
        cosmology.struct_cleanup()


def compute_background(
    inputs: dict[str, Any], z: list[float], targets: dict[str, float]
) -> dict[str, Any]:
    """
    Return H at `z` in 1/Mpc, ω_c, N_eff, r_d in Mpc, θ* and the recombination redshifts.

    `inputs` and `targets` are as in `match_targets`.
    """
    # CLASS would count reionization's optical depth towards z_star; CAMB's θ* does not.
    inputs = {name: value for name, value in inputs.items() if "reio" not in name}
    inputs["reio_parametrization"] = "reio_none"
    with match_targets(inputs, targets) as (cosmology, inputs):
        derived = cosmology.get_current_derived_parameters(["z_d", "z_star", "rs_star", "ra_star"])
        outputs = {
            "hubble_rate": [cosmology.Hubble(redshift) for redshift in z],
            "omega_c": [inputs["omega_cdm"]],
            "r_d": [cosmology.rs_drag()],
            "theta_star": [derived["rs_star"] / derived["ra_star"]],
            "redshifts": [derived["z_d"], derived["z_star"]],
        }
        if targets:
            densities = measure_densities(cosmology)
            outputs |= {name: [densities[name]] for name in ("total_N_eff", "bbn_N_eff")}
        return outputs


def compute_spectra(
    inputs: dict[str, Any], derived: list[str], targets: dict[str, float]
) -> dict[str, Any]:
    """Match `inputs` to `targets`, and return `extract_spectra` with the parameters `derived`."""
    with match_targets(inputs, targets) as (cosmology, inputs):
        if targets:
            require_valid_halo_model(cosmology, inputs)
        inputs = {**_compute_multipole_steps(cosmology), **inputs}
    with run_class(inputs) as cosmology:
        return extract_spectra(cosmology, inputs["l_max_scalars"], derived)


def compute_unlensed_spectra(inputs: dict[str, Any], targets: dict[str, float]) -> dict[str, Any]:
    """Return unlensed TT, EE, BB and TE in μK², and PP, each as C_ℓ from ℓ = 0."""
    with match_targets(inputs, targets) as (_, inputs):
        pass
    with run_class(inputs, "harmonic") as cosmology:
        c_ell, unit = cosmology.raw_cl(), (1e6 * cosmology.T_cmb()) ** 2
    spectra = {name: unit * c_ell[name.lower()] for name in ("TT", "EE", "BB", "TE")}
    return spectra | {"PP": c_ell["pp"]}


def extract_spectra(cosmology: Any, l_max: int, derived: list[str]) -> dict[str, Any]:
    """
    Return the lensed spectra of a computed `cosmology`, and its parameters `derived`.

    TT, TE and EE are in μK². They and PP are C_ℓ from ℓ = 0 to `l_max`.
    """
    c_ell, unit = cosmology.lensed_cl(l_max), (1e6 * cosmology.T_cmb()) ** 2
    outputs = {
        name: c_ell[name.lower()] * (1 if name == "PP" else unit) for name in protocol.SPECTRA
    }
    derived_values = cosmology.get_current_derived_parameters(derived)
    return {**outputs, **{name: np.array([value]) for name, value in derived_values.items()}}


@contextmanager
def match_targets(
    inputs: dict[str, Any], targets: dict[str, float], drop_unread: bool = False
) -> Iterator[Any]:
    """
    Yield a run up to the thermodynamics, and its inputs, whose Ω_m and N_eff equal `targets`.

    ω_cdm and N_ur of `inputs` are adjusted to allow for any species that the model adds. Other
    targets are only checked. `drop_unread` is as in `run_class`.
    """
    for _ in range(_MAX_MATCHING_ITERATIONS):
        with run_class(inputs, "thermodynamics", drop_unread) as cosmology:
            measured = measure_densities(cosmology) if targets else {}
            excess = {name: measured[name] - value for name, value in targets.items()}
            excess = {name: x for name, x in excess.items() if abs(x) > _TOLERANCES[name]}
            if not excess and not _has_lost_reionization(cosmology, inputs):
                yield cosmology, inputs
                return
        overridden = sorted(set(excess) - {"Omega_m", "N_eff"})
        if overridden:
            name = overridden[0]
            raise protocol.ModelError(
                f"CLASS ran with {name} = {measured[name]:.6g} in place of {targets[name]:.6g}. "
                "Remove the setting that overrides it."
            )
        inputs = dict(inputs)
        # With no excess, reionization was lost: a tiny change of ω_cdm restores it.
        inputs["omega_cdm"] -= excess.get("Omega_m", 0 if excess else 1e-8) * inputs["h"] ** 2
        if "N_eff" in excess:
            inputs["N_ur"] -= excess["N_eff"]
    raise ValueError(f"no omega_cdm and N_ur give {', '.join(excess) or 'tau'} as requested")


def measure_densities(cosmology: Any) -> dict[str, float]:
    """
    Read the densities from CLASS's background table.

    `N_eff` counts the neutrinos, and `total_N_eff` any dark radiation too. `bbn_N_eff` is all
    density but the photons' during nucleosynthesis, in the same unit. `Omega_m` leaves out the
    ρ - 3p of a scalar field, `field_as_matter`, which CLASS's Omega_m() may include.
    """
    table = cosmology.get_background()
    columns = {name[3:]: column for name, column in table.items() if name.startswith("(.)")}
    ncdm = [name[4:] for name in columns if name.startswith("rho_ncdm")]

    def sum_columns(names: list[str], row: int) -> float:
        return float(sum(columns[name][row] for name in names if name in columns))

    def sum_matter_fractions(species: list[str]) -> float:
        density = sum_columns(["rho_" + name for name in species], -1)
        pressure = sum_columns(["p_" + name for name in species], -1)
        return (density - 3 * pressure) / columns["rho_crit"][-1]

    def compute_n_eff(species: list[str], row: int) -> float:
        density = sum_columns(["rho_" + name for name in species], row)
        return _PHOTONS_PER_NEUTRINO * density / columns["rho_g"][row]

    matter, field = (
        sum_matter_fractions(["b", "cdm", "idm", "dcdm", *ncdm]),
        sum_matter_fractions(["scf"]),
    )
    surplus = cosmology.Omega_m() - matter
    field = field if abs(surplus - field) < abs(surplus) else 0.0
    warm = [
        name
        for name in ncdm
        if columns["p_" + name][-1] < _MAX_WARM_PRESSURE * columns["rho_" + name][-1]
    ]
    bbn_row = int(np.abs(table["z"] - _Z_NUCLEOSYNTHESIS).argmin())
    return {
        "h": cosmology.h(),
        "omega_b": cosmology.omega_b(),
        "Omega_k": cosmology.Omega0_k(),
        "Omega_m": cosmology.Omega_m() - field,
        "field_as_matter": field,
        "warm_matter": sum_matter_fractions(warm),
        "other_cold_matter": cosmology.Omega_m()
        - field
        - sum_matter_fractions(["b", "cdm", *ncdm]),
        "N_eff": compute_n_eff(["ur", *ncdm], 0),
        "total_N_eff": compute_n_eff(["ur", "idr", *ncdm], 0),
        "bbn_N_eff": compute_n_eff(["tot"], bbn_row) - _PHOTONS_PER_NEUTRINO,
    }


def require_valid_halo_model(cosmology: Any, inputs: dict[str, Any]) -> None:
    """Refuse a scalar field, whose ρ - 3p the halo models count in Ω_m, and warm dark matter."""
    densities = measure_densities(cosmology)
    for name, problem, alternative in (
        ("field_as_matter", "a scalar field as matter", "Use a `dark_energy` function, or set"),
        ("warm_matter", "warm dark matter as neutrinos, which do not cluster", "Set"),
    ):
        is_large = abs(densities[name]) > _MAX_MISCOUNTED_MATTER * densities["Omega_m"]
        if is_large and not is_linear(inputs):
            raise protocol.ModelError(
                f"CLASS's halo models would count {problem} (Omega = {densities[name]:.2f}). "
                f"{alternative} `non_linear: none` under `class_settings` for the linear power."
            )


def is_linear(inputs: dict[str, Any]) -> bool:
    """Return whether `inputs` select no halo model."""
    return str(inputs.get("non_linear", "none")).startswith("no")


def _fill_primordial_spectrum(inputs: dict[str, Any]) -> dict[str, Any]:
    """Move A_s and n_s from `inputs` into the settings that hold "{A_s}" and "{n_s}", if any."""
    inputs = dict(inputs)
    for name, default in _PRIMORDIAL_DEFAULTS.items():
        placeholder = "{" + name + "}"
        keys = [key for key, value in inputs.items() if placeholder in str(value)]
        if keys:
            text = repr(float(inputs.pop(name, default)))
            inputs.update({key: inputs[key].replace(placeholder, text) for key in keys})
    return inputs


def _has_lost_reionization(cosmology: Any, inputs: dict[str, Any]) -> bool:
    """Detect that CLASS's search for z_reio silently stayed at 0, as in about one run in 300."""
    if float(inputs.get("tau_reio", 0)) < 0.005:
        return False
    return bool(cosmology.get_current_derived_parameters(["z_reio"])["z_reio"] == 0)


def _compute_multipole_steps(cosmology: Any) -> dict[str, Any]:
    """
    Return the settings that give every run the same grid of multipoles.

    CLASS scales its steps by a ratio of distances and truncates them to integers. In a flat
    universe that ratio is 1 up to rounding, so the grid, and with it the spectra, would jump
    at random by a whitened χ² of 0.04: far more than the emulator's own error.
    """
    derived = cosmology.get_current_derived_parameters(["ra_rec", "conformal_age", "tau_rec"])
    ratio = derived["ra_rec"] / (derived["conformal_age"] - derived["tau_rec"])
    linear_step = next(step for step in count(1) if step * ratio >= 40)
    return {"l_logstep": 1.1201 ** (1 / ratio), "l_linstep": linear_step}


def serve_tasks(**tasks: Callable[..., dict[str, Any]]) -> None:
    """Answer requests for `tasks`, treating CLASS's errors as failures of one run."""
    import classy

    protocol.serve_requests(tasks, classy.CosmoError)


if __name__ == "__main__":
    serve_tasks(
        background=compute_background, spectra=compute_spectra, unlensed=compute_unlensed_spectra
    )
