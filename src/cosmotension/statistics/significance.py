"""The probability of the observed Q for two consistent data sets, calibrated by simulation."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy import special

from cosmotension.arrays import Array
from cosmotension.statistics.sigma import (
    compute_binomial_tail,
    compute_chi2_tail,
    compute_empirical_tail,
    convert_p_to_sigma,
    estimate_p_value,
)
from cosmotension.statistics.simulated_fits import SimulatedFits
from cosmotension.statistics.tension import TensionProblem

FALSE_ALARM_RATE = 1e-4  # of each test that simulations are χ²-distributed
_MIN_RESOLVED_TAIL_COUNT = 10  # simulations beyond Q, from which their count measures p
_MAX_P_BIAS = 0.01
# Expensive refits run in batches, until so many simulations lie beyond Q.
_EXPENSIVE_BATCH_SIZE, _SUFFICIENT_TAIL_COUNT = 1000, 200

type PValueMethod = Literal["chi2", "simulation", "bound"]


@dataclass(frozen=True)
class Significance:
    """The significance of a tension.

    q, dof: The statistic and its degrees of freedom.
    p, sigma: Its tail probability, and the two-sided significance.
    law: The source of `p`. With "bound", no simulation reached Q, and `p` is a 95% upper limit.
    follows_chi2: Whether the simulations are consistent with χ²(`dof`).
    p_simulated, p_simulated_error: The empirical p-value and its binomial error.
    simulated: The Q of each simulation.
    """

    q: float
    dof: int
    p: float
    sigma: float
    law: PValueMethod
    follows_chi2: bool
    p_simulated: float
    p_simulated_error: float
    simulated: Array = field(repr=False)


def compute_significance(
    problem: TensionProblem, simulation_count: int, rng: np.random.Generator
) -> Significance:
    """Return P(Q ≥ observed Q) for `problem`, from up to `simulation_count` draws of `rng`.

    p comes from χ²(dof) if the simulations agree with it, and otherwise from their tail count.
    """
    problem.require_shared_constraint()
    q, dof, simulated = problem.q, problem.dof, np.empty(0)
    batch_size = _EXPENSIVE_BATCH_SIZE if problem.is_expensive else simulation_count
    while len(simulated) < simulation_count and (simulated >= q).sum() < _SUFFICIENT_TAIL_COUNT:
        count = min(batch_size, simulation_count - len(simulated))
        simulated = np.append(simulated, simulate_q(problem, count, rng))

    tail_count = int((simulated >= q).sum())
    empirical, analytic = (
        compute_empirical_tail(tail_count, len(simulated)),
        compute_chi2_tail(q, dof),
    )
    follows_chi2 = is_chi2_distributed(simulated, dof)
    # Few simulations cannot reject a slightly wrong distribution, so p must also match their count.
    max_bias = min(3 * empirical.error, _MAX_P_BIAS)
    is_biased = (
        tail_count >= _MIN_RESOLVED_TAIL_COUNT and abs(analytic.p - empirical.value) > max_bias
    )
    method: PValueMethod
    if follows_chi2 and not is_biased:
        p, sigma, method = analytic.p, analytic.sigma, "chi2"
    else:
        p = estimate_p_value(tail_count, len(simulated))
        sigma, method = convert_p_to_sigma(p), "simulation" if tail_count else "bound"
    return Significance(
        q, dof, p, sigma, method, follows_chi2, empirical.value, empirical.error, simulated
    )


def simulate_q(problem: TensionProblem, count: int, rng: np.random.Generator) -> Array:
    """Return Q for `count` consistent data sets, drawn by `rng` at the joint best fit of `problem`.

    Every fit stays within the priors. Normal priors are redrawn, like data.
    """
    joint = problem.joint
    noise: dict[int | str, Array] = {
        index: component.draw_noise(count, rng) for index, component in joint.components.items()
    }
    noise |= {name: rng.standard_normal((count, 1)) for name in joint.normal_prior_names}
    joint_fits = SimulatedFits(joint, noise)
    separate_chi2 = np.zeros(count)
    for side in problem.separate:
        side_fits = SimulatedFits(side, noise)
        if side.nonlinear_columns:  # either fit may have found a basin that the other missed
            joint_fits.refit_if_better(problem.convert_points(side_fits.points, side, joint))
            side_fits.refit_if_better(problem.convert_points(joint_fits.points, joint, side))
        separate_chi2 += side_fits.chi2
    return np.maximum(joint_fits.chi2 - separate_chi2, 0)


def is_chi2_distributed(simulated: Array, dof: int) -> bool:
    """Test `simulated` against χ²(`dof`): by Kolmogorov-Smirnov, and by its count in the top 1%."""
    count = len(simulated)
    cumulative = special.chdtr(dof, np.sort(simulated))
    ks_distance = np.abs(cumulative - (np.arange(count) + 0.5) / count).max() + 0.5 / count
    ks_p = special.kolmogorov(ks_distance * np.sqrt(count))
    tail_p = 2 * compute_binomial_tail(int((cumulative > 0.99).sum()), count, 0.01)
    return bool(min(ks_p, tail_p) > FALSE_ALARM_RATE)
