"""The emulators' errors over a posterior, measured against new runs of the solver."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.check_results import EmulatorCheck
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.theory.boltzmann import class_precision
from cosmotension.theory.boltzmann.runner import stack_outputs
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.emulator import ExactOutputs
from cosmotension.theory.products import EMULATED_PRODUCTS
from cosmotension.theory.products.runs import run_solver
from cosmotension.theory.theory import Theory

# Limits on the whitened squared error of a prediction.
MAX_MEDIAN_ERROR, MAX_WORST_ERROR = 0.05, 0.3
EDGE_QUANTILE = 0.99  # the quantile of a posterior that counts as its edge
_VALIDATED_QUANTILE = 0.997  # farther out, so that a validation also covers a wider posterior
_EDGE_WEIGHT = 0.1  # the fraction of the posterior that is assumed to have the edge's error
# The smaller number suffices if no run fails and, on CLASS, the errors are far from their limits.
_RUN_COUNTS = {"camb": (8, 16), "class": (2, 7)}
_MIN_RUNS_FOR_MEAN = 7
_CLASS_NOISE_LEVEL = 0.005  # smaller errors may be only CLASS's noise between runs
_LN_Z_ERROR_BUDGET = 0.028  # what sampling leaves, in quadrature, of an error of 0.03
_NEGLIGIBLE_ERROR_FRACTION = 0.1


@dataclass(frozen=True)
class EmulatorValidation:
    """
    The emulators against the solver at `points`, of which the first is at the posterior's edge.

    errors, ln_l_errors: The whitened squared error, and the error of ln L, at each point.
    extrapolation: The largest leverage of the points, over the emulators' validated leverage.
    precision_error: The error of such runs themselves, against the high-precision settings.
    accurate_products: The products that contribute a negligible part of the errors.
    """

    errors: Array
    ln_l_errors: Array
    extrapolation: float
    points: Array
    precision_error: float = 0.0
    accurate_products: Collection[str] = ()
    warnings: Collection[str] = ()

    def __str__(self) -> str:
        bounds = self.error_bounds
        return f"errors of {np.median(bounds):.2f} (median) and {bounds.max():.2f} (worst)"

    @property
    def error_bounds(self) -> Array:
        """The errors against the high-precision settings, if their two parts are parallel."""
        if not self.precision_error:
            return self.errors
        return (self.errors**0.5 + self.precision_error**0.5) ** 2

    @property
    def passed(self) -> bool:
        bounds = self.error_bounds
        return bool(np.median(bounds) <= MAX_MEDIAN_ERROR and bounds.max() <= MAX_WORST_ERROR)

    @property
    def is_conclusive(self) -> bool:
        """Whether every error is far below, or far above, the limit on their median."""
        bounds = self.error_bounds
        return bool(bounds.max() < MAX_MEDIAN_ERROR / 2 or bounds.min() > 2 * MAX_MEDIAN_ERROR)

    @property
    def ln_z_error(self) -> float:
        """
        The error of ln Z, which is the posterior mean of the error of ln L.

        Enough typical points estimate that mean, with its standard error. The root mean square
        of fewer points bounds it.
        """
        edge, typical = self.ln_l_errors[0], self.ln_l_errors[1:]
        mean_square = np.mean(typical**2)
        if len(typical) >= _MIN_RUNS_FOR_MEAN:
            mean_square = typical.mean() ** 2 + typical.var(ddof=1) / len(typical)
        mean_square = _EDGE_WEIGHT * edge**2 + (1 - _EDGE_WEIGHT) * mean_square
        return float(np.sqrt(mean_square + self.precision_error))

    @property
    def is_noise_limited(self) -> bool:
        """Whether CLASS's noise limits ln Z. Half of it is that of the bias-correcting run."""
        is_noise = self.errors.max() < _CLASS_NOISE_LEVEL and not self.precision_error
        return bool(is_noise and self.ln_z_error > _LN_Z_ERROR_BUDGET)

    def to_check(self, training_run_count: int) -> EmulatorCheck:
        """Return the record for a fit's summary."""
        return EmulatorCheck(
            median=float(np.median(self.error_bounds)),
            worst=float(self.error_bounds.max()),
            precision=self.precision_error or None,
            errors=self.errors.tolist(),
            ln_l_errors=self.ln_l_errors.tolist(),
            class_runs=training_run_count,
        )

    def extend_validated_region(self, theory: Theory) -> Theory:
        """Return `theory` with its emulators' validated leverage raised to include `points`."""
        factor = max(self.extrapolation, 1)
        for product, emulator in theory.emulators.items():
            extended = replace(
                emulator, max_validated_leverage=emulator.max_validated_leverage * factor
            )
            theory = theory.with_product(product, extended)
        return theory


