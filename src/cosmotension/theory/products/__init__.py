"""
The products of a Boltzmann solver.

This module holds what the planner needs, and does not import NumPy. To add a product, list it here
and in `theory.requirements.Requirements`, and register its `ProductDefinition` in `registry`.
"""

from collections.abc import Mapping
from enum import StrEnum

from cosmotension.parameters import Dependency


class Product(StrEnum):
    """A solver's output, in training order: each may use earlier ones. Values are storage tags."""

    RECOMBINATION = "recombination"  # z_drag and z_star
    BACKGROUND = "background"  # corrections to H(z), r_d and θ* for a model that only CLASS solves
    GROWTH = "growth"  # the correction to the linear growth of such a model
    SPECTRA = "spectra"  # the lensed CMB spectra
    LENSING = "lensing"  # the CMB lensing potential, for data without the primary spectra
    POWER = "power"  # the nonlinear matter power spectrum


# Each of these has an emulator that is valid only near its training set. Recombination has one
# polynomial for all models.
EMULATED_PRODUCTS = tuple(product for product in Product if product is not Product.RECOMBINATION)
# Data request these through `Requirements`. Their runs are expensive, so their emulators start from
# an initial design of ΛCDM that all models share.
EXPENSIVE_PRODUCTS = (Product.SPECTRA, Product.LENSING, Product.POWER)
# These complete the background and the growth, so any prediction may use them.
BACKGROUND_PRODUCTS = tuple(product for product in Product if product not in EXPENSIVE_PRODUCTS)

_SHAPE_DEPENDENCIES = frozenset({Dependency.EXPANSION, Dependency.SOUND_HORIZON, "omega_b", "n_s"})
# For each product that an observable can list as a dependency, what a fit must then sample.
PRODUCT_DEPENDENCIES: Mapping[str, frozenset[str]] = {
    Product.GROWTH: frozenset(),
    Product.SPECTRA: _SHAPE_DEPENDENCIES | {"ln10As", "tau"},
    Product.LENSING: _SHAPE_DEPENDENCIES | {"ln10As"},
    Product.POWER: _SHAPE_DEPENDENCIES | {"S8", "log10_T_AGN"},
}
# These take the amplitude as ln10As, so that S8 is derived.
CMB_PRODUCTS = frozenset({Product.SPECTRA, Product.LENSING})
NON_PARAMETER_DEPENDENCIES = frozenset({*Dependency, *PRODUCT_DEPENDENCIES})
