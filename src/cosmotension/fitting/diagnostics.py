"""The checks of a finished fit: of user-defined data, table bounds, offsets, nesting and mocks."""

from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError
from cosmotension.fitting.check_results import DataPriors, MockDescription, StandaloneFit
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.named_offsets import estimate_named_offsets
from cosmotension.fitting.nesting import check_nested_at
from cosmotension.fitting.table_bounds import find_active_table_bound, list_truncating_tables
from cosmotension.likelihoods.batching import evaluate_in_chunks
from cosmotension.optimize.least_squares import compute_jacobian, minimize_least_squares
from cosmotension.optimize.rank import compute_row_basis, compute_tangent_basis

_RANDOM_START_COUNT = 8


def add_fit_diagnostics(fit: Fit) -> Fit:
    """Return `fit` with the checks that apply to it. Raise if its best fit is beyond a table."""
    if bounds := find_active_table_bound(fit.likelihood, fit.best):
        raise InputError(
            f"The best fit of '{fit.dataset.name}' lies beyond the table of '{bounds.data}', which "
            f"runs from {bounds.low:.4g} to {bounds.high:.4g}.\nCheck its units and extend it, or "
            "give the model a prior with the same bounds."
        )
    standalone_fits = [
        _fit_block_alone(fit, index)
        for index, block in enumerate(fit.dataset.blocks)
        if block.is_user_defined and not (block.mock or block.auxiliary)
    ]
    checks = replace(
        fit.checks,
        own_data=standalone_fits or None,
        table_ends=list_truncating_tables(fit.likelihood, fit.points) or None,
        named_offsets=estimate_named_offsets(fit) or None,
        nested_at=check_nested_at(fit),
        mocks=list_mocks(fit.dataset) or None,
        data_priors=_list_data_priors(fit) or None,
    )
    return fit if checks == fit.checks else replace(fit, checks=checks)


def count_degrees_of_freedom(fit: Fit) -> int:
    """Count the data points and normal priors, less the directions that they constrain."""
    likelihood, prior = fit.likelihood, fit.likelihood.prior
    rank = len(compute_tangent_basis(likelihood.compute_penalized_residuals, fit.best, prior))
    return len(fit.dataset) + prior.compute_pulls(fit.best[None]).shape[1] - rank


def list_mocks(dataset: Dataset) -> list[MockDescription]:
    descriptions = {block.name: block.mock for block in dataset.blocks if block.mock}
    return [MockDescription(data=name, how=text) for name, text in descriptions.items()]


def _list_data_priors(fit: Fit) -> list[DataPriors]:
    """List the data's ranges for cosmological parameters, if the fit used more than one."""
    used_ranges = fit.likelihood.prior.ranges
    ranges = {
        name: bounds
        for name, bounds in fit.dataset.prior_ranges.items()
        if used_ranges.get(name) == bounds
    }
    names = [block.name for block in fit.dataset.blocks if block.observable.prior_ranges]
    return [DataPriors(data="+".join(names), ranges=ranges)] if len(ranges) > 1 else []


def _fit_block_alone(fit: Fit, index: int) -> StandaloneFit:
    """Minimize the χ² of the block at `index` over the prior of `fit`."""
    likelihood, prior = fit.likelihood, fit.likelihood.prior
    component = likelihood.require_simulation("The check of user-defined data")[index]

    def compute_features(points: Array) -> Array:
        # A prediction that depends on no sampled parameter has one row for all points.
        features = component.compute_features(likelihood.create_cosmology(points))
        return np.broadcast_to(features, (len(points), features.shape[1]))

    def compute_residuals(points: Array) -> Array:
        return component.compute_linear_residuals(evaluate_in_chunks(compute_features, points))

    random_starts = prior.draw_samples(_RANDOM_START_COUNT, np.random.default_rng(0))
    starts = np.vstack([fit.best, random_starts])
    solutions, chi2 = minimize_least_squares(compute_residuals, prior, starts)
    if not component.is_gaussian:
        solutions, chi2 = minimize_least_squares(
            compute_residuals, prior, solutions, to_deviance=component.to_deviance
        )
    jacobian = compute_jacobian(compute_residuals, solutions[[chi2.argmin()]], prior.width)[0]
    return StandaloneFit(
        data=component.block.name,
        points=component.row_count,
        chi2=float(chi2.min()),
        dof=component.row_count - len(compute_row_basis(jacobian)),
        rescaled=likelihood.noise_model_mask[index],
    )
