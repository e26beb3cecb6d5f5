"""
The evidence under a theory whose approximations are accurate over the posterior.

Each attempt goes through `ACCURACY_CHECKS` in order. The first that fails refines the theory, and
the next attempt starts from the beginning.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.check_results import FitChecks
from cosmotension.fitting.emulator_validation import (
    EDGE_QUANTILE,
    EmulatorValidation,
    compute_extrapolation,
    measure_precision_error,
    validate_emulators,
)
from cosmotension.fitting.evidence import EvidenceEstimate, estimate_evidence
from cosmotension.fitting.function_checks import check_functions, require_standard_early_universe
from cosmotension.fitting.resolution import (
    MAX_QUADRATURE_ERROR,
    measure_quadrature_error,
    refine_quadrature,
)
from cosmotension.fitting.training import create_coverage_error, refine_emulators
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.validity import list_assumptions, require_standard_bbn_expansion
from cosmotension.optimize.best_fit import find_local_optima
from cosmotension.parameters import has_sound_horizon_parameters
from cosmotension.theory.emulation.recombination import RecombinationEmulator
from cosmotension.theory.emulation.training import correct_emulator_bias
from cosmotension.theory.products import Product
from cosmotension.theory.products.registry import PRODUCT_DEFINITIONS

log = logging.getLogger(__name__)

_MAX_ATTEMPTS = 6
_SAMPLE_COUNT = 2000
_MAX_EXTRAPOLATION = 30.0  # beyond it, a validation is not worth its solver runs
# CAMB's runs are cheap enough to refine an emulator that passed, in the first attempts.
_CAMB_TARGET_LN_Z_ERROR, _CAMB_OPTIONAL_REFINEMENTS = 0.05, 2


@dataclass(eq=False)
class Attempt:
    """
    One estimate of the evidence of `likelihood`, whose stages run when a check first needs them.

    index: The number of earlier attempts.
    bias_points: Where the emulators' bias is corrected, if not at the best fit alone.
    precision_error: That of CLASS's default precision. `validation` sets it, once in a fit.
    failure_reason: Why the emulators are not accurate yet, for the error after the last attempt.
    """

    likelihood: Likelihood
    rng: np.random.Generator
    index: int = 0
    bias_points: Array | None = None
    precision_error: float | None = None
    failure_reason: str = "it keeps moving beyond the training set"

    @property
    def uses_class(self) -> bool:
        return self.likelihood.theory.solver.code == "class"

    @cached_property
    def optima(self) -> Array:
        """The local optima before the correction of the emulators' bias, best first."""
        return find_local_optima(self.likelihood)

    @cached_property
    def evidence(self) -> EvidenceEstimate:
        if not self.likelihood.theory.emulators:
            return estimate_evidence(self.likelihood, self.rng)
        return estimate_evidence(self._correct_bias(), self.rng, starts=self.optima)

    @cached_property
    def samples(self) -> Array:
        """Posterior samples, at which the physics that the data assume has been verified."""
        likelihood = self.evidence.likelihood
        samples = self.evidence.resample(_SAMPLE_COUNT, self.rng)
        require_standard_early_universe(likelihood, samples)
        require_standard_bbn_expansion(likelihood.dataset, likelihood.create_cosmology(samples))
        return samples

    @cached_property
    def quadrature_error(self) -> float:
        return measure_quadrature_error(self.evidence.likelihood, self.samples)

    @cached_property
    def validation(self) -> EmulatorValidation:
        likelihood = self.evidence.likelihood
        validation = validate_emulators(likelihood, self.samples, self.precision_error or 0.0)
        has_high_precision = self.uses_class and likelihood.theory.precision.high_precision_settings
        if validation.passed and has_high_precision and self.precision_error is None:
            self.precision_error = measure_precision_error(likelihood, validation.points[:1])
            validation = validate_emulators(likelihood, self.samples, self.precision_error)
        return validation

    def create_next(self, likelihood: Likelihood) -> Attempt:
        """Return the next attempt, for the refined `likelihood`."""
        return replace(self, likelihood=likelihood, index=self.index + 1)

    def _correct_bias(self) -> Likelihood:
        """
        Make the emulators exact at the best fit or, for cosmic shear, at the posterior mean.

        An error too small to move the posterior would still shift χ² and ln Z by a few tenths, and
        differently in each model. The best fit to shear is not typical of its posterior.
        """
        likelihood, theory = self.likelihood, self.likelihood.theory
        points = self.optima[:1] if self.bias_points is None else self.bias_points
        at_mean = [p for p in theory.emulators if PRODUCT_DEFINITIONS[p].corrects_bias_at_mean]
        at_best_fit = [product for product in theory.emulators if product not in at_mean]
        theory = correct_emulator_bias(theory, likelihood.create_cosmology(points), at_best_fit)
        if at_mean:
            coarse = estimate_evidence(likelihood, self.rng, target_error=0.025, starts=self.optima)
            mean = likelihood.prior.to_named_values(coarse.weights[None] @ coarse.points)
            theory = correct_emulator_bias(theory, theory.create_cosmology(mean), at_mean)
        return likelihood.with_theory(theory)


