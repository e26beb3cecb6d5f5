"""Fixed and normal priors on DESI DR2 with Pantheon+, against a separate implementation."""

import pytest

from cosmotension import Model, fit

pytestmark = pytest.mark.integration

DATA = "desi_dr2+pantheon_plus"


def test_a_fit_with_fixed_wa_matches_the_reference(load_public_dataset):
    result = fit(load_public_dataset(DATA), Model("tilted", ("w0", "wa"), {"wa": -0.5}))
    assert result.samples["w0"].mean() == pytest.approx(-0.8578, abs=0.0039)
    assert result.samples["w0"].std() == pytest.approx(0.0389, rel=0.05)
    assert result.chi2 == pytest.approx(1411.72, abs=0.05)
    assert result.ln_z == pytest.approx(827.30, abs=0.1)


def test_a_fit_with_a_normal_prior_on_w0_matches_the_reference(
    load_public_dataset, get_default_fit
):
    result = fit(load_public_dataset(DATA), Model("near", ("w0",), {"w0": {"normal": (-1, 0.1)}}))
    assert result.samples["w0"].mean() == pytest.approx(-0.9252, abs=0.0037)
    assert result.samples["w0"].std() == pytest.approx(0.0374, rel=0.05)
    assert result.ln_z - get_default_fit(DATA).ln_z == pytest.approx(1.00, abs=0.1)
