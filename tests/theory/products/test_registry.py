"""The registry of products is complete, and selects the products that data need."""

import pytest

from cosmotension.parameters import Dependency
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.products import EMULATED_PRODUCTS, EXPENSIVE_PRODUCTS, Product
from cosmotension.theory.products.definition import ProductDefinition
from cosmotension.theory.products.registry import PRODUCT_DEFINITIONS, list_required_products
from cosmotension.theory.requirements import INITIAL_DESIGN_SIZES, Requirements, get_design_product


def test_every_emulated_product_has_a_definition():
    assert set(PRODUCT_DEFINITIONS) == set(EMULATED_PRODUCTS)


def test_exactly_the_expensive_products_have_an_initial_design():
    with_design = {
        product
        for product, definition in PRODUCT_DEFINITIONS.items()
        if type(definition).create_initial_design is not ProductDefinition.create_initial_design
    }
    assert with_design == set(EXPENSIVE_PRODUCTS)
    assert set(map(get_design_product, INITIAL_DESIGN_SIZES)) == with_design


@pytest.mark.parametrize(
    ("model", "dependencies", "requirements", "expected"),
    [
        ("lcdm", {Dependency.EXPANSION, Product.GROWTH}, Requirements(), []),
        ("lcdm", {Product.POWER}, Requirements(power=True), [Product.POWER]),
        ("electron_mass", {"h"}, Requirements(), []),
        (
            "electron_mass",
            {Dependency.EXPANSION, Product.GROWTH},
            Requirements(),
            [Product.BACKGROUND, Product.GROWTH],
        ),
        (
            "electron_mass",
            {Product.SPECTRA},
            Requirements(l_max=2000),
            [Product.BACKGROUND, Product.SPECTRA],
        ),
    ],
)
def test_only_a_class_model_requires_the_background_products(
    model, dependencies, requirements, expected
):
    assert list_required_products(MODELS[model], dependencies, requirements) == expected
