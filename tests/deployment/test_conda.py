"""`--sdm conda`, from a host that has Snakemake and nothing else to lend to the jobs."""

import subprocess

import numpy as np

from workflow.harness import PACKAGE

IMPORT_EVERYTHING = """
import importlib, pkgutil, cosmotension
for module in pkgutil.walk_packages(cosmotension.__path__, "cosmotension."):
    importlib.import_module(module.name)
import arviz_stats.base, classy, emcee, getdist.plots, plotly
"""


def test_conda_gives_the_same_numbers(
    require_programs, install_packages, new_project, baseline_project, tmp_path
):
    require_programs("conda")
    host = install_packages(tmp_path / "host", "snakemake")
    assert subprocess.run([host / "python", "-I", "-c", "import numpy"]).returncode != 0
    new_project.command = [host / "snakemake"]
    new_project.env["PIP_COMPILE"] = "false"
    output = new_project.run("--sdm", "conda")

    assert "All results" in output
    for study in ("one", "own", "pair"):
        assert new_project.read_results(study) == baseline_project.read_results(study)
    chain = "results/fits/desi_dr2+clocks/lcdm/gaussian/chain.txt"
    assert np.array_equal(
        np.loadtxt(new_project.directory / chain), np.loadtxt(baseline_project.directory / chain)
    )

    function = new_project.directory / "rates.py"
    function.write_text(function.read_text().replace("return", "return 2 *"))
    new_project.run("own", "--sdm", "conda", "--touch")
    new_project.run("own", "--sdm", "conda")
    before, after = (
        project.read_results("own")["parameters"]["h"]["best"]
        for project in (baseline_project, new_project)
    )
    assert after < 0.8 * before

    (python,) = new_project.directory.glob(".snakemake/conda/*/bin/python")
    scripts = (new_project.launch_directory / PACKAGE).parent
    subprocess.run([python, "-E", "-s", "-c", IMPORT_EVERYTHING], cwd=scripts, check=True)
