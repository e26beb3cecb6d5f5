"""The prediction and χ² at one point."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError
from cosmotension.fitting.diagnostics import list_mocks
from cosmotension.fitting.evaluation import predict_blocks, solve_point
from cosmotension.fitting.summary import SolverBuild
from cosmotension.likelihoods.noise_models import compute_gaussian_log_density
from cosmotension.parameters import Dependency, has_sound_horizon_parameters
from cosmotension.studies.evaluate.summary import EvaluateSummary
from cosmotension.studies.points import build_point_table
from cosmotension.studies.result import Result
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.model import Model
from cosmotension.theory.theory import Theory

_DERIVED_QUANTITIES = ("H0", "omega_c", "r_d", "h_rd", "theta_star", "sigma8", "S8", "age")


def compute_evaluate_study(
    dataset: Dataset, model: Model, given: Mapping[str, float], where: str, solver: BoltzmannSolver
) -> Result[EvaluateSummary]:
    """
    Compare `dataset` with the prediction of `model` at the `given` values, by running `solver`.

    `where` is the location of those values that errors name.
    """
    run = solve_point(dataset, Theory(model, solver), given, where)
    predictions = predict_blocks(dataset, run.cosmology)
    blocks = list(zip(dataset.blocks, predictions, strict=True))
    by_block = pd.DataFrame(
        {
            "data": block.name,
            "source": block.source,
            "points": len(prediction),
            "chi2": _compute_chi2(block, prediction, where),
        }
        for block, prediction in blocks
    )
    by_data = by_block.groupby("data", sort=False)[["points", "chi2"]].sum()
    chi2 = by_data["chi2"].sum()
    log_det = sum(block.whitener.log_det for block in dataset.blocks)
    values = _collect_parameter_values(run.cosmology, dataset)
    build = run.theory.describe_solver()
    summary = EvaluateSummary(
        data=dataset.name,
        model=model.name,
        given=dict(given),
        values=values,
        points=len(dataset),
        chi2=chi2,
        chi2_by_data=dict(zip(by_data.index, by_data["chi2"], strict=True)),
        chi2_by_source=dict(zip(by_block["source"], by_block["chi2"], strict=True)),
        ln_l=float(compute_gaussian_log_density(chi2, len(dataset)) - log_det / 2),
        assumed=[name for name in dataset.nuisances if name not in {*given, *model.fixed_values}],
        mocks=list_mocks(dataset),
        solver=SolverBuild(**build) if build else None,
        solver_warnings=run.warnings,
        caveats=list(dict.fromkeys(block.caveat for block in dataset.blocks if block.caveat)),
        fits=[],
    )
    points = build_point_table(dataset).assign(
        prediction=np.concatenate(predictions),
        n_sigma=np.concatenate([block.compute_pulls(prediction) for block, prediction in blocks]),
    )
    tables = {
        "chi2": by_data.reset_index(),
        "values": pd.DataFrame({"parameter": list(values), "value": list(values.values())}),
        "points": points,
    }
    return Result.from_record(summary, tables)


def _compute_chi2(block: Block, prediction: Array, where: str) -> float:
    """Return the χ² of `block` at `prediction`. An error names the location `where`."""
    residuals = block.whitener.whiten(block.values - prediction)
    for row, likelihood in block.non_gaussian_rows.items():
        if not likelihood.is_in_range(residuals[row]):
            raise InputError(
                f"{where}: these values predict {prediction[row]:.5g} for '{block.name}', outside "
                "its table, so χ² is undefined there. Change the values, or extend the table."
            )
        residuals[row] = likelihood(residuals[row])
    return float(residuals @ residuals)


def _collect_parameter_values(cosmology: CosmologyBatch, dataset: Dataset) -> dict[str, float]:
    """Return the parameters of `cosmology`, then every quantity that they determine."""
    model, parameters = cosmology.model, set(cosmology.values)
    dependencies = dataset.dependencies | (parameters - {"h_rd"})
    if "Omega_m" in parameters:
        dependencies |= {Dependency.EXPANSION}
    if has_sound_horizon_parameters(parameters):
        dependencies |= {Dependency.SOUND_HORIZON}
    candidates = [*_DERIVED_QUANTITIES, *model.derived, *model.class_derived]
    if model.changes_radiation:
        candidates.append("N_eff")
    derived = [name for name in candidates if model.can_derive(dependencies, name)]
    return {name: cosmology[name].item() for name in (*cosmology.values, *derived)}
