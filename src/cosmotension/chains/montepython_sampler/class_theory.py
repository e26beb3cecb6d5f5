"""A theory whose predictions come from a computed `classy.Class`, at that one parameter point."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.parameters import has_sound_horizon_parameters
from cosmotension.theory.background import HUBBLE_DISTANCE
from cosmotension.theory.boltzmann.class_precision import correct_spectra
from cosmotension.theory.boltzmann.class_requests import build_class_inputs
from cosmotension.theory.boltzmann.class_worker import extract_spectra
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.emulator import ExactOutputs
from cosmotension.theory.products import Product
from cosmotension.theory.theory import Theory

# CLASS needs these even where the data do not depend on them.
_PLACEHOLDER_OMEGA_M, _PLACEHOLDER_BARYON_FRACTION = 0.3, 0.15
# A tenth of CLASS's default background table is ten times faster, and moves ln L by under 1e-3.
_SETTINGS_WITHOUT_SPECTRA = {"reio_parametrization": "reio_none", "background_Nloga": 4000}


@dataclass(frozen=True)
class ClassTheory(Theory):
    """A theory whose background is read from `class_instance`, a computed `classy.Class`."""

    class_instance: Any = field(default=None, repr=False)

    def create_cosmology(self, values: Mapping[str, Array | float]) -> CosmologyBatch:
        return ClassCosmology(self, {**self.model.fixed_values, **values})


class ClassCosmology(CosmologyBatch):
    """A batch of one cosmology, whose distances, r_d and θ* are those of the CLASS instance."""

    theory: ClassTheory

    def expansion_rate(self, z: Array) -> Array:
        hubble_rate = _evaluate_at_redshifts(self.theory.class_instance.Hubble, z)
        return hubble_rate * HUBBLE_DISTANCE / self["h"]

    def transverse_distance(self, z: Array) -> Array:
        angular_distance = _evaluate_at_redshifts(self.theory.class_instance.angular_distance, z)
        return angular_distance * (1 + np.asarray(z))

    @cached_property
    def r_d(self) -> Array:
        if "h_rd" in self.values:
            return super().r_d
        return np.array([[self.theory.class_instance.rs_drag()]])

    @cached_property
    def theta_star(self) -> Array:
        # Spectra need reionization, which moves the redshift at which CLASS's optical depth is 1.
        if self.theory.has_product(Product.SPECTRA):
            return super().theta_star
        return np.array([[self.theory.class_instance.theta_star_100() / 100]])


def select_last_class_module(likelihood: Likelihood) -> str:
    """Return the last module that CLASS must run for the data of `likelihood`."""
    if likelihood.dataset.dependencies & {Product.POWER, Product.GROWTH, Product.LENSING}:
        raise InputError(
            f"MontePython does not sample cosmic shear, growth rates or cmb_lensing here, which "
            f"'{likelihood.dataset.name}' has. Use `sampler: emcee` for it."
        )
    if likelihood.dataset.requirements.precision:
        return "lensing"
    return (
        "thermodynamics" if has_sound_horizon_parameters(likelihood.prior.names) else "background"
    )


def convert_to_class_inputs(likelihood: Likelihood, point: Array) -> dict[str, Any] | None:
    """Return CLASS's inputs at `point`, or None if it is outside the prior or unphysical."""
    values = {"Omega_m": _PLACEHOLDER_OMEGA_M} | likelihood.prior.to_named_values(point)
    cosmology = likelihood.theory.create_cosmology(values)
    if select_last_class_module(likelihood) == "background":
        cosmology = cosmology.with_values(omega_b=_PLACEHOLDER_BARYON_FRACTION * cosmology.omega_bc)
    precision = likelihood.dataset.requirements.precision
    (inputs,) = build_class_inputs(cosmology, precision.settings if precision else {})
    if not likelihood.prior.contains(point[None])[0] or cast(float, inputs["omega_cdm"]) <= 0:
        return None
    return inputs if precision else inputs | _SETTINGS_WITHOUT_SPECTRA


def with_class_theory(likelihood: Likelihood, class_instance: Any) -> Likelihood:
    """Return `likelihood` with the distances, r_d, θ* and spectra of `class_instance`."""
    if precision := likelihood.dataset.requirements.precision:
        outputs = extract_spectra(class_instance, precision.l_max, ["sigma8"])
        derived = class_instance.get_current_derived_parameters(["ln_A_s_1e10", "tau_reio"])
        cosmology = likelihood.theory.create_cosmology(
            {"ln10As": derived["ln_A_s_1e10"], "tau": derived["tau_reio"]}
        )
        batch = {name: values[None] for name, values in outputs.items()}
        spectra = ExactOutputs(correct_spectra(cosmology, batch))
        likelihood = likelihood.with_theory(
            likelihood.theory.with_product(Product.SPECTRA, spectra)
        )
    theory = ClassTheory(**vars(likelihood.theory), class_instance=class_instance)
    return replace(likelihood, theory=theory)


def _evaluate_at_redshifts(function: Callable[[float], float], z: Array) -> Array:
    """Apply a scalar `function` of CLASS to each of `z`, with a leading batch axis."""
    return np.atleast_2d(np.vectorize(function, otypes=[float])(z))
