"""Construction of initial designs: the solver runs that are the same for all data and models."""

from collections.abc import Mapping

import numpy as np

from cosmotension.arrays import Array
from cosmotension.parameters import Interval
from cosmotension.theory.cosmology import CosmologyBatch, solve_for_acoustic_angle
from cosmotension.theory.emulation.polynomial import Polynomial
from cosmotension.theory.theory import Theory

# The center and half-width of each standard parameter of ΛCDM. The half-widths are about five
# standard deviations of Planck's temperature data alone.
_STANDARD_BOX = {
    "omega_b": (0.0223, 0.0010),
    "omega_c": (0.1195, 0.0095),
    "theta_star": (0.010410, 0.000022),
    "ln_amplitude": (2.936, 0.035),  # ln(1e10 A_s) - 2 tau
    "n_s": (0.965, 0.027),
    "tau": (0.054, 0.034),
}
STANDARD_PARAMETER_COUNT = len(_STANDARD_BOX)
_CANDIDATE_COUNT = 2000


def create_spectra_points(
    theory: Theory, unit: Array, extra_values: Mapping[str, Array]
) -> CosmologyBatch:
    """
    Return points of `theory` in the box of ΛCDM's six standard parameters.

    `unit` is (point, 6), and spans the box from -1 to 1. `extra_values` has any other parameters.
    """
    values = {
        name: center + half_width * unit[:, [column]]
        for column, (name, (center, half_width)) in enumerate(_STANDARD_BOX.items())
    }
    values["ln10As"] = values.pop("ln_amplitude") + 2 * values["tau"]
    omega_bc, theta_star = values["omega_b"] + values.pop("omega_c"), values.pop("theta_star")
    cosmology = theory.create_cosmology({**values, **extra_values})
    omega_m = omega_bc + cosmology.compute_neutrino_density(1.0)
    return solve_for_acoustic_angle(cosmology, omega_m, theta_star)


def create_log_box_points(
    theory: Theory, box: Mapping[str, Interval], unit: Array, extra_values: Mapping[str, Array]
) -> CosmologyBatch:
    """
    Return points of `theory` in `box`, which gives a positive range for each parameter.

    The first columns of `unit` span those ranges logarithmically, from -1 to 1. `extra_values` has
    any other parameters.
    """
    low, high = np.array([*box.values()]).T
    points = low * (high / low) ** ((1 + unit[:, : len(box)]) / 2)
    return theory.create_cosmology({**dict(zip(box, points.T, strict=True)), **extra_values})


def select_design_points(
    terms: Array, candidates: Array, count: int, existing: Array | None = None
) -> Array:
    """
    Select `count` rows of `candidates` that best determine a polynomial with these `terms`.

    The selection is greedy in the leverage, and allows for the `existing` points of the design.
    """
    untrained = Polynomial(np.zeros(1), np.ones(1), terms, np.empty(0), 10 * np.eye(len(terms)))
    existing = candidates[:0] if existing is None else existing
    return candidates[untrained.select_by_leverage(candidates, 0, count, existing)]


def draw_corner_candidates(dimension_count: int) -> Array:
    """
    Draw fixed points in (-1, 1)ⁿ that are concentrated near the corners.

    None lies on a face, where two could tie in leverage and rounding would decide.
    """
    rng = np.random.default_rng(0)
    return np.tanh(rng.uniform(-3, 3, (_CANDIDATE_COUNT, dimension_count)))
