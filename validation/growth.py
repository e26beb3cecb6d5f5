"""Cosmic shear: posteriors against references, the calibration of p, and an injected shift."""

import argparse
import sys
from collections.abc import Callable
from itertools import product

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.best_fit import find_local_optima
from cosmotension.pipeline.library.executor import limit_blas_threads
from cosmotension.statistics.significance import compute_significance
from cosmotension.statistics.tension import TensionProblem
from validation.calibration import measure_uniformity
from validation.offsets import fit_default_offsets
from validation.solvers import add_solver_option, get_fit

SHEAR, CMB = "kids_legacy", "planck"
PAIR_COUNT, SIMULATION_COUNT = 200, 60
RUN_COUNT, INJECTED_SIGMAS = 42, 5
MODELS = ("wcdm", "w0wa", "mnu", "running")


def check_posterior(solver: str) -> bool:
    """Compare with a separate code: S8 and Ω_m to 0.2σ, their widths to 10%, and ln Z to 0.3."""
    fit = get_fit(SHEAR, solver)
    criteria = [abs(fit.ln_z - 2701.88) < 0.3]
    print(f"ln Z {fit.ln_z:.2f} ± {fit.ln_z_error:.2f}, reference 2701.88")
    for name, (value, error) in {"S8": (0.816, 0.019), "Omega_m": (0.342, 0.058)}.items():
        mean, std = fit.parameters.loc[name, ["mean", "std"]]
        criteria += [abs(mean - value) < 0.2 * error, abs(std / error - 1) < 0.1]
        print(f"{name} {mean:.4f} ± {std:.4f}, reference {value} ± {error}")
    return all(criteria)


def check_joint_s8(solver: str) -> bool:
    """Compare with DES and KiDS's published S8 = 0.790 +0.018 −0.014, for free neutrino masses."""
    s8 = get_fit("des_y3+kids_1000", solver, "mnu").parameters.loc["S8"]
    print(
        f"S8 {s8['mean']:.4f} ± {s8['std']:.4f}, from {s8['lower_68']:.4f} to {s8['upper_68']:.4f}"
    )
    return abs(s8["mean"] - 0.790) < 0.5 * 0.016


def check_calibration(solver: str) -> bool:
    """Test that p is uniform. Each pair's true cosmology is drawn from the joint posterior."""
    fits = [get_fit(data, solver) for data in (SHEAR, CMB, f"{SHEAR}+{CMB}")]
    observed, rng, p_values = TensionProblem.from_fits(*fits), np.random.default_rng(0), []
    for truth in fits[2].select_draws(PAIR_COUNT):
        simulated = _simulate_dataset(observed.likelihood, truth, rng)
        pair = TensionProblem.from_likelihood(
            observed.a,
            observed.b,
            Likelihood.from_dataset(simulated, observed.likelihood.theory),
            truth,
        )
        p_values.append(compute_significance(pair, SIMULATION_COUNT, rng).p)
    uniformity = measure_uniformity(np.array(p_values))
    print(", ".join(f"{name} {value:.3f}" for name, value in uniformity.items()))
    return uniformity["ks_distance"] < 1.63 / PAIR_COUNT**0.5  # the 1% critical value


def check_shift_recovery(solver: str) -> bool:
    """Test the recovery of a 5σ shift of one bin's true redshifts from the mean of their prior."""
    fit, rng = get_fit(f"{SHEAR}+{CMB}", solver), np.random.default_rng(0)
    likelihood, names = fit.likelihood, fit.dataset.table["name"]
    errors = fit_default_offsets(likelihood, fit.best).groupby("group")["offset_error"].first()
    is_ranked_first, pulls = [], []
    for run in range(RUN_COUNT):
        name = f"dz{1 + run % 6}_{SHEAR}"
        injected, truth = rng.choice([-1, 1]) * INJECTED_SIGMAS * errors[name], fit.best.copy()
        truth[likelihood.prior.names.index(name)] -= injected
        values = _simulate_dataset(likelihood, truth, rng).table["value"]
        values = values + injected * (names == name)
        shifted = Likelihood.from_dataset(fit.dataset.with_values(values.to_numpy()), fit.theory)
        table = fit_default_offsets(shifted, find_local_optima(shifted)[0])
        recovered = table[table["group"] == name].iloc[0]
        is_ranked_first.append(table["group"].iloc[0] == name)
        pulls.append((recovered["offset"] - injected) / recovered["offset_error"])
    coverage = np.mean(np.abs(pulls) < 2)
    print(f"errors {errors.filter(like='dz').round(3).tolist()}")
    first_rate = np.mean(is_ranked_first)
    print(f"first in {first_rate:.0%} of {RUN_COUNT}, and within two errors in {coverage:.0%}")
    return bool(first_rate >= 0.8 and coverage >= 0.85)


def check_models(solver: str) -> bool:
    """Fit each of `MODELS`. A fit raises an error unless it passes its check against the solver."""
    for model in MODELS:
        fit = get_fit(SHEAR, solver, model)
        check, s8 = fit.checks.emulator, fit.parameters.loc["S8"]
        assert check is not None
        print(
            f"{model}: S8 {s8['mean']:.3f} ± {s8['std']:.3f}, ln Z {fit.ln_z:.2f}, "
            f"{check.class_runs} runs, error {check.median:.3f} and {check.worst:.3f}",
            flush=True,
        )
    return True


def _simulate_dataset(likelihood: Likelihood, truth: Array, rng: np.random.Generator) -> Dataset:
    """Return the data of `likelihood` as predicted at `truth`, with noise from `rng`."""
    noise = np.concatenate([block.draw_noise(rng) for block in likelihood.dataset.blocks])
    return likelihood.dataset.with_values(
        likelihood.predict(likelihood.create_cosmology(truth))[0] + noise
    )


CHECKS: dict[str, Callable[[str], bool]] = {
    "posterior": check_posterior,
    "joint": check_joint_s8,
    "calibration": check_calibration,
    "planted_shift": check_shift_recovery,
    "models": check_models,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", default=list(CHECKS), help=", ".join(CHECKS))
    add_solver_option(parser)
    options, results = parser.parse_args(), []
    for solver, name in product(options.solvers, options.checks):
        with limit_blas_threads():
            results.append(CHECKS[name](solver))
        print(f"{name} on {solver.upper()} {'holds' if results[-1] else 'MISSED'}", flush=True)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
