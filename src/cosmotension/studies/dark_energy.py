"""The constraints of a posterior on the dark-energy equation of state w(z)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.fitting.tabulation import list_slow_densities
from cosmotension.likelihoods.prior import Prior
from cosmotension.sampling.resampling import select_spaced_indices
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.dark_energy.w_bins import BinnedDensity
from cosmotension.theory.model import Model
from cosmotension.theory.theory import Theory

_SAMPLE_COUNT = 4000
_SLOW_SAMPLE_COUNT = 400  # for a density function that is expensive to evaluate
_LOG_STEP = 1e-5  # of the finite difference in ln(1 + z)
_PRIOR_NODE_COUNT = 1000
_QUANTILES = {
    "low_95": 0.025,
    "low_68": 0.15865,
    "median": 0.5,
    "high_68": 0.84135,
    "high_95": 0.975,
}


def compute_w_quantiles(model: Model, samples: pd.DataFrame) -> pd.DataFrame:
    """Return quantiles of w(z) = -1 + d ln ρ / 3 d ln(1 + z) over `samples`, a row per redshift."""

    def create_cosmology(sample_count: int) -> CosmologyBatch:
        subset = samples.iloc[select_spaced_indices(len(samples), sample_count)]
        return Theory(model).create_cosmology({name: subset[name].to_numpy() for name in subset})

    is_slow = "dark_energy" in list_slow_densities(create_cosmology(_SLOW_SAMPLE_COUNT))
    cosmology = create_cosmology(_SLOW_SAMPLE_COUNT if is_slow else _SAMPLE_COUNT)
    z = _build_redshift_grid(model)
    with np.errstate(all="ignore"):
        density = cosmology.dark_energy_density(np.append(z, (1 + z) * np.exp(_LOG_STEP) - 1))
        w = -1 + np.log(density[:, len(z) :] / density[:, : len(z)]) / (3 * _LOG_STEP)
    quantiles = {name: np.nanquantile(w, level, axis=0) for name, level in _QUANTILES.items()}
    return pd.DataFrame({"model": model.name, "z": z, **quantiles})


def compute_principal_components(
    model: Model, samples: pd.DataFrame, priors: Mapping[str, Any]
) -> pd.DataFrame:
    """
    Return the uncorrelated combinations Σ e_i (w_i + 1) of the free bins of `model`.

    They diagonalize the covariance of `samples` (Huterer & Starkman, arXiv:astro-ph/0207517), and
    are sorted by increasing `std`. `prior_std` is the standard deviation under `priors` alone.
    """
    assert isinstance(model.dark_energy, BinnedDensity)
    names = [name for name in model.dark_energy.names if name in priors]
    if not names:
        return pd.DataFrame(columns=["component", "mean", "std", "prior_std"])
    deviations = samples[names].to_numpy() + 1
    variances, weights = np.linalg.eigh(np.atleast_2d(np.cov(deviations.T)))
    largest_rows = np.abs(weights).argmax(axis=0)
    weights *= np.sign(weights[largest_rows, range(len(names))])
    midpoints = (np.arange(_PRIOR_NODE_COUNT) + 0.5) / _PRIOR_NODE_COUNT
    unit_points = np.tile(midpoints[:, None], len(names))
    prior_points = Prior({name: priors[name] for name in names}).from_unit(unit_points)
    return pd.DataFrame(
        {
            "component": np.arange(1, len(names) + 1),
            "mean": deviations.mean(axis=0) @ weights,
            "std": np.sqrt(variances),
            "prior_std": np.sqrt(prior_points.var(axis=0) @ weights**2),
            **dict(zip(names, weights, strict=True)),
        }
    )


def _build_redshift_grid(model: Model) -> Array:
    """Return a uniform grid with a redshift on each side of every discontinuity of `model`."""
    breaks = np.array([z for z in model.breaks if not isinstance(z, str)])
    z = np.linspace(0, max(2.5, 1.1 * max(model.w_bins, default=0)), 126)
    breaks = breaks[breaks < z[-1]]
    gaps = 3 * _LOG_STEP * (1 + breaks)
    is_smooth = (np.abs(z[:, None] - breaks) > gaps).all(axis=1)
    return np.sort(np.concatenate([z[is_smooth], breaks - gaps, breaks + gaps]))
