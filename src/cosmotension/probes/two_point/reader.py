"""Reading one cosmic shear survey from a file of two-point functions, in either format."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.file_formats import describe_skipped_parts
from cosmotension.data.readers.covariance import validate_covariance
from cosmotension.data.readers.sacc_file import is_sacc_file
from cosmotension.exceptions import InputError
from cosmotension.parameters import Interval
from cosmotension.probes.catalog import get_user_source
from cosmotension.probes.constraints.datasets import create_constraint_block
from cosmotension.probes.two_point.angular_bins import complete_edges
from cosmotension.probes.two_point.config import ShearConfig
from cosmotension.probes.two_point.cosmosis_format import read_cosmosis_two_point
from cosmotension.probes.two_point.nuisances import PER_BIN_ROLES, SurveyNuisances
from cosmotension.probes.two_point.observable import Shear
from cosmotension.probes.two_point.points import (
    check_amplitudes,
    check_scales,
    find_duplicate_points,
    label_points,
    normalize_windows,
)
from cosmotension.probes.two_point.priors import KIDS_LEGACY_RANGES
from cosmotension.probes.two_point.sacc_format import read_sacc_two_point
from cosmotension.probes.two_point.selection import apply_scale_cuts, select_sources
from cosmotension.probes.two_point.theta_edges import parse_theta_edges
from cosmotension.probes.two_point.window_functions import compute_point_windows
from cosmotension.theory.power_grid import MULTIPOLES


def read_shear(name: str, config: ShearConfig) -> list[Block]:
    """Read the user's survey `name`: its points, and then any Gaussian priors."""
    source, nuisances = get_user_source(name), config.create_nuisances(name)
    points = read_survey(source, config, nuisances, KIDS_LEGACY_RANGES)
    return [points, *create_prior_blocks(source, nuisances)]


def read_survey(
    source: str,
    config: ShearConfig,
    nuisances: SurveyNuisances,
    cosmological_priors: Mapping[str, Interval],
    red_fractions: Sequence[float] = (),
) -> Block:
    """Return the block of `source` with the points that `config` selects from its file.

    `nuisances`, `cosmological_priors` and `red_fractions` are as in `Shear`. The block's source
    table has all shear in the file, including that of other surveys.
    """
    path = Path(config.table).expanduser()
    read_file = read_sacc_two_point if is_sacc_file(path) else read_cosmosis_two_point
    data, where = read_file(path, config.theta_unit), str(path)
    table = label_points(data.table, where)
    covariance = validate_covariance(data.covariance, len(table), where)
    distributions, is_in_survey = select_sources(data, config, where)
    _check_prior_counts(nuisances, distributions.shape[1] - 1, where)
    is_selected = apply_scale_cuts(table, is_in_survey, config.parse_scale_cuts(), where)
    is_duplicate = find_duplicate_points(table, covariance, is_selected, where)
    is_selected &= ~is_duplicate

    points = table[is_selected]
    check_scales(points, where)
    band_windows = normalize_windows(points, data.windows, config.normalise_windows, where)
    if points["mode"].notna().any() and not config.cosebis_range:
        raise InputError(
            f"{where}: it does not say over which angles its COSEBIs were measured. Give them in "
            "arcminutes, as `cosebis_range: [2, 300]`."
        )
    check_amplitudes(points, covariance.diagonal()[is_selected], band_windows, where)
    edges = parse_theta_edges(config.theta_edges, "theta_edges")
    table, has_missing_edges = complete_edges(table, is_selected, edges, data.is_binned, where)
    window_functions = np.zeros((len(table), len(MULTIPOLES)))
    window_functions[is_selected] = compute_point_windows(
        table[is_selected], band_windows, config.cosebis_range
    )

    observable = Shear(
        distributions,
        window_functions,
        nuisances.survey,
        nuisances.priors,
        cosmological_priors,
        red_fractions,
    )
    table = table.drop(columns=["sources", "low", "high"])
    block = Block.from_source(source, observable, table, covariance)
    block = block.with_rows(block.table[is_selected].dropna(axis=1, how="all"))
    caveat = _format_caveat(path, data.skipped, int(is_duplicate.sum()), has_missing_edges)
    return replace(block, caveat=caveat)


def create_prior_blocks(
    source: str, nuisances: SurveyNuisances, covariance: Array | None = None
) -> list[Block]:
    """Return the auxiliary block of `source` with the Gaussian priors of `nuisances`, if any.

    Without a `covariance`, the priors are independent.
    """
    if not (priors := nuisances.gaussian_priors):
        return []
    if covariance is None:
        covariance = np.square([std for _, std in priors.values()])
    means = {name: mean for name, (mean, _) in priors.items()}
    block = create_constraint_block(f"the priors of {source}", means, covariance)
    return [replace(block, auxiliary=True, is_prior=True)]


def _format_caveat(
    path: Path, skipped: list[str], duplicate_count: int, has_missing_edges: bool
) -> str:
    """Return the sentences on `path` for `has_missing_edges`, `duplicate_count` and `skipped`."""
    sentences = []
    if has_missing_edges:
        sentences.append(f"{path.name} has no bin edges, so ξ± is predicted at its listed angles.")
    if duplicate_count:
        sentences.append(f"Copies of other points in {path.name} were dropped: {duplicate_count}.")
    if skipped:
        sentences.append(describe_skipped_parts(path, skipped))
    return " ".join(sentences)


def _check_prior_counts(nuisances: SurveyNuisances, bin_count: int, where: str) -> None:
    """Require `bin_count` priors for each per-bin role of `nuisances`. Errors name `where`."""
    for role in PER_BIN_ROLES:
        prior_count = len(nuisances.list_names(role))
        if role in nuisances.priors and prior_count != bin_count:
            raise InputError(
                f"{where}: it has {bin_count} bins, and `{role}` has {prior_count} priors."
            )
