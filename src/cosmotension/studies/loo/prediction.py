"""One fit's prediction of each group of data points that is withheld from it."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.dataset import Block
from cosmotension.data.grouping import Grouping
from cosmotension.fitting.fit import Fit
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.best_fit import rank_optima, run_best_fit_search
from cosmotension.optimize.multistart import LOCAL_SEARCH, MultistartSettings
from cosmotension.rng import create_rng
from cosmotension.sampling.resampling import resample_points, select_spaced_indices
from cosmotension.statistics.leave_out import LeaveOutPrediction, LeaveOutPredictor
from cosmotension.studies.loo.groups import find_group_rows
from cosmotension.studies.loo.subsets import ExplorerTableBuilder
from cosmotension.studies.loo.summary import PredictionSummary
from cosmotension.studies.result import Result

MAX_EXPLORER_GROUPS = 60
# Beyond either limit, the explorer withholds one group at a time. The cost of a subset is cubic
# in its number of correlated points.
_MAX_GROUPS_FOR_ALL_SUBSETS, _MAX_CORRELATED_POINTS_FOR_ALL_SUBSETS = 7, 3000
_MAX_GROUPS_FOR_GLOBAL_SEARCH = 60  # among more groups, each moves the best fit little
_S8_DRAW_COUNT = 20_000


def predict_withheld_groups(
    fit: Fit,
    member: str,
    grouping: Grouping | None,
    with_explorer: bool,
    seed: int,
    with_best_fits: bool = False,
) -> Result[PredictionSummary]:
    """
    Predict each group of the data set `member` from the other data of `fit`.

    grouping: How `member` is split, or None for its observable's default.
    with_explorer: Whether to compute the explorer's tables too, for subsets of the groups.
    seed: The study's seed.
    with_best_fits: Whether to find the best fit without each group, to compare models.
    """
    block_index, group_rows = find_group_rows(fit.dataset, member, grouping)
    names, has_overlap = list(group_rows), _has_overlap(group_rows)
    predictor = LeaveOutPredictor(fit, block_index, len(names))
    explorer, max_subset_size = None, 1
    if with_explorer and len(names) <= MAX_EXPLORER_GROUPS:
        explorer = ExplorerTableBuilder(fit, block_index, group_rows)
        if not has_overlap and _can_afford_all_subsets(fit.dataset.blocks[block_index], group_rows):
            max_subset_size = len(names)

    table_rows, max_log_likelihoods, best_fits = [], [], []
    # The largest subset is first, since an emulator that is valid for it is valid for the others.
    for size in range(max_subset_size, 0, -1):
        for subset in combinations(range(len(names)), size):
            subset_names = [names[index] for index in subset]
            rng = create_rng(seed, "leave out", fit.dataset.name, *subset_names)
            rows = np.concatenate([group_rows[name] for name in subset_names])
            prediction = predictor.predict_rows(rows, rng)
            scores = _get_score_columns(prediction)
            if size == 1:
                labels = {"group": subset_names[0], "model": fit.theory.model.name}
                s8 = _compute_s8_columns(predictor.likelihood, prediction, rng)
                table_rows.append({**labels, "points": len(rows), **scores, **s8})
            if size == 1 and with_best_fits:
                reduced = predictor.likelihood.exclude_rows(block_index, rows)
                best = _find_best_fit(reduced, fit.best, prediction, len(names))
                max_log_likelihoods.append(float(reduced.log_likelihood(best[None])[0]))
                best_fits.append(dict(zip(reduced.prior.names, best.tolist(), strict=True)))
            if explorer:
                dense_prediction = predictor.ensure_dense_weights(rows, prediction, rng)
                explorer.add_subset(subset, scores, dense_prediction, predictor.likelihood, rng)

    table = pd.DataFrame(table_rows)
    table["p_loo"] = table.pop("lppd") - table["elpd"]
    summary = PredictionSummary(
        leave_out=member,
        emulator_check=predictor.emulator_check,
        ln_l_max=max_log_likelihoods,
        best_fits=best_fits,
        overlap=has_overlap,
    )
    return Result.from_record(summary, {"loo": table}, explorer.build_tables() if explorer else {})


def _has_overlap(group_rows: Mapping[str, Array]) -> bool:
    rows = np.concatenate(list(group_rows.values()))
    return len(np.unique(rows)) < len(rows)


def _can_afford_all_subsets(block: Block, group_rows: Mapping[str, Array]) -> bool:
    correlated_count = 0 if block.whitener.is_diagonal else sum(map(len, group_rows.values()))
    return (
        len(group_rows) <= _MAX_GROUPS_FOR_ALL_SUBSETS
        and correlated_count <= _MAX_CORRELATED_POINTS_FOR_ALL_SUBSETS
    )


def _find_best_fit(
    reduced: Likelihood, full_best: Array, prediction: LeaveOutPrediction, group_count: int
) -> Array:
    """
    Return the best fit of `reduced`, the likelihood without one of `group_count` groups.

    The search starts from `full_best`, the best fit to all data, and from the best draws of
    `prediction`, which cover any mode that appears only without the group.
    """
    starts = full_best[None]
    settings: MultistartSettings | None = LOCAL_SEARCH
    if group_count <= _MAX_GROUPS_FOR_GLOBAL_SEARCH or prediction.method == "refit":
        draws = prediction.points[select_spaced_indices(len(prediction.points), 2000)]
        best_draws = draws[np.argsort(-reduced.compute_penalized_log_likelihood(draws))[:3]]
        starts, settings = np.vstack([full_best, best_draws]), None
    search = run_best_fit_search(reduced, starts, settings)
    return rank_optima(reduced, search.best[None])[0]


def _get_score_columns(prediction: LeaveOutPrediction) -> dict[str, float | str]:
    return {
        "elpd": prediction.elpd,
        "elpd_error": prediction.elpd_error,
        "k_hat": prediction.k_hat,
        "method": prediction.method,
        "lppd": prediction.lppd,
    }


def _compute_s8_columns(
    likelihood: Likelihood, prediction: LeaveOutPrediction, rng: np.random.Generator
) -> dict[str, float]:
    """Return the moments of S8 in `prediction`, resampled with `rng`, if `likelihood` has shear."""
    if not likelihood.dataset.requirements.power:
        return {}
    draws = resample_points(prediction.points, prediction.weights, _S8_DRAW_COUNT, rng)
    s8 = likelihood.create_cosmology(draws)["S8"]
    return {"S8_without": s8.mean(), "S8_without_error": s8.std()}
