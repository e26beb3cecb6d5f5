"""A failure is a line or two, and leaves no file that looks complete."""

import os
import re
import resource
import signal
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from workflow.harness import PACKAGE, Project, append_text

pytestmark = pytest.mark.integration

FIT = {"kind": "fit", "data": "desi_dr2"}
FAILS_IN_A_FIT = """
import traceback
def predict(table, universe):
    if any(frame.filename.endswith("run_fit.py") for frame in traceback.extract_stack()):
        raise ValueError("no")
    return universe.hubble_rate(table["z"].values)
"""
BROKEN_CLASS = """
import os, signal
class CosmoError(Exception): pass
class Class:
    def set(self, inputs): pass
    def struct_cleanup(self): pass
    def compute(self, modules): {}
"""


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"sed": 1}, "unknown key 'sed'. Did you mean 'seed'?"),
        ({"studies": {"run_fit": FIT}}, "config.studies.run_fit: a rule"),
        ({"studies": {"present_one": FIT}}, "config.studies.present_one: a rule"),
        ({"studies": {"Pair": FIT}}, "config.studies.Pair and config.studies.pair"),
        ({"targets": {"one": ["pair"]}}, "config.studies.one and config.targets.one"),
    ],
)
def test_an_invalid_config_is_refused_before_any_output(new_project, changes, expected):
    new_project.configure(**changes)
    assert expected in new_project.run_expecting_error()
    assert not (new_project.directory / "results").exists()


def test_a_yaml_syntax_error_names_its_line(new_project):
    (new_project.launch_directory / "config" / "config.yaml").write_text("seed: 1\nstudies: a: b\n")
    assert (
        "config/config.yaml, line 2"
        in Project(new_project.launch_directory, new_project.launch_directory).run_expecting_error()
    )


@pytest.mark.parametrize("shipped", [False, True])
def test_a_duplicate_key_names_both_lines(new_project, shipped):
    path = (
        new_project.launch_directory / "config" / "config.yaml"
        if shipped
        else new_project.directory / "config.yaml"
    )
    path.write_text("studies:\n  a: {kind: fit, data: bbn}\n  a: {kind: fit, data: sh0es}\n")
    assert f"{path}, line 3: 'a' is already a key on line 2" in new_project.run_expecting_error()


def test_ctrl_c_at_the_start_of_a_job_is_reported_as_an_interruption(new_project):
    # A background shell starts the tests with SIGINT ignored, which children inherit.
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with new_project.launch("one", preexec_fn=restore_sigint) as process:
        assert any("[1/" in line for line in process.stdout)
        os.killpg(process.pid, signal.SIGINT)
        output = process.stdout.read()
    assert process.returncode != 0
    assert output.partition("Error: ")[2].startswith("the run was interrupted"), output
    assert "memory" not in output


@pytest.mark.slow
def test_keep_going_prints_the_other_verdicts_and_then_the_error(new_project):
    (new_project.directory / "rates.py").write_text(FAILS_IN_A_FIT)
    output = new_project.run("one", "own", "--keep-going", succeeds=False)
    before, _, error = output.partition("\nError: ")
    assert new_project.read_results("one")["verdict"] in " ".join(before.split())
    assert "Not finished: own" in before
    assert error.startswith("rates.py, line 5") and len(error.splitlines()) == 2
    page = (new_project.directory / "results" / "index.html").read_text()
    assert 'id="study-one"' in page and "snakemake --cores 2 own" in page


def test_an_untested_major_version_of_snakemake_is_refused(new_project):
    code = "import snakemake, snakemake.cli; snakemake.__version__ = '10.0.0'; snakemake.cli.main()"
    new_project.command = [sys.executable, "-c", code]
    assert "needs snakemake>=9.27,<10, and this is 10.0.0" in new_project.run(succeeds=False)


def test_a_misspelled_target_gets_a_suggestion(new_project):
    assert "Did you mean 'paper'?" in new_project.run_expecting_error("papr")


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("clocks.csv", "2.2,fast,5\n", "clocks.csv"),
        ("rates.py", "1 / 0\n", "rates.py, line 3"),
        ("rates.py", "import sys; sys.exit(0)\n", "rates.py, line 3: it calls sys.exit(0)"),
        ("rates.py", "import os; os.abort()\n", "crashed (Aborted)"),
    ],
)
def test_a_users_bad_file_stops_the_run_before_any_job(new_project, file, text, expected):
    append_text(new_project.directory / file, text)
    assert expected in new_project.run_expecting_error()
    assert new_project.list_files("results/**/*") == []


@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        ("raise CosmoError('no convergence')", r"CLASS failed at .*h = .*no convergence"),
        (
            "os.kill(os.getpid(), signal.SIGSEGV)",
            r"CLASS failed at .*it crashed \(Segmentation fault\)",
        ),
        (
            "os.kill(os.getpid(), signal.SIGKILL)",
            r"The process that runs CLASS was ended: .*memory",
        ),
    ],
)
@pytest.mark.slow
def test_a_failed_class_run_names_its_cause_and_stores_nothing(
    new_project, tmp_path, failure, expected
):
    (tmp_path / "classy.py").write_text(BROKEN_CLASS.format(failure))
    new_project.env |= {
        "PYTHONPATH": tmp_path,
        "COSMOTENSION_CLASS_CACHE": new_project.directory / "class",
    }
    assert re.search(
        expected, new_project.run_expecting_error("results/emulators/recombination@class.npz")
    )
    assert new_project.list_files("**/*.npz") == []


@pytest.mark.slow
def test_a_failed_write_leaves_no_partial_fit(new_project):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100_000, 100_000))
    new_project.env["PYTHONDONTWRITEBYTECODE"] = 1
    message = new_project.run_expecting_error("one", preexec_fn=limit)
    assert "results/fits/clocks/narrow" in message and "File too large" in message
    assert new_project.list_files("results/fits/**/*") == []


@pytest.fixture
def corrupt_file_url(tmp_path):
    (tmp_path / "corrupt").write_text("not the published file")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}/corrupt"
        httpd.shutdown()


def test_a_corrupt_download_is_refused_and_deleted(new_project, corrupt_file_url):
    for catalog in (new_project.launch_directory / PACKAGE).rglob("public_files.csv"):
        catalog.write_text(re.sub(r"https?://.*", corrupt_file_url, catalog.read_text()))
    new_project.env |= {"COSMOTENSION_MIRROR": "", "no_proxy": "127.0.0.1"}
    message = new_project.run_expecting_error("results/data/union3")
    assert all(
        part in message for part in ("union3/", corrupt_file_url, "wrong checksum", "mirror")
    )
    assert new_project.list_files("resources/**/*") == []
