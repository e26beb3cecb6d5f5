"""A fit's parameters, and its data with their residuals."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

import pandas as pd

from cosmotension.exceptions import build_unknown_name_error
from cosmotension.fitting.diagnostics import count_degrees_of_freedom
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.statistics.sigma import compute_chi2_tail
from cosmotension.studies.dark_energy import compute_principal_components, compute_w_quantiles
from cosmotension.studies.fit.summary import FitStudySummary
from cosmotension.studies.goodness_of_fit import find_misfits
from cosmotension.studies.points import build_point_table, extract_bin_pair_details
from cosmotension.studies.result import Frames, Result
from cosmotension.studies.summary import collect_fit_diagnostics
from cosmotension.theory.model import Model


def compute_fit_study(
    fit: Fit | PosteriorSamples, shown: Sequence[str] = (), where: str = "fit"
) -> Result[FitStudySummary]:
    """
    Summarize `fit`, which is a `PosteriorSamples` for a chain without its data.

    `shown` are the parameters to plot, and `where` is the location that errors name.
    """
    posterior = fit.posterior_samples if isinstance(fit, Fit) else fit
    model = fit.theory.model if isinstance(fit, Fit) else None
    require_reported_parameters(shown, posterior.typed_summary.parameters, where)
    fits = collect_fit_diagnostics([posterior])
    summary = FitStudySummary(
        **vars(posterior.typed_summary),
        shown=list(shown),
        w_bins=get_w_bins(model),
        fits=fits,
        misfits=find_misfits(fits),
    )
    tables, details = tabulate_posterior(posterior, model)
    if isinstance(fit, Fit):
        tables["points"] = _tabulate_residuals(fit)
        details |= extract_bin_pair_details(tables["points"])
        summary = _add_goodness_of_fit(summary, fit)
    return Result.from_record(summary, tables, details)


def tabulate_posterior(posterior: PosteriorSamples, model: Model | None) -> tuple[Frames, Frames]:
    """Return the tables and the details that need only the samples and, if known, their `model`."""
    parameters = pd.DataFrame(
        {"parameter": name, **asdict(parameter)}
        for name, parameter in posterior.typed_summary.parameters.items()
    )
    tables, details = {"parameters": parameters}, {"samples": posterior.samples}
    if model and model.has_dynamical_dark_energy:
        details["equation_of_state"] = compute_w_quantiles(model, posterior.samples)
    if model and model.w_bins:
        tables["principal_components"] = compute_principal_components(
            model, posterior.samples, posterior.priors
        )
    return tables, details


def get_w_bins(model: Model | None) -> list[float] | None:
    """Return the edges of the bins of w(z) in `model`, or None if it has none."""
    return list(model.w_bins) if model and model.w_bins else None


def require_reported_parameters(
    shown: Sequence[str], reported: Collection[str], where: str
) -> None:
    """Raise an `InputError` located at `where` unless all of `shown` are in `reported`."""
    if unknown := [name for name in shown if name not in reported]:
        raise build_unknown_name_error("parameter", unknown[0], reported, f"{where}.parameters")


def _tabulate_residuals(fit: Fit) -> pd.DataFrame:
    """Return each point of `fit` with its best-fit `prediction` and its residual `n_sigma`."""
    prediction = fit.likelihood.predict(fit.likelihood.create_cosmology(fit.best[None]))[0]
    pulls = fit.dataset.compute_pulls(prediction)
    return build_point_table(fit.dataset).assign(prediction=prediction, n_sigma=pulls)


def _add_goodness_of_fit(summary: FitStudySummary, fit: Fit) -> FitStudySummary:
    """Return `summary` with the p-value of χ², if that follows a χ² distribution."""
    is_gaussian = fit.likelihood.noise_model == "gaussian" and fit.dataset.is_gaussian
    if not is_gaussian or summary.checks.mocks:  # a mock may have no noise
        return summary
    if (dof := count_degrees_of_freedom(fit)) <= 0:
        return summary
    # A normal prior is a measurement, so it counts in χ² as it does in `dof`.
    total = summary.chi2 + summary.prior_chi2
    return replace(summary, chi2_total=total, chi2_dof=dof, chi2_p=compute_chi2_tail(total, dof).p)
