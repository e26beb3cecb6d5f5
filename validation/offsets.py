"""The offset search of a tension study, on one likelihood."""

import pandas as pd

from cosmotension.arrays import Array
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.statistics.attribution import list_groups
from cosmotension.statistics.offsets import fit_offsets, list_offset_candidates


def fit_default_offsets(likelihood: Likelihood, best_fit: Array) -> pd.DataFrame:
    """Return the fitted offsets of the default groups, with the most significant first."""
    groups = list_groups(likelihood.dataset, {})
    return fit_offsets(likelihood, best_fit, list_offset_candidates(likelihood, best_fit, groups))
