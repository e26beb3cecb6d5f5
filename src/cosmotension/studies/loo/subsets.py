"""The explorer's data: the posterior and the predictions with each subset of groups withheld."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.grouping import get_unique_point_names
from cosmotension.fitting.fit import Fit
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.parameters import has_shear_parameterization
from cosmotension.sampling.resampling import resample_points
from cosmotension.statistics.conditional import ConditionalLikelihood
from cosmotension.statistics.leave_out import LeaveOutPrediction
from cosmotension.studies.loo.contours import tabulate_contours

DENSITY_GRID = np.linspace(-6, 6, 61)  # (prediction - measured value) / error
_MAX_UNAVERAGED_POINTS = 3
_CONTOUR_DRAW_COUNT = 4000
_DENSITY_DRAW_COUNT = 1000


class ExplorerTableBuilder:
    """
    Accumulates the scores, predictive densities and posterior contours of subsets of groups.

    `group_rows` has the row indices of each group in block `block_index` of the data of `fit`.
    A subset's key is its comma-separated group indices, such as "1,2".
    """

    def __init__(self, fit: Fit, block_index: int, group_rows: Mapping[str, Array]) -> None:
        self._fit, self._block_index = fit, block_index
        self._group_rows = list(group_rows.values())
        self._measurements, self._weights = _build_measurements(fit, block_index, group_rows)
        self._contour_parameters = _select_contour_parameters(fit)
        self._scores: list[dict[str, float | str]] = []
        self._densities: list[pd.DataFrame] = []
        self._contours: list[pd.DataFrame] = []
        self._add_contours(fit.select_draws(_CONTOUR_DRAW_COUNT))

    def add_subset(
        self,
        group_indices: tuple[int, ...],
        scores: Mapping[str, float | str],
        prediction: LeaveOutPrediction,
        likelihood: Likelihood,
        rng: np.random.Generator,
    ) -> None:
        """
        Add the subset of `group_indices`, with its row of `scores`.

        Its posterior is resampled from `prediction` with `rng`, and its predictive densities are
        those of `likelihood`, which includes the withheld rows.
        """
        key = ",".join(map(str, group_indices))
        draws = resample_points(prediction.points, prediction.weights, _CONTOUR_DRAW_COUNT, rng)
        rows = np.concatenate([self._group_rows[index] for index in group_indices])
        measurement_indices = np.flatnonzero(self._measurements["group_number"].isin(group_indices))
        conditional = ConditionalLikelihood(
            likelihood, self._block_index, draws[:_DENSITY_DRAW_COUNT]
        )
        density = conditional.compute_predictive_density(
            rows, self._weights[np.ix_(rows, measurement_indices)], DENSITY_GRID
        )
        table = pd.DataFrame(density, columns=[f"{x:.1f}" for x in DENSITY_GRID])
        self._scores.append({"subset": key, **scores})
        self._densities.append(table.assign(subset=key, measurement=measurement_indices))
        self._add_contours(draws)

    def build_tables(self) -> dict[str, pd.DataFrame]:
        """
        Return the tables by their stored names. In `outlines`, which has the contours, `subset`
        is 0 for the full posterior, and otherwise a row number of `subsets`, counted from 1.
        """
        return {
            "measurements": self._measurements,
            "subsets": pd.DataFrame(self._scores),
            "densities": pd.concat(self._densities),
            "outlines": pd.concat(self._contours),
        }

    def _add_contours(self, points: Array) -> None:
        likelihood, names = self._fit.likelihood, self._contour_parameters
        values = likelihood.create_cosmology(points).stack_columns(*names)
        contours = tabulate_contours(pd.DataFrame(values, columns=names), likelihood.prior.ranges)
        self._contours.append(contours.assign(subset=len(self._contours)))


def _build_measurements(
    fit: Fit, block_index: int, group_rows: Mapping[str, Array]
) -> tuple[pd.DataFrame, Array]:
    """
    Return the measurements that represent the `group_rows` of block `block_index` of `fit`.

    Each point of a small group is a measurement. A larger group has one, the inverse-variance mean
    of its points. The result is a table with a row for each measurement, and the weights, of shape
    (points, measurements), that give the measurements in units of their errors.
    """
    component = fit.likelihood.require_conditioning("A leave-out study")[block_index]
    block = fit.dataset.blocks[block_index]
    table, point_names = block.table, get_unique_point_names(block.table)
    best_prediction = component.predict(fit.likelihood.create_cosmology(fit.best[None]))[0]
    inverse_variance = table["error"].to_numpy() ** -2.0

    measurements, weight_columns = [], []
    for group_index, (group, rows) in enumerate(group_rows.items()):
        is_averaged = len(rows) > _MAX_UNAVERAGED_POINTS
        for indices in [rows] if is_averaged else np.split(rows, len(rows)):
            weights = np.zeros(len(table))
            weights[indices] = inverse_variance[indices] / inverse_variance[indices].sum()
            error = block.whitener.compute_weighted_sum_std(weights)
            measurements.append(
                {
                    "group": group,
                    "group_number": group_index,
                    **{key: weights @ table[key] for key in ("z", "ell") if key in table},
                    "name": f"{group}, mean" if is_averaged else point_names[indices[0]],
                    "value": weights @ block.values,
                    "error": error,
                    "best_fit": weights @ best_prediction,
                }
            )
            weight_columns.append(weights / error)
    return pd.DataFrame(measurements), np.array(weight_columns).T


def _select_contour_parameters(fit: Fit) -> list[str]:
    """Return up to two parameters to plot: the model's extensions of ΛCDM, after any others."""
    sampled = fit.likelihood.prior.names
    extensions = [name for name in fit.theory.model.parameters if name in sampled]
    others = [name for name in sampled if name not in extensions]
    extensions = extensions[:2]
    if has_shear_parameterization(others):
        return [*["Omega_m", "S8"][len(extensions) :], *extensions]
    return [*others[: 2 - len(extensions)], *extensions]
