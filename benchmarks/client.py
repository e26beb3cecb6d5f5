"""
`client.py FUNCTION JSON_ARGUMENTS`: the timed program on cosmotension's side of a row.

An earlier checkout runs it too, so it imports only the public library.
"""

import json
import sys
from typing import Any

import numpy as np

import cosmotension as ct


def compute_density(z: Any, w_0: Any, w_1: Any) -> Any:
    """Return ρ(z) / ρ(0) for w(z) = w_0 + w_1 z / (1 + z)², which no built-in model has."""
    return (1 + z) ** (3 * (1 + w_0)) * np.exp(1.5 * w_1 * (z / (1 + z)) ** 2)


def run_fit(data: str, model: str, effective_samples: int) -> None:
    """Fit `data` in `model`, to `effective_samples`."""
    ct.fit(data, model, effective_samples=effective_samples)


def fit_density_function(data: str, effective_samples: int) -> None:
    priors: Any = {"w_0": (-2, -0.3), "w_1": (-5, 3)}
    model = ct.Model("function", priors, dark_energy=compute_density)
    ct.fit(data, model, effective_samples=effective_samples)


def fit_supernovae(table: str, covariance: str) -> None:
    supernovae = ct.own_data("supernovae", "distance_modulus", table, covariance)
    ct.fit(supernovae + ct.load("desi_dr2"), "w0wa")


def run_study(**entry: Any) -> None:
    """Run a study from its config `entry`, and write its tables and figures."""
    ct.save(ct.study(**entry), "study")


if __name__ == "__main__":
    name, arguments = sys.argv[1], json.loads(sys.argv[2])
    if name == "load":
        ct.load(arguments)
    else:
        globals()[name](**arguments)
