"""Every use of cosmotension's internals by the benchmarks. Other modules use the public library."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import cosmotension as ct
from cosmotension.probes.cmb.observable import BandPowers
from cosmotension.probes.loading import locate_public_file
from cosmotension.theory.boltzmann.protocol import SPECTRA

type Spectra = Mapping[str, Any]  # C_ℓ from ℓ = 0: lensed TT, TE and EE in μK², and PP


def compute_log_posterior(fit: ct.Fit, points: Any) -> Any:
    """Return ln(L π) at each row of the sampled parameters; -inf outside the prior."""
    log_density = fit.likelihood.prior.compute_log_density(points)
    if (is_allowed := np.isfinite(log_density)).any():
        log_density[is_allowed] += fit.likelihood.log_likelihood(points[is_allowed])
    return log_density


def get_public_file(name: str) -> Path:
    return locate_public_file(name)


def compute_spectra_error(dataset: ct.Dataset, spectra: Spectra, reference: Spectra) -> float:
    """Return the χ² of the band powers of `spectra` against `reference`, for `dataset`."""
    difference = np.array([spectra[name] - reference[name] for name in SPECTRA])
    error = 0.0
    for block in dataset.blocks:
        if isinstance(block.observable, BandPowers):
            row, spectrum, ell = block.observable.windows[:, :3].astype(int).T
            band_powers = np.bincount(
                row, block.observable.windows[:, 3] * difference[spectrum, ell]
            )
            error += np.square(block.whitener.whiten(band_powers[block.table["row"]])).sum()
    return float(error)
