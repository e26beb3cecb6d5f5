"""
CLASS's spectra at its default precision, corrected to a preset's high-precision settings.

Two settings differ by numerical errors that are almost independent of the cosmology. Their
difference at one fiducial point of ΛCDM, scaled by the amplitude, therefore corrects every run.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.parameters import DARK_ENERGY_PARAMETERS, EXTENSIONS
from cosmotension.theory.boltzmann.camb_requests import run_camb_requests
from cosmotension.theory.boltzmann.class_requests import build_class_requests, run_class_requests
from cosmotension.theory.boltzmann.messages import SolverRequest
from cosmotension.theory.boltzmann.protocol import SPECTRA, encode_array
from cosmotension.theory.boltzmann.runner import Outputs, RunResult, stack_outputs
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.initial_design import create_spectra_points
from cosmotension.theory.model import Model
from cosmotension.theory.products import Product
from cosmotension.theory.theory import Theory

# In the unit box of the standard parameters: the fiducial point, which gives the correction, and
# the validation point, which is at least three of `planck`'s errors from it in most parameters.
_REFERENCE_POINTS = np.array([np.zeros(6), [0.45, 0.6, -0.4, 0.6, -0.6, 0.65]])


@dataclass(frozen=True)
class _Correction:
    """The fiducial point's `amplitude`, and its outputs `before` and `after` a precision step."""

    amplitude: float
    before: Outputs
    after: Outputs


def compute_corrected_spectra(cosmology: CosmologyBatch, low_fidelity: bool) -> list[RunResult]:
    """
    Run CLASS at each point, and correct its spectra to the highest precision of the preset.

    `low_fidelity` is ignored for a user's build of CLASS, which may not know those settings, or may
    need the default precision.
    """
    theory = cosmology.theory
    if theory.model.class_python or not theory.precision.low_fidelity_settings:
        low_fidelity = False
    results = _run_spectra(cosmology, low_fidelity)
    corrections = _list_corrections(theory, low_fidelity)
    return [
        result
        if isinstance(result, TheoryError)
        else _apply_corrections(result, amplitude, corrections, theory.precision.l_max)
        for result, amplitude in zip(results, cosmology.stack_columns("amplitude"), strict=True)
    ]


def correct_spectra(cosmology: CosmologyBatch, outputs: Outputs) -> Outputs:
    """Correct `outputs` of the default precision, which have a row for each point."""
    theory = cosmology.theory
    corrections = _list_corrections(theory, low_fidelity=False)
    return _apply_corrections(outputs, cosmology["amplitude"], corrections, theory.precision.l_max)


def compute_precise_spectra(cosmology: CosmologyBatch) -> Outputs:
    """Run CLASS at high precision. CAMB lenses the spectra, for which CLASS would need 12 GB."""
    theory, precision = cosmology.theory, cosmology.theory.precision
    settings = {**precision.settings, **precision.high_precision_settings}
    class_requests = build_class_requests("unlensed", cosmology, settings)
    unlensed = stack_outputs(run_class_requests(class_requests, theory))
    camb_requests = [
        SolverRequest(
            task="lens",
            unlensed={name: encode_array(spectra[row]) for name, spectra in unlensed.items()},
            l_max=precision.l_max,
        )
        for row in range(cosmology.size)
    ]
    return stack_outputs(run_camb_requests(camb_requests, theory))


def select_validation_point(posterior_draw: CosmologyBatch) -> CosmologyBatch:
    """Return the point at which to validate the correction: ΛCDM's, or else `posterior_draw`."""
    if is_validated_in_lcdm(posterior_draw.model):
        return create_lcdm_reference_points(posterior_draw.theory).select_points(slice(1, 2))
    return posterior_draw


def is_validated_in_lcdm(model: Model) -> bool:
    """
    Return whether `model` has the numerical errors of ΛCDM.

    At a fixed acoustic angle, w0 and wa leave the spectra at high ℓ almost unchanged. Any other
    physics may change the errors.
    """
    changed = {*model.parameters, *model.fixed_values.keys() & EXTENSIONS.keys()}
    return changed <= set(DARK_ENERGY_PARAMETERS) and not model.has_class_background


def create_lcdm_reference_points(theory: Theory) -> CosmologyBatch:
    """
    Return the fiducial point and the validation point, in ΛCDM with the numerics of `theory`.

    They keep the model's build of CLASS, and those of its settings that override the preset's, so
    that a precision which the model has raised is not corrected twice. Three massive neutrinos have
    other numerical errors than one, so they get separate points.
    """
    model, precision, lcdm = theory.model, theory.precision, MODELS["lcdm"]
    recombination = theory.get_product(Product.RECOMBINATION)
    lcdm_theory = Theory(lcdm, theory.solver).with_product(Product.RECOMBINATION, recombination)
    masses = {}
    if "m_nu_sum" in (*model.parameters, *model.fixed_values):
        masses["m_nu_sum"] = np.full(len(_REFERENCE_POINTS), EXTENSIONS["m_nu_sum"])
    points = create_spectra_points(lcdm_theory, _REFERENCE_POINTS, masses)
    preset_keys = {*precision.settings, *precision.high_precision_settings}
    overrides = {key: value for key, value in model.class_settings.items() if key in preset_keys}
    lcdm = replace(
        lcdm, class_settings=overrides, class_python=model.class_python, nonlinear=model.nonlinear
    )
    return CosmologyBatch(replace(lcdm_theory, model=lcdm, precision=precision), points.values)


def _run_spectra(cosmology: CosmologyBatch, low_fidelity: bool) -> list[RunResult]:
    precision = cosmology.theory.precision
    settings = {**precision.settings, **(precision.low_fidelity_settings if low_fidelity else {})}
    derived = ["sigma8", *cosmology.model.class_derived]
    requests = build_class_requests("spectra", cosmology, settings, derived=derived)
    return run_class_requests(requests, cosmology.theory)


def _list_corrections(theory: Theory, low_fidelity: bool) -> list[_Correction]:
    """List the steps from low fidelity or the default precision to the preset's highest."""
    has_high_precision = bool(theory.precision.high_precision_settings)
    if not (low_fidelity or has_high_precision):
        return []
    fiducial = create_lcdm_reference_points(theory).select_points(slice(0, 1))
    levels = [stack_outputs(_run_spectra(fiducial, low_fidelity=True))] if low_fidelity else []
    levels.append(stack_outputs(_run_spectra(fiducial, low_fidelity=False)))
    if has_high_precision:
        levels.append(compute_precise_spectra(fiducial))
    outputs = [{name: rows[0] for name, rows in level.items()} for level in levels]
    return [_Correction(fiducial["amplitude"].item(), *step) for step in pairwise(outputs)]


def _apply_corrections(
    outputs: Outputs, amplitude: Array, corrections: Sequence[_Correction], l_max: int
) -> Outputs:
    """Truncate `outputs` at `l_max`, and add `corrections` in proportion to `amplitude`."""
    multipoles = slice(l_max + 1)
    outputs = outputs | {name: outputs[name][..., multipoles] for name in SPECTRA}
    for correction in corrections:
        before, after = correction.before, correction.after
        scale = amplitude / correction.amplitude
        for name in SPECTRA:
            difference = after[name][multipoles] - before[name][multipoles]
            outputs[name] = outputs[name] + scale * difference
        if "sigma8" in after:
            outputs["sigma8"] = outputs["sigma8"] * after["sigma8"] / before["sigma8"]
    return outputs
