"""Hypothetical data: what one experiment would measure if another's best fit were the truth.

They are y′ = m(θ′) of Schosser et al., arXiv:2402.19100, §4.2.
"""

import logging
from dataclasses import dataclass

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.fit import Fit
from cosmotension.statistics.constrained_refit import CLASS_MAX_OMEGA_B, ConstrainedRefit
from cosmotension.statistics.predictive import PosteriorPredictive
from cosmotension.theory.theory import Theory

log = logging.getLogger(__name__)

_PREDICTIVE_DRAW_COUNT = 400
_MAX_LINEARIZATIONS = 6


@dataclass(frozen=True)
class HypotheticalData:
    """The target's data as the source's best fit predicts them.

    parameters: θ′, by name.
    values: y′, one entry for each row of the target's table.
    predictive: The same prediction over the source's posterior.
    theory: The theory that gives `predictive`.
    is_linearized: Whether y′ lies outside the emulator's validated region. It then comes from the
        Boltzmann solver itself, and `theory` is the linear expansion there.
    """

    parameters: dict[str, float]
    values: Array
    predictive: PosteriorPredictive
    theory: Theory
    is_linearized: bool

    @property
    def omega_b_capped(self) -> bool:
        """Whether the refit stopped at CLASS's limit on ω_b, which makes s an upper limit."""
        return self.is_linearized and self.parameters.get("omega_b", 0) >= CLASS_MAX_OMEGA_B - 1e-9


def compute_hypothetical_data(
    source: Fit, target: Fit, joint: Fit, pinned: bool
) -> HypotheticalData:
    """Predict the data of `target` at a θ′ that preserves the best-fit prediction of `source`.

    θ′ is a point in the parameters of the `joint` fit. It preserves all that `source` constrains,
    derived quantities included; a prior-dominated source preserves only the directions that its
    data measure. The other directions are refitted to `target` or, if `pinned`, fixed at its
    best fit.
    """
    refit = ConstrainedRefit.from_fits(source, target, joint, pinned)
    x = _solve_with_fallback_start(refit, joint)
    is_linearized = refit.compute_extrapolation(x) > 1
    if is_linearized:
        refit, x = _iterate_linearization(refit, x)

    source_draws = source.select_draws(_PREDICTIVE_DRAW_COUNT)
    draws = refit.fit_target(source_draws, np.repeat(x, len(source_draws), axis=0))
    if not is_linearized and refit.compute_extrapolation(draws) > 1:
        is_linearized, refit = True, refit.linearize_at(x)
        draws = refit.fit_target(source_draws, np.repeat(x, len(source_draws), axis=0))

    values = refit.to_named_values(x)
    return HypotheticalData(
        parameters={name: np.asarray(value).item() for name, value in values.items()},
        values=refit.predict_target(x)[0],
        predictive=PosteriorPredictive(refit.target, refit.create_target_cosmology(draws)),
        theory=refit.target.theory,
        is_linearized=is_linearized,
    )


def _solve_with_fallback_start(refit: ConstrainedRefit, joint: Fit) -> Array:
    """Return θ′, from the default start of `refit` or else from the `joint` best fit.

    The best fit of a source with few points is arbitrary along its degeneracies, and the target
    may have no finite prediction there.
    """
    columns = [joint.likelihood.prior.names.index(name) for name in refit.prior.names]
    for start in (refit.start, joint.best[columns][None]):
        x = refit.fit_target(refit.source_best[None], start)
        if np.isfinite(refit.predict_target(x)).all():
            return x
    raise TheoryError(
        f"'{refit.target.dataset.name}' has no finite prediction at the best fit of "
        f"'{refit.source.dataset.name}'."
    )


def _iterate_linearization(refit: ConstrainedRefit, x: Array) -> tuple[ConstrainedRefit, Array]:
    """Take Gauss-Newton steps on the Boltzmann solver, until one changes χ² by under 1%."""
    for _ in range(_MAX_LINEARIZATIONS):
        log.info("The hypothetical data lie outside the emulator; running the solver there")
        refit = refit.linearize_at(x)
        next_x = refit.fit_target(refit.source_best[None], x)
        chi2 = refit.compute_target_chi2(x)
        tolerance = max(0.01 * (chi2 - len(refit.target.dataset)), 0.5)
        if abs(chi2 - refit.compute_target_chi2(next_x)) < tolerance:
            return refit, x
        x = next_x
    raise TheoryError(
        f"The refit of '{refit.target.dataset.name}' at the best fit of "
        f"'{refit.source.dataset.name}' did not converge in {_MAX_LINEARIZATIONS} Gauss-Newton "
        "steps. Set `hypothetical: pinned`."
    )
