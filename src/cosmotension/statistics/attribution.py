"""The exact decomposition of Q over points and groups, and the tension without each group."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.data.grouping import Grouping
from cosmotension.exceptions import InputError
from cosmotension.fitting.table_bounds import find_active_table_bound
from cosmotension.statistics.failures import STATISTIC_ERRORS, report_failure
from cosmotension.statistics.offsets import SIGNIFICANT_OFFSET_P, RowGroup
from cosmotension.statistics.sigma import compute_chi2_tail
from cosmotension.statistics.significance import Significance, compute_significance
from cosmotension.statistics.tension import TensionProblem
from cosmotension.storage.records import optional_field, serialize_record

MAX_GROUPS = 200
_SIMULATIONS_PER_GROUP = 1000
_MAX_EXPENSIVE_GROUPS_SIMULATED = 3
_GROUP_KEYS = ["dataset", "group"]
_GROUP_TABLE_COLUMNS = [
    *(*_GROUP_KEYS, "points", "share"),
    *("offset", "offset_error", "unit", "template", "method", "offset_sigma", "p"),
    *("q_without", "dof_without", "sigma_without", "bound_without", "family"),
]


@dataclass(frozen=True)
class RemainingTension:
    """The tension after a group is excluded or an offset is freed.

    Every field is None if a fit failed or left the range of a tabulated likelihood. Only `dof` is
    set, to 0, if the sides no longer share a constraint. `bound` is 1 if `sigma` is a lower limit.
    """

    q: float | None = optional_field()
    dof: int | None = optional_field()
    sigma: float | None = optional_field()
    bound: int | None = optional_field()


def compute_q_contributions(problem: TensionProblem) -> list[Array]:
    """Return qᵢ = [C⁻¹ (r_joint - r_separate)]ᵢ (r_joint + r_separate)ᵢ, an array a component.

    r are the residuals at the joint and at the separate best fits. The qᵢ sum to Q, less the
    contribution of any normal priors.
    """
    separate_features: dict[int, Array] = {}
    for side in problem.separate:
        features = side.compute_features(side.best[None])
        separate_features |= dict(zip(side.components, features, strict=True))
    cosmology = problem.likelihood.create_cosmology(problem.best[None])
    return [
        component.compute_chi2_contributions(
            component.compute_features(cosmology), separate_features[index]
        )
        for index, component in problem.joint.components.items()
    ]


def list_groups(dataset: Dataset, groupings: Mapping[str, Grouping]) -> list[RowGroup]:
    """Split each member of `dataset` by its entry in `groupings`, or as its observable does."""
    groups = []
    for index, block in enumerate(dataset.blocks):
        for member, member_rows in block.table.groupby("dataset", sort=False).indices.items():
            table, observable = block.table.iloc[member_rows], block.observable
            requested = None if block.auxiliary else groupings.get(member)
            defaults = [
                observable.get_default_grouping(table),
                *observable.get_additional_groupings(table),
            ]
            rows_by_group: dict[str, Array] = {}
            for grouping in [requested] if requested else defaults:
                rows_by_group |= grouping.split_rows(table)
            if len(rows_by_group) > MAX_GROUPS:
                raise InputError(
                    f"'{member}' falls into {len(rows_by_group)} groups, over the limit of "
                    f"{MAX_GROUPS}. Under `groups`, choose another column or give `bins`."
                )
            groups += [
                RowGroup(member, name, index, member_rows[rows])
                for name, rows in rows_by_group.items()
            ]
    return groups


def build_group_table(
    problem: TensionProblem,
    groups: list[RowGroup],
    offsets: pd.DataFrame,
    significance: Significance,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Tabulate each group's contribution to Q, its top offset, and the tension without it.

    The rows are ranked by offset. A contribution (`share`) locates Q; it does not identify a cause.

    problem: The tension problem with all of its rows.
    groups: The groups to exclude in turn.
    offsets: The table of `fit_offsets`, most significant first.
    significance: That of `problem`. If its Q is not χ²-distributed, the tension without each group
        is calibrated by simulation. Where refits are expensive, only groups with a significant
        offset are; the others use the χ² distribution, scaled to the mean of the simulated Q.
    rng: The generator of those simulations.
    """
    contributions = compute_q_contributions(problem)
    significant = offsets[offsets["p"] < SIGNIFICANT_OFFSET_P].drop_duplicates(_GROUP_KEYS)
    simulated_keys = significant[_GROUP_KEYS].to_numpy().tolist()[:_MAX_EXPENSIVE_GROUPS_SIMULATED]

    def compute_tension_without(group: RowGroup) -> RemainingTension:
        reduced = problem.exclude_rows(group.component_index, group.rows)
        if significance.follows_chi2:
            return compute_remaining_tension(reduced, False, rng)
        if problem.is_expensive and [group.dataset, group.name] not in simulated_keys:
            chi2_scale = significance.simulated.mean() / significance.dof
            return compute_remaining_tension(reduced, False, rng, chi2_scale)
        return compute_remaining_tension(reduced, True, rng)

    rows = []
    for group in groups:
        tension = serialize_record(compute_tension_without(group))
        rows.append(
            {"dataset": group.dataset, "group": group.name, "points": len(group.rows)}
            | {"share": contributions[group.component_index][group.rows].sum()}
            | {f"{key}_without": value for key, value in tension.items()}
        )
    top_offsets = offsets.drop_duplicates(_GROUP_KEYS).assign(rank=lambda table: range(len(table)))
    table = pd.DataFrame(rows).merge(top_offsets, on=_GROUP_KEYS, how="left").sort_values("rank")
    return table.reindex(columns=_GROUP_TABLE_COLUMNS).reset_index(drop=True)


def compute_remaining_tension(
    reduced: TensionProblem, simulate: bool, rng: np.random.Generator, chi2_scale: float = 1.0
) -> RemainingTension:
    """Return the tension of `reduced`, a problem with a group excluded or an offset freed.

    With `simulate`, sigma is calibrated on simulations that are drawn from `rng`. Otherwise
    Q / `chi2_scale` is taken to be χ²-distributed.
    """
    try:
        if reduced.dof < 1:
            return RemainingTension(dof=0)
        reduced = reduced.validate_optima()
        if find_active_table_bound(reduced.likelihood, reduced.best):
            return RemainingTension()
        if simulate:
            significance = compute_significance(reduced, _SIMULATIONS_PER_GROUP, rng)
            sigma, is_bound = significance.sigma, significance.law == "bound"
        else:
            sigma, is_bound = compute_chi2_tail(reduced.q / chi2_scale, reduced.dof).sigma, False
        return RemainingTension(reduced.q, reduced.dof, sigma, int(is_bound))
    except STATISTIC_ERRORS as error:
        report_failure("The tension without a group", error)
        return RemainingTension()
