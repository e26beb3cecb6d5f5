"""The error of a fit's coarse quadrature, against a dense grid at the data's own redshifts."""

from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.tabulation import refine_density_tables
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.theory.theory import Theory

MAX_QUADRATURE_ERROR = 0.01  # the limit on the whitened squared error of a prediction
_TARGET_ERROR = MAX_QUADRATURE_ERROR / 3  # of a refinement, since other samples will test it
_MAX_NODE_COUNT = 256
_MAX_PREDICTED_VALUES = 1_000_000  # samples times data points


def with_dense_quadrature(theory: Theory) -> Theory:
    """Return `theory` without tables, and with nodes that no fit uses, 0.001 apart in ln(1 + z)."""
    return replace(theory, node_count=16, panel_count=127, density_tables={})


def measure_quadrature_error(likelihood: Likelihood, samples: Array) -> float:
    """
    Return the largest whitened squared error of the prediction over the first of `samples`.

    A user-defined function is tested at many, because a few may miss its features.
    """
    count = 256 if likelihood.may_be_multimodal and not likelihood.theory.density_tables else 16
    samples = samples[: np.clip(_MAX_PREDICTED_VALUES // len(likelihood.dataset), 4, count)]
    coarse, errors = likelihood.create_cosmology(samples), np.zeros(len(samples))
    dense = with_dense_quadrature(likelihood.theory).create_cosmology(coarse.values)
    for component in likelihood.require_residuals("The check of the quadrature"):
        with np.errstate(all="ignore"):
            differences = component.predict(coarse) - component.block.predict(dense)
        errors += np.square(component.block.whitener.whiten(differences.T)).sum(axis=0)
    # At the boundary of the physical region, the grids may disagree on whether a point is in it.
    return float(np.nanmax(errors)) if np.isnan(errors).mean() < 0.02 else np.inf


def refine_quadrature(likelihood: Likelihood, samples: Array) -> Likelihood:
    """Refine any density tables, and then double the nodes, until `samples` are accurate."""
    while likelihood.theory.density_tables and _are_tables_inaccurate(likelihood, samples):
        cosmology = likelihood.create_cosmology(samples)
        theory = refine_density_tables(cosmology, likelihood.prior.ranges)
        likelihood = likelihood.with_theory(theory)
        if measure_quadrature_error(likelihood, samples) <= _TARGET_ERROR:
            return likelihood
    theory = likelihood.theory
    while theory.node_count < _MAX_NODE_COUNT:
        theory = replace(theory, node_count=2 * theory.node_count)
        likelihood = likelihood.with_theory(theory)
        limit = MAX_QUADRATURE_ERROR if theory.node_count == _MAX_NODE_COUNT else _TARGET_ERROR
        if measure_quadrature_error(likelihood, samples) <= limit:
            return likelihood
    raise TheoryError(
        f"The prediction of '{likelihood.dataset.name}' in {theory.model.display_name} is not "
        f"resolved by {theory.node_count} nodes.\nList the redshift of each step, kink or narrow "
        "feature under the model's `breaks`, as numbers or as the names of parameters."
    )


def _are_tables_inaccurate(likelihood: Likelihood, samples: Array) -> bool:
    """Return whether the density tables alone, at the same nodes, exceed the target error."""
    tabulated = likelihood.create_cosmology(samples[:16])
    direct = replace(likelihood.theory, density_tables={}).create_cosmology(tabulated.values)
    with np.errstate(all="ignore"):
        tabulated_residuals = likelihood.compute_point_residuals(tabulated)
        differences = tabulated_residuals - likelihood.compute_point_residuals(direct)
    return not np.square(differences).sum(axis=1).max() <= _TARGET_ERROR
