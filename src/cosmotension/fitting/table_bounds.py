"""The effect on a fit of the bounds of tabulated likelihoods, beyond which they are zero."""

from collections.abc import Iterator

import numpy as np

from cosmotension.arrays import Array
from cosmotension.fitting.check_results import TableBounds
from cosmotension.likelihoods.batching import evaluate_in_chunks
from cosmotension.likelihoods.component import TabulatedComponent
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.least_squares import compute_squared_norms, minimize_least_squares

_BOUND_MARGIN = 0.05  # in the table's errors; a closer point is at the bound
_MIN_CHI2_REDUCTION = 0.1  # from removing a bound, for it to count as active
_MIN_TRUNCATED_FRACTION = 1e-3  # of a posterior at a bound, for it to be reported


def find_active_table_bound(likelihood: Likelihood, best: Array) -> TableBounds | None:
    """Return a table whose bound constrains the point `best`, against the other data, or None."""
    for index, component in _iterate_tabulated_components(likelihood):
        tables = _measure_table_bounds(likelihood, component, best[None])
        if bounds := next((table for table in tables if table.share), None):
            unbounded = likelihood.with_component(index, component.with_flat_tails())
            _, unbounded_chi2 = minimize_least_squares(
                unbounded.compute_penalized_residuals, likelihood.prior, best[None]
            )
            chi2 = compute_squared_norms(likelihood.compute_penalized_residuals(best[None]))
            if chi2 - unbounded_chi2 > _MIN_CHI2_REDUCTION:
                return bounds
    return None


def list_truncating_tables(likelihood: Likelihood, samples: Array) -> list[TableBounds]:
    """List the tables whose bounds truncate the posterior `samples`."""
    return [
        bounds
        for _, component in _iterate_tabulated_components(likelihood)
        for bounds in _measure_table_bounds(likelihood, component, samples)
        if bounds.share > _MIN_TRUNCATED_FRACTION
    ]


def _iterate_tabulated_components(
    likelihood: Likelihood,
) -> Iterator[tuple[int, TabulatedComponent]]:
    for index, component in enumerate(likelihood.components):
        if isinstance(component, TabulatedComponent):
            yield index, component


def _measure_table_bounds(
    likelihood: Likelihood, component: TabulatedComponent, points: Array
) -> Iterator[TableBounds]:
    """Yield each table in `component` of `likelihood`, with the share of `points` at a bound."""
    features = evaluate_in_chunks(
        lambda chunk: component.compute_features(likelihood.create_cosmology(chunk)), points
    )
    for index, table in component.block.tabulated_rows.items():
        row, pull_range = component.block.table.iloc[index], table.pulls[[0, -1]]
        pulls = component.compute_linear_residuals(features)[:, index]
        high, low = (row["value"] - row["error"] * pull_range).tolist()
        is_at_bound = (pulls < pull_range[0] + _BOUND_MARGIN) | (
            pulls > pull_range[1] - _BOUND_MARGIN
        )
        fraction = float(np.mean(is_at_bound))
        yield TableBounds(data=row["dataset"], name=row["name"], low=low, high=high, share=fraction)
