"""The docs' examples, run as a reader would: titled blocks are files, and bare Python is run."""

import json
import math
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from cosmotension.probes.catalog import CATALOG
from cosmotension.theory.boltzmann.runner import BoltzmannSolver

pytestmark = pytest.mark.integration

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_page(page, *arguments):
        blocks = BLOCK.findall((ROOT / page).read_text(encoding="utf-8"))
        code = [text for language, title, text in blocks if language == "python" and not title]
        Path("notebook.py").write_text("\n".join(code), encoding="utf-8")
        for _, title, text in blocks:
            if title:
                Path(title).write_text(text, encoding="utf-8")
        names = runpy.run_path("notebook.py")
        if Path("config.yaml").exists():
            command = [sys.executable, "-m", "snakemake", "--cores", "2", "--snakefile"]
            command += [ROOT / "Snakefile", *arguments, "--configfile", "config.yaml"]
            environment = os.environ | {
                "COSMOTENSION_CLASS_CACHE": str(BoltzmannSolver().cache_directory)
            }
            run = subprocess.run(command, env=environment, capture_output=True, text=True)
            assert run.returncode == 0, run.stderr
        return names

    return run_page


def read_summary(study):
    return json.loads(Path("results/studies", study, "summary.json").read_text(encoding="utf-8"))


def test_own_data_recover_the_cosmology_that_they_were_made_from(run_page):
    run_page("docs/own-data.md")
    parameters = read_summary("everything")["parameters"]
    for name, truth in {
        "Omega_m": 0.31,
        "h": 0.68,
        "h_rd": 100.5,
        "leakage": 0,
        "S8": 0.79,
    }.items():
        assert parameters[name]["mean"] == pytest.approx(truth, abs=3 * parameters[name]["std"])
    assert read_summary("mine_vs_desi")["dof"] == 1
    assert {"near", "middle", "far"} < set(
        pd.read_csv("results/studies/mine_vs_desi/groups.csv")["group"]
    )


def test_the_models_page_gives_consistent_evidences(run_page):
    run_page("docs/models.md", "dark_energies")
    result = read_summary("dark_energies")
    emergent = next(row for row in result["comparisons"] if row["model"] == "emergent")
    assert sum(model["probability"] for model in result["models"].values()) == pytest.approx(1)
    assert emergent["savage_dickey"] == pytest.approx(emergent["ln_b"], abs=0.15)


@pytest.mark.slow
def test_the_models_page_recovers_n_eff_from_spectra(run_page, locate_public_file):
    paths = [locate_public_file(name) for name in CATALOG["planck"].files]
    run_page("docs/models.md", "radiation", "--config", f"mirror={paths[0].parents[1]}")
    result = read_summary("radiation")
    n_eff = result["parameters"]["N_eff"]
    assert 0.1 < n_eff["std"] < 0.3
    assert n_eff["mean"] == pytest.approx(3.044, abs=3 * n_eff["std"])
    assert result["checks"]["emulator"]["median"] <= 0.05


def test_the_chains_page_gives_one_tension_with_and_without_data(run_page):
    run_page("docs/chains.md")
    assert read_summary("which_points")["fits"][0]["sampler"] == "getdist"
    assert read_summary("parameters_only")["sigma"] == pytest.approx(
        read_summary("which_points")["sigma"], abs=0.1
    )
    assert len(pd.read_csv("results/studies/which_tracer/loo.csv")) == 7


def test_the_config_page_gives_its_matrix_and_its_grid(run_page):
    run_page("config/README.md")
    pairs = {(pair["a"], pair["b"]): pair for pair in read_summary("all_pairs")["pairs"]}
    assert "in common" in pairs["desi_dr2", "desi_near"]["note"]
    assert "nothing to compare" in pairs["desi_dr2", "sh0es"]["note"]
    assert pairs["cmb_compressed", "sh0es"]["sigma"] > 4
    assert [pair["dof"] for pair in read_summary("which_model_eases_it")["pairs"]] == [2, 3]

    grid = pd.read_csv("results/studies/choices/grid.csv").set_index(["model", "scatter", "prior"])
    narrowed = grid["ln_z"]["wcdm", "gaussian"]
    assert narrowed["narrow"] - narrowed["wide"] == pytest.approx(1.386, abs=0.04)
    odds = (
        grid["probability"]["lcdm", "gaussian", "wide"]
        / grid["probability"]["lcdm", "scaled", "wide"]
    )
    assert odds == pytest.approx(3 * math.exp(-grid["delta_ln_z"]["lcdm", "scaled", "wide"]))


def test_the_library_page_gives_its_tension_and_figures(run_page):
    names = run_page("docs/library.md")
    assert names["chain"].mean("H0") == pytest.approx(float(names["draws"]["H0"].mean()))
    assert names["result"].summary["sigma"] == pytest.approx(3.76, abs=0.02)
    assert Path("hubble/offsets.pdf").exists()
