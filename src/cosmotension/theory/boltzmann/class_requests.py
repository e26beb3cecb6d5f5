"""CLASS's input at each point of a batch, composed by physical sector."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np

from cosmotension.arrays import Array
from cosmotension.parameters import EXTENSIONS, PARAMETERS
from cosmotension.storage.hashing import compute_checksum
from cosmotension.theory import class_settings, radiation
from cosmotension.theory.boltzmann.messages import SolverRequest, TaskArguments
from cosmotension.theory.boltzmann.processes import WorkerSpec
from cosmotension.theory.boltzmann.runner import RunResult, round_input, split_into_points
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.class_settings import ClassInputs, ClassSettings
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.model import Model
from cosmotension.theory.theory import Theory

# CLASS's settings for each value of a model's `nonlinear`.
HALO_MODEL_SETTINGS = {
    "hmcode": {"non_linear": "hmcode", "hmcode_version": "2020"},
    "hmcode_feedback": {"non_linear": "hmcode", "hmcode_version": "2020_baryonic_feedback"},
    "halofit": {"non_linear": "halofit"},
}
_MIN_NEUTRINO_MASS = 1e-4  # eV


def build_class_requests(
    task: str,
    cosmology: CosmologyBatch,
    defaults: ClassSettings,
    **arguments: Unpack[TaskArguments],
) -> list[SolverRequest]:
    """
    Build the request for a worker's `task`, with `arguments`, at each point of `cosmology`.

    `defaults` are as in `build_class_inputs`. For a model with a CLASS background, `targets` holds
    the values that the result will report. The worker adjusts ω_cdm and N_ur to match them, and
    fails if CLASS's values still differ.
    """
    model = cosmology.model
    requests = [
        SolverRequest(task=task, inputs=inputs, targets={}, **arguments)
        for inputs in build_class_inputs(cosmology, defaults)
    ]
    if model.has_class_background:
        paths = class_settings.find_named_files(model.class_settings)
        checksums = {str(path): compute_checksum(path) for path in paths}
        target_names = ["Omega_m", "h", "omega_b", "Omega_k"]
        if not model.active_class_keys & class_settings.MASSLESS_NEUTRINO_KEYS:
            target_names.append("N_eff")
        for request, point in zip(requests, _list_points(cosmology), strict=True):
            request["targets"] = {name: point[name] for name in target_names}
            request["files"] = checksums
    return requests


def run_class_requests(
    requests: Sequence[SolverRequest], theory: Theory, script: str = "class_worker.py"
) -> list[RunResult]:
    """Run `requests` in the worker `script`, with the build of CLASS that `theory` uses."""
    return theory.solver.run(requests, WorkerSpec("class", script, theory.model.class_python))


def build_class_inputs(
    cosmology: CosmologyBatch, defaults: Mapping[str, str | float | None] = {}
) -> list[ClassInputs]:
    """Build each point's input. The model's settings override `defaults`, which are a product's."""
    return [_compose_inputs(cosmology.model, point, defaults) for point in _list_points(cosmology)]


def build_standard_inputs(cosmology: CosmologyBatch, defaults: ClassSettings) -> list[ClassInputs]:
    """Build each point's input without the model's `class_settings` and `class_parameters`."""
    return [_compose_inputs(MODELS["lcdm"], point, defaults) for point in _list_points(cosmology)]


def _list_points(cosmology: CosmologyBatch) -> list[dict[str, float]]:
    """List each point's parameters, with the densities and masses that CLASS takes."""
    species_count, species_mass = cosmology.neutrinos
    columns: dict[str, Array | float] = {
        "N_eff": EXTENSIONS["N_eff"],
        "Omega_k": EXTENSIONS["Omega_k"],
        **cosmology.values,
        "h": cosmology["h"],
        "omega_cdm": cosmology.omega_dark,
        "species_count": species_count,
        "species_mass": species_mass,
    }
    return split_into_points(columns, cosmology.size)


