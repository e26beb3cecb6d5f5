"""The windows that project angular spectra onto correlation functions and COSEBIs."""

import numpy as np
import pytest
from scipy import integrate

from cosmotension.probes.two_point.window_functions import (
    compute_correlation_window,
    compute_cosebis_windows,
)
from cosmotension.theory.power_grid import MULTIPOLES


@pytest.mark.parametrize("statistic", ["xip", "xim"])
def test_the_window_of_an_angular_bin_averages_over_its_area(statistic):
    spectrum, angles = (MULTIPOLES + 50) ** -1.3, np.linspace(20, 40, 21)
    at_angles = [compute_correlation_window(statistic, angle, angle) @ spectrum for angle in angles]
    average = integrate.simpson(angles * at_angles) / integrate.simpson(angles)
    assert compute_correlation_window(statistic, 20, 40) @ spectrum == pytest.approx(
        average, rel=1e-3
    )


@pytest.mark.integration
def test_cosebis_ignore_the_modes_that_are_neither_e_nor_b():
    """Power on scales far beyond the range gives ξ₊ = a + b θ² within it."""
    spectrum = np.exp(-((MULTIPOLES / 30) ** 2))
    correlation = compute_correlation_window("xip", 0.5, 5) @ spectrum * np.radians(5 / 60) ** 2
    assert np.abs(compute_cosebis_windows(5, 0.5, 5) @ spectrum).max() < 1e-6 * correlation


@pytest.mark.integration
def test_the_first_cosebi_has_the_published_form():
    """Its filter is a quadratic in ln θ that is orthogonal to θ and θ³, with a mean square of 1."""
    theta = np.radians(np.geomspace(2, 300, 4001) / 60)
    x = np.log(theta / theta[0])
    moments = [[integrate.simpson(theta**p * x**k, x=theta) for k in range(3)] for p in (1, 3)]
    shape = np.polyval(
        [1, *np.linalg.solve(np.array(moments)[:, 1::-1], -np.array(moments)[:, 2])], x
    )
    shape /= np.sqrt(integrate.simpson(shape**2, x=theta) / np.ptp(theta))
    width = 400  # of a Gaussian spectrum, whose ξ₊ is a Gaussian too
    correlation = width**2 / (2 * np.pi) * np.exp(-((theta * width) ** 2) / 2)
    expected = integrate.simpson(theta * shape * correlation, x=theta)
    spectrum = np.exp(-(((MULTIPOLES + 0.5) / width) ** 2) / 2)
    assert compute_cosebis_windows(1, 2, 300)[0] @ spectrum == pytest.approx(expected, rel=0.005)
