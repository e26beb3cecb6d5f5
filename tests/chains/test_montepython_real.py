"""Real MontePython, from the checkout that COSMOTENSION_MONTEPYTHON names."""

import json
import os
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

import cosmotension
from cosmotension.chains.montepython_sampler.process import run_montepython

ROOT = Path(__file__).parents[2]
CHECKOUT = Path(os.environ.get("COSMOTENSION_MONTEPYTHON", "")).expanduser().absolute()

pytestmark = [
    pytest.mark.integration,
    pytest.mark.skipif(
        not os.environ.get("COSMOTENSION_MONTEPYTHON"),
        reason="MontePython is on no package registry: set COSMOTENSION_MONTEPYTHON to a checkout",
    ),
]


def get_modification_times(directory):
    return {path: path.lstat().st_mtime_ns for path in directory.rglob("*")}


def run_short_chain(fit, steps, seed, output):
    start = (fit.likelihood, fit.best, np.cov(fit.points.T))
    with run_montepython(CHECKOUT, *start, steps, seed, output) as rows:
        weights, ln_l, points = map(np.array, zip(*map(astuple, rows), strict=True))
    return weights, ln_l, points


def test_the_documented_config_fits_union21_without_modifying_the_checkout(tmp_path):
    example = (ROOT / "docs" / "montepython.md").read_text("utf-8").split("```yaml")[1]
    config = example.split("```")[0].replace("~/montepython_public", json.dumps(str(CHECKOUT)))
    (tmp_path / "config.yaml").write_text(config, "utf-8")
    before = get_modification_times(CHECKOUT)
    snakemake = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1"]
    subprocess.run([*snakemake, "--configfile", "config.yaml"], cwd=tmp_path, check=True)

    summary = json.loads((tmp_path / "results/studies/supernovae/summary.json").read_text("utf-8"))
    assert summary["sampler"] == "montepython"
    assert summary["r_hat"] < 1.01 and summary["ess"] >= 1000
    for name, mean, std in (("Omega_m", 0.2784, 0.0196), ("h", 0.69995, 0.0034)):
        assert summary["parameters"][name]["mean"] == pytest.approx(mean, abs=0.15 * std)
        assert summary["parameters"][name]["std"] == pytest.approx(std, rel=0.1)
    assert get_modification_times(CHECKOUT) == before


def test_its_likelihood_matches_the_internal_one_and_the_seed_fixes_its_chain(tmp_path):
    """h_rd is reordered as a nuisance parameter, and some proposals cross w0 + wa = 0."""
    fit = cosmotension.fit("desi_dr2", "w0wa", effective_samples=1000)
    weights, ln_l, points = run_short_chain(fit, 200, 1, tmp_path / "with space")
    assert weights.sum() == 200 and len(points) > 10
    assert ln_l == pytest.approx(fit.likelihood.log_likelihood(points), abs=0.02)
    assert np.array_equal(points, run_short_chain(fit, 200, 1, tmp_path / "with space")[2])
    assert not np.array_equal(points[0], run_short_chain(fit, 20, 2, tmp_path / "other")[2][0])
