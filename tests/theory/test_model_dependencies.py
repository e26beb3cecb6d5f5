"""The parameters that data depend on in a model."""

import pytest

import cosmotension as ct
from cosmotension.config.solvers import HALO_MODELS
from cosmotension.parameters import Dependency
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.products import Product


@pytest.mark.parametrize(
    ("dependencies", "model", "expected"),
    [
        ({Dependency.EXPANSION, Dependency.SOUND_HORIZON}, "wcdm", {"Omega_m", "h_rd", "w0"}),
        ({Dependency.EXPANSION, Dependency.SOUND_HORIZON, "h"}, "lcdm", {"Omega_m", "h_rd", "h"}),
        (
            {Dependency.EXPANSION, Dependency.SOUND_HORIZON, "omega_b"},
            "lcdm",
            {"Omega_m", "h", "omega_b"},
        ),
        ({"h"}, "w0wa", {"h"}),
        (
            {Product.SPECTRA, "S8"},
            "ocdm",
            {"Omega_m", "h", "Omega_k", "omega_b", "ln10As", "n_s", "tau"},
        ),
    ],
)
def test_a_fit_samples_only_what_its_data_constrain(dependencies, model, expected):
    assert set(MODELS[model].list_required_parameters(dependencies)) == expected


def test_only_the_halo_model_with_feedback_gives_the_spectra_its_parameter():
    models = (ct.Model("halos", nonlinear=name) for name in ("", *HALO_MODELS))
    with_feedback = [
        model.nonlinear
        for model in models
        if "log10_T_AGN" in model.list_required_parameters({Product.SPECTRA})
    ]
    assert with_feedback == ["hmcode_feedback"]