@dataclass(frozen=True)
class AccuracyCheck:
    """`evaluate` returns whether an attempt passes. If it does not, `refine` returns the next."""

    evaluate: Callable[[Attempt], bool]
    refine: Callable[[Attempt], Attempt]
    needs_emulators: bool = True


def estimate_checked_evidence(
    likelihood: Likelihood, rng: np.random.Generator
) -> tuple[EvidenceEstimate, FitChecks]:
    """Return the evidence under a theory that passes every check, and the checks' results."""
    check_functions(likelihood.dataset, likelihood.theory, likelihood.prior)
    checks = [c for c in ACCURACY_CHECKS if likelihood.theory.emulators or not c.needs_emulators]
    attempt = Attempt(likelihood, rng)
    while attempt.index < _MAX_ATTEMPTS:
        failed_check = next((check for check in checks if not check.evaluate(attempt)), None)
        if failed_check is None:
            return _apply_validation(attempt), _collect_results(attempt)
        attempt = failed_check.refine(attempt)
    raise create_coverage_error(attempt.likelihood, attempt.failure_reason)


def require_recombination_coverage(likelihood: Likelihood, samples: Array) -> None:
    """Raise if `samples` leave the region in which the sound horizon's emulator was trained."""
    if not _is_recombination_covered(likelihood, samples):
        _reject_recombination_range(likelihood)


def _is_recombination_covered(likelihood: Likelihood, samples: Array) -> bool:
    cosmology = likelihood.create_cosmology(samples)
    if not has_sound_horizon_parameters(cosmology.values):
        return True
    emulator = likelihood.theory.get_product(Product.RECOMBINATION)
    assert isinstance(emulator, RecombinationEmulator)
    return bool(emulator.is_in_training_region(cosmology).mean() >= EDGE_QUANTILE)


def _reject_recombination_range(likelihood: Likelihood) -> NoReturn:
    raise TheoryError(
        f"The posterior of '{likelihood.dataset.name}' leaves the range in which the sound horizon "
        "is emulated (ω_b from 0.009 to 0.033, ω_c up to 0.9). Narrow those priors or add data."
    )


def _is_near_training_set(likelihood: Likelihood, points: Array) -> bool:
    return compute_extrapolation(likelihood.create_cosmology(points)) <= _MAX_EXTRAPOLATION


def _extend_training_set(attempt: Attempt, likelihood: Likelihood) -> Attempt:
    return attempt.create_next(likelihood.with_theory(refine_emulators(likelihood, attempt.rng)))


def _refine_quadrature(attempt: Attempt) -> Attempt:
    return attempt.create_next(refine_quadrature(attempt.evidence.likelihood, attempt.samples))


def _is_bias_correction_final(attempt: Attempt) -> bool:
    """Return False if averaging the correction over more runs of CLASS would improve ln Z."""
    can_repeat = attempt.bias_points is None and attempt.index < _MAX_ATTEMPTS - 1
    return not (attempt.uses_class and can_repeat and attempt.validation.is_noise_limited)


