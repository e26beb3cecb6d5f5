"""The calibration of the tension's p-value, which must be uniform for consistent data sets."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from cosmotension import load
from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.best_fit import find_local_optima
from cosmotension.statistics.significance import compute_significance
from cosmotension.statistics.tension import TensionProblem
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory
from validation.truth import LCDM, W0WA, Simulator, Truth

CASES = ("BAO and supernovae, ΛCDM", "BAO and supernovae, w0waCDM", "Correlated halves, ΛCDM")
TWO_SIGMA = 2 * stats.norm.sf(2)


def simulate_p_values(case: str, pair_count: int, simulations: int, seed: int) -> Array:
    """Return the p-values of `pair_count` consistent pairs of one of `CASES`, drawn from `seed`.

    Each p-value may use as many Monte Carlo draws as `simulations`.
    """
    a, b, model, truths = _load_case(case)
    joint, theory = a + b, Theory(MODELS[model])
    simulator = Simulator(joint)
    start = find_local_optima(Likelihood.from_dataset(joint, theory))[0]
    means, rng = [simulator.predict_values(truth) for truth in truths], np.random.default_rng(seed)
    p_values = []
    for index in range(pair_count):
        simulated = joint.with_values(means[index % len(means)] + simulator.draw_noise(rng))
        problem = TensionProblem.from_likelihood(
            a, b, Likelihood.from_dataset(simulated, theory), start
        )
        p_values.append(compute_significance(problem, simulations, rng).p)
    return np.array(p_values)


def measure_uniformity(p: Array) -> dict[str, float]:
    """Return the Kolmogorov–Smirnov distance of `p` from uniform, and the fraction beyond 2σ."""
    return {
        "ks_distance": stats.kstest(p, "uniform").statistic,
        "over_2_sigma": (p < TWO_SIGMA).mean(),
    }


def _load_case(case: str) -> tuple[Dataset, Dataset, str, Sequence[Truth]]:
    """Return the two data sets of `case`, the model's name and the true cosmologies."""
    supernovae = load("pantheon_plus")
    if "halves" in case:
        return (
            supernovae.select("z < 0.15", "near"),
            supernovae.select("z >= 0.15", "far"),
            "lcdm",
            LCDM,
        )
    model, truths = ("w0wa", W0WA) if "w0wa" in case else ("lcdm", LCDM)
    return load("desi_dr2"), supernovae, model, truths
