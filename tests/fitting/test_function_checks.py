"""A user's functions are fitted correctly, or rejected with the cause."""

import numpy as np
import pandas as pd
import pytest

import cosmotension as ct
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory


def run_short_fit(data, model="lcdm"):
    return ct.fit(data, model, effective_samples=2000)


@pytest.mark.parametrize(
    ("density", "message"),
    [
        (lambda z, w: np.exp(np.cumsum(w * np.ones_like(z), axis=1) / 99), "depends on the others"),
        (lambda z, w: 1 + w * z / (1e-9 + z.max()), "depends on the others"),
        (lambda z, w: (1 + z) ** (w - w.mean()), "others in the batch"),
        (lambda z, w: (1 + z) ** np.sqrt(w - 0.3), r"over \d\d% of the prior, as at w = "),
        (lambda z, ww: 1 + ww * z, "unknown argument 'ww'"),
        (lambda z: 1 + z, "none of its functions takes 'w'"),
    ],
)
def test_invalid_density_function_is_rejected(density, message):
    with pytest.raises(ct.InputError, match=message):
        run_short_fit("desi_dr2", ct.Model("m", {"w": (0, 1)}, dark_energy=density))


@pytest.mark.filterwarnings("ignore:invalid value")
def test_prediction_that_is_not_finite_over_its_prior_is_rejected():
    def predict_root(table, universe, a):
        return np.sqrt(a) + 0 * table["value"].to_numpy()

    table = pd.DataFrame({"value": [0.5], "error": [0.1]})
    with pytest.raises(ct.InputError, match="'root': its prediction is not finite over"):
        run_short_fit(ct.own_data("root", predict_root, table, parameters={"a": (-9, 1)}))


@pytest.mark.integration
def test_dark_energy_that_scales_like_matter_does_not_change_h0():
    model = ct.Model("e", dark_energy=lambda z: 1 + 0.05 * (1 + z) ** 3)
    expected = run_short_fit("desi_dr2+bbn").parameters["best"]["H0"]
    actual = run_short_fit("desi_dr2+bbn", model).parameters["best"]["H0"]
    assert actual == pytest.approx(expected, abs=0.02)


@pytest.mark.integration
def test_interacting_model_matches_its_closed_form_and_rejects_the_compressed_cmb():
    def compute_matter(z, epsilon):
        return (1 + z) ** (3 - epsilon)

    def compute_vacuum(z, epsilon, Omega_m):
        return 1 - Omega_m + Omega_m * epsilon / (3 - epsilon) * ((1 + z) ** (3 - epsilon) - 1)

    priors, z = {"epsilon": (-0.3, 0.3)}, np.array([0.5, 2.0])
    model = ct.Model("decay", priors, dark_energy=compute_vacuum, matter=compute_matter)
    theory = Theory(model.with_priors("decay", m_nu=0))

    def compute_squared_rate(epsilon):
        cosmology = theory.create_cosmology({"Omega_m": 0.3, "epsilon": epsilon, "m_nu": 0})
        return cosmology.expansion_rate(z)[0] ** 2

    expected = 0.3 * (3 / 2.8 * ((1 + z) ** 2.8 - 1) - ((1 + z) ** 3 - 1))  # radiation cancels
    assert compute_squared_rate(0.2) - compute_squared_rate(0) == pytest.approx(expected, rel=1e-3)
    assert run_short_fit("desi_dr2", model).chi2 <= run_short_fit("desi_dr2").chi2
    with pytest.raises(ct.InputError, match="before recombination"):
        run_short_fit("desi_dr2+cmb_compressed", model)


@pytest.mark.integration
def test_sound_horizon_factor_is_sampled_only_if_the_sound_horizon_is_derived():
    model = ct.Model("short", {"factor": (0.8, 1.2)}, sound_horizon=lambda factor: factor)
    assert "factor" not in run_short_fit("desi_dr2", model).samples
    fit = run_short_fit("desi_dr2+bbn+sh0es", model)
    assert fit.chi2 == pytest.approx(run_short_fit("desi_dr2").chi2, abs=0.01)
    assert fit.parameters["best"]["factor"] < 0.98


@pytest.mark.integration
@pytest.mark.parametrize(
    "model",
    [
        MODELS["neff"],
        MODELS["electron_mass"],
        ct.Model("fixed", priors={"N_eff": 3.5}),
        ct.Model("early", {"f": (0, 0.2)}, dark_energy=lambda z, f: 1 + f * z**4 / (1e4 + z)),
    ],
)
def test_compressed_cmb_is_rejected_if_the_early_universe_changes(model):
    with pytest.raises(ct.InputError, match="before recombination"):
        run_short_fit("desi_dr2+cmb_compressed", model)
