"""Checks for faults in user-defined functions that would give wrong results without an error."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError
from cosmotension.fitting.tabulation import get_max_redshift, list_slow_densities
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.prior import Prior
from cosmotension.likelihoods.prior_selection import draw_prior_cosmologies
from cosmotension.parameters import Dependency, has_sound_horizon_parameters
from cosmotension.theory import model_compatibility
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.dark_energy.equation_of_state import tabulate_w
from cosmotension.theory.theory import Theory

_SAMPLE_COUNT, _SLOW_SAMPLE_COUNT = 512, 40
_MAX_PREDICTED_VALUES = 2_000_000  # samples times data points
_MAX_FAILED_FRACTION = 0.05  # of the prior, which is also the shift of ln Z
_EARLY_REDSHIFTS = np.geomspace(1000, 1e5, 25)
# A change of the early density by this fraction shifts r_d by Planck's error of 0.15%.
_MAX_EARLY_DENSITY_CHANGE = 0.003
_MAX_POSTERIOR_FRACTION, _MAX_PRIOR_FRACTION = 0.1, 0.6  # of the samples that may exceed it


def check_functions(dataset: Dataset, theory: Theory, prior: Prior) -> None:
    """
    Check the user-defined functions in `dataset` and in the model of `theory`.

    Each must treat parameter points independently, and be finite over nearly all of `prior`.
    """
    check_densities(dataset, theory, prior)
    for block in dataset.blocks:
        if block.observable.is_user_function:
            with np.errstate(all="ignore"):
                _check_prediction(block, draw_prior_cosmologies(theory, prior, _SAMPLE_COUNT))


def check_densities(dataset: Dataset, theory: Theory, prior: Prior) -> None:
    """Check the density functions of `theory` over `prior`, for `dataset`. No solver runs."""
    model = theory.model
    samples = draw_prior_cosmologies(replace(theory, density_tables={}), prior, _SAMPLE_COUNT)
    if "Omega_m" in samples.values and list_slow_densities(samples):
        samples = samples.select_points(slice(_SLOW_SAMPLE_COUNT))
    has_sound_horizon = has_sound_horizon_parameters(samples.values)
    with np.errstate(all="ignore"):
        if has_sound_horizon or Dependency.EXPANSION in dataset.dependencies:
            z = np.linspace(0, get_max_redshift(dataset), 64)
            if has_sound_horizon:
                z = np.append(z, _EARLY_REDSHIFTS)
            for key in model.custom_functions.keys() - {"sound_horizon"}:
                _check_density(key, samples, z)
        if model.dark_energy and dataset.requirements.is_emulated:
            _require_equation_of_state(samples)
        for block in dataset.blocks:
            if block.assumes_standard_early_universe:
                model_compatibility.require_standard_early_universe(model, block.name)
                fiducial_samples = samples.with_values(Omega_m=0.3, h=0.7)
                _require_standard_densities(block, fiducial_samples, _MAX_PRIOR_FRACTION)


def require_standard_early_universe(likelihood: Likelihood, samples: Array) -> None:
    """Raise if the posterior `samples` change early physics that a block of data assumes."""
    for block in likelihood.dataset.blocks:
        if block.assumes_standard_early_universe:
            cosmology = likelihood.create_cosmology(samples)
            _require_standard_densities(block, cosmology, _MAX_POSTERIOR_FRACTION)


def _check_density(key: str, samples: CosmologyBatch, z: Array) -> None:
    """Check the function under `key`, "dark_energy" or "matter", at `samples` and redshifts `z`."""

    def compute_density(cosmology: CosmologyBatch, z: Array = z) -> Array:
        is_matter = key == "matter"
        function = cosmology.matter_density if is_matter else cosmology.dark_energy_density
        return np.broadcast_to(function(z), (cosmology.size, len(z)))

    density, subject = compute_density(samples), f"models.{samples.model.name}.{key}: the density"
    # An overflow at early times is a valid result: that cosmology is unphysical.
    has_failed = (np.isnan(density) | (np.isinf(density) & (z < _EARLY_REDSHIFTS[0]))).any(axis=1)
    names = samples.model.function_arguments[key]
    _require_mostly_finite(has_failed, samples, names, f"{subject} is not finite, or is 0 today,")
    columns = np.random.default_rng(0).permutation(len(z))[:7]
    if not _are_close(compute_density(samples, z[columns]), density[:, columns]):
        raise InputError(
            f"{subject} at one redshift depends on the others in `z`.\n`z` is short, unevenly "
            "spaced and unordered. Integrate on a separate grid, and interpolate."
        )
    _require_independent_points(compute_density, samples, density, subject)


def _require_equation_of_state(samples: CosmologyBatch) -> None:
    """Raise if the dark energy has no w(a) that CAMB can evolve, over too much of the prior."""
    _, reasons = tabulate_w(samples.with_values(Omega_m=0.3, h=0.7))
    has_failed = np.array([bool(reason) for reason in reasons])
    if has_failed.mean() > _MAX_FAILED_FRACTION:
        raise InputError(
            f"models.{samples.model.name}.dark_energy: over {has_failed.mean():.0%} of the prior, "
            f"CAMB cannot evolve the density: it {reasons[has_failed.argmax()]}.\nNarrow the "
            "priors, or use cmb_compressed and growth rates in place of CMB spectra and cosmic "
            "shear."
        )


def _require_standard_densities(block: Block, samples: CosmologyBatch, max_fraction: float) -> None:
    """Reject `block` if over `max_fraction` of `samples` have nonstandard early densities."""
    z, omega_dark_energy = _EARLY_REDSHIFTS, 1 - samples["Omega_m"] - samples["Omega_k"]
    dark_energy = omega_dark_energy * samples.dark_energy_density(z)
    comoving_matter = samples.matter_density(z) / (1 + z) ** 3
    changes = {
        f"dark energy has over {_MAX_EARLY_DENSITY_CHANGE:.1%} of the density then": (
            dark_energy / samples.expansion_rate(z) ** 2
        ),
        "matter does not dilute as dust then": comoving_matter / comoving_matter[:, :1] - 1,
    }
    for reason, change in changes.items():
        if (np.abs(change) > _MAX_EARLY_DENSITY_CHANGE).any(axis=1).mean() > max_fraction:
            model_compatibility.require_standard_early_universe(samples.model, block.name, [reason])


def _check_prediction(block: Block, samples: CosmologyBatch) -> None:
    count = np.clip(_MAX_PREDICTED_VALUES // len(block.table), 16, _SAMPLE_COUNT)
    samples = samples.select_points(slice(count))

    def predict_block(cosmology: CosmologyBatch) -> Array:
        return block.observable.predict(block.table, cosmology)

    prediction, subject = predict_block(samples), f"'{block.name}': its prediction"
    has_failed: Array = np.asarray(~np.isfinite(prediction).all(axis=1))
    if "Omega_m" in samples.values:  # an unphysical cosmology is no failure of the function
        has_failed &= np.isfinite(samples.expansion_rate(np.geomspace(0.01, 20, 32))).all(axis=1)
    if has_sound_horizon_parameters(samples.values):
        has_failed &= samples["omega_c"][:, 0] >= 0
    names = [nuisance.name for nuisance in block.observable.get_nuisances()] or list(samples.values)
    _require_mostly_finite(has_failed, samples, names, f"{subject} is not finite")
    _require_independent_points(predict_block, samples, prediction, subject)


def _require_mostly_finite(
    has_failed: Array, samples: CosmologyBatch, names: list[str], message: str
) -> None:
    """Raise `message` if `has_failed` at many `samples`, with the values of `names` at one."""
    if has_failed.mean() <= _MAX_FAILED_FRACTION:
        return
    point = samples.select_points([int(has_failed.argmax())])
    values = ", ".join(f"{name} = {point[name].item():.3g}" for name in names[:4])
    example = f", as at {values}" if values else ""
    raise InputError(
        f"{message} over {has_failed.mean():.0%} of the prior{example}.\n"
        "That would lower the model's ln Z. Narrow the priors, or correct the function."
    )


def _require_independent_points(
    function: Callable[[CosmologyBatch], Array],
    samples: CosmologyBatch,
    expected: Array,
    subject: str,
) -> None:
    """Raise for `subject` unless `function` gives its `expected` rows on a subset of `samples`."""
    rows = np.arange(samples.size)[::-3][:5]
    if not _are_close(function(samples.select_points(rows)), expected[rows]):
        raise InputError(
            f"{subject} at one parameter point depends on the others in the batch, or is random.\n"
            "Each row of its arguments is a separate point. Sum or normalise along axis 1 only."
        )


def _are_close(actual: Array, expected: Array) -> bool:
    """Compare to within the tolerance of an adaptive integrator inside a user's function."""
    tolerance = 1e-5 * np.nan_to_num(np.median(np.abs(expected)), posinf=0)
    return bool(np.isclose(actual, expected, rtol=1e-5, atol=tolerance, equal_nan=True).all())
