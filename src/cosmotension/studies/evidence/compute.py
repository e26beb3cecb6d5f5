"""Evidences marginalized over a grid's axes, and parameters averaged over its models."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from cosmotension.parameters import Interval
from cosmotension.rng import create_rng
from cosmotension.statistics.averaging import marginalize_evidence
from cosmotension.studies.comparison import require_same_points
from cosmotension.studies.dark_energy import compute_w_quantiles
from cosmotension.studies.evidence.cells import GridCell
from cosmotension.studies.evidence.comparisons import compare_cells
from cosmotension.studies.evidence.model_average import (
    average_parameters,
    collect_cell_samples,
    pool_samples,
)
from cosmotension.studies.evidence.summary import EvidenceSummary, ModelEvidence
from cosmotension.studies.goodness_of_fit import find_misfits
from cosmotension.studies.result import Result
from cosmotension.studies.summary import collect_caveats, collect_fit_diagnostics


def compute_evidence_study(
    cells: Sequence[GridCell], simulations: int, seed: int
) -> Result[EvidenceSummary]:
    """
    Compare the models in `cells` with that of the first cell, and average over them.

    Δχ² is calibrated with up to `simulations` mock data sets. `seed` sets every random draw.
    """
    posteriors = list(dict.fromkeys(cell.posterior for cell in cells))  # cells can share a fit
    require_same_points(posteriors)
    grid, models = _marginalize_grid(cells)
    comparisons, prior_widths = compare_cells(cells, simulations, seed)
    samples = collect_cell_samples(cells)
    averaged = average_parameters(cells, samples, grid, models)
    fits = collect_fit_diagnostics(posteriors)
    summary = EvidenceSummary(
        data=posteriors[0].typed_summary.data,
        models={name: ModelEvidence(**models.loc[name].to_dict()) for name in models.index},
        averaged=averaged,
        axes={axis: _sum_probabilities(grid, axis) for axis in cells[0].choices},
        comparisons=[row.to_dict() for _, row in comparisons.iterrows()],
        ranges={name: _merge_prior_ranges(name, cells) for name in models.index},
        caveats=collect_caveats(posteriors),
        fits=fits,
        misfits=find_misfits(fits),
    )
    averaged_table = pd.DataFrame({name: asdict(row) for name, row in averaged.items()}).T
    tables = {
        "models": models.rename_axis("model").reset_index(),
        "grid": grid,
        "comparisons": comparisons,
        "averaged": averaged_table.rename_axis("parameter").reset_index(),
        "prior_width": prior_widths,
    }
    pooled = pool_samples(samples, grid, create_rng(seed, "evidence"))
    models_by_name = {cell.model.name: cell.model for cell in cells}
    details = {f"samples.{name}": pooled[name] for name in pooled}
    details["equation_of_state"] = pd.concat(
        compute_w_quantiles(models_by_name[name], pooled[name]) for name in pooled
    )
    return Result.from_record(summary, tables, details)


def _marginalize_grid(cells: Sequence[GridCell]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table of `cells`, and one indexed by model with the choices marginalized."""
    fits = [cell.posterior.typed_summary for cell in cells]
    grid = pd.DataFrame({"model": cell.model.name, **cell.choices} for cell in cells).assign(
        ln_z=[fit.ln_z for fit in fits],
        ln_z_error=[fit.ln_z_error for fit in fits],
        chi2=[fit.chi2 for fit in fits],
        information_gain=[fit.information_gain for fit in fits],
    )
    ln_z, errors = grid["ln_z"].to_numpy(), grid["ln_z_error"].to_numpy()
    weights, probability_in_model = np.array([cell.weight for cell in cells]), np.empty(len(cells))
    evidences = {}
    for name in grid["model"].unique():
        rows = np.flatnonzero(grid["model"] == name)
        marginal = marginalize_evidence(ln_z[rows], errors[rows], weights[rows])
        probability_in_model[rows] = marginal.probabilities
        evidences[name] = marginal.ln_z, marginal.ln_z_error, cells[int(rows[0])].model_weight
    models = pd.DataFrame(evidences, index=["ln_z", "ln_z_error", "prior"]).T
    models["probability"] = marginalize_evidence(*models.to_numpy().T).probabilities
    models["prior"] /= models["prior"].sum()
    models["ln_b"] = models["ln_z"] - models["ln_z"].iloc[0]
    grid["delta_ln_z"] = ln_z - ln_z[0]
    grid["probability_in_model"] = probability_in_model
    grid["probability"] = probability_in_model * models["probability"][grid["model"]].to_numpy()
    return grid, models


def _sum_probabilities(grid: pd.DataFrame, axis: str) -> dict[str, float]:
    """Return the posterior probability of each option of `axis`."""
    totals = grid.groupby(axis, sort=False)["probability"].sum()
    return dict(zip(totals.index, totals, strict=True))


def _merge_prior_ranges(model: str, cells: Sequence[GridCell]) -> dict[str, Interval]:
    """Return the smallest range of each parameter that holds its priors in all cells of `model`."""
    ranges: dict[str, Interval] = {}
    for cell in cells:
        if cell.model.name == model:
            for name, (low, high) in cell.posterior.typed_summary.priors.items():
                previous_low, previous_high = ranges.get(name, (low, high))
                ranges[name] = min(low, previous_low), max(high, previous_high)
    return ranges
