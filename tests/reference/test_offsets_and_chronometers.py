"""A named offset and the chronometers, against a separate implementation."""

import numpy as np
import pytest

from cosmotension import fit
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.best_fit import find_local_optima
from cosmotension.optimize.least_squares import compute_jacobian
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory

pytestmark = pytest.mark.integration


def test_a_low_redshift_offset_removes_the_preference_for_w0wa(load_public_dataset):
    offsets = {"low_z": {"select": "z < 0.1", "prior": [-0.2, 0.2]}}
    data = load_public_dataset("desi_dr2") + load_public_dataset("des_dovekie").with_offsets(
        offsets
    )
    lcdm = fit(data, effective_samples=4000)
    (offset,) = lcdm.checks.named_offsets
    assert offset.mean == pytest.approx(0.036, abs=0.0012)
    assert offset.std == pytest.approx(0.012, abs=0.0005 + 0.05 * 0.012)  # given to two digits
    assert offset.sigma == pytest.approx(2.85, abs=0.02)
    w0wa = Likelihood.from_dataset(data, Theory(MODELS["w0wa"]))
    assert lcdm.chi2 - w0wa.compute_chi2(find_local_optima(w0wa)[:1]).sum() == pytest.approx(
        0.45, abs=0.05
    )


def test_chronometer_best_fit_and_errors_match_the_reference(load_public_dataset):
    result = fit(load_public_dataset("chronometers"), effective_samples=200)
    jacobian = compute_jacobian(
        result.likelihood.compute_penalized_residuals, result.best[None], np.ones(2)
    )[0]
    errors = np.sqrt(np.diag(np.linalg.inv(jacobian @ jacobian.T)))
    assert result.best == pytest.approx([0.34, 0.670], abs=0.005)
    assert errors == pytest.approx([0.10, 0.056], rel=0.05)
    assert result.chi2 == pytest.approx(6.11, abs=0.05)
