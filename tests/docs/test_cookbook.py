"""The cookbook's ten configs, run together, give the answers that it prints."""

import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

from cosmotension.studies.result import Result
from cosmotension.theory.boltzmann.runner import BoltzmannSolver

pytestmark = pytest.mark.integration

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "cookbook.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    directory, config = tmp_path_factory.mktemp("cookbook"), defaultdict(dict)
    for text in re.findall(r"^```yaml\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        for section, entries in yaml.safe_load(text).items():
            config[section] |= entries
    for name, text in re.findall(
        r'^```csv title="(.+?)"\n(.*?)^```', PAGE, re.MULTILINE | re.DOTALL
    ):
        (directory / name).write_text(text, encoding="utf-8")
    quick = {"effective_samples": 1500, "simulations": 1000}
    (directory / "config.yaml").write_text(yaml.safe_dump({**config, **quick}))
    assert len(config["studies"]) == 10

    numbers = {name: f"results/numbers/{name}/result.npz" for name in config["studies"]}
    targets = [*numbers.values(), "results/studies/mass/summary.json"]  # figures are slow to draw
    command = [sys.executable, "-m", "snakemake", "--cores", "2", "--snakefile", ROOT / "Snakefile"]
    run = subprocess.run(
        [*command, *targets, "--configfile", "config.yaml"],
        cwd=directory,
        env=os.environ | {"COSMOTENSION_CLASS_CACHE": str(BoltzmannSolver().cache_directory)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    return directory / "results"


def read_documented_value(phrase, tolerance=0.0):
    """Return the number at # in `phrase`, as approximate to its last digit plus `tolerance`."""
    pattern = r"\s+".join(map(re.escape, phrase.split())).replace(r"\#", r"([+−]?\d+(?:\.\d+)?)")
    (number,) = re.findall(pattern, PAGE)
    rounding = 0.5 * 10 ** -len(number.partition(".")[2])
    return pytest.approx(float(number.replace("−", "-")), abs=rounding + tolerance)


def load_result(results, study):
    return Result.load(results / "numbers" / study / "result.npz")


def test_the_constraints_table_is_as_documented(results):
    table = (
        load_result(results, "table")
        .tables["constraints"]
        .set_index(["data", "model", "parameter"])
    )
    assert table["mean"]["desi_dr2", "lcdm", "Omega_m"] == read_documented_value(
        "gives Ω_m = #", 7e-4
    )
    assert table["limit"]["desi_dr2", "w0wa", "wa"] == "upper"


def test_the_tensions_are_as_documented(results):
    assert load_result(results, "agreement").summary["sigma"] == read_documented_value(
        "differ by #σ", 0.15
    )
    sigma = load_result(results, "contest").tables["matrix"].set_index("model")["sigma"]
    assert sigma["lcdm"] == read_documented_value("the tension is #σ")
    assert sigma["w0wa"] == read_documented_value("and #σ in w0waCDM")


def test_the_user_defined_measurement_is_as_documented(results):
    h0 = load_result(results, "mine").summary["parameters"]["H0"]
    assert (h0["best"], h0["mean"]) == (
        read_documented_value("is H0 = #"),
        read_documented_value("mean is #", 0.7),
    )


def test_the_model_preference_and_its_driver_are_as_documented(results):
    row = load_result(results, "evolving").tables["comparisons"].iloc[0]
    assert (row["delta_chi2"], row["law"]) == (read_documented_value("better by Δχ² = #"), "wilks")
    assert (row["sigma"], row["ln_b"]) == (
        read_documented_value("which is #σ"),
        read_documented_value("at ln B = #", 0.03),
    )
    without = load_result(results, "tracer").tables["without"].set_index("group")["delta_chi2"]
    assert (without.idxmin(), without.min()) == ("LRG2", read_documented_value("Δχ² falls to #"))
    shifted = load_result(results, "systematic").tables["comparisons"].iloc[0]
    assert shifted["delta_chi2"] == read_documented_value("With it, Δχ² is #")


def test_the_bins_the_limit_and_the_forecast_are_as_documented(results):
    bins = load_result(results, "bins").summary["parameters"]
    assert bins["w_1"]["mean"] == read_documented_value("w = # below", 0.02)
    assert bins["w_2"]["mean"] == read_documented_value("w = # above", 0.02)
    mass = load_result(results, "mass").summary
    assert mass["feldman_cousins"]["upper_95"] == read_documented_value("Σm_ν < # eV")
    assert mass["posterior"]["m_nu_sum"]["upper_95"] == read_documented_value(
        "posterior's # eV", 0.008
    )
    assert (results / "studies" / "mass" / "profile.pdf").exists()
    pivot = load_result(results, "forecast").summary["parameters"]["w_pivot"]
    assert pivot["std"] == read_documented_value("pivot to ±#", 0.003)