def _compose_inputs(
    model: Model, point: Mapping[str, float], defaults: ClassSettings
) -> ClassInputs:
    """Compose the input of `model` at `point`, over a product's `defaults`."""
    model_inputs = model.build_class_inputs(point)
    inputs: ClassInputs = {name: point[name] for name in ("h", "omega_b", "omega_cdm")}
    for name, value in point.items():
        if name in PARAMETERS and (convert := PARAMETERS[name].to_class_inputs):
            inputs.update(convert(value))
    if not model_inputs.keys() & class_settings.PHOTON_KEYS:
        inputs["T_cmb"] = radiation.T_CMB
    inputs |= _compose_neutrinos(model, point, model_inputs)
    inputs |= _compose_dark_energy(inputs | model_inputs)
    inputs |= _compose_product_settings(defaults, model.nonlinear, point, model_inputs)
    if model.has_class_background:
        # Only then does CLASS warn of a halo model for interacting dark matter.
        inputs["perturbations_verbose"] = 1
    if "lensing" in defaults and float(inputs["Omega_k"] or 0) < 0:
        inputs["q_logstep_trapzd"] = 5  # otherwise the spectra have a numerical noise of 0.04 in χ²
    return class_settings.drop_unset(inputs | model_inputs)


def _compose_neutrinos(
    model: Model, point: Mapping[str, float], model_inputs: ClassInputs
) -> ClassInputs:
    """
    Compose the neutrino sector at `point`, where `model` and its `model_inputs` do not set it.

    The massless species complete N_eff, unless the model gives their number.
    """
    active = class_settings.drop_unset(model_inputs)
    inputs: ClassInputs = {}
    if not model_inputs.keys() & class_settings.NEUTRINO_KEYS or model.sets_neutrino_mass:
        species_count = int(point["species_count"])
        dilution = float(radiation.compute_neutrino_dilution(point["N_eff"], species_count))
        mass = max(point["species_mass"], _MIN_NEUTRINO_MASS)
        inputs = {"N_ncdm": 1, "deg_ncdm": species_count, "m_ncdm": mass}
        if dilution < 1:
            inputs["T_ncdm"] = round_input(class_settings.STANDARD_T_NCDM * dilution**0.25)
    elif keys := [key for key in ("m_ncdm", "omega_ncdm", "Omega_ncdm") if key in active]:
        inputs = {"N_ncdm": len(class_settings.parse_numbers(active[keys[0]]))}
    if not active.keys() & class_settings.MASSLESS_NEUTRINO_KEYS:
        massive_n_eff = _estimate_massive_n_eff(inputs | active)
        inputs["N_ur"] = round_input(max(point["N_eff"] - massive_n_eff, 0))
    return inputs


def _estimate_massive_n_eff(inputs: ClassInputs) -> float:
    """Return the ncdm species' part of N_eff, which is exact for Fermi-Dirac distributions."""
    if not (species_count := inputs.get("N_ncdm")):
        return 0.0
    degeneracies, temperatures = (
        np.resize(class_settings.parse_numbers(inputs.get(key, default)), int(species_count))
        for key, default in (("deg_ncdm", 1), ("T_ncdm", class_settings.STANDARD_T_NCDM))
    )
    return float(degeneracies @ temperatures**4 / (4 / 11) ** (4 / 3))


def _compose_dark_energy(inputs: ClassInputs) -> ClassInputs:
    """Let a fluid replace Λ, unless `inputs` give the densities. CLASS evolves it with PPF."""
    has_fluid = inputs.keys() & class_settings.FLUID_KEYS
    has_densities = inputs.keys() & class_settings.DARK_ENERGY_DENSITY_KEYS
    return {"Omega_Lambda": 0} if has_fluid and not has_densities else {}


def _compose_product_settings(
    defaults: ClassSettings, nonlinear: str, point: Mapping[str, float], model_inputs: ClassInputs
) -> ClassInputs:
    """
    Adapt a product's `defaults` to the halo model that `nonlinear` or `model_inputs` choose.

    `point` gives the feedback temperature.
    """
    settings = dict(defaults)
    if nonlinear and "non_linear" in settings:
        settings.pop("hmcode_version", None)
        settings.update(HALO_MODEL_SETTINGS[nonlinear])
    if model_inputs.keys() & class_settings.HALO_MODEL_KEYS:
        settings.pop("hmcode_version", None)
        settings.update(class_settings.infer_halo_model(model_inputs))
    if "baryon" in str((settings | model_inputs).get("hmcode_version")) and "log10_T_AGN" in point:
        settings["log10T_heat_hmcode"] = point["log10_T_AGN"]
    if "P_k_max_1/Mpc" in model_inputs:
        settings.pop("P_k_max_h/Mpc", None)
    return settings
