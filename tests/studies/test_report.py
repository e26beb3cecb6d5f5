"""The wiring of reports, and the checks, citations and notes that all kinds share."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import cosmotension
from cosmotension.fitting.check_results import ChainCheck, EmulatorCheck, FitChecks, StandaloneFit
from cosmotension.fitting.summary import PriorEdges, SolverBuild
from cosmotension.probes.catalog import CATALOG
from cosmotension.reporting.citations import load_references
from cosmotension.studies.goodness_of_fit import find_misfits
from cosmotension.studies.registry import REPORT_REFERENCES
from cosmotension.studies.report.checks import build_checks_table, format_prior_edges
from cosmotension.studies.report.citations import collect_citations
from cosmotension.studies.report.contents import load_contents
from cosmotension.studies.report.notes import format_fit_notes
from cosmotension.studies.report.output import load_report
from cosmotension.studies.result import Result
from cosmotension.studies.summary import FitDiagnostics, StudySummary

FIT = FitDiagnostics(
    data="a",
    model="lcdm",
    scatter="gaussian",
    sampler="emcee",
    solver=None,
    ess=1000.0,
    r_hat=1.001,
    ln_z_error=0.01,
    prior_edges=PriorEdges(best_fit=[], posterior=[]),
    checks=FitChecks(),
    priors={"h": (0.2, 1.0)},
)
EMULATOR_CHECK = EmulatorCheck(median=0.01, worst=0.2, errors=[], ln_l_errors=[], class_runs=112)
EMULATED_FIT = replace(FIT, checks=FitChecks(emulator=EMULATOR_CHECK))


def create_result(*fits, kind="fit"):
    return Result.from_record(StudySummary(kind=kind, fits=list(fits)))


def list_cited(result):
    return {paper.use for papers in collect_citations(result).values() for paper in papers}


@pytest.mark.parametrize("kind", REPORT_REFERENCES)
def test_a_report_has_a_function_for_each_entry_of_its_contents(kind):
    report, contents = load_report(kind), load_contents(kind)
    assert report.summary_type.kind == kind
    assert set(report.load_figures()) == set(contents.figures)
    assert set(report.load_pages()) == set(contents.pages)
    assert set(report.tables) <= set(contents.tables)
    assert {key for keys in contents.citations.values() for key in keys} <= set(load_references())


@pytest.mark.integration
def test_loading_the_reports_does_not_import_matplotlib():
    code = """
import sys
from cosmotension.studies.registry import REPORT_REFERENCES
from cosmotension.studies.report.output import load_report
for kind in REPORT_REFERENCES:
    load_report(kind)
assert "matplotlib" not in sys.modules
"""
    environment = os.environ | {"PYTHONPATH": str(Path(cosmotension.__file__).parents[1])}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0


def test_a_typed_record_survives_storage(tmp_path):
    result = create_result(EMULATED_FIT, kind="example")
    result.save(tmp_path / "result.npz")
    loaded = Result.load(tmp_path / "result.npz")
    assert loaded.with_record_type(StudySummary).record == result.record


def test_the_table_of_checks_has_emulator_columns_only_if_a_fit_is_emulated():
    assert "emulator_worst" not in build_checks_table(create_result(FIT))
    assert build_checks_table(create_result(FIT, EMULATED_FIT))["emulator_worst"][1] == 0.2


def test_only_a_fit_at_a_prior_bound_gets_a_warning():
    bounded = replace(FIT, data="b", prior_edges=PriorEdges(best_fit=["h = 1"], posterior=[]))
    assert format_prior_edges(create_result(FIT)) == []
    assert format_prior_edges(create_result(FIT, bounded)) == [
        "b in lcdm: the best fit lies on the prior's edge at h = 1."
    ]


def test_a_note_that_several_fits_share_appears_once():
    chain = replace(FIT, checks=FitChecks(chain=ChainCheck(unused=["x"])))
    notes = format_fit_notes(create_result(chain, replace(chain, model="wcdm")))
    assert notes == ["a also samples x, which was not used."]


@pytest.mark.parametrize(
    ("chi2_values", "expected"),
    [((300, 200), [(200, "bad")]), ((1,), [(1, "good")]), ((300, 30), [])],
)
def test_a_data_set_is_a_misfit_only_if_no_model_fits_it(chi2_values, expected):
    rows = [
        StandaloneFit(data="a", points=32, chi2=chi2, dof=30, rescaled=False)
        for chi2 in chi2_values
    ]
    misfits = find_misfits(replace(FIT, checks=FitChecks(own_data=[row])) for row in rows)
    assert [(misfit.chi2, misfit.too) for misfit in misfits] == expected


def test_every_built_in_data_set_has_its_references():
    assert {key for entry in CATALOG.values() for key in entry.citations} <= set(load_references())


def test_only_the_methods_that_a_study_used_are_cited():
    leave_out = create_result(replace(FIT, scatter="student_t"), kind="loo")
    added = list_cited(leave_out) - list_cited(create_result(FIT))
    assert added == {"Leave-out prediction", "Reweighting and k-hat", "Scatter models"}


@pytest.mark.parametrize(
    ("solver", "fit", "expected"),
    [
        (None, FIT, set()),
        ("camb", FIT, {"CAMB"}),
        ("class", FIT, {"CLASS"}),
        ("class", EMULATED_FIT, {"CAMB", "CLASS"}),  # an emulator starts from CAMB's runs
    ],
)
def test_the_solvers_that_a_study_ran_are_cited(solver, fit, expected):
    result = create_result(replace(fit, solver=solver and SolverBuild(name=solver, version="1")))
    assert list_cited(result) & {"CAMB", "CLASS"} == expected
