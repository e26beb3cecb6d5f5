"""Chains written by the samplers themselves, against the posteriors that those report."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cosmotension import load_chain, own_data, tension
from cosmotension.chains.chain import read_chain

CHAINS_DIRECTORY = os.environ.get("COSMOTENSION_CHAINS")
pytestmark = [
    pytest.mark.integration,
    pytest.mark.skipif(
        not CHAINS_DIRECTORY, reason="COSMOTENSION_CHAINS names no directory of chains"
    ),
]
POSTERIORS = {
    "montepython_union21": {"Omega_m": (0.280, 0.020), "h": (0.6998, 0.0034)},
    "cobaya_desi_dr2_bbn": {
        "Omega_m": (0.298, 0.009),
        "h": (0.685, 0.006),
        "omega_b": (0.02218, 0.00055),
    },
    "cosmosis_dovekie": {"Omega_m": (0.3306, 0.0154)},
}


@pytest.mark.parametrize("run", POSTERIORS)
def test_a_real_chain_has_the_posterior_that_its_sampler_reports(run):
    chain = read_chain(Path(CHAINS_DIRECTORY) / run)
    assert chain.format == run.partition("_")[0]
    assert load_chain(Path(CHAINS_DIRECTORY) / run).summary["constrained"] == list(POSTERIORS[run])
    for name, (mean, std) in POSTERIORS[run].items():
        values = chain.samples[name]
        assert np.average(values, weights=chain.weights) == pytest.approx(mean, abs=0.15 * std)
        assert np.sqrt(np.cov(values, aweights=chain.weights)) == pytest.approx(std, rel=0.1)


def test_a_shear_chain_with_a_custom_amplitude_is_compared_in_s8():
    shear = load_chain(Path(CHAINS_DIRECTORY) / "cosmosis_hsc_y1")
    table = pd.DataFrame({"parameter": ["S8", "Omega_m"], "value": [0.94, 0.31], "error": 0.01})
    summary = tension(shear, own_data("other", "parameters", table)).summary
    samples = shear.samples[["S8", "Omega_m"]]
    shift = (samples.mean() - [0.94, 0.31]).to_numpy()
    expected = shift @ np.linalg.solve(samples.cov() + 1e-4 * np.eye(2), shift)
    assert summary["shared_parameters"] == ["Omega_m", "S8"] and summary["is_gaussian"]
    assert summary["q"] == pytest.approx(expected, rel=0.03)
