"""The analysis of Schosser et al. in one data space: hypothetical data, and their distance."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.emulator_validation import validate_emulators
from cosmotension.fitting.evidence import EvidenceEstimate, estimate_evidence
from cosmotension.fitting.fit import Fit
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.rng import create_rng
from cosmotension.statistics.failures import STATISTIC_ERRORS, report_failure
from cosmotension.statistics.hypothetical import HypotheticalData, compute_hypothetical_data
from cosmotension.statistics.metric import (
    FisherMetric,
    MetricDistance,
    compute_distance,
    compute_exact_kl,
    create_undefined_distance,
)
from cosmotension.statistics.offsets import NOT_GAUSSIAN
from cosmotension.statistics.tension import TensionProblem
from cosmotension.studies.points import build_point_table
from cosmotension.studies.result import Result
from cosmotension.studies.tension.summary import DistanceSummary

_POSTERIOR_SAMPLE_COUNT = 10_000
_TARGET_LN_Z_ERROR = 0.002  # reaching this takes enough draws for smooth contours
_REPORTED_EIGENVALUE_COUNT = 12


def compute_data_space_distance(
    target: Fit, source: Fit, joint: Fit, pinned: bool, seed: int
) -> Result[DistanceSummary]:
    """
    Compute the distance between the data of `target` and those that `source` predicts for it.

    `joint` is the fit to both, and `seed` the study's. Unless `pinned`, the parameters that
    `source` leaves free are refitted to `target`. If the computation fails, the result's numbers
    are NaN, and its `failure` has the cause.
    """
    space = target.dataset.name
    rng = create_rng(seed, "distance", space, source.dataset.name)
    problem = TensionProblem.from_fits(target, source, joint)
    problem.require_shared_constraint()
    refitted_count = 0 if pinned else max(problem.rank_a - problem.dof, 0)
    try:
        hypothetical = compute_hypothetical_data(source, target, joint, pinned)
        return _measure_distance(target, hypothetical, pinned, refitted_count, rng)
    except STATISTIC_ERRORS as error:
        cause = report_failure(f"The distance in the space of '{space}'", error)
    summary = DistanceSummary(space=space, pinned=pinned, note="not computed", failure=cause)
    undefined = np.full(len(target.dataset), np.nan)
    points = _tabulate_points(target, create_undefined_distance(undefined, undefined))
    return Result.from_record(summary, {"points": points})


def _measure_distance(
    target: Fit,
    hypothetical: HypotheticalData,
    pinned: bool,
    refitted_count: int,
    rng: np.random.Generator,
) -> Result[DistanceSummary]:
    """
    Compare the data of `target` with the `hypothetical` data, with random draws from `rng`.

    `refitted_count` directions of those data were fitted to `target`; none if they are `pinned`.
    """
    evidence, failure = _sample_hypothetical_posterior(target, hypothetical, rng)
    distance, eigenvalues = _compute_metric_distance(target, hypothetical.values, rng)
    predictive_check = hypothetical.predictive.compute_check(refitted_count)
    summary = DistanceSummary(
        space=target.dataset.name,
        pinned=pinned,
        s=distance.s,
        mean=distance.redrawn.mean(),
        std=distance.redrawn.std(),
        half_s_squared=distance.s**2 / 2,
        predictive_chi2=predictive_check.chi2,
        predictive_p=predictive_check.p,
        linearised=hypothetical.is_linearized,
        omega_b_capped=hypothetical.omega_b_capped,
        metric_eigenvalues=eigenvalues[:_REPORTED_EIGENVALUE_COUNT].tolist(),
        hypothetical_parameters=hypothetical.parameters,
        note="" if target.dataset.is_gaussian else f"s {NOT_GAUSSIAN}",
        posterior_failure=failure,
    )
    band_low, band_high = hypothetical.predictive.compute_band()
    points = _tabulate_points(target, distance).assign(
        band_low=band_low, band_high=band_high, draw=hypothetical.predictive.draw_replicate(rng)
    )
    details = {"redrawn": pd.DataFrame({"s": distance.redrawn})}
    if evidence is not None:
        kl = compute_exact_kl(target, hypothetical.values, evidence.ln_z, evidence.ln_z_error)
        summary = replace(summary, kl=kl.value, kl_error=kl.error)
        likelihood = evidence.likelihood
        draws = evidence.resample(_POSTERIOR_SAMPLE_COUNT, rng)
        if hypothetical.is_linearized and hypothetical.theory.solver.code == "camb":
            summary = replace(summary, linearised=not _is_emulator_valid(likelihood, draws))
        details["samples"] = likelihood.compute_parameter_table(draws)
    return Result.from_record(summary, {"points": points}, details)


def _compute_metric_distance(
    target: Fit, hypothetical_values: Array, rng: np.random.Generator
) -> tuple[MetricDistance, Array]:
    """
    Return the distance of the data of `target` from `hypothetical_values`, with noise from `rng`,
    and the eigenvalues of the whitened metric. Non-Gaussian data have neither.
    """
    if not target.dataset.is_gaussian:
        pulls = target.dataset.compute_pulls(hypothetical_values)
        return create_undefined_distance(hypothetical_values, pulls), np.empty(0)
    metric = FisherMetric.from_fit(target)
    distance = compute_distance(metric, target.dataset.table, hypothetical_values, rng)
    return distance, metric.singular_values**2


def _sample_hypothetical_posterior(
    target: Fit, hypothetical: HypotheticalData, rng: np.random.Generator
) -> tuple[EvidenceEstimate | None, str | None]:
    """
    Sample with `rng` the posterior of `target` with the `hypothetical` values in place of its own.
    Return the estimate and None, or None and the cause of the failure.
    """
    is_expensive = target.dataset.requirements.power  # draws of cosmic shear
    target_error = _TARGET_LN_Z_ERROR * (3 if is_expensive else 1)
    try:
        dataset = target.dataset.with_values(hypothetical.values)
        likelihood = Likelihood.from_dataset(dataset, hypothetical.theory)
        return estimate_evidence(likelihood, rng, target_error), None
    except STATISTIC_ERRORS as error:
        return None, report_failure("The posterior from the hypothetical data", error)


def _is_emulator_valid(likelihood: Likelihood, draws: Array) -> bool:
    try:
        return validate_emulators(likelihood, draws).passed
    except TheoryError:
        return False


def _tabulate_points(target: Fit, distance: MetricDistance) -> pd.DataFrame:
    """Return the points of `target` with their effect on `distance`, and its best fit to them."""
    prediction = target.likelihood.predict(target.likelihood.create_cosmology(target.best[None]))[0]
    points = pd.concat([build_point_table(target.dataset), distance.points], axis=1)
    return points.assign(own_fit=prediction)
