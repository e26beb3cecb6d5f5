"""CAMB and CosmoPower, as sources of CMB spectra at each step of a chain."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import camb
import numpy as np
from scipy.special import expit

from benchmarks.internals import Spectra, compute_spectra_error
from benchmarks.metropolis import Point, draw_samples, extrapolate_chain, get_fit, measure_step
from benchmarks.row import Cost, require_path

_MAX_ERROR = 0.05  # the limit on the median whitened squared error in a fit's own validation
_ACCURACY_SAMPLE_COUNT = 3
_NEUTRINO_DENSITY = 0.06 / 93.14  # Ω_ν h²
_CMB_TEMPERATURE = 2.7255e6  # μK


@dataclass(frozen=True, eq=False)
class CambSettings:
    """`options` are keyword arguments of `camb.set_params`."""

    l_max: int
    options: Mapping[str, Any]

    def compute_spectra(self, point: Point) -> Spectra:
        parameters = camb.set_params(
            H0=point["H0"],
            ombh2=point["omega_b"],
            omch2=_compute_omega_c(point),
            tau=point["tau"],
            As=1e-10 * np.exp(point["ln10As"]),
            ns=point["n_s"],
            dark_energy_model="ppf",
            w=point.get("w0", -1.0),
            wa=point.get("wa", 0.0),
            **{"lmax": self.l_max, **self.options},
        )
        results = camb.get_results(parameters)
        tt, ee, _, te = results.get_lensed_scalar_cls(self.l_max, CMB_unit="muK", raw_cl=True).T
        potential = results.get_lens_potential_cls(self.l_max, raw_cl=True)[:, 0]
        return {"TT": tt, "TE": te, "EE": ee, "PP": potential}


# The cheapest settings that a search, one option at a time, found within _MAX_ERROR.
_CHEAP_OPTIONS = {
    "Want_cl_2D_array": False,
    "lens_output_margin": 100,
    "Accuracy.AccurateReionization": False,
    "Accuracy.BackgroundTimeStepBoost": 0.5,
    "Accuracy.IntTolBoost": 0.1,
    "Accuracy.LensingBoost": 0.6,
    "Accuracy.NonlinSourceBoost": 0.5,
    "Accuracy.SourcekAccuracyBoost": 0.85,
    "Accuracy.TimeStepBoost": 0.45,
    "Accuracy.TransferkBoost": 0.5,
    "Accuracy.lAccuracyBoost": 0.85,
    "Accuracy.lSampleBoost": 0.6,
}
PLANCK_CAMB = CambSettings(
    2508,
    _CHEAP_OPTIONS
    | {"lens_potential_accuracy": 1, "min_l_logl_sampling": 2500}
    | {"Accuracy.NonlinSourceBoost": 0.3, "Accuracy.lSampleBoost": 0.5},
)
HIGH_ELL_CAMB = CambSettings(6400, _CHEAP_OPTIONS | {"lens_potential_accuracy": 2})
DEFAULT_PLANCK_CAMB = CambSettings(PLANCK_CAMB.l_max, {})
DEFAULT_HIGH_ELL_CAMB = CambSettings(HIGH_ELL_CAMB.l_max, {})
_REFERENCE_OPTIONS = {
    "lens_potential_accuracy": 8,
    **dict.fromkeys(("AccuracyBoost", "lAccuracyBoost", "lSampleBoost"), 2),
}


def measure_camb_chain(data: str, settings: CambSettings, effective_samples: int) -> Cost:
    """Return the cost of `effective_samples` of `data`, with CAMB at `settings` at each step."""
    fit, detail = get_fit(data, "lcdm"), _validate_camb(data, "lcdm", settings)
    measure_seconds = partial(measure_step, settings.compute_spectra, fit)
    return extrapolate_chain(fit, effective_samples, measure_seconds, detail)


def measure_camb_runs(data: str, model: str, settings: CambSettings, run_count: int) -> Cost:
    """Return the cost of `run_count` runs at `settings`, on the posterior of `data` in `model`."""
    detail = _validate_camb(data, model, settings)
    return Cost(run_count * measure_step(settings.compute_spectra, get_fit(data, model)), detail)


def measure_cosmopower_chain(data: str, l_max: int, effective_samples: int) -> Cost:
    """Return the cost of `effective_samples` of `data`, with CosmoPower's spectra to `l_max`."""
    compute_spectra = _load_cosmopower(require_path("COSMOTENSION_COSMOPOWER"), l_max)
    fit, error = get_fit(data, "lcdm"), _compute_median_error(data, "lcdm", compute_spectra, l_max)
    measure_seconds = partial(measure_step, compute_spectra, fit)
    return extrapolate_chain(fit, effective_samples, measure_seconds, f"error {error:.2g}")


