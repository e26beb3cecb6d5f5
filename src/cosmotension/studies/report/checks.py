"""The table of convergence and accuracy checks of the fits behind a study."""

from collections.abc import Sequence

import pandas as pd

from cosmotension.fitting.check_results import EmulatorCheck
from cosmotension.fitting.emulator_validation import MAX_MEDIAN_ERROR, MAX_WORST_ERROR
from cosmotension.fitting.resolution import MAX_QUADRATURE_ERROR
from cosmotension.reporting.contents import ReportContents
from cosmotension.reporting.tables.view import TableView, build_table_view
from cosmotension.sampling.mcmc import MAX_R_HAT
from cosmotension.studies.result import Result
from cosmotension.studies.summary import FitDiagnostics, RefitCheck, StudySummary

_COLUMNS = {  # the heading and the description
    "solver": ("solver", "The Boltzmann code, and its version."),
    "ess": ("effective samples", "The smallest effective sample size of any parameter."),
    "r_hat": (
        f"R-hat (limit {MAX_R_HAT})",
        "The largest R-hat of any parameter. Near 1, the chains agree. The limit is that of the "
        "built-in sampler; an imported chain has a looser one.",
    ),
    "ln_z_error": (r"error of $\ln Z$", "The numerical error of the log evidence."),
    "quadrature": (
        f"quadrature (limit {MAX_QUADRATURE_ERROR})",
        "The χ² between the prediction and one from a much finer grid of redshifts.",
    ),
    "chain_shift": (
        "chain's shift",
        "The largest shift of an imported chain's mean from ours, in standard deviations.",
    ),
    "emulator_median": (
        f"emulator, median (limit {MAX_MEDIAN_ERROR})",
        "The χ² between the emulator and fresh runs of the solver in the posterior.",
    ),
    "emulator_worst": (
        f"emulator, worst (limit {MAX_WORST_ERROR})",
        "The largest such χ². One of the runs is at the posterior's edge.",
    ),
    "class_runs": ("training runs", "The number of runs that trained the emulator."),
}


def build_checks_view(table: pd.DataFrame) -> TableView:
    """Format the `table` of `build_checks_table` for the front page."""
    contents = ReportContents(
        title="",
        headings={"checks": {column: heading for column, (heading, _) in _COLUMNS.items()}},
        columns={"checks": {column: text for column, (_, text) in _COLUMNS.items()}},
    )
    return build_table_view("checks", table, contents)


def build_checks_table[S: StudySummary](
    result: Result[S], refits: Sequence[RefitCheck] = ()
) -> pd.DataFrame:
    """Return a row for each fit of `result` and each of `refits`, without the empty columns."""
    rows = [_build_fit_row(result, fit) for fit in result.record.fits]
    rows += [
        {
            "data": f"{result.get_data_label(refit.data)}, groups withheld",
            "model": result.get_model_label(refit.model),
            **_build_emulator_cells(refit.emulator),
        }
        for refit in refits
    ]
    table = pd.DataFrame(rows)
    if "ess" in table:
        table["ess"] = table["ess"].round()
    return table.dropna(axis="columns", how="all")


def format_prior_edges[S: StudySummary](result: Result[S]) -> list[str]:
    """Return a sentence for each fit of `result` that its prior truncates."""
    sentences = []
    for fit in result.record.fits:
        edges_by_phrase = {
            "the best fit lies on the prior's edge at": fit.prior_edges.best_fit,
            "the posterior reaches the prior's edge at": fit.prior_edges.posterior,
        }
        clauses = [
            f"{phrase} {', '.join(edges)}" for phrase, edges in edges_by_phrase.items() if edges
        ]
        if clauses:
            data, model = result.get_data_label(fit.data), result.get_model_label(fit.model)
            sentences.append(f"{data} in {model}: {'; '.join(clauses)}.")
    return list(dict.fromkeys(sentences))


def _build_fit_row[S](result: Result[S], fit: FitDiagnostics) -> dict[str, object]:
    checks = fit.checks
    return {
        "data": result.get_data_label(fit.data),
        "model": result.get_model_label(fit.model),
        "scatter": fit.scatter,
        "sampler": fit.sampler,
        "ess": fit.ess,
        "r_hat": fit.r_hat,
        "ln_z_error": fit.ln_z_error,
        "quadrature": checks.quadrature,
        "solver": fit.solver and f"{fit.solver.name} {fit.solver.version}".upper(),
        "chain_shift": checks.chain and checks.chain.mean_shift,
        **_build_emulator_cells(checks.emulator),
    }


def _build_emulator_cells(check: EmulatorCheck | None) -> dict[str, object]:
    return {
        "emulator_median": check and check.median,
        "emulator_worst": check and check.worst,
        "class_runs": check and check.class_runs,
    }
