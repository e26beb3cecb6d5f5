"""A mock Boltzmann solver with closed-form spectra, and band powers to fit with it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cosmotension.data.dataset import Block, Dataset
from cosmotension.exceptions import TheoryError
from cosmotension.probes.cmb.observable import BandPowers
from cosmotension.probes.constraints.datasets import create_constraint_block
from cosmotension.theory.boltzmann.protocol import SPECTRA, decode_array
from cosmotension.theory.boltzmann.runner import WARNINGS, BoltzmannSolver
from cosmotension.theory.model import Model

BAND_POWER, BAND_ERROR = 0.95, 0.001
N_S_ERROR = 0.004


def parse_request(request, code):
    """Return the parameters of either solver's request under CLASS's names."""
    inputs = request["inputs"]
    if code == "class":
        return inputs | {"is_draft": "l_max_ur" in inputs, "code": code}
    cosmology, primordial = inputs["cosmology"], inputs["primordial"]
    return {
        **{"A_s": primordial["As"], "n_s": primordial["ns"], "tau_reio": cosmology["tau"]},
        **{"Omega_k": cosmology["omk"], "l_max_scalars": request["l_max"]},
        **{"is_draft": False, "code": code},
    }


@dataclass(frozen=True)
class FormulaSolver(BoltzmannSolver):
    """
    Flat spectra in proportion to the amplitude. Every other product comes from the real solver.

    frequency: The angular frequency of a 2% oscillation of the spectra with n_s.
    curve: A function of Omega_k that is added at ℓ = 101. The run fails where it is NaN.
    runs: The parameters of each distinct run, by its request.
    """

    frequency: float = 0.0
    curve: object = None
    runs: dict = field(default_factory=dict)

    def run(self, requests, spec):
        task = requests[0]["task"]
        if task == "lens":  # the mock lensing is the identity
            return [
                {name: decode_array(request["unlensed"][name]) for name in SPECTRA}
                for request in requests
            ]
        if task not in ("spectra", "unlensed"):
            return super().run(requests, spec)
        points = [parse_request(request, spec.code) | {"task": task} for request in requests]
        self.runs.update(zip(map(str, requests), points, strict=True))
        results = map(self.compute_spectra, points)
        return [
            result if isinstance(result, TheoryError) else result | {WARNINGS: ""}
            for result in results
        ]

    def compute_spectra(self, point):
        """Return the outputs at one parsed request, or a `TheoryError`."""
        amplitude = 1e10 * point["A_s"] * np.exp(-2 * point["tau_reio"]) / 20
        level = 1 + 0.02 * np.sin(self.frequency * (point["n_s"] - 0.965))
        shape = np.full(point["l_max_scalars"] + 1, level)
        shape[101] += self.curve(point.get("Omega_k", 0)) if self.curve else 0
        if np.isnan(shape).any():
            return TheoryError("The formula failed here")
        return dict.fromkeys(SPECTRA, amplitude * shape) | {"sigma8": np.array([0.8])}

    def count_runs(self, **properties):
        """Count the distinct runs whose parsed request has all of `properties`."""
        return sum(properties.items() <= point.items() for point in self.runs.values())


def create_band_powers(excesses=(0.0,), errors=BAND_ERROR, n_s=0.965, ell=100):
    """
    Return a band at `ell`, one at ℓ = 101 for each relative excess over it, and constraints on the
    other standard parameters. `errors` is one number, or one for each band.
    """
    values = BAND_POWER * (1 + np.append(0, excesses))
    names = [f"band {index}" for index in range(len(values))]
    table = pd.DataFrame({"name": names, "value": values, "constant": 0.0})
    windows = np.array([[row, 0, 101 if row else ell, 1.0] for row in range(len(values))])
    observable = BandPowers(windows, {"": {"calibration": "A_planck"}})
    bands = Block.from_source("bands", observable, table, np.ones(len(values)) * errors**2)
    means = {"omega_bc": 0.1420, "theta_star": 0.01041, "omega_b": 0.0223, "tau": 0.054}
    variances = np.square([1e-3, 3e-6, 1e-4, 3e-3, 1e-3, N_S_ERROR])
    constraints = create_constraint_block("others", means | {"A_planck": 1, "n_s": n_s}, variances)
    return Dataset("toy", (bands, constraints))


def create_curved_model(**keys):
    return Model("curved", {"Omega_k": (-0.05, 0.05)}, **keys)
