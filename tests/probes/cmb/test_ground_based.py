"""The model of SPT-3G's window functions."""

import numpy as np
import pytest
from scipy import integrate

from cosmotension.probes.cmb.ground_based import compute_spt_windows
from probes.cmb.spectra import (
    ELL,
    predict_band_powers,
)


def test_spt_windows_are_top_hats_convolved_with_the_taper():
    end = np.radians(30.1)

    def integrate_taper(lag):
        return integrate.quad(lambda t: (1 + np.cos(np.pi * t / end)) * np.cos(lag * t), 0, end)[0]

    ell = np.array([880, 900, 925, 955])
    expected = [
        sum(integrate_taper(target - center) for center in range(900, 950)) for target in ell
    ]
    assert compute_spt_windows(ell)[10] == pytest.approx(
        np.array(expected) / (100 * np.pi), abs=1e-7
    )


def test_spt_aberration_is_proportional_to_the_slope(load_public_dataset):
    """For C_ℓ ∝ 1/ℓ², ℓ dC/dℓ is -2 C."""
    c_ell = 1 / np.maximum(ELL, 1) ** 2
    unaberrated = (
        compute_spt_windows(np.arange(2, 4096)) @ (c_ell * ELL * (ELL + 1) / (2 * np.pi))[2:4096]
    )
    actual = predict_band_powers(
        load_public_dataset("spt").select("spectrum == 'EE'"), {"EE": c_ell}
    )
    assert actual / unaberrated == pytest.approx(1 - 2 * 0.0004826, abs=1e-6)
