"""The Limber projection of cosmic shear, against pyccl on the same power spectrum."""

import numpy as np
import pyccl
import pytest
import sacc
from scipy import integrate

import shear_files as survey
from cosmotension import own_data
from cosmotension.fitting.resolution import with_dense_quadrature

pytestmark = pytest.mark.integration

SHIFTS, BIASES, AMPLITUDE, SLOPE = (0.03, -0.02, 0.05), (0.02, -0.03, 0.01), 1.3, -1.5
KEYS = {"shifts": SHIFTS, "calibrations": BIASES, "alignment": AMPLITUDE, "alignment_slope": SLOPE}
ELL = np.unique(np.geomspace(2, 60_000, 500).astype(int))


def compute_pyccl_spectrum(i, j, ell, omega_k=0.0):
    ccl, alignment = (
        survey.create_ccl_cosmology(omega_k),
        AMPLITUDE * ((1 + survey.Z) / 1.62) ** SLOPE,
    )
    tracers = [
        pyccl.WeakLensingTracer(
            ccl,
            dndz=(survey.Z, survey.compute_source_density(n, SHIFTS[n - 1])),
            ia_bias=(survey.Z, alignment),
        )
        for n in (i, j)
    ]
    calibration = (1 + BIASES[i - 1]) * (1 + BIASES[j - 1])
    if not omega_k:
        return calibration * ccl.angular_cl(*tracers, ell)
    # pyccl's integral takes the radial distance for the transverse one, so its kernels are used.
    a = np.linspace(0.998, 0.3, 300)
    chi, transverse = ccl.comoving_radial_distance(a), ccl.comoving_angular_distance(a)
    weights = 1 / transverse**2
    for tracer in tracers:
        lensing, aligned = tracer.get_kernel(chi) * np.squeeze(tracer.get_transfer(0.0, a))
        weights = weights * (lensing * transverse / chi + aligned)
    power = [ccl.nonlin_power((ell + 0.5) / d, x) for d, x in zip(transverse, a, strict=True)]
    spin = (ell + 2.0) * (ell + 1) * ell * (ell - 1) / (ell + 0.5) ** 4
    return calibration * spin * integrate.simpson(weights * np.transpose(power), x=chi)


def compute_predictions(path, omega_k=0.0):
    """Return the table at `path`, and its predictions with the default and dense quadratures."""
    dataset = own_data("mine", "shear", path, **KEYS)
    values = {name: nuisance.prior for name, nuisance in dataset.nuisances.items()}
    cosmology, block = survey.create_universe(omega_k, **values), dataset.blocks[0]
    batches = (
        cosmology,
        with_dense_quadrature(cosmology.theory).create_cosmology(cosmology.values),
    )
    return block.table, *(block.predict(batch)[0] for batch in batches)


def compute_wigner_d(count, mu, m):
    """Return `count` values of d^ℓ_2m(`mu`) from ℓ = 2, for this `m`, by the exact recurrence."""
    d = [0 * mu, ((1 + mu * m / 2) / 2) ** 2]
    for n in range(2, count + 1):
        numerator = (2 * n + 1) * (n * (n + 1) * mu - 2 * m) * d[-1] - (n + 1) * (n * n - 4) * d[-2]
        d.append(numerator / (n * ((n + 1) ** 2 - 4)))
    return np.array(d[1:])


@pytest.mark.parametrize("omega_k", [0.0, 0.1, -0.1])
def test_spectra_with_shifts_calibrations_and_alignments_agree_with_pyccl(tmp_path, omega_k):
    (sacc_data, names), ell = survey.create_sacc_with_sources(), np.arange(2, 3001)
    windows = np.exp(-0.5 * (np.log(ell[:, None] / [30, 200, 1500]) / 0.25) ** 2)
    windows /= windows.sum(axis=0)
    expected = []
    for i, j in survey.PAIRS:
        expected.append(np.interp(ell, ELL, compute_pyccl_spectrum(i, j, ELL, omega_k)) @ windows)
        window = sacc.BandpowerWindow(ell, windows)
        sacc_data.add_ell_cl(
            "galaxy_shear_cl_ee", names[i], names[j], ell @ windows, expected[-1], window=window
        )
    sacc_data.add_covariance(np.ravel(expected) ** 2)
    sacc_data.save_fits(str(tmp_path / "spectra.fits"))
    table, default, dense = compute_predictions(tmp_path / "spectra.fits", omega_k)
    assert dense == pytest.approx(table["value"].to_numpy(), rel=0.003, abs=0)
    assert default == pytest.approx(table["value"].to_numpy(), rel=0.015, abs=0)


def test_correlation_functions_agree_with_a_wigner_sum_of_pyccl_spectra(tmp_path):
    table, _, dense = compute_predictions(survey.write_fits(tmp_path / "xi.fits", with_edges=False))
    ell, mu = np.arange(2, ELL[-1]), np.cos(np.radians(survey.ANGLES / 60))
    modes = (2 * ell + 1) / (4 * np.pi) * np.cos(np.pi * (ell / ell[-1] - 0.5).clip(0)) ** 2
    wigner = {"xip": compute_wigner_d(len(ell), mu, 2), "xim": compute_wigner_d(len(ell), mu, -2)}
    for (statistic, i, j), rows in table.groupby(["statistic", "bin1", "bin2"]).indices.items():
        spectrum = np.interp(ell, ELL, ELL * compute_pyccl_spectrum(i, j, ELL)) / ell
        expected = (modes * spectrum) @ wigner[statistic]
        assert dense[rows] == pytest.approx(expected, rel=0.004, abs=0), (statistic, i, j)
