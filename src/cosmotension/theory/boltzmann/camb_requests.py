"""CAMB's input at each point of a batch."""

import math
from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.parameters import DARK_ENERGY_PARAMETERS
from cosmotension.theory import radiation
from cosmotension.theory.boltzmann.messages import CambInputs, SolverRequest, TaskArguments
from cosmotension.theory.boltzmann.processes import WorkerSpec
from cosmotension.theory.boltzmann.protocol import encode_array
from cosmotension.theory.boltzmann.runner import RunResult, round_input, split_into_points
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.dark_energy.equation_of_state import (
    SCALE_FACTORS,
    find_smoothed_redshifts,
    fit_w0_wa,
    tabulate_w,
)
from cosmotension.theory.theory import Theory

CAMB_WORKER = WorkerSpec("camb", "camb_worker.py")
_HALOFIT_VERSIONS = {
    "hmcode": "mead2020",
    "hmcode_feedback": "mead2020_feedback",
    "halofit": "takahashi",
}
_VALIDATION_REDSHIFTS = np.geomspace(0.013, 3000, 40)
_INPUT_QUANTITIES = (
    *("H0", "omega_b", "omega_dark", "Omega_k", "N_eff", "w0", "wa"),
    *("ln10As", "n_s", "alpha_s", "tau", "log10_T_AGN"),
)


def build_camb_requests(
    task: str,
    cosmology: CosmologyBatch,
    default_halo_model: str = "hmcode",
    **arguments: Unpack[TaskArguments],
) -> list[SolverRequest | TheoryError]:
    """
    Build the request for a `task` of `camb_worker`, with `arguments`, at each point of `cosmology`.

    A point that CAMB cannot take gets an error instead. `default_halo_model` applies unless the
    model sets `nonlinear`.
    """
    species_count, _ = cosmology.neutrinos
    dilution = radiation.compute_neutrino_dilution(cosmology["N_eff"], species_count)
    columns = {name: cosmology[name] for name in _INPUT_QUANTITIES if cosmology.has_value(name)}
    columns["omega_nu"] = cosmology.compute_neutrino_density(1.0)
    columns["massive_n_eff"] = species_count * dilution * radiation.N_EFF_PER_MASSIVE_SPECIES
    if cosmology.model.dark_energy:
        columns.update(zip(DARK_ENERGY_PARAMETERS, np.hsplit(fit_w0_wa(cosmology), 2), strict=True))
    points = split_into_points(columns, cosmology.size)
    halofit_version = _HALOFIT_VERSIONS[cosmology.model.nonlinear or default_halo_model]
    requests: list[SolverRequest | TheoryError] = []
    for point, w_table in zip(points, _list_w_tables(cosmology), strict=True):
        if isinstance(w_table, TheoryError):
            requests.append(w_table)
        elif not point["omega_dark"] >= 0:
            requests.append(TheoryError(f"omega_c is negative, at {point['omega_dark']:.3g}."))
        else:
            inputs = _compose_inputs(point, species_count, halofit_version)
            if w_table:
                inputs["w_table"] = w_table
            requests.append(SolverRequest(task=task, inputs=inputs, **arguments))
    return requests


def run_camb_requests(
    requests: Sequence[SolverRequest | TheoryError], theory: Theory
) -> list[RunResult]:
    """Run `requests` in CAMB's worker, with the cache and the worker count of `theory`."""
    return theory.solver.run(requests, CAMB_WORKER)


def _compose_inputs(
    point: Mapping[str, float], species_count: int, halofit_version: str
) -> CambInputs:
    """Compose the input at `point`, for `species_count` massive neutrinos and `halofit_version`."""
    cosmology = {
        "H0": point["H0"],
        "ombh2": point["omega_b"],
        "omch2": point["omega_dark"],
        "omk": point["Omega_k"],
        "nnu": point["N_eff"],
        "num_massive_neutrinos": species_count,
    }
    primordial = {"nrun": point["alpha_s"]}
    halo_model: dict[str, str | float] = {"halofit_version": halofit_version}
    if "tau" in point:
        cosmology["tau"] = point["tau"]
    if "n_s" in point:
        primordial["ns"] = point["n_s"]
    if "ln10As" in point:
        primordial["As"] = 1e-10 * math.exp(point["ln10As"])
    if "feedback" in halofit_version:
        halo_model["HMCode_logT_AGN"] = point["log10_T_AGN"]
    return CambInputs(
        cosmology=cosmology,
        neutrinos={
            "omega": point["omega_nu"],
            "massive": point["massive_n_eff"],
            "massless": round_input(max(point["N_eff"] - point["massive_n_eff"], 0)),
        },
        dark_energy={"w": point["w0"], "wa": point["wa"]},
        primordial=primordial,
        halo_model=halo_model,
    )


def _list_w_tables(cosmology: CosmologyBatch) -> list[dict[str, str] | TheoryError | None]:
    """
    List each point's `CambInputs.w_table`; None if the model has no `dark_energy` function.

    A table includes the built-in H(z) away from any break, against which the worker checks CAMB's.
    """
    if not cosmology.model.dark_energy:
        return [None] * cosmology.size
    w, defects = tabulate_w(cosmology)
    shape = cosmology.size, len(_VALIDATION_REDSHIFTS)
    rates = np.broadcast_to(cosmology.hubble_rate(_VALIDATION_REDSHIFTS), shape)
    masks = ~find_smoothed_redshifts(cosmology, _VALIDATION_REDSHIFTS)
    return [
        TheoryError(f"The dark energy of {cosmology.model.display_name} {defect}.")
        if defect
        else {
            "a": encode_array(SCALE_FACTORS),
            "z": encode_array(_VALIDATION_REDSHIFTS[mask]),
            "w": _encode_rounded_array(point_w),
            "hubble_rate": _encode_rounded_array(rate[mask]),
        }
        for point_w, rate, mask, defect in zip(w, rates, masks, defects, strict=True)
    ]


def _encode_rounded_array(values: Array) -> str:
    """Encode `values` in single precision, so that their last bits do not change a cache key."""
    return encode_array(values.astype(np.float32))
