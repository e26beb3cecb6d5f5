"""
Best fits that lie beyond an emulator's validated region.

The solver runs at each such point, the emulator is conditioned on that run, and the optimization
is repeated, until the emulator predicts a new run to within `MAX_MEDIAN_ERROR`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.emulator_validation import MAX_MEDIAN_ERROR, compute_extrapolation
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.theory.products import Product
from cosmotension.theory.products.runs import run_solver
from cosmotension.theory.requirements import Requirements
from cosmotension.theory.theory import Theory

_MAX_ROUNDS = 8


@dataclass(frozen=True)
class Optimum:
    """The parameter `values` of one point, and the `blocks` that must be predicted accurately."""

    values: Mapping[str, Array]
    blocks: Sequence[Block]

    def list_products(self, theory: Theory) -> list[Product]:
        """List the emulated products of `theory` that those predictions may use."""
        requirements = Requirements.combine(block.requirements for block in self.blocks)
        return [product for product in theory.emulators if requirements.may_use(product)]


def locate_optimum(likelihood: Likelihood, point: Array) -> Optimum:
    """Return the `Optimum` of all data in `likelihood`, at one `point` in its parameters."""
    return Optimum(likelihood.prior.to_named_values(point[None]), likelihood.dataset.blocks)


def optimize_with_validation[T](
    theory: Theory, optimize: Callable[[Theory], T], list_optima: Callable[[T], Sequence[Optimum]]
) -> T:
    """Return `optimize(theory)`, under emulators that are accurate at its `list_optima`."""
    result = optimize(theory)
    if all(_is_validated(theory, optimum) for optimum in list_optima(result)):
        return result
    for _ in range(_MAX_ROUNDS):
        errors = []
        for optimum in list_optima(result):
            theory, error = condition_on_run(theory, optimum)
            errors.append(error)
        result = optimize(theory)
        if max(errors) <= MAX_MEDIAN_ERROR:
            return result
    raise TheoryError(
        f"A best fit lies beyond the emulator, and still moves after {_MAX_ROUNDS} solver runs."
    )


def condition_on_run(theory: Theory, optimum: Optimum) -> tuple[Theory, float]:
    """Return `theory` conditioned on a run at `optimum`, and its whitened squared error before."""
    cosmology, products = theory.create_cosmology(optimum.values), optimum.list_products(theory)
    if not products:
        return theory, 0.0
    runs = run_solver(cosmology, *products)
    with np.errstate(all="ignore"):
        differences = [
            block.whitener.whiten((block.predict(cosmology) - block.predict(runs.cosmology))[0])
            for block in optimum.blocks
        ]
    for product in products:
        point, outputs = theory.create_cosmology(optimum.values), runs.get_outputs(product)
        emulator = theory.emulators[product].condition_on_run(point, outputs)
        theory = theory.with_product(product, emulator)
    return theory, float(np.nan_to_num(np.square(np.concatenate(differences)).sum(), nan=np.inf))


def _is_validated(theory: Theory, optimum: Optimum) -> bool:
    cosmology = theory.create_cosmology(optimum.values)
    return compute_extrapolation(cosmology, optimum.list_products(theory)) <= 1
