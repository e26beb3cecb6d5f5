"""KiDS-Legacy's posterior against a separate implementation's, and the studies based on it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import cosmotension
from cosmotension.studies.report.output import format_verdict, write_report
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from densities import W0WA_FUNCTION, convert_to_w0wa
from expectations import SOLVERS_WITH_SLOW_CLASS, assert_parameters, assert_same_posterior

pytestmark = pytest.mark.integration

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def kids_fit(get_default_fit):
    return get_default_fit("kids_legacy")


@pytest.mark.parametrize("solver", SOLVERS_WITH_SLOW_CLASS)
def test_posterior_and_evidence_match_the_reference(get_default_fit, solver):
    fit = get_default_fit("kids_legacy", solver=solver)
    expected = {"S8": (0.816, 0.019), "Omega_m": (0.342, 0.058)}
    assert_parameters(fit.summary(), expected, sigmas=0.2, width_tolerance=0.1)
    assert fit.ln_z == pytest.approx(2701.88, abs=0.3)
    assert fit.solver.name == solver
    assert fit.checks.emulator.class_runs <= 150


@pytest.mark.slow
def test_a_function_equal_to_w0wa_gives_its_chi2_posterior_and_evidence(load_public_dataset):
    """Both have priors within w0 + wa < 0, which only the built-in model imposes."""
    w0, wa = (-1.6, -0.6), (-1.5, 0.5)
    built_in = cosmotension.Model("narrow", {"w0": w0, "wa": wa})
    function = W0WA_FUNCTION.with_priors("narrow_function", w_today=w0, w_slope=wa)
    expected, fit = (
        cosmotension.fit(load_public_dataset("kids_legacy"), model)
        for model in (built_in, function)
    )
    assert fit.chi2 == pytest.approx(expected.chi2, abs=0.05)
    assert fit.ln_z == pytest.approx(expected.ln_z, abs=0.1)
    assert_same_posterior(convert_to_w0wa(fit.summary()), expected.summary())


def test_a_fit_draws_the_pairs_of_bins_and_names_its_priors(kids_fit, tmp_path):
    result = cosmotension.study("fit", data=kids_fit)
    write_report(result, tmp_path)
    assert (tmp_path / "bin_pairs.pdf").stat().st_size > 10_000
    assert format_verdict(result).startswith("S8 = 0.81")
    assert "takes its survey's priors: omega_c in [0.051, 0.255]" in format_verdict(result)


@pytest.mark.slow
def test_leaving_out_a_redshift_bin_gives_the_s8_of_a_fit_without_it(kids_fit, tmp_path):
    result = cosmotension.study("loo", data=kids_fit, models=["lcdm"], by="bin")
    table = result.tables["loo"]
    assert table["group"].tolist() == [f"bin {n}" for n in range(1, 7)]
    assert (table["points"] == 36).all()
    for index in (2, 6):  # the narrowest and the widest posterior
        dataset = kids_fit.dataset.select(f"bin1 != {index} and bin2 != {index}")
        expected, row = cosmotension.fit(dataset).parameters.loc["S8"], table.iloc[index - 1]
        assert row["S8_without"] == pytest.approx(expected["mean"], abs=0.1 * expected["std"])
        assert row["S8_without_error"] == pytest.approx(expected["std"], rel=0.05)
    write_report(result, tmp_path)
    assert "It moves most without bin" in format_verdict(result)


@pytest.mark.slow
def test_tension_with_planck_is_near_the_published_value(kids_fit, load_public_dataset, tmp_path):
    """The published tension in S8 is 0.7σ."""
    result = cosmotension.study(
        "tension", a=kids_fit, b=load_public_dataset("planck"), simulations=500
    )
    summary, groups = result.summary, result.tables["groups"]
    assert 0.3 < summary["sigma"] < 1.1
    assert sum(summary["shares"].values()) == pytest.approx(summary["q"], abs=1e-3)
    assert {"bin 1", "mode 6", "dz3_kids_legacy"} <= set(groups["group"])
    assert all(0.3 < side["s"] < 3 for side in summary["distance"].values())
    write_report(result, tmp_path)
    assert "from KiDS-Legacy, and 0.83" in format_verdict(result)


@pytest.mark.slow
def test_the_workflow_recovers_s8_of_a_user_defined_survey(locate_public_file, tmp_path):
    """KiDS-1000's part of the joint file, as a user would describe it. Its S8 is near 0.76."""
    entry = {
        "observable": "shear",
        "table": str(locate_public_file("des_y3_kids1000/two_point.fits")),
        "sources": "nz_source_kids",
        "cosebis_range": [2, 300],
        "scale_cuts": {"cosebis": [1, 4]},
        "shifts": [{"normal": [0, 0.01]}] * 5,
    }
    config = {"datasets": {"mine": entry}, "studies": {"s8": {"kind": "fit", "data": "mine"}}}
    config |= {"effective_samples": 2000, "class_cache": str(BoltzmannSolver().cache_directory)}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", "--cores", "2", "--snakefile", ROOT / "Snakefile"]
    run = subprocess.run(
        [*command, "--configfile", "config.yaml"], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0, run.stderr
    summary = json.loads((tmp_path / "results/studies/s8/summary.json").read_text())
    assert summary["points"] == 15 * 4 + 5
    assert summary["parameters"]["S8"]["mean"] == pytest.approx(0.76, abs=0.03)
    assert (tmp_path / "results/studies/s8/bin_pairs.png").exists()
