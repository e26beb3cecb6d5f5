"""Simulated supernovae with a dense covariance, and LAPACK's factorisation of that covariance."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from astropy.cosmology import FlatLambdaCDM
from scipy.linalg import cholesky

from benchmarks.processes import Checkout
from benchmarks.row import Cost

_SYSTEMATIC_COUNT = 30


def measure_dense_fit(size: int) -> Cost:
    """Time a fit to `size` supernovae and DESI DR2, which reads the table and the covariance."""
    with TemporaryDirectory() as directory:
        table_file, covariance_file = Path(directory, "table.csv"), Path(directory, "cov.npy")
        table, covariance = _simulate_supernovae(size)
        table.to_csv(table_file, index=False)
        np.save(covariance_file, covariance)
        del covariance
        return Checkout().measure_library(
            "fit_supernovae", table=str(table_file), covariance=str(covariance_file)
        )


def measure_factorization(size: int) -> Cost:
    """Time one in-place Cholesky factorisation of a covariance that is already in memory."""
    _, covariance = _simulate_supernovae(size)
    start_seconds = time.process_time()
    cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    return Cost(time.process_time() - start_seconds)


def _simulate_supernovae(size: int) -> tuple[pd.DataFrame, Any]:
    rng = np.random.default_rng(1)
    z, error = 0.01 + 1.5 * rng.beta(1.3, 2.5, size), rng.uniform(0.1, 0.2, size)
    systematics = 0.003 * np.cos(np.outer(z, rng.uniform(0, 20, _SYSTEMATIC_COUNT)))
    moduli = rng.normal(FlatLambdaCDM(70, 0.3).distmod(z).value, error)
    moduli += systematics @ rng.standard_normal(_SYSTEMATIC_COUNT)
    covariance = systematics @ systematics.T.copy()
    covariance[np.diag_indices(size)] += error**2
    return pd.DataFrame({"z": z, "value": moduli}), covariance
