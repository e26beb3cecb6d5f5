"""The full analysis of one pair: its significance, and the groups and points that cause it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cosmotension.data.grouping import Grouping
from cosmotension.fitting.fit import Fit
from cosmotension.rng import create_rng
from cosmotension.statistics.attribution import (
    build_group_table,
    compute_q_contributions,
    list_groups,
)
from cosmotension.statistics.offsets import fit_offsets, list_offset_candidates
from cosmotension.statistics.surprise import compute_surprises
from cosmotension.statistics.tension import TensionProblem
from cosmotension.storage.records import serialize_record
from cosmotension.studies.points import build_point_table, extract_bin_pair_details
from cosmotension.studies.result import Result
from cosmotension.studies.tension.offsets import annotate_offsets, compute_remaining_tensions
from cosmotension.studies.tension.significance import summarize_significance, tabulate_cross_checks
from cosmotension.studies.tension.summary import SIDES, DistanceSummary, TensionSummary

_DISTANCE_COLUMNS = [
    *("space", "s", "mean", "std", "half_s_squared", "kl", "kl_error"),
    *("predictive_p", "linearised", "omega_b_capped", "note"),
]
_POINT_KEY_COLUMNS = ["dataset", "observable", "auxiliary", "name", "row"]
_POINT_DISTANCE_COLUMNS = ["hypothetical", "slope", "slope_error", "n_sigma", "shift"]
_LEADING_POINT_COLUMNS = ["dataset", "name", "slope", "slope_error", "n_sigma", "shift", "share"]


def compute_tension(
    a: Fit,
    b: Fit,
    joint: Fit,
    distances: Sequence[Result],
    groupings: Mapping[str, Grouping],
    simulation_count: int,
    seed: int,
) -> Result[TensionSummary]:
    """
    Compute the tension between the fits `a` and `b`, whose combined data are fitted in `joint`.

    distances: The results of `compute_data_space_distance` in a's and in b's data space.
    groupings: The groupings that the user requested, by data set.
    simulation_count: The number of consistent pairs on which Q is calibrated.
    seed: The study's seed.
    """
    problem = TensionProblem.from_fits(a, b, joint)
    groups = list_groups(joint.dataset, groupings)
    base_summary, significance = summarize_significance(
        problem, (a, b, joint), simulation_count, seed
    )

    rng = create_rng(seed, "attribution", joint.dataset.name)
    candidates = list_offset_candidates(problem.likelihood, problem.best, groups)
    offsets = fit_offsets(problem.likelihood, problem.best, candidates)
    offsets = annotate_offsets(offsets, candidates, joint.dataset, groupings)
    with_first_offset, with_requested_offset = compute_remaining_tensions(
        problem, offsets, candidates, not significance.follows_chi2, rng
    )
    group_table = build_group_table(problem, groups, offsets, significance, rng)
    points = _tabulate_points(problem, joint, rng)

    distance_summaries = [result.with_record_type(DistanceSummary).record for result in distances]
    distance_points = pd.concat(result.tables["points"] for result in distances)
    summary = TensionSummary(
        **vars(base_summary),
        not_gaussian=[block.name for block in joint.dataset.blocks if block.non_gaussian_rows],
        with_first_offset=with_first_offset,
        with_asked_offset=with_requested_offset,
        shares={side: points["share"][points["side"] == side].sum() for side in SIDES},
        distance=dict(zip(SIDES, distance_summaries, strict=True)),
    )
    tables = {
        "cross_checks": tabulate_cross_checks(summary.cross_checks),
        "groups": group_table,
        "offsets": offsets.reset_index(drop=True),
        "points": _merge_distance_columns(points, distance_points),
        "distance": pd.DataFrame(map(serialize_record, distance_summaries))[_DISTANCE_COLUMNS],
    }
    details = {
        "samples.a": a.posterior_samples.thin_samples(),
        "samples.b": b.posterior_samples.thin_samples(),
        "samples.joint": joint.posterior_samples.thin_samples(),
        "simulated": pd.DataFrame({"q": significance.simulated}),
        **_collect_distance_details(distances),
        **extract_bin_pair_details(distance_points),
    }
    return Result.from_record(summary, tables, details)


def _tabulate_points(problem: TensionProblem, joint: Fit, rng: np.random.Generator) -> pd.DataFrame:
    """
    Return each point's side, its contribution to the Q of `problem`, and its surprise in the
    `joint` fit. `rng` is for the refits that a surprise may need.
    """
    contributions = np.concatenate(compute_q_contributions(problem))
    points = build_point_table(joint.dataset).assign(share=contributions)
    points = pd.concat([points, compute_surprises(joint, rng)], axis=1)
    points.insert(1, "side", np.where(points["dataset"].isin(problem.a.member_names), "a", "b"))
    return points


def _merge_distance_columns(points: pd.DataFrame, distance_points: pd.DataFrame) -> pd.DataFrame:
    """Add each point's effect on its side's distance, and sort each side by |slope|, descending."""
    columns = [*_POINT_KEY_COLUMNS, *_POINT_DISTANCE_COLUMNS]
    effects = distance_points.drop_duplicates(_POINT_KEY_COLUMNS)[columns]
    points = points.merge(effects, on=_POINT_KEY_COLUMNS, how="left")
    order = np.lexsort([-points["slope"].abs(), points["auxiliary"], points["side"]])
    columns = [*_LEADING_POINT_COLUMNS, *points.columns.drop(_LEADING_POINT_COLUMNS)]
    return points.iloc[order][columns].reset_index(drop=True)


def _collect_distance_details(distances: Sequence[Result]) -> dict[str, pd.DataFrame]:
    """Return the tables that the figures need of both sides' `distances`, as `<name>.<side>`."""
    details = {}
    for side, distance in zip(SIDES, distances, strict=True):
        details[f"points.{side}"] = distance.tables["points"]
        for name, stored_name in (("hypothetical", "samples"), ("redrawn", "redrawn")):
            if stored_name in distance.details:
                details[f"{name}.{side}"] = distance.details[stored_name]
    return details
