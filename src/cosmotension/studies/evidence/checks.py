"""The checks of an evidence study's config that need its data."""

from collections.abc import Mapping, Sequence
from typing import Any

from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError
from cosmotension.likelihoods.prior_selection import build_prior
from cosmotension.studies.evidence.substitution import create_different_points_error
from cosmotension.theory.theory import Theory


def require_same_points(old: Dataset, new: Dataset, where: str) -> None:
    """Raise an `InputError` located at `where` unless `new` has the same points as `old`."""
    if old.digest != new.digest:
        raise create_different_points_error(old.name, new.name, where)


def require_sampled_parameters(
    names: Sequence[str], fits: Sequence[Mapping[str, Any]], where: str
) -> None:
    """Raise an `InputError` located at `where` unless one of `fits` has each of `names`."""
    priors = [build_prior(fit["dataset"], Theory(fit["model"]), fit["scatter"]) for fit in fits]
    sampled = {name for prior in priors for name in (*prior.names, *prior.fixed)}
    if unused := [name for name in names if name not in sampled]:
        raise InputError(f"{where}: no fit of the grid samples {unused[0]}. Remove its prior.")
