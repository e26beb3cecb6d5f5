"""The high-ℓ preset: its requests, its reference points, and the lensing of its runs."""

from dataclasses import replace

import classy
import numpy as np
import pytest

from cosmotension.theory.boltzmann import class_precision as precision
from cosmotension.theory.boltzmann.camb_requests import CAMB_WORKER
from cosmotension.theory.boltzmann.class_requests import build_class_inputs
from cosmotension.theory.boltzmann.protocol import SPECTRA, encode_array
from cosmotension.theory.boltzmann.runner import BoltzmannSolver, stack_outputs
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import Model
from cosmotension.theory.precision import HIGH_ELL_PRECISION
from cosmotension.theory.products.recombination import train_recombination_emulator
from cosmotension.theory.theory import Theory

POINT = {"Omega_m": 0.31, "h": 0.67, "omega_b": 0.022, "ln10As": 3.0, "n_s": 0.96, "tau": 0.05}


def list_inputs(cosmology):
    return build_class_inputs(cosmology, HIGH_ELL_PRECISION.settings)


def build_inputs(model):
    return list_inputs(Theory(model).create_cosmology(POINT))[0]


def test_the_settings_of_a_model_override_those_of_the_preset():
    assert build_inputs(MODELS["lcdm"])["hmcode_version"] == "2020"
    overridden = build_inputs(Model("m", class_settings={"non_linear": "halofit"}))
    assert overridden["non_linear"] == "halofit"
    assert "hmcode_version" not in overridden


@pytest.mark.integration
def test_the_reference_points_take_the_numerics_of_a_model_but_not_its_physics():
    theory = Theory(MODELS["lcdm"], BoltzmannSolver(code="class"), precision=HIGH_ELL_PRECISION)
    theory = theory.with_products(recombination=train_recombination_emulator(theory.solver))

    def create_reference_points(model):
        return precision.create_lcdm_reference_points(replace(theory, model=model))

    for name in ("w0wa", "neff", "electron_mass"):
        assert list_inputs(create_reference_points(MODELS[name])) == list_inputs(
            create_reference_points(theory.model)
        )
    assert all(
        inputs["deg_ncdm"] == 3 for inputs in list_inputs(create_reference_points(MODELS["mnu"]))
    )
    settings = {"l_linstep": 30, "idr_nature": "fluid"}
    overridden = create_reference_points(
        Model("m", class_settings=settings, class_python="python")
    ).theory.model
    assert (overridden.class_settings, overridden.class_python) == ({"l_linstep": 30}, "python")


@pytest.mark.integration
def test_camb_and_class_lens_the_same_spectra_equally(tmp_path):
    """At a low ℓ_max, where CLASS is fast."""
    cosmology = classy.Class()
    cosmology.set({"output": "tCl,pCl,lCl", "lensing": "yes", "accurate_lensing": 1})
    cosmology.set({"l_max_scalars": 700, "delta_l_max": 1000, "l_linstep": 10})
    cosmology.set({"num_mu_minus_lmax": 700})  # its default quadrature errs by 0.3% of the effect
    cosmology.compute()
    raw, expected = cosmology.raw_cl(), cosmology.lensed_cl(700)
    cosmology.struct_cleanup()
    unlensed = {name: encode_array(raw[name.lower()]) for name in (*SPECTRA, "BB")}
    request = {"task": "lens", "unlensed": unlensed, "l_max": 700}
    lensed = stack_outputs(BoltzmannSolver(tmp_path).run([request], CAMB_WORKER))
    assert (lensed["PP"][0] == raw["pp"][:701]).all()
    for name in ("TT", "TE", "EE"):
        actual = lensed[name][0]
        lensing_effect = (expected[name.lower()] - raw[name.lower()][:701])[200:]
        error = (actual - expected[name.lower()])[200:]
        assert np.linalg.norm(error) / np.linalg.norm(lensing_effect) == pytest.approx(0, abs=2e-3)
