"""
CLASS models on DESI DR2 and Planck, against best fits and Laplace errors from CLASS itself.

ΛCDM and the built-in `running` are fitted on CAMB too.

Early dark energy needs COSMOTENSION_AXICLASS: the Python of an environment that has AxiCLASS.
"""

import argparse
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

import cosmotension
from cosmotension.fitting.fit import Fit
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.products import Product
from cosmotension.theory.products.runs import run_solver
from validation.solvers import add_solver_option, get_fit

DATA, TEST_SAMPLE_COUNT = "desi_dr2+planck", 20
MEAN_TOLERANCE = 0.25  # in standard deviations
WIDTH_TOLERANCE = 0.1  # relative
DELTA_CHI2_TOLERANCE, LN_B_TOLERANCE, MAX_LN_L_RMS = 0.6, 0.35, 0.1


class Reference(NamedTuple):
    """The values of a skewed posterior are its best fit and the profile likelihood's width."""

    parameters: dict[str, tuple[float, float]]
    delta_chi2: float
    ln_b: float | None
    is_skewed: bool = False


REFERENCES = {
    "lcdm": Reference({"H0": (68.43, 0.29), "n_s": (0.9707, 0.0033)}, 0, 0),
    "with_running": Reference(
        {"alpha_s": (-0.0030, 0.0063), "H0": (68.43, 0.30), "n_s": (0.9701, 0.0035)}, 0.2, -2.4
    ),
    "heavier": Reference(
        {"varying_me": (1.0104, 0.0051), "H0": (69.71, 0.71), "n_s": (0.9659, 0.0040)}, 4.2, 0.0
    ),
    "early": Reference(
        {"fraction_axion_ac": (0.090, 0.036), "H0": (71.05, 1.19), "n_s": (0.984, 0.006)},
        5.6,
        None,
        is_skewed=True,
    ),
}
REFERENCES["running"] = REFERENCES["with_running"]


def read_model_entries() -> dict[str, dict[str, Any]]:
    """Return the config's `models`, without those whose CLASS build is unavailable."""
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    models = yaml.safe_load(text)["models"]
    models["early"]["class_python"] = os.environ.get("COSMOTENSION_AXICLASS")
    return {name: entry for name, entry in models.items() if entry.get("class_python", True)}


def compute_ln_l_errors(fit: Fit) -> np.ndarray:
    """Return the emulator's ln L minus the solver's, at held-out posterior samples."""
    points = fit.points[np.random.default_rng(0).choice(len(fit.points), TEST_SAMPLE_COUNT)]
    solved = run_solver(fit.likelihood.create_cosmology(points), Product.SPECTRA)
    points = points[solved.successful_rows]
    exact = fit.likelihood.with_theory(solved.theory)
    return fit.likelihood.log_likelihood(points) - exact.log_likelihood(points)


def check_fit(name: str, fit: Fit, lcdm: Fit) -> bool:
    """Print `fit` beside the reference `name`, and return whether it is within tolerance.

    Δχ² and ln B are relative to `lcdm`.
    """
    reference, parameters, criteria = REFERENCES[name], fit.parameters, []
    assert fit.checks.emulator is not None
    solver, run_count = fit.theory.solver.code.upper(), fit.checks.emulator.class_runs
    print(f"{name} on {solver}: χ² {fit.chi2:.2f}, {run_count} training spectra")
    for key, (value, error) in reference.parameters.items():
        best, mean, std = parameters.loc[key, ["best", "mean", "std"]]
        criteria.append(
            abs((best if reference.is_skewed else mean) - value) <= MEAN_TOLERANCE * error
        )
        criteria.append(abs(std / error - 1) <= WIDTH_TOLERANCE)
        print(f"  {key}: {mean:.5g} ± {std:.3g}, best {best:.5g}; reference {value} ± {error}")
    delta_chi2, ln_b = lcdm.chi2 - fit.chi2, fit.ln_z - lcdm.ln_z
    criteria.append(abs(delta_chi2 - reference.delta_chi2) <= DELTA_CHI2_TOLERANCE)
    criteria.append(reference.ln_b is None or abs(ln_b - reference.ln_b) <= LN_B_TOLERANCE)
    print(f"  Δχ² {delta_chi2:.2f}, reference {reference.delta_chi2}")
    print(f"  ln B {ln_b:.2f}, reference {reference.ln_b}", flush=True)
    if fit is not lcdm:
        rms = float(np.sqrt(np.mean(compute_ln_l_errors(fit) ** 2)))
        criteria.append(rms <= MAX_LN_L_RMS)
        print(f"  ln L is within {rms:.3f} of the solver's, in the rms of {TEST_SAMPLE_COUNT}")
    print(f"  {'holds' if all(criteria) else 'MISSED'}", flush=True)
    return all(criteria)


def main() -> int:
    models = {
        name: MODELS["lcdm"].with_overrides(name, entry)
        for name, entry in read_model_entries().items()
    }
    models["running"] = MODELS["running"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(models), help=", ".join(models))
    add_solver_option(parser)
    options, results = parser.parse_args(), []
    for solver in options.solvers:
        lcdm = get_fit(DATA, solver)
        results.append(check_fit("lcdm", lcdm, lcdm))
        for name in options.models:
            if solver == "class" or not models[name].requires_class:
                fit = cosmotension.fit(DATA, models[name], solver=solver)
                results.append(check_fit(name, fit, lcdm))
    if "early" not in models:
        print("early: not run, as COSMOTENSION_AXICLASS is not set")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
