"""The parameters of several fits, side by side. Their points may differ, so ln Z is omitted."""

from collections.abc import Sequence

import pandas as pd

from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.fitting.summary import FitSummary
from cosmotension.studies.fit.compute import (
    get_w_bins,
    require_reported_parameters,
    tabulate_posterior,
)
from cosmotension.studies.fit.constraints.summary import ConstraintsSummary, FitConstraints
from cosmotension.studies.goodness_of_fit import find_misfits
from cosmotension.studies.result import Frames, Result
from cosmotension.studies.summary import collect_caveats, collect_fit_diagnostics
from cosmotension.theory.model import Model

_MAX_STORED_SAMPLES = 20_000  # of each fit


def compute_constraints_study(
    posteriors: Sequence[PosteriorSamples],
    models: Sequence[Model | None],
    shown: Sequence[str],
    where: str,
) -> Result[ConstraintsSummary]:
    """
    Tabulate `posteriors`. The details of each end in its index, as in "samples.0".

    models: The model of each posterior, or None for a chain without its data.
    shown, where: The parameters to display, and the location that errors name.
    """
    reported = [name for posterior in posteriors for name in posterior.typed_summary.parameters]
    require_reported_parameters(shown, reported, where)
    constraints, tables_by_fit = [], {}
    details: Frames = {}
    for index, (posterior, model) in enumerate(zip(posteriors, models, strict=True)):
        fit = posterior.typed_summary
        constraints.append(_select_constraints(fit, model))
        tables_by_fit[fit.data, fit.model], fit_details = tabulate_posterior(posterior, model)
        fit_details["samples"] = posterior.thin_samples(_MAX_STORED_SAMPLES)
        details |= {f"{name}.{index}": frame for name, frame in fit_details.items()}
    tables = {"constraints": _stack_tables(tables_by_fit, "parameters")}
    if any(row.w_bins for row in constraints):
        tables["principal_components"] = _stack_tables(tables_by_fit, "principal_components")
    fits = collect_fit_diagnostics(posteriors)
    summary = ConstraintsSummary(
        constraints=constraints,
        shown=list(shown),
        caveats=collect_caveats(posteriors),
        fits=fits,
        misfits=find_misfits(fits),
    )
    return Result.from_record(summary, tables, details)


def _select_constraints(fit: FitSummary, model: Model | None) -> FitConstraints:
    return FitConstraints(
        data=fit.data,
        model=fit.model,
        parameters=fit.parameters,
        constrained=fit.constrained,
        priors=fit.priors,
        points=fit.points if fit.has_likelihood else None,
        chi2=fit.chi2 if fit.has_likelihood else None,
        w_bins=get_w_bins(model),
    )


def _stack_tables(tables_by_fit: dict[tuple[str, str], Frames], name: str) -> pd.DataFrame:
    """Concatenate the table `name` of each fit that has it, with columns `data` and `model`."""
    tables = {key: frames[name] for key, frames in tables_by_fit.items() if name in frames}
    stacked = pd.concat(tables, names=["data", "model"]).reset_index(["data", "model"])
    return stacked.reset_index(drop=True)
