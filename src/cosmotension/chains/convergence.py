"""The effective sample size (ESS) and the split R-hat of a weighted Markov chain."""

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.chains.burn_in import PosteriorRows
from cosmotension.exceptions import ConvergenceError
from cosmotension.sampling.resampling import compute_effective_sample_size

# These limits are lenient, so that they refuse only a chain that is clearly unusable.
MAX_R_HAT = 1.2
MIN_EFFECTIVE_SAMPLES = 20


def estimate_converged_ess(
    samples: pd.DataFrame, rows: PosteriorRows, walker_count: int | None, where: str
) -> float:
    """Return the smallest ESS of any column, or raise an error if a split R-hat is too large.

    samples: The parameters to check, indexed like `rows`. Rows of zero weight are absent.
    rows: The run's weights and files.
    walker_count: The number of chains that are interleaved in each file, or None to infer it.
    where: The start of the error message.
    """
    weights, file_rows = rows.weights, rows.file_rows
    samples = (samples - samples.mean()).reindex(range(len(weights)), fill_value=0.0)
    if walker_count:
        strides = {walker_count}
    else:
        strides = {1, _infer_walker_count(samples.to_numpy()[file_rows[0]])}
    ess = compute_effective_sample_size(weights)
    for name in samples:
        values = samples[name].to_numpy()
        if (r_hat := compute_split_r_hat(values, weights, file_rows)) > MAX_R_HAT:
            raise ConvergenceError(
                f"{where} has not converged: its parts disagree on {name} (R-hat {r_hat:.2f}, "
                f"above {MAX_R_HAT}). Raise burn_in, remove a stuck chain, or run it for longer."
            )
        for stride in strides:
            chain_rows = [
                indices[walker::stride]
                for indices in file_rows
                for walker in range(min(stride, len(indices)))
            ]
            ess = min(ess, estimate_ess(values, weights, chain_rows))
    return ess


def require_minimum_ess(ess: float, where: str) -> None:
    if ess < MIN_EFFECTIVE_SAMPLES:
        raise ConvergenceError(
            f"{where} has not converged: it has {ess:.0f} effective samples, and at least "
            f"{MIN_EFFECTIVE_SAMPLES} are required. Run it for longer."
        )


def estimate_ess(values: Array, weights: Array, chain_rows: list[Array]) -> float:
    """Return the number of independent samples that give the mean of `values` as precisely.

    `weights` are those of `values`, and `chain_rows` has the row indices of each Markov chain.
    Autocovariances are taken about the common mean, so that chains which disagree count for less,
    and are summed up to the first negative one.
    """
    deviations = values - np.average(values, weights=weights)
    autocovariance = np.zeros(max(map(len, chain_rows)))
    for rows in chain_rows:
        autocovariance[: len(rows)] += _compute_autocovariance((weights * deviations)[rows])
    is_positive = np.logical_and.accumulate(autocovariance > 0)
    variance_of_sum = 2 * autocovariance[is_positive].sum() - autocovariance[0]
    ess = weights.sum() * np.sum(weights * deviations**2) / variance_of_sum
    return min(float(ess), compute_effective_sample_size(weights))


def compute_split_r_hat(values: Array, weights: Array, file_rows: list[Array]) -> float:
    """Return Gelman and Rubin's √(total / within variance) of `values` with `weights`.

    The segments are the halves of each of `file_rows`, or the quarters of a single file.
    """
    split_count = 4 if len(file_rows) == 1 else 2
    segments = [segment for rows in file_rows for segment in np.array_split(rows, split_count)]
    within = sum(
        _sum_squared_deviations(values[rows], weights[rows])
        for rows in segments
        if weights[rows].any()
    )
    return float(np.sqrt(_sum_squared_deviations(values, weights) / within)) if within else np.inf


def _sum_squared_deviations(values: Array, weights: Array) -> float:
    return float(weights @ (values - np.average(values, weights=weights)) ** 2)


def _infer_walker_count(points: Array) -> int:
    """Return the lag of the largest autocorrelation: a row is nearest its walker's previous row."""
    lags = slice(1, max(len(points) // 10, 2))
    autocorrelations = [
        _compute_autocovariance(column)[lags] / column.var()
        for column in (points - points.mean(axis=0)).T
        if column.any()
    ]
    return 1 + int(np.argmax(np.sum(autocorrelations, axis=0))) if autocorrelations else 1


def _compute_autocovariance(deviations: Array) -> Array:
    """Return Σₜ xₜ xₜ₊ₖ for each lag k, by a zero-padded FFT."""
    power = np.abs(np.fft.rfft(deviations, 2 * len(deviations))) ** 2
    return np.fft.irfft(power)[: len(deviations)]