class Network:
    """
    One CosmoPower network: dense layers with a trained gate as activation, and perhaps a PCA basis.
    It is evaluated in single precision, at all of its multipoles, as CosmoPower does.
    """

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._names, self._layer_count = stored["parameters"], int(stored["n_layers"])
            self._arrays = {k: v.astype("f4") for k, v in stored.items() if k != "parameters"}

    def predict(self, inputs: Point) -> Any:
        arrays = self._arrays
        x = np.array([inputs[name] for name in self._names], "f4")
        x = (x - arrays["parameters_mean"]) / arrays["parameters_std"]
        for index in range(self._layer_count):
            x = x @ arrays[f"W_{index}"] + arrays[f"b_{index}"]
            if index < self._layer_count - 1:
                beta = arrays[f"betas_{index}"]
                x *= beta + (1 - beta) * expit(arrays[f"alphas_{index}"] * x)
        if "pca_transform_matrix" in arrays:
            x = (x * arrays["pca_std"] + arrays["pca_mean"]) @ arrays["pca_transform_matrix"]
        return x * arrays["features_std"] + arrays["features_mean"]


@cache
def _load_cosmopower(root: Path, l_max: int) -> Callable[[Point], Spectra]:
    """Return a function for the spectra to `l_max`, from the networks in the directory `root`.

    That is a checkout of jense_2024_emulators, whose networks give D_ℓ from ℓ = 2.
    """
    prefix = root / "jense_2023_camb_lcdm/networks/jense_2023_camb_lcdm_Cl"
    networks = {k: Network(Path(f"{prefix}_{k.lower()}.npz")) for k in ("TT", "TE", "EE", "PP")}
    modes = np.arange(2.0, l_max + 1) * np.arange(3.0, l_max + 2)

    def compute_spectra(point: Point) -> Spectra:
        inputs = {"ombh2": point["omega_b"], "omch2": _compute_omega_c(point), "h": point["h"]}
        inputs |= {"logA": point["ln10As"], "tau": point["tau"], "ns": point["n_s"]}
        spectra = {}
        for name, network in networks.items():
            output = network.predict(inputs)[: l_max - 1]
            d_ell = output if name == "TE" else 10**output
            unit = modes**-2 if name == "PP" else _CMB_TEMPERATURE**2 / modes
            spectra[name] = np.append([0, 0], 2 * np.pi * unit * d_ell)
        return spectra

    return compute_spectra


def _validate_camb(data: str, model: str, settings: CambSettings) -> str:
    """Return CAMB's version and its error at `settings` for `data` in `model`, if acceptable."""
    error = _compute_median_error(data, model, settings.compute_spectra, settings.l_max)
    if error > _MAX_ERROR:
        raise RuntimeError(f"CAMB's error on {data} is {error:.3f}, above {_MAX_ERROR}: {settings}")
    return f"version {camb.__version__}, error {error:.2g}"


@cache
def _compute_median_error(
    data: str, model: str, compute_spectra: Callable[[Point], Spectra], l_max: int
) -> float:
    """Return the median χ² of `compute_spectra` to `l_max` against CAMB at high precision.

    It is measured at posterior samples of `data` in `model`.
    """
    fit = get_fit(data, model)
    reference = CambSettings(l_max, _REFERENCE_OPTIONS | {"lmax": l_max + 1000})
    errors = [
        compute_spectra_error(fit.dataset, compute_spectra(point), reference.compute_spectra(point))
        for point in draw_samples(fit, _ACCURACY_SAMPLE_COUNT).to_dict("records")
    ]
    return float(np.median(errors))


def _compute_omega_c(point: Point) -> float:
    return point["Omega_m"] * point["h"] ** 2 - point["omega_b"] - _NEUTRINO_DENSITY
