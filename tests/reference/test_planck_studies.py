"""
Studies with Planck's spectra, through the workflow on each solver, against a separate
implementation's values. Tolerances: means 0.2σ, widths 5%, χ² and Q 0.6, ln B 0.3, elpd 0.1.
"""

import json
from functools import cache
from importlib.metadata import version

import pandas as pd
import pytest
import yaml

import cosmotension
from cosmotension.probes.catalog import CATALOG
from cosmotension.studies.result import Result
from cosmotension.theory.boltzmann.processes import SOLVER_PACKAGES
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from densities import LN_PRIOR_RATIO, W0WA_FUNCTION, convert_to_w0wa
from expectations import SOLVERS_WITH_SLOW_CLASS, assert_parameters, assert_same_posterior
from workflow.harness import ROOT, create_project

pytestmark = pytest.mark.integration

# w0, wa, Δχ² and ln B, for DESI DR2 and Planck with each sample
DARK_ENERGY = {
    "pantheon_plus": ((-0.842, 0.054), (-0.58, 0.20), 9.2, -1.58),
    "union3": ((-0.675, 0.087), (-1.04, 0.29), 15.6, 2.19),
    "des_dovekie": ((-0.810, 0.056), (-0.70, 0.22), 12.6, 0.08),
}
MODELS = ["lcdm", "w0wa"]
STUDIES = {
    "temperature": {"kind": "fit", "data": "planck_tt"},
    "cell": {"kind": "tension", "pairs_of": ["desi_dr2", "planck"]},
    "loo": {
        "kind": "loo",
        "data": "desi_dr2+planck+pantheon_plus",
        "leave_out": "desi_dr2",
        "models": MODELS,
        "explorer": False,
    },
    **{
        sample: {"kind": "evidence", "data": f"desi_dr2+planck+{sample}", "models": MODELS}
        for sample in DARK_ENERGY
    },
}
LCDM = {
    "planck_tt": ({"Omega_m": (0.3276, 0.0134), "h": (0.6642, 0.0091)}, 204.3),
    "planck": ({"Omega_m": (0.3148, 0.0075), "H0": (67.38, 0.55)}, 596.6),
}
slow = pytest.mark.slow
on_each_solver = pytest.mark.parametrize("solver", SOLVERS_WITH_SLOW_CLASS)


@pytest.fixture(scope="module")
def build_result(tmp_path_factory, locate_public_file):
    """Return a function that gives the path of a file under results/, built if it is absent."""
    for name in ("union21", "union21_binned", "planck", "pantheon_plus", "union3", "des_dovekie"):
        public_paths = [locate_public_file(file) for file in CATALOG[name].files]

    @cache
    def get_project(solver):
        directory = tmp_path_factory.mktemp(solver)
        config = {
            "mirror": str(public_paths[0].parents[1]),
            "class_cache": str(BoltzmannSolver().cache_directory),
        }
        config |= {"solver": solver, "studies": STUDIES}
        (directory / "config.yaml").write_text(yaml.safe_dump(config))
        return create_project(ROOT, directory)

    def build_result(name, solver):
        project = get_project(solver)
        if not (path := project.directory / "results" / name).exists():
            project.run(f"results/{name}")
        return path

    return build_result


@pytest.fixture(scope="module")
def get_fit(build_result):
    """Return a function that gives a fit's summary."""

    def get_fit(data, solver, model="lcdm"):
        path = build_result(f"fits/{data}/{model}/gaussian/summary.json", solver)
        summary = json.loads(path.read_text())
        assert_validated(summary, solver)
        return summary

    return get_fit


@pytest.fixture(scope="module")
def get_study(build_result):
    """Return a function that gives a study's `Result`, without drawing its figures."""

    def get_study(name, solver):
        result = Result.load(build_result(f"numbers/{name}/result.npz", solver))
        for fit in result.summary["fits"]:
            if "planck" in fit["data"]:
                assert_validated(fit, result.summary["solver"]["name"])
        return result

    return get_study


def assert_validated(summary, solver):
    """Assert that the fit converged, and passed its check against fresh runs of `solver`."""
    check = summary["checks"]["emulator"]
    assert summary["solver"] == {"name": solver, "version": version(SOLVER_PACKAGES[solver])}
    assert len(check["errors"]) >= (8 if solver == "camb" else 2)
    assert check["median"] <= 0.05
    assert check["worst"] <= 0.3
    assert summary["r_hat"] < 1.01
    assert summary["ess"] >= 10_000
    assert summary["ln_z_error"] <= 0.03


@on_each_solver
def test_the_hubble_tension_is_attributed_to_the_calibrators(build_result, get_study, solver):
    directory = build_result("studies/hubble_tension/summary.json", solver).parent
    summary = json.loads((directory / "summary.json").read_text())
    top_group = pd.read_csv(directory / "groups.csv").iloc[0]
    assert summary["solver"] == get_study("hubble_tension", solver).summary["solver"]
    assert summary["solver"]["name"] == solver
    assert (summary["q"], summary["dof"]) == pytest.approx((36.8, 2), abs=0.6)
    assert [*summary["shares"].values(), top_group["share"]] == pytest.approx(
        [32.2, 4.6, 26.7], abs=0.6
    )
    assert [top_group["offset"], top_group["offset_error"]] == pytest.approx(
        [0.199, 0.033], abs=0.003
    )
    assert [top_group["q_without"], top_group["dof_without"]] == pytest.approx([0.82, 1], abs=0.6)
    assert summary["verdict"].startswith("5.7σ in Omega_m and H0;")
    assert "An offset of +0.20 ± 0.03 mag in the calibrators" in summary["verdict"]
    assert "against the Hubble flow would remove the tension; without" in summary["verdict"]