def validate_emulators(
    likelihood: Likelihood, samples: Array, precision_error: float = 0.0
) -> EmulatorValidation:
    """
    Run the solver of `likelihood` at the edge of the posterior `samples`, and at the first few.

    `precision_error` is the result of `measure_precision_error`, if it is known.
    """
    extrapolations = _compute_leverage_ratios(likelihood.create_cosmology(samples))
    edge_row = np.argsort(extrapolations)[int(_VALIDATED_QUANTILE * len(samples))]
    code = likelihood.theory.solver.code
    for run_count in _RUN_COUNTS[code]:
        rows = np.array([edge_row, *range(run_count - 1)])
        runs = run_solver(likelihood.create_cosmology(samples[rows]), *likelihood.theory.emulators)
        if len(runs.failures) > 1:
            raise TheoryError(
                f"{runs.failures[0]}\nIt fails at {len(runs.failures)} of {run_count} points of "
                f"the posterior of '{likelihood.dataset.name}'. Narrow the priors to where it "
                "works."
            )
        rows = rows[runs.successful_rows]
        exact, points = likelihood.with_theory(runs.theory), samples[rows]
        squared_errors = _compute_squared_differences(likelihood, exact, points)
        validation = EmulatorValidation(
            errors=squared_errors.sum(axis=1),
            ln_l_errors=likelihood.log_likelihood(points) - exact.log_likelihood(points),
            extrapolation=float(extrapolations[rows].max()),
            points=points,
            precision_error=precision_error,
            accurate_products=_list_accurate_products(likelihood, squared_errors.sum(axis=0)),
            warnings=runs.warnings,
        )
        if (validation.is_conclusive or code == "camb") and not runs.failures:
            break
    return validation


def measure_precision_error(likelihood: Likelihood, point: Array) -> float:
    """
    Return the whitened squared error of CLASS's corrected default precision against its high one.

    The runs are near `point`, of shape (1, parameter), and far from where the correction is exact.
    """
    cosmology = class_precision.select_validation_point(likelihood.create_cosmology(point))
    default = stack_outputs(
        class_precision.compute_corrected_spectra(cosmology, low_fidelity=False)
    )
    precise = default | class_precision.compute_precise_spectra(cosmology)
    default_likelihood, precise_likelihood = (
        likelihood.with_theory(likelihood.theory.with_products(spectra=ExactOutputs(outputs)))
        for outputs in (default, precise)
    )
    error = float(_compute_squared_differences(default_likelihood, precise_likelihood, point).sum())
    if error > MAX_MEDIAN_ERROR:
        raise TheoryError(
            f"In {likelihood.theory.model.display_name}, CLASS's default settings differ from its "
            f"precise ones by χ² = {error:.2f} on '{likelihood.dataset.name}', over the limit of "
            f"{MAX_MEDIAN_ERROR}.\nRaise its precision under the model's `class_settings`, as "
            "docs/solvers.md explains."
        )
    return error


def compute_extrapolation(
    samples: CosmologyBatch, products: Collection[str] = EMULATED_PRODUCTS
) -> float:
    """Return a ratio above 1 if the edge of `samples` is beyond where `products` are validated."""
    return float(np.quantile(_compute_leverage_ratios(samples, products), EDGE_QUANTILE))


def _compute_leverage_ratios(
    samples: CosmologyBatch, products: Collection[str] = EMULATED_PRODUCTS
) -> Array:
    """Return each sample's leverage over the validated one, maximized over `products`."""
    with np.errstate(all="ignore"):
        ratios = [
            emulator.compute_leverage(samples) / emulator.max_validated_leverage
            for product, emulator in samples.theory.emulators.items()
            if product in products
        ]
    return np.nan_to_num(np.max([np.zeros(samples.size), *ratios], axis=0), nan=1e30)


def _compute_squared_differences(first: Likelihood, second: Likelihood, points: Array) -> Array:
    """Square the residuals of `first` less those of `second`, as (row of `points`, data point)."""
    first_residuals = first.compute_point_residuals(first.create_cosmology(points))
    second_residuals = second.compute_point_residuals(second.create_cosmology(points))
    return np.square(first_residuals - second_residuals)


def _list_accurate_products(likelihood: Likelihood, errors: Array) -> list[str]:
    """List the products whose data points have a negligible part of the squared `errors`."""
    blocks = likelihood.dataset.blocks
    row_products = [
        block.requirements.products for block in blocks for _ in range(len(block.table))
    ]
    limit = _NEGLIGIBLE_ERROR_FRACTION * errors.sum()
    return [
        product
        for product in likelihood.dataset.requirements.products
        if errors[[product in products for products in row_products]].sum() < limit
    ]
