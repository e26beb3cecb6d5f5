"""A refit to one data set, the target, that preserves the prediction for another, the source."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.fitting.emulator_validation import compute_extrapolation
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.pooling import build_pooled_theory
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.least_squares import minimize_least_squares
from cosmotension.parameters import (
    Dependency,
    Interval,
    has_shear_parameterization,
    has_sound_horizon_parameters,
)
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.training import linearize_emulators
from cosmotension.theory.products import BACKGROUND_PRODUCTS, Product
from cosmotension.theory.theory import Theory

CLASS_MAX_OMEGA_B = 0.0325  # the end of its table of helium abundances
# For a parameter that the source samples, the joint parameter that must move to preserve it.
_COUPLED_PARAMETERS = {"h_rd": "h", "S8": "ln10As", "Omega_m": "omega_c"}
_THEORY_DEPENDENCIES = {Dependency.EXPANSION, Dependency.SOUND_HORIZON, Product.POWER, "S8"}
_MIN_PRIOR_TO_POSTERIOR_WIDTH = 3.0  # of a direction that counts as measured
_PENALTY_WEIGHTS = (3.0, 30.0, 1000.0)


@dataclass(frozen=True)
class ConstrainedRefit:
    """Two likelihoods over the joint parameters. Points `x` have a column for each free one.

    source_best: The source's best fit, in the source's own parameters.
    source, target: The likelihoods, under theories that accept the joint parameters.
    prior: The ranges of the free parameters.
    fixed: The values of the other joint parameters.
    start: The default starting point, of shape (1, free parameters).
    measured_directions: For a prior-dominated source, the combinations of parameters to preserve
        in place of its prediction.
    """

    source_best: Array
    source: Likelihood
    target: Likelihood
    prior: Prior
    fixed: dict[str, Any]
    start: Array
    measured_directions: pd.DataFrame | None

    @classmethod
    def from_fits(cls, source: Fit, target: Fit, joint: Fit, pinned: bool) -> ConstrainedRefit:
        """Set up the refit of `target` in the parameters of `joint`.

        With `pinned`, the target's parameters that `source` does not constrain are fixed.
        """
        ranges = _compute_refit_ranges(source, target, joint)
        start = {name: (low + high) / 2 for name, (low, high) in ranges.items()}
        # Where the sides disagree, the source's value is the nearer start.
        for fit in (target, source):
            best = fit.likelihood.create_cosmology(fit.best)
            determined = set(fit.samples)
            if has_sound_horizon_parameters(best.values):
                determined.add("omega_c")
            start |= {name: best[name].item() for name in determined & set(ranges)}
        if pinned:
            moving = {*source.samples, *(_COUPLED_PARAMETERS.get(name) for name in source.samples)}
            ranges = {
                name: interval
                for name, interval in ranges.items()
                if name in moving or name not in target.samples
            }
        if "omega_b" in ranges and target.dataset.requirements.precision:
            low, high = ranges["omega_b"]
            ranges["omega_b"] = (low, min(high, CLASS_MAX_OMEGA_B))
        fixed = {name: np.array(value) for name, value in start.items() if name not in ranges}
        theory = build_pooled_theory(target, source, joint)
        return cls(
            source_best=source.best,
            source=_extend_to_joint_parameters(source, theory),
            target=_extend_to_joint_parameters(target, theory),
            prior=Prior(ranges),
            fixed=joint.likelihood.prior.fixed | fixed,
            start=np.array([[start[name] for name in ranges]]),
            measured_directions=_find_measured_directions(source),
        )

    def fit_target(self, source_points: Array, starts: Array) -> Array:
        """Fit the target under an increasing penalty on changes of the source's prediction.

        Each row of the result starts at a row of `starts`, and preserves the prediction at the
        same row of `source_points`, which are in the source's own parameters.
        """
        preserved = self._compute_preserved_values(self.source.create_cosmology(source_points))
        x = starts
        for weight in _PENALTY_WEIGHTS:
            residual_function = partial(self._compute_penalized_residuals, weight=weight)
            shifts = np.zeros((len(x), residual_function(x[:1]).shape[1]))
            shifts[:, : preserved.shape[1]] = -weight * preserved
            x, _ = minimize_least_squares(residual_function, self.prior, x, shifts, tolerance=1e-4)
        return x

    def to_named_values(self, x: Array) -> dict[str, Array]:
        return self.fixed | self.prior.to_named_values(x)

    def create_target_cosmology(self, x: Array) -> CosmologyBatch:
        return self.target.theory.create_cosmology(self.to_named_values(x))

    def predict_target(self, x: Array) -> Array:
        """Return the target's prediction, of shape (points, data rows)."""
        with np.errstate(all="ignore"):
            prediction = self.target.predict(self.create_target_cosmology(x))
        return np.broadcast_to(prediction, (len(x), prediction.shape[1]))

    def compute_target_chi2(self, x: Array) -> float:
        return float(np.square(self._compute_target_residuals(x, is_linear=False)).sum())

    def compute_extrapolation(self, x: Array) -> float:
        """Return a number that exceeds 1 if `x` leaves the target's validated emulator region."""
        return compute_extrapolation(self.create_target_cosmology(x), self._target_products)

    def linearize_at(self, x: Array) -> ConstrainedRefit:
        """Return a copy whose target emulators are linear expansions of the solver about `x`."""
        products = self._target_products
        theory = linearize_emulators(self.target.theory, self.create_target_cosmology(x), products)
        source = self.source
        if Product.SPECTRA in products and _has_s8_parameter(source):
            spectra = theory.products[Product.SPECTRA]
            source = source.with_theory(source.theory.with_product(Product.SPECTRA, spectra))
        return replace(self, source=source, target=self.target.with_theory(theory))

    @property
    def _target_products(self) -> list[str]:
        """The target's emulated products, without spectra that serve only to derive σ8."""
        unused = [Product.SPECTRA] if _has_s8_parameter(self.target) else []
        return [product for product in self.target.theory.emulators if product not in unused]

    def _compute_penalized_residuals(self, x: Array, weight: float) -> Array:
        """Return the preserved values times `weight`, followed by the target's residuals."""
        cosmology = self.source.theory.create_cosmology(self.to_named_values(x))
        penalty = weight * self._compute_preserved_values(cosmology)
        # A first pass on linear residuals avoids the secondary peaks of a tabulated likelihood.
        is_first_pass = weight == _PENALTY_WEIGHTS[0]
        return np.hstack([penalty, self._compute_target_residuals(x, is_linear=is_first_pass)])

    def _compute_preserved_values(self, cosmology: CosmologyBatch) -> Array:
        """Return the source's linear residuals, or the coordinates of its measured directions."""
        directions = self.measured_directions
        with np.errstate(all="ignore"):
            if directions is None:
                values = self.source.compute_linear_residuals(cosmology)
            else:
                values = cosmology.stack_columns(*directions.index) @ directions.to_numpy()
        return np.broadcast_to(values, (cosmology.size, values.shape[1]))

    def _compute_target_residuals(self, x: Array, is_linear: bool) -> Array:
        """Return the target's deviance residuals, or with `is_linear` its linear ones."""
        cosmology = self.create_target_cosmology(x)
        with np.errstate(all="ignore"):
            if is_linear:
                residuals = self.target.compute_linear_residuals(cosmology)
            else:
                residuals = self.target.compute_cosmology_residuals(cosmology)
        return np.broadcast_to(residuals, (len(x), residuals.shape[1]))