@pytest.mark.parametrize(
    ("data", "solver"),
    [
        ("planck", "camb"),
        ("planck_tt", "class"),
        pytest.param("planck", "class", marks=slow),
        pytest.param("planck_tt", "camb", marks=slow),
    ],
)
def test_lcdm_posterior_and_chi2_match_the_reference(get_fit, data, solver):
    (parameters, chi2), summary = LCDM[data], get_fit(data, solver)
    assert_parameters(summary, parameters, sigmas=0.2)
    assert summary["chi2"] == pytest.approx(chi2, abs=0.6)


def assert_distances(summary, q, a, b):
    assert summary["solver"]["name"] == "class"  # whatever the config's default
    assert (summary["q"], summary["dof"]) == pytest.approx((q, 2), abs=0.6)
    for side, s in {"a": a, "b": b}.items():
        distance = summary["distance"][side]
        assert [distance["s"], distance["std"]] == pytest.approx([s, 1], rel=0.05)


@slow
def test_the_paper_study_matches_the_reference_and_writes_its_figures(build_result, get_study):
    directory = build_result("studies/paper/summary.json", "camb").parent
    result = get_study("paper", "camb")
    assert_distances(result.summary, 13.0, 13.4, 13.1)
    supernovae = json.loads(
        build_result("fits/union21/lcdm/gaussian/summary.json", "camb").read_text()
    )
    assert_parameters(supernovae, {"Omega_m": (0.2784, 0.0196), "h": (0.69995, 0.0034)})
    points = pd.read_csv(directory / "points.csv")
    assert (points["slope"][points["dataset"] == "union21"] < 0).all()
    assert points["ell"][points["dataset"] == "planck_tt"].head(5).between(460, 530).all()
    assert "convention of its zero point" in cosmotension.verdict(result)
    for name in ("hypothetical_data", "four_posteriors", "distances", "slopes", "shifts"):
        assert (directory / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    assert (directory.parents[1] / "fits/planck_tt/lcdm@class/gaussian/summary.json").exists()


@slow
def test_the_paper_study_with_systematics_matches_the_reference(get_study):
    assert_distances(get_study("paper_systematics", "camb").summary, 6.7, 3.75, 21.9)


@slow
@pytest.mark.parametrize("solver", SOLVER_PACKAGES)
def test_tension_of_desi_and_planck_matches_the_reference(get_study, solver):
    summary = get_study("cell", solver).summary
    assert (summary["q"], summary["dof"]) == pytest.approx((5.0, 2), abs=0.6)
    assert summary["law"] == "chi2"


@on_each_solver
@pytest.mark.parametrize(
    "sample",
    ["pantheon_plus", pytest.param("union3", marks=slow), pytest.param("des_dovekie", marks=slow)],
)
def test_dark_energy_posterior_and_bayes_factor_match_the_reference(
    get_study, get_fit, sample, solver
):
    w0, wa, delta_chi2, ln_b = DARK_ENERGY[sample]
    (comparison,) = get_study(sample, solver).summary["comparisons"]
    assert comparison["delta_chi2"] == pytest.approx(delta_chi2, abs=0.6)
    assert comparison["ln_b"] == pytest.approx(ln_b, abs=0.3)
    summary = get_fit(f"desi_dr2+planck+{sample}", solver, "w0wa")
    assert_parameters(summary, {"w0": w0, "wa": wa}, sigmas=0.2)


@on_each_solver
def test_delta_elpd_of_each_tracer_matches_the_reference(get_study, solver):
    result = get_study("loo", solver)
    summary, terms = result.summary, result.tables["delta_elpd"]["delta_elpd"]
    assert list(terms) == pytest.approx([0.20, 0.50, -1.24, -0.56, -0.12, 0.03, 0.26], abs=0.1)
    assert [summary["delta_elpd"], summary["delta_elpd_error"]] == pytest.approx(
        [-0.93, 1.56], abs=0.1
    )


@slow
def test_a_function_equal_to_w0wa_gives_its_chi2_posterior_and_evidence(
    load_public_dataset, get_fit
):
    data = "desi_dr2+planck+pantheon_plus"
    expected, fit = (
        get_fit(data, "camb", "w0wa"),
        cosmotension.fit(load_public_dataset(data), W0WA_FUNCTION),
    )
    assert_validated(fit.summary(), "camb")
    assert fit.chi2 == pytest.approx(expected["chi2"], abs=0.05)
    assert fit.ln_z == pytest.approx(expected["ln_z"] + LN_PRIOR_RATIO, abs=0.1)
    assert_same_posterior(convert_to_w0wa(fit.summary()), expected)


@slow
def test_one_bin_of_w_over_all_redshifts_gives_the_fit_of_wcdm(
    load_public_dataset, get_default_fit
):
    data, model = "desi_dr2+planck+union3", cosmotension.Model("binned", w_bins=[0, 1000])
    expected, fit = (
        get_default_fit(data, "wcdm"),
        cosmotension.fit(load_public_dataset(data), model),
    )
    assert fit.chi2 == pytest.approx(expected.chi2, abs=0.05)
    assert fit.ln_z == pytest.approx(expected.ln_z, abs=0.1)
    assert_parameters(fit.summary(), {"w_1": expected.parameters.loc["w0", ["mean", "std"]]})
