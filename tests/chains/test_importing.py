"""Real chains of three other codes, imported in place of internal fits."""

import os
from pathlib import Path

import pytest

import cosmotension
from cosmotension.exceptions import InputError
from cosmotension.statistics.sigma import compute_chi2_tail

CHAINS = os.environ.get("COSMOTENSION_CHAINS")
pytestmark = [
    pytest.mark.integration,
    pytest.mark.skipif(not CHAINS, reason="COSMOTENSION_CHAINS names no directory of chains"),
]


@pytest.mark.parametrize(
    ("run", "data", "other"),
    [
        ("montepython_union21", "union21", "cmb_compressed"),
        ("cobaya_desi_dr2_bbn", "desi_dr2+bbn", "sh0es"),
        ("cosmosis_dovekie", "des_dovekie", "desi_dr2"),
    ],
)
def test_a_chain_reproduces_the_tension_with_and_without_its_data(
    load_public_dataset, get_default_fit, run, data, other
):
    path = Path(CHAINS, run)
    chains = (
        get_default_fit(data),
        cosmotension.load_chain(path, data=load_public_dataset(data)),
        cosmotension.load_chain(path),
    )
    internal, imported, samples_only = (
        cosmotension.tension(chain, get_default_fit(other), simulations=200).summary
        for chain in chains
    )
    noise = 3 / samples_only["fits"][0]["ess"] ** 0.5
    assert imported["distance"]["a"]["s"] == pytest.approx(
        internal["distance"]["a"]["s"], rel=0.02 + noise
    )
    assert samples_only["dof"] == internal["dof"]
    # The analytic sigma is free of the noise of so few simulations.
    sigma = compute_chi2_tail(internal["q"], internal["dof"]).sigma
    assert samples_only["sigma"] == pytest.approx(sigma, rel=0.05 + noise)


def test_a_chain_of_other_data_is_refused(load_public_dataset):
    with pytest.raises(InputError, match=r"not a fit to 'union3'.*Omega_m is 0\.33"):
        cosmotension.load_chain(
            Path(CHAINS, "cosmosis_dovekie"), data=load_public_dataset("union3")
        )
