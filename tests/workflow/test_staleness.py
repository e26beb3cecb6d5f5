"""Results are never stale, and never recomputed without need."""

import html

import pytest

from workflow.harness import PACKAGE, append_text, kill_when_file_exists

pytestmark = pytest.mark.integration

PAGES = {"front_page", *(f"studies/{name}/present" for name in ("one", "own", "pair"))}
ONE = {"studies/one/numbers", "studies/one/present", "front_page"}
OWN = {"studies/own/numbers", "studies/own/present", "front_page"}
PAIR = {f"studies/pair/{job}" for job in ("distance_a", "distance_b", "numbers", "present")}
CLOCK_FITS = {
    f"fits/{fit}/gaussian" for fit in ("clocks/narrow", "clocks/lcdm", "desi_dr2+clocks/lcdm")
}
FITS = CLOCK_FITS | {"fits/custom/lcdm/gaussian", "fits/desi_dr2/lcdm/gaussian"}
DATA = {"data/clocks", "data/custom", "data/desi_dr2"}
STUDIES = ONE | OWN | PAIR
CALIBRATED = """
import sys
import numpy as np
sys.path.insert(0, "lib")

def predict(table, universe):
    from calibration import FILE
    return universe.hubble_rate(table["z"].values) * np.loadtxt(FILE)
"""


def test_a_second_run_writes_nothing_and_repeats_the_verdicts(completed_project):
    def get_mtimes():
        return {
            path: path.stat().st_mtime_ns for path in completed_project.list_files("results/**/*")
        }

    before = get_mtimes()
    output = completed_project.run()
    assert get_mtimes() == before
    assert completed_project.read_results("pair")["verdict"] in " ".join(output.split())


def test_a_prior_reruns_its_fit_and_moves_its_numbers(completed_project):
    completed_project.configure(models={"narrow": {"priors": {"Omega_m": [0.4, 0.6]}}})
    assert completed_project.list_pending_jobs() == {"fits/clocks/narrow/gaussian"} | ONE
    assert completed_project.read_results("one")["parameters"]["Omega_m"]["mean"] < 0.4
    completed_project.run("one")
    assert completed_project.read_results("one")["parameters"]["Omega_m"]["mean"] > 0.4


def test_a_data_file_reruns_what_reads_it(completed_project):
    append_text(completed_project.directory / "clocks.csv", "2.2,220,5\n")
    assert completed_project.list_pending_jobs() == {"data/clocks"} | CLOCK_FITS | ONE | PAIR


def test_a_users_function_reruns_what_calls_it(completed_project):
    path = completed_project.directory / "rates.py"
    path.write_text(path.read_text().replace("return", "return 1.1 *"))
    assert (
        completed_project.list_pending_jobs() == {"data/custom", "fits/custom/lcdm/gaussian"} | OWN
    )


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("theory/cosmology.py", {"emulators/recombination"} | DATA | FITS | STUDIES),
        ("sampling/mcmc.py", FITS | STUDIES),
        ("statistics/metric.py", STUDIES),
        ("reporting/plots/style.py", PAGES),
    ],
)
def test_the_packages_code_reruns_its_stage_and_the_later_ones(completed_project, module, expected):
    append_text(completed_project.launch_directory / PACKAGE / module, "\nCHANGED = True\n")
    assert completed_project.list_pending_jobs() == expected


def test_a_new_study_reuses_the_chains(completed_project):
    completed_project.configure(studies={"new": {"kind": "fit", "data": "desi_dr2"}})
    assert completed_project.list_pending_jobs() == {
        "studies/new/numbers",
        "studies/new/present",
        "front_page",
    }


def test_what_cannot_change_a_number_reruns_nothing(completed_project, tmp_path):
    (completed_project.directory / "clocks.csv").touch()
    append_text(
        completed_project.launch_directory / PACKAGE / "sampling" / "mcmc.py", "# A comment.\n"
    )
    completed_project.configure(mirror=str(tmp_path), class_cache="elsewhere")
    assert completed_project.list_pending_jobs() == set()


