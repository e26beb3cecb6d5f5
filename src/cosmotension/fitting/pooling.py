"""One theory for the three fits of a tension, which is accurate over all of their posteriors."""

from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.fit import Fit
from cosmotension.theory.background import DEFAULT_VALUES
from cosmotension.theory.emulation.emulator import Emulator
from cosmotension.theory.emulation.training import (
    compute_training_runs,
    correct_emulator_bias,
    train_emulator,
)
from cosmotension.theory.products import EMULATED_PRODUCTS, Product
from cosmotension.theory.products.registry import PRODUCT_DEFINITIONS
from cosmotension.theory.theory import Theory, select_largest_emulators

_MAX_ORDER_INCREASES = 4


def build_pooled_theory(a: Fit, b: Fit, joint: Fit) -> Theory:
    """
    Return the theory of `joint`, with emulators that also cover the sides `a` and `b`.

    A side without CMB spectra may extend much farther than the joint fit. In a CLASS model, the
    background and the growth are therefore retrained on the runs of all three.
    """
    theory = unpooled = select_largest_emulators(joint.theory, [a.theory, b.theory])
    sides = [side.theory for side in (a, b) if not side.dataset.requirements.precision]
    for product in EMULATED_PRODUCTS:
        tolerance = PRODUCT_DEFINITIONS[product].pooling_tolerance
        emulators = [side.emulators[product] for side in sides if product in side.emulators]
        if tolerance is None or not emulators:
            continue
        for emulator in emulators:
            points = _convert_training_points(emulator, theory, product)
            theory = train_emulator(theory, product, theory.create_cosmology(points), None)
        if not (refined := _raise_order_to_tolerance(theory, product, tolerance)):
            raise TheoryError(
                f"The {product} of {theory.model.display_name} cannot be emulated over both "
                f"'{a.dataset.name}' and '{b.dataset.name}'. Narrow the priors of its parameters."
            )
        theory = refined
    if theory is unpooled:
        return theory
    best = theory.create_cosmology(joint.likelihood.prior.to_named_values(joint.best))
    products = [p for p in theory.emulators if not PRODUCT_DEFINITIONS[p].corrects_bias_at_mean]
    return correct_emulator_bias(theory, best, products)


def _raise_order_to_tolerance(theory: Theory, product: Product, tolerance: float) -> Theory | None:
    """Return `theory` with an order at which `product` meets `tolerance`, or None if none does."""
    for _ in range(_MAX_ORDER_INCREASES):
        if _measure_training_error(theory, product) < tolerance:
            return theory
        emulator = theory.emulators[product]
        theory = theory.with_product(product, replace(emulator, order=emulator.order + 1))
        theory = train_emulator(theory, product, None, None)
    return None


def _convert_training_points(
    emulator: Emulator, joint: Theory, product: Product
) -> dict[str, Array]:
    """
    Return the training points of a side's `emulator`, in the parameters of `product` in `joint`.

    A parameter that the side did not sample had its default value.
    """
    points = emulator.training_points
    count = len(next(iter(points.values())))

    def create_default_column(name: str) -> Array:
        fiducial_value = joint.model.get_parameter(name).fiducial_value
        return np.full(count, DEFAULT_VALUES.get(name, fiducial_value))

    return {
        name: points[name] if name in points else create_default_column(name)
        for name in joint.emulators[product].training_points
    }


def _measure_training_error(theory: Theory, product: Product) -> float:
    """Return the largest error of the emulator of `product` on its own training set."""
    emulator = theory.emulators[product]
    points = theory.create_cosmology(emulator.training_points)
    runs = compute_training_runs(points, product, emulator.order)
    features = emulator.compute_features(runs.cosmology)
    return max(
        np.abs(features @ emulator.coefficients[name] - exact).max()
        for name, exact in runs.get_outputs(product).items()
    )
