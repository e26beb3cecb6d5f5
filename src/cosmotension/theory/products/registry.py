"""The registry of emulated products, and the queries that other packages make of it."""

from collections.abc import Collection, Mapping

from cosmotension.theory.model import Model
from cosmotension.theory.products import EMULATED_PRODUCTS, Product
from cosmotension.theory.products.background import BackgroundDefinition, GrowthDefinition
from cosmotension.theory.products.cmb import LensingDefinition, SpectraDefinition
from cosmotension.theory.products.definition import ProductDefinition
from cosmotension.theory.products.power import PowerDefinition
from cosmotension.theory.requirements import Requirements
from cosmotension.theory.theory import Theory

PRODUCT_DEFINITIONS: Mapping[str, ProductDefinition] = {
    definition.product: definition
    for definition in (
        BackgroundDefinition(),
        GrowthDefinition(),
        SpectraDefinition(),
        LensingDefinition(),
        PowerDefinition(),
    )
}


def list_required_products(
    model: Model, dependencies: Collection[str], requirements: Requirements
) -> list[Product]:
    """List in training order what data with `dependencies` and `requirements` need in `model`."""
    return [
        product
        for product in EMULATED_PRODUCTS
        if PRODUCT_DEFINITIONS[product].is_required(model, dependencies, requirements)
    ]


def list_exact_products(
    theory: Theory, dependencies: Collection[str], requirements: Requirements, has_omega_m: bool
) -> list[Product]:
    """
    List the products to run for a prediction that comes from the solver of `theory` alone.

    These are `list_required_products` for `dependencies` and `requirements`, and the solver's own
    background and growth. Those need a point with Ω_m (`has_omega_m`), and no custom function.
    """
    products = set(list_required_products(theory.model, dependencies, requirements))
    if has_omega_m and not theory.model.custom_functions:
        products.add(Product.BACKGROUND)
        if Product.GROWTH in dependencies and theory.solver.code == "class":
            products.add(Product.GROWTH)
    return [product for product in EMULATED_PRODUCTS if product in products]


def list_products_sharing_runs(theory: Theory, product: str) -> list[Product]:
    """
    List the emulators of `theory` to retrain when `product` gets new training points.

    Every run of a CLASS model computes its background first, so that emulator gains the runs free.
    """
    return [other for other in theory.emulators if other in (Product.BACKGROUND, product)]