def _compute_refit_ranges(source: Fit, target: Fit, joint: Fit) -> dict[str, Interval]:
    """Return ranges that hold the prior mass of `joint`, and the samples of all three fits."""
    ranges = {}
    for name, prior in joint.likelihood.prior.distributions.items():
        fits = [fit for fit in (source, target, joint) if name in fit.likelihood.prior.names]
        values = np.concatenate([[prior.low, prior.high], *(fit.samples[name] for fit in fits)])
        low, high = np.clip([values.min(), values.max()], *joint.likelihood.prior.ranges[name])
        ranges[name] = float(low), float(high)
    return ranges


def _extend_to_joint_parameters(side: Fit, joint_theory: Theory) -> Likelihood:
    """Return the likelihood of `side` with the products of `joint_theory` that it lacks.

    A side alone may not compute the sound horizon or σ8, which the joint parameters must derive.
    """
    required = list(BACKGROUND_PRODUCTS)
    if _has_s8_parameter(side.likelihood):
        required.append(Product.SPECTRA)
    products = {name: value for name, value in joint_theory.products.items() if name in required}
    uses_theory = side.dataset.dependencies & _THEORY_DEPENDENCIES
    if side.dataset.requirements.precision or not (products and uses_theory):
        return side.likelihood
    theory = replace(side.theory, precision=joint_theory.precision).with_products(**products)
    return side.likelihood.with_theory(theory)


def _has_s8_parameter(likelihood: Likelihood) -> bool:
    return "S8" in (*likelihood.prior.names, *likelihood.prior.fixed)


def _find_measured_directions(source: Fit) -> pd.DataFrame | None:
    """Return the combinations of cosmological parameters that a prior-dominated `source` measures.

    Each is a column, in units of its posterior standard deviation. Nuisance parameters and baryonic
    feedback are marginalized. The result is None for any other source.
    """
    if not has_shear_parameterization(source.dataset.prior_ranges):
        return None
    prior, marginalized = source.likelihood.prior, [*source.dataset.nuisances, "log10_T_AGN"]
    prior_stds = pd.Series(prior.width / 12**0.5, prior.names).drop(marginalized, errors="ignore")
    variances, axes = np.linalg.eigh((source.samples[prior_stds.index] / prior_stds).cov())
    is_measured = variances <= max(_MIN_PRIOR_TO_POSTERIOR_WIDTH**-2, variances[0])
    directions = axes[:, is_measured] / np.sqrt(variances[is_measured])
    return pd.DataFrame(directions, prior_stds.index).div(prior_stds, axis=0)
