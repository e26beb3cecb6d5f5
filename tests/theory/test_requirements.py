"""The products, presets and initial designs that data require."""

import pytest

from cosmotension.theory.precision import HIGH_ELL_PRECISION, STANDARD_PRECISION
from cosmotension.theory.products import EXPENSIVE_PRODUCTS, Product
from cosmotension.theory.requirements import (
    Requirements,
    list_initial_designs,
    select_design_solver,
    select_precision_name,
)


def test_the_cheapest_preset_that_reaches_l_max_is_selected():
    presets = [Requirements(l_max).precision for l_max in (0, 2508, 2509, 6400)]
    assert presets == [None, STANDARD_PRECISION, HIGH_ELL_PRECISION, HIGH_ELL_PRECISION]


@pytest.mark.parametrize(
    ("requirements", "precision", "designs"),
    [
        ([None, Product.RECOMBINATION], None, []),
        (["standard", Product.POWER], "standard", ["standard", "power"]),
        (["standard", "high_ell"], "high_ell", ["high_ell"]),
        (["standard", Product.LENSING], "high_ell", ["high_ell"]),
        ([Product.POWER, Product.LENSING], None, ["lensing", "power"]),
        (["standard", Product.SPECTRA], None, []),
    ],
)
def test_requirement_names_select_the_preset_and_the_initial_designs(
    requirements, precision, designs
):
    assert select_precision_name(requirements) == precision
    assert list_initial_designs(requirements) == designs


def test_a_prediction_may_use_the_background_and_only_its_required_expensive_products():
    usable = set(filter(Requirements(power=True).may_use, Product))
    assert usable == {Product.RECOMBINATION, Product.BACKGROUND, Product.GROWTH, Product.POWER}


def test_only_the_initial_design_of_the_power_runs_on_class():
    solvers = {product: select_design_solver(product, "class") for product in EXPENSIVE_PRODUCTS}
    assert solvers == {"spectra": "camb", "lensing": "camb", "power": "class"}