def _add_bias_points(attempt: Attempt) -> Attempt:
    bias_points = np.vstack([attempt.optima[:1], attempt.validation.points])
    return replace(attempt.create_next(attempt.evidence.likelihood), bias_points=bias_points)


def _are_emulators_accurate(attempt: Attempt) -> bool:
    validation = attempt.validation
    may_improve = not attempt.uses_class and attempt.index < _CAMB_OPTIONAL_REFINEMENTS
    return validation.passed and not (
        may_improve and validation.ln_z_error > _CAMB_TARGET_LN_Z_ERROR
    )


def _increase_emulator_order(attempt: Attempt) -> Attempt:
    """Raise the order of each inaccurate emulator, and add the training runs that it then needs."""
    likelihood, validation = attempt.evidence.likelihood, attempt.validation
    log.info("The emulator has %s here; refining it", validation)
    products = dict(likelihood.theory.products)
    for product, emulator in likelihood.theory.emulators.items():
        if product not in validation.accurate_products:
            products[product] = replace(emulator, order=emulator.order + 1)
    likelihood = likelihood.with_theory(replace(likelihood.theory, products=products))
    likelihood = likelihood.with_theory(
        refine_emulators(likelihood, attempt.rng, leverage_factor=0.7)
    )
    return replace(attempt.create_next(likelihood), failure_reason=f"it has {validation}")


ACCURACY_CHECKS = (
    # The best fit is near the training set. This needs no samples, so it comes first.
    AccuracyCheck(
        evaluate=lambda attempt: _is_near_training_set(attempt.likelihood, attempt.optima[:1]),
        refine=lambda attempt: _extend_training_set(attempt, attempt.likelihood),
    ),
    # The redshift grid and any density tables resolve the prediction.
    AccuracyCheck(
        evaluate=lambda attempt: attempt.quadrature_error <= MAX_QUADRATURE_ERROR,
        refine=_refine_quadrature,
        needs_emulators=False,
    ),
    # The sound horizon's emulator covers the posterior. Its range is fixed, so a failure raises.
    AccuracyCheck(
        evaluate=lambda attempt: _is_recombination_covered(
            attempt.evidence.likelihood, attempt.samples
        ),
        refine=lambda attempt: _reject_recombination_range(attempt.likelihood),
        needs_emulators=False,
    ),
    # The whole posterior is near the training set.
    AccuracyCheck(
        evaluate=lambda attempt: _is_near_training_set(
            attempt.evidence.likelihood, attempt.samples
        ),
        refine=lambda attempt: _extend_training_set(attempt, attempt.evidence.likelihood),
    ),
    AccuracyCheck(evaluate=_is_bias_correction_final, refine=_add_bias_points),
    AccuracyCheck(evaluate=_are_emulators_accurate, refine=_increase_emulator_order),
)


def _apply_validation(attempt: Attempt) -> EvidenceEstimate:
    """Return the evidence with the validated region extended, and the emulators' error added."""
    evidence, theory = attempt.evidence, attempt.evidence.likelihood.theory
    if not theory.emulators:
        return evidence
    theory = attempt.validation.extend_validated_region(theory)
    posterior = replace(evidence.posterior, likelihood=replace(evidence.likelihood, theory=theory))
    ln_z_error = float(np.hypot(evidence.ln_z_error, attempt.validation.ln_z_error))
    return replace(evidence, posterior=posterior, ln_z_error=ln_z_error)


def _collect_results(attempt: Attempt) -> FitChecks:
    dataset, theory = attempt.likelihood.dataset, attempt.evidence.likelihood.theory
    results = FitChecks(
        search=attempt.evidence.search,
        quadrature=attempt.quadrature_error,
        density_tables={key: len(tables) for key, tables in theory.density_tables.items()} or None,
        assumptions=list_assumptions(dataset, theory.model) or None,
    )
    if not theory.emulators:
        return results
    *_, last_emulator = theory.emulators.values()
    return replace(
        results,
        emulator=attempt.validation.to_check(last_emulator.run_count),
        solver_warnings=list(attempt.validation.warnings) or None,
    )
