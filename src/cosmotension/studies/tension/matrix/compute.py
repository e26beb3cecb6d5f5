"""The tensions of several pairs, with each model's gain or loss in fit (arXiv:2107.10291)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from cosmotension.statistics.nested_models import compute_prior_delta_chi2
from cosmotension.storage.records import parse_record, serialize_record
from cosmotension.studies.goodness_of_fit import find_misfits
from cosmotension.studies.result import Result
from cosmotension.studies.tension.matrix.summary import (
    JOINT_FIT,
    SIDE_A_FIT,
    CellTension,
    ChainCellTension,
    ChainPairSummary,
    FitScore,
    MatrixCell,
    MatrixHeadline,
    MatrixSummary,
    ModelGains,
    PairSummary,
)
from cosmotension.studies.tension.summary import PairNames


@dataclass(frozen=True, kw_only=True)
class CellInput(PairNames):
    """A pair in one model, with the `result` of `compute_pair_tension` or a `note` on why not."""

    result: Result | None = None
    note: str | None = None

    def read_summary(self) -> PairSummary:
        if self.result is None:
            return PairSummary(note=self.note, scores={}, values_of_a={}, values_of_b={})
        return self.result.with_record_type(PairSummary).record


def compute_tension_matrix(cells: Sequence[CellInput]) -> Result[MatrixSummary]:
    """Collect `cells` in one table. Each pair's first model is the baseline of its others."""
    pairs = [cell.read_summary() for cell in cells]
    baselines: dict[tuple[str, str], PairSummary] = {}
    for cell, pair in zip(cells, pairs, strict=True):
        baselines.setdefault((cell.a, cell.b), pair)
    has_several_models = len(baselines) < len(pairs)
    matrix_cells = [
        _build_cell(cell, pair, baselines[cell.a, cell.b] if has_several_models else None)
        for cell, pair in zip(cells, pairs, strict=True)
    ]
    tensions = [pair.tension for pair in pairs if pair.tension]
    fits = {(fit.data, fit.model): fit for tension in tensions for fit in tension.fits}
    summary = MatrixSummary(
        headline=_build_headline(matrix_cells[0], pairs[0]) if len(baselines) == 1 else None,
        pairs=matrix_cells,
        fits=list(fits.values()),
        misfits=find_misfits(fit for tension in tensions for fit in tension.fits[:2]),
        caveats=sorted({caveat for tension in tensions for caveat in tension.caveats or ()}),
    )
    cross_checks = [
        {"a": cell.a, "b": cell.b, "model": cell.model} | serialize_record(check)
        for cell, pair in zip(cells, pairs, strict=True)
        if pair.tension
        for check in pair.tension.cross_checks
    ]
    tables = {"matrix": _tabulate_cells(matrix_cells), "cross_checks": pd.DataFrame(cross_checks)}
    return Result.from_record(summary, tables)


def _build_cell(names: PairNames, pair: PairSummary, baseline: PairSummary | None) -> MatrixCell:
    """Return the cell of `pair` under `names`, with its gains over `baseline` if that is given."""
    cell = MatrixCell(
        a=names.a, b=names.b, model=names.model, dof=pair.dof, note=pair.note, failed=pair.failed
    )
    if baseline is not None:
        estimates: dict[str, float] = {}
        for name, estimate in pair.values_of_a.items():
            estimates |= {name: estimate.mean, f"{name}_error": estimate.std}
        cell = replace(cell, gains=_compute_gains(pair, baseline), estimates_of_a=estimates)
    if pair.tension is None:
        return cell
    tension_type = ChainCellTension if isinstance(pair.tension, ChainPairSummary) else CellTension
    tension = parse_record(tension_type, serialize_record(pair.tension))  # a subset of its fields
    return replace(
        cell,
        q=tension.q,
        dof=tension.dof,
        p=tension.p,
        sigma=tension.sigma,
        law=tension.law,
        compared=", ".join(tension.shared_parameters),
        note=_format_note(names, tension),
        tension=tension,
    )


def _build_headline(cell: MatrixCell, pair: PairSummary) -> MatrixHeadline:
    return MatrixHeadline(
        a=cell.a,
        b=cell.b,
        model=cell.model,
        q=cell.q,
        dof=cell.dof,
        p=cell.p,
        sigma=cell.sigma,
        law=cell.law,
        values_of_b=pair.values_of_b,
    )


def _compute_gains(pair: PairSummary, baseline: PairSummary) -> ModelGains | None:
    """Return the gains of `pair` over `baseline`, or None unless both sides have data."""
    if not pair.scores:
        return None
    (delta_chi2, delta_aic, ln_b), (delta_chi2_a, delta_aic_a, ln_b_a) = (
        _compare_scores(pair.scores[key], baseline.scores[key]) for key in (JOINT_FIT, SIDE_A_FIT)
    )
    return ModelGains(
        delta_chi2=delta_chi2,
        delta_aic=delta_aic,
        ln_b=ln_b,
        delta_chi2_a=delta_chi2_a,
        delta_aic_a=delta_aic_a,
        ln_b_a=ln_b_a,
    )


def _compare_scores(score: FitScore, baseline: FitScore) -> tuple[float, float, float]:
    """Return Δχ², ΔAIC = Δχ² - 2 Δk and ln B, positive where they favor `score` over `baseline`."""
    priors, best_fits = (baseline.priors, score.priors), (baseline.best, score.best)
    delta_chi2 = baseline.chi2 - score.chi2 + compute_prior_delta_chi2(priors, best_fits)
    extra_parameter_count = len(score.priors) - len(baseline.priors)
    return delta_chi2, delta_chi2 - 2 * extra_parameter_count, score.ln_z - baseline.ln_z


def _format_note(names: PairNames, tension: CellTension) -> str | None:
    """Return the caveats on `tension`, which are its misfits and active bounds, or None."""
    sentences = [f"{misfit.data} fits absurdly by itself." for misfit in tension.misfits]
    sentences += [
        f"The prior's edge holds {names.get_data_name(side)} at {', '.join(bounds.edges)}."
        for side, bounds in tension.held.items()
    ]
    return " ".join(sentences) or None


def _tabulate_cells(cells: Sequence[MatrixCell]) -> pd.DataFrame:
    """Return a row for each cell, without the fields that only the verdict reads."""
    rows = [serialize_record(replace(cell, tension=None, failed=None)) for cell in cells]
    table = pd.DataFrame(rows).astype(dict.fromkeys(["q", "dof", "p", "sigma"], float))
    text_columns = ["compared", "note"]
    return table[[*table.columns.drop(text_columns), *text_columns]]
