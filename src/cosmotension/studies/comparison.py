"""The comparison of two models that were fitted to the same data points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cosmotension.exceptions import InputError
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.statistics.nested_models import (
    compute_prior_delta_chi2,
    compute_savage_dickey_ratio,
    has_same_shared_priors,
)
from cosmotension.statistics.sigma import compute_chi2_tail
from cosmotension.studies.nesting import Nesting, exclude_priors
from cosmotension.theory.model import Model


@dataclass(frozen=True, kw_only=True)
class ComparisonScores:
    """
    A larger model against a smaller one. Positive values favor the larger.

    delta_chi2: 2 Δln L between the best fits, with the normal priors that both models have.
    wilks_sigma: Its significance by Wilks' theorem, or NaN if that cannot hold.
    savage_dickey: ln B from the larger model's posterior alone, or NaN if it is unavailable.
    note: The reasons for those NaNs.
    """

    delta_chi2: float
    extra_parameters: int
    wilks_sigma: float
    ln_b: float
    ln_b_error: float
    savage_dickey: float
    savage_dickey_error: float
    note: str


def require_same_points(posteriors: Sequence[PosteriorSamples]) -> None:
    """Raise an `InputError` unless all `posteriors` are of the same data points."""
    first, *others = (posterior.typed_summary for posterior in posteriors)
    if other := next((fit for fit in others if fit.points_digest != first.points_digest), None):
        raise InputError(
            f"'{first.data}' ({first.points} points) and '{other.data}' "
            f"({other.points}) are not the same data points, so their evidences cannot be "
            "compared. An axis may change redshifts, errors or priors, never the values."
        )


def compute_comparison_scores(
    small: PosteriorSamples, large: PosteriorSamples, models: tuple[Model, Model]
) -> ComparisonScores:
    """Compare the fit `large` with the fit `small`. `models` are (the smaller, the larger)."""
    nesting = Nesting.from_fits(small, large, models)
    point, priors = (
        nesting.point,
        (small.priors, exclude_priors(large.priors, nesting.unidentified)),
    )
    small_fit, large_fit = small.typed_summary, large.typed_summary
    delta_chi2 = 2 * (large_fit.ln_l_max - small_fit.ln_l_max)
    delta_chi2 += compute_prior_delta_chi2((small.priors, large.priors), (small.best, large.best))
    ln_ratio, ln_ratio_error = np.nan, np.nan
    if point:
        ratio = compute_savage_dickey_ratio(large.samples, point, *priors)
        ln_ratio, ln_ratio_error = ratio.value, ratio.error
    notes = [] if point else ["not nested"]
    if nesting.wilks_violation:
        notes.append(f"no Wilks' sigma: {nesting.wilks_violation}")
    if point and not has_same_shared_priors(*priors):
        notes.append("no Savage-Dickey: the priors of the shared parameters differ")
    elif point and np.isnan(ln_ratio):
        notes.append(
            "no Savage-Dickey: the nested point is far in the tail, or the priors rule it out"
        )
    is_wilks_valid = point and not nesting.wilks_violation
    return ComparisonScores(
        delta_chi2=delta_chi2,
        extra_parameters=len(large.priors) - len(small.priors),
        wilks_sigma=compute_chi2_tail(delta_chi2, len(point)).sigma if is_wilks_valid else np.nan,
        ln_b=large_fit.ln_z - small_fit.ln_z,
        ln_b_error=np.hypot(large_fit.ln_z_error, small_fit.ln_z_error),
        savage_dickey=ln_ratio,
        savage_dickey_error=ln_ratio_error,
        note="; ".join(notes),
    )
