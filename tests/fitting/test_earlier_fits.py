"""
Fits in format version 2 load, and give the likelihood that they were stored with.

Commit 022f650 wrote format_2_fits.tar.xz. To keep it small, the chains have 64 points, and the
emulators' coefficients were first rounded and made constant over blocks of 128 columns.
"""

import tarfile
from pathlib import Path

import numpy as np
import pytest

from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.fitting.storage import load_fit
from cosmotension.fitting.summary import SolverBuild
from cosmotension.storage.serialization import read_json
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.builtin_models import MODELS

pytestmark = pytest.mark.integration

TILT_PRIOR = {"n_s": {"normal": (0.96, 0.02)}}
FITS = {
    "spectra": ("planck", {}),
    "shear": ("kids_legacy", {}),
    "spectra_and_lensing": ("planck_tt+cmb_lensing", {}),
    "lensing_fixed_tau": ("desi_dr2+cmb_lensing+bbn", TILT_PRIOR | {"tau": 0.054}),
    "lensing_sampled_tau": (
        "desi_dr2+cmb_lensing+bbn",
        TILT_PRIOR | {"tau": {"normal": (0.054, 0.007)}},
    ),
}


@pytest.fixture(scope="module")
def fits_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("format_2")
    with tarfile.open(Path(__file__).with_name("format_2_fits.tar.xz")) as archive:
        archive.extractall(directory, filter="data")
    return directory


@pytest.mark.parametrize("name", FITS)
def test_fit_of_format_2_gives_its_stored_likelihood(
    fits_directory, load_public_dataset, tmp_path, name
):
    (data, priors), directory = FITS[name], fits_directory / name
    summary = read_json(directory / "summary.json")
    model = MODELS["lcdm"].with_priors("lcdm", **priors)
    fit = load_fit(directory, load_public_dataset(data), model, BoltzmannSolver(tmp_path))
    assert fit.chi2 == pytest.approx(summary["chi2"], rel=1e-9)
    ln_posterior = fit.ln_likelihood + fit.likelihood.prior.compute_log_density(fit.points)
    assert -ln_posterior == pytest.approx(np.loadtxt(directory / "chain.txt")[:, 1], rel=1e-4)
    stored_samples = PosteriorSamples.load(directory).samples
    assert fit.samples["S8"].tolist() == pytest.approx(stored_samples["S8"], rel=1e-4)
    assert fit.solver == SolverBuild(name="class", version="3.4.5.0")
    assert fit.theory.solver.code == "class"
    assert list(tmp_path.iterdir()) == []  # no solver ran
