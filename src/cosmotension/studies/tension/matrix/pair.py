"""One cell of a tension matrix: one pair of data sets in one model."""

from collections.abc import Sequence
from dataclasses import replace

from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.statistics.failures import STATISTIC_ERRORS, report_failure
from cosmotension.statistics.tension import NoSharedConstraintError, TensionProblem
from cosmotension.studies.result import Result
from cosmotension.studies.tension.matrix.summary import (
    JOINT_FIT,
    SIDE_A_FIT,
    ChainPairSummary,
    FitScore,
    PairSummary,
)
from cosmotension.studies.tension.parameters.compute import summarize_parameter_shift
from cosmotension.studies.tension.significance import summarize_significance
from cosmotension.studies.tension.summary import (
    SIDES,
    ActiveBounds,
    SignificanceSummary,
    get_reported_name,
)


def compute_pair_tension(
    fits: Sequence[Fit | PosteriorSamples], simulation_count: int, seed: int
) -> Result[PairSummary]:
    """
    Compute the tension of one pair. If there is none to compute, or it fails, record the reason.

    fits: The fits of side a, side b and both; or the two sides' samples if one has no data.
    simulation_count: The number of consistent pairs on which Q is calibrated.
    seed: The study's seed.
    """
    full_fits = [fit for fit in fits if isinstance(fit, Fit)]
    posteriors = [fit.posterior_samples if isinstance(fit, Fit) else fit for fit in fits]
    summary = _summarize_fits(*posteriors)
    tension: SignificanceSummary | ChainPairSummary
    try:
        if full_fits:
            problem = TensionProblem.from_fits(*full_fits)
            tension, _ = summarize_significance(problem, full_fits, simulation_count, seed)
        else:
            tension = _compare_chains(posteriors[0], posteriors[1], seed)
    except NoSharedConstraintError as error:
        return Result.from_record(replace(summary, dof=0, note=str(error)))
    except STATISTIC_ERRORS as error:
        note = f"The tension was not computed: {report_failure('The tension of one pair', error)}."
        return Result.from_record(replace(summary, note=note, failed=True))
    solver = next((fit.solver for fit in tension.fits if fit.solver), None)
    return Result.from_record(replace(summary, tension=replace(tension, solver=solver)))


def _compare_chains(a: PosteriorSamples, b: PosteriorSamples, seed: int) -> ChainPairSummary:
    """Return the shift between `a` and `b` with `seed`. A chain has no χ², so a bound costs 0."""
    summary = summarize_parameter_shift(a, b, seed)
    active_bounds = {
        side: ActiveBounds(edges=edges, delta_chi2=0.0)
        for side, posterior in zip(SIDES, (a, b), strict=True)
        if (edges := posterior.typed_summary.prior_edges.best_fit)
    }
    return ChainPairSummary(**vars(summary), held=active_bounds, sigma_without_edges=None)


def _summarize_fits(
    a: PosteriorSamples, b: PosteriorSamples, joint: PosteriorSamples | None = None
) -> PairSummary:
    """Return a summary without a tension: the scores of `joint` and `a`, and what `b` measures."""
    estimates_a, estimates_b = a.typed_summary.parameters, b.typed_summary.parameters
    measured = map(get_reported_name, b.typed_summary.constrained)
    names = [name for name in measured if name in estimates_a]
    return PairSummary(
        scores={JOINT_FIT: _score_fit(joint), SIDE_A_FIT: _score_fit(a)} if joint else {},
        values_of_a={name: estimates_a[name] for name in names},
        values_of_b={name: estimates_b[name] for name in names if name in estimates_b},
    )


def _score_fit(posterior: PosteriorSamples) -> FitScore:
    summary = posterior.typed_summary
    return FitScore(
        chi2=summary.chi2, ln_z=summary.ln_z, priors=posterior.priors, best=posterior.best
    )
