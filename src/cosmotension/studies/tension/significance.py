"""The significance of the tension between two data sets: the calibrated Q and its cross-checks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cosmotension.fitting.fit import Fit
from cosmotension.rng import create_rng
from cosmotension.statistics.cross_checks import (
    CrossCheck,
    compute_cross_checks,
    list_shared_parameters,
)
from cosmotension.statistics.failures import STATISTIC_ERRORS, report_failure
from cosmotension.statistics.significance import Significance, compute_significance
from cosmotension.statistics.tension import TensionProblem
from cosmotension.storage.records import serialize_record
from cosmotension.studies.goodness_of_fit import find_misfits
from cosmotension.studies.summary import collect_caveats, collect_fit_diagnostics
from cosmotension.studies.tension.prior_bounds import compute_prior_bound_effect
from cosmotension.studies.tension.summary import SignificanceSummary

# Comparing a key compares its value too.
_IMPLIED_PARAMETERS = {"Omega_m": "omega_c", "S8": "ln10As"}
_BARYON_FEEDBACK = "log10_T_AGN"  # a nuisance parameter, though the theory owns it


def summarize_significance(
    problem: TensionProblem, fits: Sequence[Fit], simulation_count: int, seed: int
) -> tuple[SignificanceSummary, Significance]:
    """
    Calibrate the Q of `problem` on up to `simulation_count` simulations, and cross-check it.

    `fits` are those of side a, of side b and of both, and `seed` is the study's. Return the
    summary, and the significance, which also has the simulated values.
    """
    a, b, joint = fits
    rng = create_rng(seed, "significance", joint.dataset.name)
    significance = compute_significance(problem, simulation_count, rng)
    cross_checks = [_convert_to_cross_check(significance)]
    if problem.is_independent:
        cross_checks += _try_cross_checks(fits, rng)
    bound_effect = compute_prior_bound_effect(problem, a, b)
    posteriors = [fit.posterior_samples for fit in fits]
    shared = list_shared_parameters(*posteriors[:2])
    diagnostics = collect_fit_diagnostics(posteriors)
    summary = SignificanceSummary(
        a=a.typed_summary.data,
        b=b.typed_summary.data,
        model=a.typed_summary.model,
        q=significance.q,
        dof=significance.dof,
        p=significance.p,
        sigma=significance.sigma,
        law=significance.law,
        shared_parameters=shared,
        not_compared={
            "a": _list_uncompared_parameters(a, shared),
            "b": _list_uncompared_parameters(b, shared),
        },
        cross_checks=cross_checks,
        held=bound_effect.held,
        sigma_without_edges=bound_effect.sigma_without_edges,
        follows_chi2=significance.follows_chi2,
        p_simulated=significance.p_simulated,
        p_simulated_error=significance.p_simulated_error,
        simulations=len(significance.simulated),
        independent=problem.is_independent,
        fits=diagnostics,
        misfits=find_misfits(diagnostics[:2]),
        caveats=collect_caveats(posteriors[:2]),
    )
    return summary, significance


def tabulate_cross_checks(cross_checks: Sequence[CrossCheck]) -> pd.DataFrame:
    """Return a table with a row for each of `cross_checks`."""
    return pd.DataFrame([serialize_record(check) for check in cross_checks])


def _convert_to_cross_check(significance: Significance) -> CrossCheck:
    return CrossCheck(
        "Q, calibrated",
        value=significance.q,
        dof=significance.dof,
        p=significance.p,
        sigma=significance.sigma,
        bound=significance.law == "bound",
    )


def _try_cross_checks(fits: Sequence[Fit], rng: np.random.Generator) -> list[CrossCheck]:
    """Return the cross-checks or, if one fails, a single row with the cause."""
    a, b, joint = fits
    try:
        return compute_cross_checks(a, b, joint, rng)
    except STATISTIC_ERRORS as error:
        note = f"not computed: {report_failure('A cross-check', error)}"
        return [CrossCheck("Cross-checks", note=note)]


def _list_uncompared_parameters(fit: Fit, shared_parameters: Sequence[str]) -> list[str]:
    """Return the cosmological parameters that `fit` samples, and that no shared one implies."""
    implied = [_IMPLIED_PARAMETERS.get(name) for name in shared_parameters]
    excluded = {*shared_parameters, *implied, *fit.dataset.nuisances, _BARYON_FEEDBACK}
    return [name for name in fit.likelihood.prior.names if name not in excluded]
