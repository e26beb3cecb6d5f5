"""Binned w(z), its quantiles and principal components, and the pivot."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate

import cosmotension
from cosmotension import Model
from cosmotension.exceptions import InputError
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.studies.dark_energy import compute_principal_components, compute_w_quantiles
from cosmotension.theory.theory import Theory

EDGES = [0, 0.4, 0.8, 1.6]
COVARIANCE = 0.01 * np.array([[1, -1.2, 0.3], [-1.2, 4, -1], [0.3, -1, 6]])


def create_correlated_constraints(values, covariance):
    table = pd.DataFrame({"parameter": list(values), "value": list(values.values())})
    return cosmotension.own_data("measured", "parameters", table, covariance)


def test_binned_distances_match_a_direct_integral():
    w = [-0.7, -1.4, 0.2]
    values = {"Omega_m": 0.3, "h": 0.7} | {f"w_{i + 1}": value for i, value in enumerate(w)}
    cosmology = Theory(Model("steps", w_bins=EDGES)).create_cosmology(values)

    def compute_log_slope(z):
        return 3 * (1 + [*w, -1][np.searchsorted(EDGES[1:], z)]) / (1 + z)

    def integrate_to(function, z):
        return integrate.quad(function, 0, z, points=[e for e in EDGES[1:] if e < z] or None)[0]

    z = np.array([0.2, 0.6, 1.6, 2.33])
    density = [np.exp(integrate_to(compute_log_slope, end)) for end in z]
    assert cosmology.dark_energy_density(z)[0] == pytest.approx(density)
    radial = [integrate_to(lambda x: 1 / cosmology.hubble_rate(np.array([x])).item(), x) for x in z]
    assert cosmology.transverse_distance(z)[0] == pytest.approx(299792.458 * np.array(radial), 1e-6)


def test_a_binned_model_round_trips_through_its_config():
    model = Model("steps", ("Omega_k",), {"w_2": -1, "w_3": (-2, 0)}, w_bins=EDGES)
    assert Model(**model.to_config()) == model
    assert model.free_parameters == ("w_1", "w_3", "Omega_k")


@pytest.mark.parametrize(
    "keys",
    [
        {"w_bins": [0.5]},
        {"w_bins": 3},
        {"w_bins": [0, 1, 0.5]},
        {"w_bins": [-1, 1]},
        {"w_bins": EDGES, "parameters": ("w0",)},
        {"w_bins": EDGES, "dark_energy": lambda z: 1},
    ],
)
def test_invalid_bins_are_rejected(keys):
    with pytest.raises(InputError, match="w_bins"):
        Model("steps", **keys)


def test_quantiles_and_components_match_those_of_a_gaussian_posterior():
    mean, model = np.array([-0.9, -1.2, -1.0]), Model("steps", w_bins=EDGES)
    draws = np.random.default_rng(0).multivariate_normal(mean, COVARIANCE, 20_000)
    samples = pd.DataFrame(draws, columns=list(model.parameters))
    priors = dict.fromkeys(samples, (-3, 1))

    table = compute_principal_components(model, samples, priors)
    variances, vectors = np.linalg.eigh(COVARIANCE)
    weights = table[list(samples)].to_numpy()
    assert table["std"].to_numpy() == pytest.approx(variances**0.5, rel=0.02)
    assert np.abs(weights @ vectors) == pytest.approx(np.eye(3), abs=0.04)
    assert table["mean"].to_numpy() == pytest.approx(weights @ (mean + 1), abs=0.01)
    assert table["prior_std"].to_numpy() == pytest.approx(4 / 12**0.5, rel=1e-3)

    quantiles = compute_w_quantiles(model, samples)
    bin_indices = np.searchsorted(EDGES[1:], quantiles["z"])
    stds = np.append(np.diag(COVARIANCE) ** 0.5, 0)[bin_indices]
    assert quantiles["high_68"].to_numpy() == pytest.approx(
        np.append(mean, -1)[bin_indices] + stds, abs=0.02
    )


@pytest.mark.integration
def test_a_binned_fit_is_drawn_with_its_band_and_components(tmp_path):
    rates = pd.DataFrame({"z": [0.2, 0.4, 0.7, 1.0], "value": [77, 87, 104, 123], "error": 1.0})
    model = Model("steps", priors={"Omega_m": 0.3, "h": 0.7}, w_bins=[0, 0.5, 1])
    data = cosmotension.own_data("rates", "hubble_rate", rates)
    cosmotension.save(cosmotension.fit(data, model, effective_samples=500), tmp_path)
    assert list(pd.read_csv(tmp_path / "principal_components.csv"))[-2:] == ["w_1", "w_2"]
    assert "$w_{2}$" in (tmp_path / "principal_components.tex").read_text(encoding="utf-8")
    assert (tmp_path / "equation_of_state.pdf").exists()


@pytest.mark.integration
def test_the_pivot_is_where_w_and_wa_are_uncorrelated(tmp_path):
    covariance = np.array([[0.01, -0.024], [-0.024, 0.09]])
    fit = cosmotension.fit(
        create_correlated_constraints({"w0": -0.9, "wa": -0.5}, covariance), "w0wa"
    )
    pivot_one_minus_a, parameters = 0.024 / 0.09, fit.parameters
    assert parameters["mean"]["z_pivot"] == pytest.approx(
        pivot_one_minus_a / (1 - pivot_one_minus_a), abs=0.015
    )
    assert parameters["mean"]["w_pivot"] == pytest.approx(-0.9 - 0.5 * pivot_one_minus_a, abs=0.006)
    assert parameters["std"]["w_pivot"] == pytest.approx(0.06, rel=0.03)
    assert fit.samples["w_pivot"].corr(fit.samples["wa"]) == pytest.approx(0, abs=1e-9)
    fit.posterior_samples.save(tmp_path)
    pd.testing.assert_frame_equal(PosteriorSamples.load(tmp_path).samples, fit.samples)
