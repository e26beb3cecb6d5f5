"""ACT and SPT-3G against a separate implementation, and wide posteriors against CAMB itself."""

import numpy as np
import pytest

import cosmotension
from cosmotension.theory.products.runs import run_solver
from expectations import assert_parameters
from validation.cmb import CHI2_TOLERANCE, MEAN_TOLERANCE, PARAMETERS, REFERENCES, WIDTH_TOLERANCE

pytestmark = pytest.mark.integration

TEST_SAMPLE_COUNT = 24
LENSING_DATA = "desi_dr2+bbn+cmb_lensing"


def compute_ln_l_errors(fit):
    """Return the emulator's ln L minus the solver's, at held-out posterior samples."""
    points = fit.select_draws(TEST_SAMPLE_COUNT)
    solved = run_solver(fit.likelihood.create_cosmology(points), *fit.theory.emulators)
    assert not solved.failures
    exact = fit.likelihood.with_theory(solved.theory)
    return fit.likelihood.log_likelihood(points) - exact.log_likelihood(points)


@pytest.mark.parametrize("data", ["act", "spt"])
def test_a_ground_based_lcdm_fit_matches_the_reference(get_default_fit, data):
    reference, fit = REFERENCES[data], get_default_fit(data)
    expected = zip(PARAMETERS, zip(reference.values, reference.errors, strict=True), strict=True)
    assert_parameters(fit.summary(), dict(expected), MEAN_TOLERANCE, WIDTH_TOLERANCE)
    assert fit.chi2 == pytest.approx(reference.chi2, abs=CHI2_TOLERANCE)
    assert fit.solver.name == "camb"
    assert len(fit.checks.emulator.errors) >= 8


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "model"),
    [*(("planck", model) for model in ("ocdm", "wcdm", "w0wa", "mnu")), (LENSING_DATA, "lcdm")],
)
def test_a_wide_posterior_is_that_of_the_solver(get_default_fit, data, model):
    """Errors of ln L that scatter by 0.2 move a mean by at most 0.2σ."""
    fit = get_default_fit(data, model)
    errors = compute_ln_l_errors(fit)
    assert errors.std() < 0.2
    assert abs(errors.mean()) < 0.1 + 2 * errors.std() / np.sqrt(len(errors))
    assert fit.chain.r_hat < 1.01
    assert fit.chi2 <= get_default_fit(data).chi2 + 0.1 or model == "mnu"  # the others contain ΛCDM


@pytest.mark.slow
def test_planck_alone_has_the_published_curvature(get_default_fit):
    """Planck's own value is with Commander and SimAll in place of our low-ℓ bins and τ."""
    assert_parameters(
        get_default_fit("planck", "ocdm").summary(), {"Omega_k": (-0.0106, 0.0065)}, 0.25, 0.1
    )


@pytest.mark.slow
def test_lensing_with_bao_accepts_and_ignores_a_prior_on_tau(load_public_dataset, get_default_fit):
    model = cosmotension.Model("with_tau", priors={"tau": {"normal": (0.054, 0.007)}})
    fit = cosmotension.fit(load_public_dataset(LENSING_DATA), model)
    assert "tau" not in fit.samples
    assert fit.ln_z == pytest.approx(get_default_fit(LENSING_DATA).ln_z, abs=0.1)
