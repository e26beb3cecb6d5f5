"""The first training runs of a fit's emulators, which are chosen from its prior alone."""

from collections.abc import Iterable

import numpy as np

from cosmotension.arrays import Array
from cosmotension.likelihoods.prior import Prior
from cosmotension.parameters import EXTENSIONS
from cosmotension.rng import create_rng
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.initial_design import STANDARD_PARAMETER_COUNT
from cosmotension.theory.emulation.training import train_emulator
from cosmotension.theory.model import Model
from cosmotension.theory.products import EXPENSIVE_PRODUCTS, Product
from cosmotension.theory.products.registry import PRODUCT_DEFINITIONS
from cosmotension.theory.theory import Theory

INITIAL_STEP = 0.05  # from the nested point along a free parameter, as a fraction of prior mass
_BACKGROUND_RUNS_PER_VARIABLE = 9
_BACKGROUND_HALF_WIDTH = 0.15  # in the logarithm of each standard parameter


def train_initial_emulators(theory: Theory, prior: Prior, products: Iterable[Product]) -> Theory:
    """Return `theory` with a first emulator of each of `products`, for a fit over `prior`."""
    for product in products:
        points = None  # the initial design alone
        if product not in EXPENSIVE_PRODUCTS:
            points = _draw_background_points(theory, prior)
        elif theory.solver.code == "class" or _has_nonstandard_physics(theory, product):
            points = _create_step_points(theory, prior, product)
        theory = train_emulator(theory, product, points, None)
    return theory


def _has_nonstandard_physics(theory: Theory, product: Product) -> bool:
    """Return whether it differs from ΛCDM in more than the dark-energy modes of `product`."""
    fixed = [name for name in theory.model.fixed_values if name in (*EXTENSIONS, "log10_T_AGN")]
    definition = PRODUCT_DEFINITIONS[product]
    changed = {*definition.list_model_parameters(theory), *fixed}
    return bool(changed - set(definition.list_summarized_parameters(theory)))


def _draw_background_points(theory: Theory, prior: Prior) -> CosmologyBatch:
    """Draw the model's free parameters from `prior`, and the others near their fiducial values."""
    model, rng = theory.model, create_rng(0, "backgrounds")
    free_prior = _select_marginals(prior, model.free_parameters)
    available = theory.create_cosmology(prior.to_named_values(prior.low)).values
    standard_names = [name for name in ("Omega_m", "h", "omega_b") if name in available]
    count = _BACKGROUND_RUNS_PER_VARIABLE * (len(standard_names) + len(free_prior))
    values = {}
    if len(free_prior):
        values = free_prior.to_named_values(free_prior.draw_samples(count, rng))
    for name in standard_names:
        log_factors = _BACKGROUND_HALF_WIDTH * rng.uniform(-1, 1, count)
        values[name] = (model.get_parameter(name).fiducial_value or 0) * np.exp(log_factors)
    return theory.create_cosmology(values)


def _create_step_points(theory: Theory, prior: Prior, product: Product) -> CosmologyBatch:
    """
    Return the center of the initial design of `product`, and one step from it for each variable
    that the model of `theory` adds. The steps are quantiles of `prior`.
    """
    model, definition = theory.model, PRODUCT_DEFINITIONS[product]
    stepped_prior = _select_marginals(prior, definition.list_model_parameters(theory))
    values = {
        name: np.array(_get_start_value(model, prior, name))
        for name in model.free_parameters
        if name in prior.names
    }
    if len(stepped_prior):
        values |= stepped_prior.to_named_values(_compute_steps(model, stepped_prior))
    center = np.zeros((len(stepped_prior) + 1, STANDARD_PARAMETER_COUNT))
    return definition.create_design_points(theory, center, values)


def _compute_steps(model: Model, prior: Prior) -> Array:
    """Return the fiducial point, away from the bounds, and then a step along each parameter."""
    fiducial = [model.get_parameter(name).fiducial_value for name in prior.names]
    start = np.nan_to_num(prior.to_unit(np.array([fiducial], dtype=float)), nan=0.5)
    start = start.clip(INITIAL_STEP, 1 - INITIAL_STEP)
    steps = INITIAL_STEP * np.diag(np.where(start[0] < 0.25, 1, -1))
    return prior.clip(prior.from_unit(np.vstack([start, start + steps])))


def _get_start_value(model: Model, prior: Prior, name: str) -> float:
    """Return the fiducial value of `name` in `model` clipped to `prior`, or the prior's center."""
    value, distribution = model.get_parameter(name).fiducial_value, prior.distributions[name]
    if value is None:
        return distribution.center
    return min(max(value, distribution.low), distribution.high)


def _select_marginals(prior: Prior, names: Iterable[str]) -> Prior:
    """Return the prior of those of `names` that `prior` samples."""
    return Prior({name: prior.distributions[name] for name in names if name in prior.names})
