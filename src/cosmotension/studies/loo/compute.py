"""The comparison of several models' predictions of withheld groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.statistics.nested_models import compute_prior_delta_chi2
from cosmotension.storage.records import serialize_record
from cosmotension.studies.comparison import compute_comparison_scores, require_same_points
from cosmotension.studies.goodness_of_fit import find_misfits
from cosmotension.studies.loo.groups import Presets, sum_group_scores, validate_presets
from cosmotension.studies.loo.summary import (
    CombinationScores,
    LooSummary,
    ModelComparison,
    ModelScores,
    PredictionSummary,
)
from cosmotension.studies.result import Result
from cosmotension.studies.summary import RefitCheck, collect_caveats, collect_fit_diagnostics
from cosmotension.theory.model import Model


@dataclass(frozen=True)
class ModelPredictions:
    """A `model`, its `posterior` on one data combination, and the `result` of its predictions."""

    model: Model
    posterior: PosteriorSamples
    result: Result

    @cached_property
    def summary(self) -> PredictionSummary:
        return self.result.with_record_type(PredictionSummary).record

    @property
    def table(self) -> pd.DataFrame:
        """The scores, with a row for each group."""
        return self.result.tables["loo"]


def compare_predictions(
    predictions: Mapping[str, Sequence[ModelPredictions]], presets: Presets
) -> Result[LooSummary]:
    """
    Compare each model with the first. ΔELPD is the first model's elpd minus the other's.

    `predictions` has every model's by data combination, the first of which gives the
    headline. `presets` are the explorer's named lists of groups.
    """
    group_lists = [list(runs[0].table["group"]) for runs in predictions.values()]
    for groups in group_lists:
        validate_presets(presets, groups)

    scores, score_rows, term_tables, reduced_tables = {}, [], [], []
    for data, runs in predictions.items():
        require_same_points([run.posterior for run in runs])
        first, *others = runs
        comparisons = [_compare_models(first, other) for other in others]
        scores[data] = _summarize_combination(runs, comparisons[0] if others else None)
        score_rows += [{"data": data} | serialize_record(comparison) for comparison in comparisons]
        term_tables += [_tabulate_delta_elpd(first, other).assign(data=data) for other in others]
        reduced_tables += [
            _compare_reduced_fits(first, other).assign(data=data) for other in others
        ]

    named_runs = [(data, run) for data, runs in predictions.items() for run in runs]
    tables = {
        "loo": _concatenate([run.table.assign(data=data) for data, run in named_runs]),
        "delta_elpd": _concatenate(term_tables),
        "scores": pd.DataFrame(score_rows),
        "without": _concatenate(reduced_tables),
    }
    details = {}
    if all(groups == group_lists[0] for groups in group_lists):  # the explorer has one such list
        details = {
            f"{data}/{run.model.name}/{name}": table
            for data, run in named_runs
            for name, table in run.result.details.items()
        }
    first_data, posteriors = next(iter(predictions)), [run.posterior for _, run in named_runs]
    diagnostics = collect_fit_diagnostics(posteriors)
    summary = LooSummary(
        **vars(scores[first_data]),
        data=first_data,
        samples=scores,
        presets={name: list(groups) for name, groups in presets.items()},
        refit_checks=[
            RefitCheck(data=data, model=run.model.name, emulator=run.summary.emulator_check)
            for data, run in named_runs
            if run.summary.emulator_check
        ],
        fits=diagnostics,
        misfits=find_misfits(diagnostics),
        caveats=collect_caveats(posteriors),
    )
    return Result.from_record(summary, tables, details)


def _summarize_combination(
    runs: Sequence[ModelPredictions], comparison: ModelComparison | None
) -> CombinationScores:
    return CombinationScores(
        leave_out=runs[0].summary.leave_out,
        overlap=runs[0].summary.overlap,
        models={run.model.name: _sum_model_scores(run) for run in runs},
        comparison=comparison,
        delta_elpd=comparison.delta_elpd if comparison else None,
        delta_elpd_error=comparison.delta_elpd_error if comparison else None,
    )


def _sum_model_scores(run: ModelPredictions) -> ModelScores:
    elpd, elpd_error = sum_group_scores(run.table["elpd"], run.summary.overlap)
    return ModelScores(
        elpd=elpd,
        elpd_error=elpd_error,
        p_loo=run.table["p_loo"].sum(),
        refits=int((run.table["method"] == "refit").sum()),
        emulator_check=run.summary.emulator_check,
        S8=run.posterior.typed_summary.parameters["S8"] if "S8_without" in run.table else None,
    )


def _compare_models(first: ModelPredictions, second: ModelPredictions) -> ModelComparison:
    fit_scores = compute_comparison_scores(
        first.posterior, second.posterior, (first.model, second.model)
    )
    terms = first.table["elpd"] - second.table["elpd"]
    delta_elpd, delta_elpd_error = sum_group_scores(terms, first.summary.overlap)
    first_name, second_name = first.model.name, second.model.name
    return ModelComparison(
        first=first_name,
        second=second_name,
        delta_chi2=fit_scores.delta_chi2,
        wilks_sigma=fit_scores.wilks_sigma,
        chi2_favours=second_name if fit_scores.delta_chi2 > 0 else first_name,
        ln_b=fit_scores.ln_b,
        ln_b_error=fit_scores.ln_b_error,
        ln_b_favours=second_name if fit_scores.ln_b > 0 else first_name,
        delta_elpd=delta_elpd,
        delta_elpd_error=delta_elpd_error,
        elpd_favours=second_name if delta_elpd < 0 else first_name,
    )


def _tabulate_delta_elpd(first: ModelPredictions, second: ModelPredictions) -> pd.DataFrame:
    delta_elpd = first.table["elpd"] - second.table["elpd"]
    return first.table[["group"]].assign(
        delta_elpd=delta_elpd,
        monte_carlo_error=np.hypot(first.table["elpd_error"], second.table["elpd_error"]),
        favours=np.where(delta_elpd < 0, second.model.name, first.model.name),
        first=first.model.name,
        second=second.model.name,
    )


def _compare_reduced_fits(first: ModelPredictions, second: ModelPredictions) -> pd.DataFrame:
    """Return Δχ² and ln B of `second` against `first`, on the data without each group."""
    (first_ln_z, first_error), (second_ln_z, second_error) = map(
        _compute_reduced_ln_z, (first, second)
    )
    priors = first.posterior.priors, second.posterior.priors
    best_fit_pairs = zip(first.summary.best_fits, second.summary.best_fits, strict=True)
    prior_delta_chi2 = [compute_prior_delta_chi2(priors, pair) for pair in best_fit_pairs]
    delta_ln_l = np.subtract(second.summary.ln_l_max, first.summary.ln_l_max)
    return first.table[["group"]].assign(
        model=second.model.name,
        delta_chi2=2 * delta_ln_l + prior_delta_chi2,
        ln_b=second_ln_z - first_ln_z,
        ln_b_error=np.hypot(first_error, second_error),
        against=first.model.name,
    )


def _compute_reduced_ln_z(run: ModelPredictions) -> tuple[pd.Series, pd.Series]:
    """Return ln Z - elpd, which is ln Z of the data without each group, and its error."""
    fit = run.posterior.typed_summary
    return fit.ln_z - run.table["elpd"], np.hypot(run.table["elpd_error"], fit.ln_z_error)


def _concatenate(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