def test_a_failed_fit_keeps_the_stored_one_and_stays_pending(completed_project, tmp_path):
    completed_project.configure(seed=2)
    (tmp_path / "emcee.py").write_text("raise MemoryError")
    completed_project.env["PYTHONPATH"] = tmp_path
    stored = {path: path.read_bytes() for path in completed_project.list_files("results/fits/**/*")}
    assert (
        "The traceback is in results/logs/fits/clocks/narrow"
        in completed_project.run_expecting_error("one")
    )
    assert {
        path: path.read_bytes() for path in completed_project.list_files("results/fits/**/*")
    } == stored
    assert completed_project.list_pending_jobs("one") >= {
        "fits/clocks/narrow/gaussian",
        "studies/one/numbers",
    }


@pytest.mark.slow
def test_the_numbers_do_not_depend_on_the_cores(new_project, baseline_project):
    new_project.run("results/numbers/pair/result.npz", cores=1)
    outputs = new_project.list_files("results/fits/**/chain.txt") + new_project.list_files(
        "results/numbers/**/*.npz"
    )
    assert len(outputs) == 6
    for path in outputs:
        assert (
            path.read_bytes()
            == (baseline_project.directory / path.relative_to(new_project.directory)).read_bytes()
        )


@pytest.mark.slow
def test_what_a_function_reads_when_called_is_watched(completed_project):
    directory = completed_project.directory
    (directory / "lib").mkdir()
    (directory / "lib" / "calibration.py").write_text("FILE = 'factor' + '.txt'\n")
    (directory / "factor.txt").write_text("1.0")
    (directory / "rates.py").write_text(CALIBRATED)
    completed_project.run("own")
    assert "Everything is up to date" in completed_project.run("own")
    before = completed_project.read_results("own")

    (directory / "factor.txt").write_text("1.1")
    completed_project.run("one")
    assert get_page_status(completed_project, before["verdict"]) == (False, 1)
    completed_project.run("own")
    ratio = (
        completed_project.read_results("own")["parameters"]["h"]["best"]
        / before["parameters"]["h"]["best"]
    )
    assert ratio == pytest.approx(1 / 1.1, abs=0.002)
    assert completed_project.list_pending_jobs("own") == set()


@pytest.mark.slow
def test_the_front_page_marks_stale_studies_after_a_failure_or_a_kill(completed_project):
    one, own = (completed_project.read_results(name)["verdict"] for name in ("one", "own"))
    table = completed_project.directory / "clocks.csv"
    valid_text = table.read_text()
    append_text(table, "2.2,fast,5\n")
    completed_project.run_expecting_error()
    assert (get_page_status(completed_project, one), get_page_status(completed_project, own)) == (
        (False, 2),
        (True, 2),
    )

    table.write_text(valid_text)
    completed_project.configure(sed=1)
    completed_project.run_expecting_error()
    assert (
        get_page_status(completed_project, one)
        == get_page_status(completed_project, own)
        == (False, 0)
    )
    assert 'href="studies/one/summary.json"' in read_front_page(completed_project)

    config = completed_project.directory / "config.yaml"
    config.write_text(config.read_text().replace("sed: 1", ""))
    completed_project.run()
    assert get_page_status(completed_project, one) == (True, 0)

    append_text(table, "2.2,220,5\n")
    (completed_project.directory / "results/logs/fits/clocks/narrow/gaussian.log").unlink()
    kill_when_file_exists(completed_project, "results/logs/fits/clocks/narrow/*.log", "one")
    assert get_page_status(completed_project, one) == (False, 2)
    completed_project.run("own")
    assert completed_project.list_files("results/fits/clocks/narrow/*/chain.txt")
    assert "fits/clocks/narrow/gaussian" in completed_project.list_pending_jobs("one")


def read_front_page(project):
    return html.unescape((project.directory / "results" / "index.html").read_text())


def get_page_status(project, verdict):
    """Return whether the front page gives a verdict, and how many studies it calls out of date."""
    return verdict in read_front_page(project), read_front_page(project).count("Out of date")
