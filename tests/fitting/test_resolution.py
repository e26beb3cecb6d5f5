"""Steps and narrow features of a user's density function are resolved, or rejected."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate

import cosmotension as ct
from cosmotension.theory.theory import Theory

SPEED_OF_LIGHT = 299792.458  # km/s
QUICK = {"effective_samples": 2000}


def compute_sign_switch(z, z_switch):
    return np.sign(z_switch - z)


def create_switch_model(**keys):
    return ct.Model("switch", {"z_switch": (1, 3)}, dark_energy=compute_sign_switch, **keys)


def create_tanh_model(width):
    def compute_density(z, jump):
        return 1 + jump * np.tanh((z - 0.6) / width)

    return ct.Model("step", ("jump",), {"jump": (0.3, 0.6)}, compute_density)


def integrate_distance(cosmology, z_switch, z):
    """Return the comoving distance to `z` in a one-point `cosmology`, by adaptive quadrature."""

    def compute_integrand(x):  # x = ln(1 + z)
        return np.exp(x) * SPEED_OF_LIGHT / cosmology.hubble_rate(np.array([np.expm1(x)])).item()

    breaks = [np.log1p(z_switch)] if z_switch < z else None
    return integrate.quad(compute_integrand, 0, np.log1p(z), points=breaks)[0]


def test_break_is_integrated_exactly_at_the_redshift_of_each_point():
    redshifts, switches = np.array([0.2, 1.4, 1.9, 2.5]), np.array([1.1, 1.9, 2.9])
    theory = Theory(create_switch_model(breaks=["z_switch"]))
    cosmology = theory.create_cosmology({"Omega_m": 0.3, "z_switch": switches})
    distances = cosmology.transverse_distance(redshifts)
    early_distances = cosmology.compute_early_distance(np.array([[1090.0]]))
    for row, z_switch in enumerate(switches):
        point = cosmology.select_points([row])
        expected = [integrate_distance(point, z_switch, z) for z in redshifts]
        assert distances[row] == pytest.approx(expected, rel=1e-8)
        expected_early = integrate_distance(point, z_switch, 1090)
        assert early_distances[row] == pytest.approx(expected_early, rel=1e-6)


@pytest.mark.integration
def test_sign_switch_is_fitted_with_its_break_and_rejected_without():
    fit = ct.fit("desi_dr2+cmb_compressed", create_switch_model(breaks=["z_switch"]), **QUICK)
    assert fit.checks.quadrature < 1e-4
    with pytest.raises(ct.TheoryError, match="`breaks`"):
        ct.fit("desi_dr2+cmb_compressed", create_switch_model(), **QUICK)


@pytest.mark.integration
def test_steep_density_gets_more_nodes_and_a_step_is_rejected():
    table = ct.load("desi_dr2").table
    precise = ct.own_data("precise", "bao", table.assign(error=table["error"] / 3))
    assert ct.fit(precise, create_tanh_model(0.05), effective_samples=500).theory.node_count > 16
    nearly_exact = ct.own_data("exact", "bao", table.assign(error=table["error"] / 300))
    with pytest.raises(ct.TheoryError, match="not resolved"):
        ct.fit(nearly_exact, create_tanh_model(1e-6))


@pytest.mark.integration
@pytest.mark.parametrize("row_count", [6, 40])
def test_feature_between_the_nodes_is_measured_by_a_data_point_on_it(row_count):
    def compute_density(z, height):
        return 1 + height * np.exp(-(((z - 1.234) / 0.008) ** 2) / 2)

    z = np.append(np.linspace(0.1, 2, row_count), 1.234)
    rate = 70 * np.sqrt(0.3 * (1 + z) ** 3 + 0.7 * compute_density(z, 0.8))
    data = ct.own_data("h", "hubble_rate", pd.DataFrame({"z": z, "value": rate, "error": 0.5}))
    fit = ct.fit(data, ct.Model("bump", {"height": (-1, 2)}, dark_energy=compute_density), **QUICK)
    assert fit.parameters["best"]["height"] == pytest.approx(0.8, abs=0.01)
