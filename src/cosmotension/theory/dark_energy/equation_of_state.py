"""The w(a) of a `dark_energy` function, which CAMB takes as a table."""

import numpy as np

from cosmotension.arrays import Array
from cosmotension.theory.background import MAX_REDSHIFT
from cosmotension.theory.cosmology import CosmologyBatch

# In x = ln(1 + z), the nodes are 0.005 apart today and 0.07 apart at recombination.
_NODES = 0.5 * np.sinh(np.linspace(np.arcsinh(np.log(MAX_REDSHIFT) / 0.5), 0, 450))
SCALE_FACTORS = np.exp(-_NODES)
_EDGES = np.concatenate([_NODES[:1], (_NODES[1:] + _NODES[:-1]) / 2, _NODES[-1:]])
_SMOOTHED_CELL_COUNT = 3  # on each side of a step in w, within which CAMB's spline oscillates
_FIT_NODES = np.linspace(0.02, 1.6, 40)
_DENSITY_FLOOR = 1e-6  # of today's; it keeps w finite where the density underflows
_MAX_SLOPE = 20.0  # of |1 + w|
_NEGLIGIBLE_FRACTION = 1e-3  # of the total density


def tabulate_w(cosmology: CosmologyBatch) -> tuple[Array, list[str]]:
    """
    Return w = -1 + dln ρ / 3 dln(1 + z) at `SCALE_FACTORS` as (point, node), and the defects.

    A point's defect says why its density has no w(a), and is "" if it has one. Each w is the mean
    over the cell around its node, so that a step in w keeps its integral.
    """
    z, shape = np.expm1(_EDGES), (cosmology.size, len(_EDGES))
    with np.errstate(all="ignore"):
        density: Array = np.broadcast_to(cosmology.dark_energy_density(z), shape)
        log_density: Array = np.log(density + _DENSITY_FLOOR)
        steps: Array = np.diff(_EDGES)
        slopes = np.diff(log_density) / (3 * steps)
        cell_density: Array = np.maximum(density[:, 1:], density[:, :-1])
        dark_energy: Array = cosmology.dark_energy_fraction * cell_density
        fraction = dark_energy / cosmology.compute_other_densities(z[1:])
    defect_masks = {
        "is not finite": ~np.isfinite(density[:, 1:]),
        "changes sign": density[:, 1:] < 0,
        "jumps": (np.abs(slopes) > _MAX_SLOPE) & (fraction > _NEGLIGIBLE_FRACTION),
    }
    defects = [""] * cosmology.size
    for defect, mask in reversed(defect_masks.items()):
        for row in np.flatnonzero(mask.any(axis=1)):
            defects[row] = f"{defect} at z = {z[1:][mask[row]][-1]:.3g}, so it has no w(a)"
    return slopes - 1, defects


def find_smoothed_redshifts(cosmology: CosmologyBatch, z: Array) -> Array:
    """Return as (point, z) whether the table of w(a) smooths one of the model's breaks there."""
    cells = np.searchsorted(-_EDGES, -np.log1p(z))
    break_cells = np.searchsorted(-_EDGES, -np.log1p(cosmology.break_redshifts))
    distances = np.abs(break_cells[..., None] - cells)
    is_smoothed = (distances <= _SMOOTHED_CELL_COUNT).any(axis=1)
    return np.broadcast_to(is_smoothed, (cosmology.size, len(z)))


def fit_w0_wa(cosmology: CosmologyBatch) -> Array:
    """
    Fit (w0, wa) to each point's ln ρ(z), weighted by the dark energy's fraction of the density.

    CAMB's halo models take only those two parameters, and would otherwise use the tangent at z = 0.
    """
    z = np.expm1(_FIT_NODES)
    design = np.column_stack([3 * _FIT_NODES, 3 * (_FIT_NODES - z / (1 + z))])
    with np.errstate(all="ignore"):
        density = np.broadcast_to(cosmology.dark_energy_density(z), (cosmology.size, len(z)))
        weights = 1 / (1 + cosmology.compute_other_densities(z) / cosmology.dark_energy_fraction)
        weights = np.broadcast_to(weights, density.shape)
        targets = np.nan_to_num(weights * np.log(density + _DENSITY_FLOOR))
    solutions = np.linalg.pinv(np.nan_to_num(weights)[..., None] * design) @ targets[..., None]
    w0, wa = solutions[:, 0, 0] - 1, solutions[:, 1, 0]
    return np.column_stack([w0, np.minimum(wa, -w0)])
