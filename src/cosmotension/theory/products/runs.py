"""Runs of the Boltzmann solver for several products at one batch of points."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.theory.boltzmann.runner import Outputs, list_warnings, stack_outputs
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.emulator import ExactOutputs
from cosmotension.theory.products import EMULATED_PRODUCTS, Product
from cosmotension.theory.products.registry import PRODUCT_DEFINITIONS
from cosmotension.theory.theory import Theory


@dataclass(frozen=True)
class SolverRuns:
    """
    The result of `run_solver`.

    cosmology: The points at which every run succeeded, under `theory`.
    theory: A theory whose products are the solver's exact outputs at those points.
    successful_rows: The indices of those points in the requested batch.
    failures: The error of each failed run.
    warnings: The distinct warnings that the solver printed.
    """

    cosmology: CosmologyBatch
    theory: Theory
    successful_rows: Array
    failures: list[TheoryError]
    warnings: list[str]

    def get_outputs(self, product: str) -> Mapping[str, Array]:
        """Return the outputs of `product` by name, each with a row for each successful point."""
        return self.theory.get_product(product).coefficients


def run_solver(cosmology: CosmologyBatch, *products: str, low_fidelity: bool = False) -> SolverRuns:
    """
    Compute `products` at each point of `cosmology`, and a CLASS model's background too.

    `low_fidelity` permits CLASS's faster settings. If a product fails at every point, the first
    `TheoryError` is raised.
    """
    theory = cosmology.theory
    requested = {*products, Product.BACKGROUND} if theory.model.has_class_background else products
    rows = np.arange(cosmology.size)
    failures: list[TheoryError] = []
    warnings: list[str] = []
    outputs: dict[Product, Outputs] = {}
    for product in (product for product in EMULATED_PRODUCTS if product in requested):
        definition = PRODUCT_DEFINITIONS[product]
        results = definition.run_solver(cosmology, low_fidelity)
        failures += [result for result in results if isinstance(result, TheoryError)]
        warnings += list_warnings(results)
        successful = [i for i, result in enumerate(results) if not isinstance(result, TheoryError)]
        if not successful:
            raise failures[0]
        rows, values = rows[successful], cosmology.select_points(successful).values
        for earlier, arrays in outputs.items():
            outputs[earlier] = {name: array[successful] for name, array in arrays.items()}
            theory = theory.with_product(earlier, ExactOutputs(outputs[earlier]))
        solver_outputs = stack_outputs([results[i] for i in successful])
        outputs[product] = definition.transform_outputs(
            theory.create_cosmology(values), solver_outputs
        )
        theory = theory.with_product(product, ExactOutputs(outputs[product]))
        cosmology = theory.create_cosmology(values)
    return SolverRuns(cosmology, theory, rows, failures, list(dict.fromkeys(warnings)))
