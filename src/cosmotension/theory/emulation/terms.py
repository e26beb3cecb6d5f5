"""The terms of an emulator's polynomial, and the priors of their coefficients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cosmotension.arrays import Array
from cosmotension.theory.emulation.gaussian_process import GaussianProcessSpec
from cosmotension.theory.emulation.polynomial import list_monomials
from cosmotension.theory.model import Model

# The prior width of a coefficient by its term's degree, in units of CLASS's numerical noise. Where
# the runs are too few to separate two terms, the fit prefers the lower degree.
TERM_PRIOR_STDS = (1e6, 1e4, 300.0, 30.0, 10.0)
_INITIAL_SIGNAL_STD = 10.0  # of the Gaussian process, in the same units


@dataclass(frozen=True)
class NestedVariables:
    """
    The variables of an emulator that reduce its model to ΛCDM. Variables are numbered from 1.

    nested_values: The value in ΛCDM of each nesting variable, by number.
    unidentified: The variables that have no effect at those values, such as the epoch of an early
        dark energy whose density is 0.
    """

    nested_values: Mapping[int, float]
    unidentified: Sequence[int]

    @classmethod
    def from_model(cls, model: Model, variables: Sequence[str]) -> NestedVariables:
        """Find them among `variables`. Both fields are empty if none is unidentified."""
        numbers = {name: number for number, name in enumerate(variables, start=1)}
        unidentified = [
            number
            for name, number in numbers.items()
            if name.removeprefix("ln ") in model.unidentified_parameters
        ]
        nested_values = {
            name: value
            for name, value in model.nested_at.items()
            if model.fixed_values.get(name) != value
        }
        if not (unidentified and nested_values and nested_values.keys() <= numbers.keys()):
            return cls({}, [])
        return cls({numbers[name]: value for name, value in nested_values.items()}, unidentified)

    def symmetrize_region(self, region: Array) -> Array:
        """Append the points' mirror images, so that their box is centered on the nested values."""
        mirrored = region.copy()
        for number, value in self.nested_values.items():
            mirrored[:, number - 1] = 2 * value - region[:, number - 1]
        return np.vstack([region, mirrored])

    def specify_gaussian_process(
        self, outputs: Array, region: Array, failed_validation_count: int
    ) -> GaussianProcessSpec:
        """
        Describe a Gaussian process in these variables, for the training `outputs` and `region`.

        Data seldom constrain an unidentified variable, and a polynomial may not hold over its whole
        prior. The signal grows with `failed_validation_count`, which calls for denser runs.
        """
        nesting_columns = [number - 1 for number in self.nested_values]
        return GaussianProcessSpec(
            columns=nesting_columns + [number - 1 for number in self.unidentified],
            nesting_columns=nesting_columns,
            outputs=outputs - outputs.mean(axis=0),
            region=region,
            signal_std=_INITIAL_SIGNAL_STD * 3**failed_validation_count,
        )


def select_terms(
    *,
    standard_count: int,
    extra_count: int,
    linear_count: int,
    narrow_count: int,
    order: int,
    has_design_offset: bool,
    nesting: NestedVariables,
) -> Array:
    """
    Select every quadratic term, and higher ones up to the degree `order`.

    standard_count, extra_count, linear_count: The numbers of variables, in that order: ΛCDM's, the
        model's, and those with only a linear term. A last variable indicates the initial design.
    narrow_count: The first standard variables, which count twice in a degree above 2.
    has_design_offset: Whether the initial design differs from the model's runs. The indicator then
        has a term alone, and one with each standard variable.
    nesting: An unidentified variable appears only in a product with a nesting variable.
    """
    nonlinear_count = standard_count + extra_count
    terms = list_monomials(nonlinear_count + 1, order)
    is_standard = (terms > 0) & (terms <= standard_count)
    degree = np.count_nonzero(terms, axis=1)
    indicator_degree = (terms == nonlinear_count + 1).sum(axis=1)
    narrow_degree = (is_standard & (terms <= narrow_count)).sum(axis=1)
    is_selected = (indicator_degree == 0) & ((degree <= 2) | (degree + narrow_degree <= order))
    if has_design_offset:
        is_selected |= (
            (indicator_degree == 1) & (degree <= 2) & (degree - is_standard.sum(axis=1) == 1)
        )
    terms = terms[is_selected]
    has_nesting_factor = np.isin(terms, list(nesting.nested_values)).any(axis=1)
    terms = terms[has_nesting_factor | ~np.isin(terms, nesting.unidentified).any(axis=1)]
    linear_terms = np.zeros((linear_count, order), int)
    linear_terms[:, -1] = nonlinear_count + 1 + np.arange(linear_count)
    return np.vstack([np.where(terms > nonlinear_count, terms + linear_count, terms), linear_terms])


def get_term_prior_stds(terms: Array) -> Array:
    """Return the entry of `TERM_PRIOR_STDS` for each term. Higher degrees take the last one."""
    return np.take(TERM_PRIOR_STDS, np.count_nonzero(terms, axis=1), mode="clip")
