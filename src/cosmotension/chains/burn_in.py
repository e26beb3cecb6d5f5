"""Selection of the rows that sample a run's posterior: after the burn-in, and at temperature 1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.chains.formats.raw_chain import RawChain
from cosmotension.chains.options import ChainOptions
from cosmotension.exceptions import InputError

_MIN_DISTANCE_CORRELATION = 0.25  # of -ln P with the squared distance from the samples' mean


@dataclass(frozen=True, eq=False)
class PosteriorRows:
    """The concatenated rows of a run's files.

    table, weights: The rows, and their weights with a maximum of 1.
    file_rows: The row indices that come from each file.
    is_markov: Whether successive rows are correlated.
    """

    table: pd.DataFrame
    weights: Array
    file_rows: list[Array]
    is_markov: bool


def select_posterior_rows(raw: RawChain, options: ChainOptions, where: str) -> PosteriorRows:
    """Drop the burn-in of `raw` and cool it, as `options` specify. `where` starts each error."""
    burn_in = _resolve_burn_in(raw, options.burn_in, where)
    tables, file_weights, minus_ln_p = [], [], []
    for index, table in enumerate(raw.tables):
        if not table.columns.equals(raw.tables[0].columns):
            raise InputError(f"{where}: its files differ in their columns. Keep one run to a root.")
        if len(table):
            start = int(burn_in * len(table))
            tables.append(table.iloc[start:])
            file_weights.append(raw.weights[index][start:])
            minus_ln_p.append(raw.minus_ln_p[index][start:])
    if not tables:
        raise InputError(f"{where} holds no samples. Check that the run has started.")
    weights = np.concatenate(file_weights)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError(f"{where}: its weights are negative, NaN or all 0. Check their column.")
    table = pd.concat(tables, ignore_index=True)
    temperature = raw.temperature if options.temperature is None else options.temperature
    if temperature != 1:
        points, tempered = table.filter(raw.sampled).to_numpy(), np.concatenate(minus_ln_p)
        weights = weights * _compute_cooling_weights(points, tempered, temperature, where)
    file_rows = np.split(np.arange(len(weights)), np.cumsum([*map(len, tables)])[:-1])
    # Rows that are sorted by likelihood, and that the user keeps whole, are nested samples.
    is_markov = raw.is_markov and (raw.burn_in is not None or burn_in > 0)
    return PosteriorRows(table, weights / weights.max(), file_rows, is_markov)


def _resolve_burn_in(raw: RawChain, requested: float | None, where: str) -> float:
    """Return the `requested` fraction of rows, or the default of `raw`. `where` starts errors."""
    if requested is not None and not 0 <= requested < 1:
        raise InputError(
            f"{where}: burn_in is {requested}. Give a fraction of the rows, such as 0.3."
        )
    if not raw.is_markov:
        if requested:
            raise InputError(f"{where} holds nested or independent samples. Remove its burn_in.")
        return 0
    burn_in = raw.burn_in if requested is None else requested
    if burn_in is None:
        raise InputError(
            f"{where}: its likelihood drifts from the first row to the last. Set `burn_in` to 0 "
            "if these are nested samples, or else to the fraction of rows to drop."
        )
    return burn_in


def _compute_cooling_weights(
    points: Array, minus_ln_p: Array, temperature: float, where: str
) -> Array:
    """Return weights ∝ P^(1 - 1/T), which turn `points` that sample P^(1/T) into samples of P.

    `minus_ln_p` is -ln P / T, T is the `temperature`, and `where` starts each error.
    """
    if not 0 < temperature < np.inf:
        raise InputError(f"{where}: temperature is {temperature}. Give a number above 0.")
    if not _is_plausible_log_density(minus_ln_p, points):
        raise InputError(
            f"{where} was sampled at temperature {temperature:g}, and lacks the values of -ln P "
            "that would cool it. Use the files as the sampler wrote them."
        )
    log_weights = (1 - temperature) * minus_ln_p
    return np.exp(log_weights - log_weights.max())


def _is_plausible_log_density(minus_ln_p: Array, points: Array) -> bool:
    """Return whether `minus_ln_p` can be that of the distribution that `points` sample.

    For d Gaussian parameters, -ln P is half the squared distance from the mean, of variance d/2.
    """
    if not (np.isfinite(points).all() and 0 < minus_ln_p.var() < 1.5 * points.shape[1]):
        return False
    whitened = np.linalg.qr(points - points.mean(axis=0))[0]
    squared_distances = np.square(whitened).sum(axis=1)
    return bool(np.corrcoef(minus_ln_p, squared_distances)[0, 1] > _MIN_DISTANCE_CORRELATION)
