"""A job's manifest covers every file that its functions used, and detects edits during the job."""

import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from cosmotension.pipeline.jobs.verification import InputVerifier, StaleInputError
from cosmotension.pipeline.manifests import ResultStore, Task
from cosmotension.storage.hashing import hash_user_files
from cosmotension.user_code.file_access import recorder
from cosmotension.user_code.loading import UserFunction, list_source_files

RESULTS = Path("results")
FILES = {
    "lib/external.py": "from pathlib import Path\nVALUE = Path('table' + '_1.txt').read_text()\n",
    "table_1.txt": "1\n",
    "tables/a.txt": "1\n",
    "../outside_1.txt": "1\n",
    "own/sibling.py": "VALUE = 1\n",
}
FROM_LIB = "sys.path.insert(0, 'lib'); import external"
READ_TABLE = "np.loadtxt(f'table_{1}.txt')"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "path_importer_cache", {})
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    yield
    sys.modules.pop("external", None)


def write_function(body):
    imports = "import contextlib, glob, importlib, os, subprocess, sys, tempfile\n"
    imports += "from pathlib import Path\nimport numpy as np\n"
    Path("own/f.py").write_text(f"{imports}def f():\n    {body}\n")
    return "own/f.py:f"


def create_task(reference, name="first", inputs=()):
    return Task(
        name,
        settings=None,
        digest="planned",
        inputs=dict.fromkeys(inputs, "planned"),
        outputs=(f"{name}.txt",),
        checksums=hash_user_files(list_source_files(reference), ""),
    )


def run_job(reference, task=None, between_calls=lambda function: None):
    """Call the function twice, as a job does many times."""
    task, function = task or create_task(reference), UserFunction(reference)
    time.sleep(0.03)  # a file written within a clock tick of a call counts as that call's output
    with recorder.record_usage() as usage:
        verifier = InputVerifier(task, RESULTS, usage)
        function()
        between_calls(function)
        function()
        RESULTS.mkdir(exist_ok=True)
        (RESULTS / task.outputs[0]).write_text("numbers")
        verifier.write_manifest()
    sys.modules.pop("external", None)


def find_stale_reason(name="first"):
    return ResultStore(RESULTS).find_stale_reason(name, "planned")


def edit_file(name):
    with Path(name).open("a") as file:
        file.write("2\n")


@pytest.mark.parametrize(
    ("body", "edited"),
    [
        (FROM_LIB, "lib/external.py"),
        (FROM_LIB, "table_1.txt"),
        ("importlib.import_module('sib' + 'ling')", "own/sibling.py"),
        (READ_TABLE, "table_1.txt"),
        ("open(f'../outside_{1}.txt').close()", "../outside_1.txt"),
        ("glob.glob('tables/*.txt')", "tables/b.txt"),
        ("with contextlib.suppress(OSError): open(f'table_{2}.txt').close()", "table_2.txt"),
        ("os.path.exists(f'table_{2}.txt')", "table_2.txt"),
        ("(lambda path: None)(Path('tables') / 'a.txt')", "tables/a.txt"),  # as a compiled reader
        ("subprocess.check_output(['cat', f'table_{1}.txt'])", "table_1.txt"),
        ("np.memmap(f'table_{1}.txt')", "table_1.txt"),
        ("return 'table_1.txt'", "table_1.txt"),  # named for compiled code
        ("return 'optional.dat'", "optional.dat"),
        (
            "os.chdir(Path(__file__).parents[1] / 'tables'); np.loadtxt('a' + '.txt')",
            "tables/a.txt",
        ),
    ],
)
def test_an_edit_to_a_used_file_makes_the_result_stale_and_no_other_edit_does(body, edited):
    run_job(write_function(body))
    edit_file("unrelated.txt")
    assert find_stale_reason() is None
    edit_file(edited)
    assert find_stale_reason().endswith("has changed")


def test_a_deleted_file_makes_the_result_stale():
    run_job(write_function(READ_TABLE))
    Path("table_1.txt").unlink()
    assert find_stale_reason() == "table_1.txt is missing"


@pytest.mark.parametrize(
    "body",
    [
        "open('calls.log', 'a').write('called')",
        "os.system('date +%N >> ' + 'calls.log')",
        "os.system('date +%N > out' + '.dat'); np.loadtxt('out' + '.dat')",
        "with tempfile.TemporaryDirectory() as d: os.system(f'date > {d}/a'); open(f'{d}/a')",
    ],
)
def test_a_functions_own_output_neither_fails_a_job_nor_makes_it_stale(body):
    reference = write_function(f"{READ_TABLE}\n    {body}")
    UserFunction(reference)()  # as the check before a run does
    run_job(reference)
    run_job(reference, create_task(reference, "second", ["first"]))
    assert find_stale_reason("second") is None
    edit_file("table_1.txt")
    assert find_stale_reason("second") == "table_1.txt has changed"


def test_a_file_that_a_function_wrote_once_is_watched_where_it_is_read():
    create = "os.path.exists('cache.txt') or np.savetxt('cache.txt', [1])"
    reference = write_function(f"{create}; np.loadtxt('cache.txt')")
    run_job(reference)
    run_job(reference, create_task(reference, "second", ["first"]))
    assert find_stale_reason("second") is None
    edit_file("cache.txt")
    assert find_stale_reason("second") == "cache.txt has changed"


def test_the_jobs_temporary_script_is_not_an_input(monkeypatch):
    monkeypatch.setattr("cosmotension.storage.hashing._state_directory", Path(".state"))
    (script := Path(".state/scripts/tmp.py")).parent.mkdir(parents=True)
    script.touch()
    run_job(write_function("open('.state/scripts/' + 'tmp.py').close()"))
    script.unlink()
    assert find_stale_reason() is None


def test_a_copied_project_watches_its_own_files(tmp_path, monkeypatch):
    run_job(write_function(FROM_LIB))
    monkeypatch.chdir(shutil.copytree(".", tmp_path / "copy"))
    assert find_stale_reason() is None
    edit_file("lib/external.py")
    assert find_stale_reason() == "lib/external.py has changed"


def test_a_job_refuses_a_file_that_was_edited_after_planning():
    reference = write_function(READ_TABLE)
    task = create_task(reference)
    edit_file("own/f.py")
    with pytest.raises(StaleInputError, match=r"own/f\.py changed during the run"):
        run_job(reference, task)


@pytest.mark.parametrize("edited", ["own/f.py", "table_1.txt"])
def test_a_job_fails_on_an_edit_that_is_undone_before_it_ends(edited):
    def edit_and_undo(function):
        content, status = Path(edited).read_text(), Path(edited).stat()
        edit_file(edited)
        function()
        Path(edited).write_text(content)
        os.utime(edited, ns=(status.st_atime_ns, status.st_mtime_ns))

    with pytest.raises(StaleInputError, match=f"{edited} changed during the run"):
        run_job(write_function(READ_TABLE), between_calls=edit_and_undo)
    assert ResultStore(RESULTS).read_manifest("first") is None


def test_an_edit_to_a_file_of_compiled_code_during_a_job_leaves_the_result_stale():
    run_job(
        write_function("return 'table_1.txt'"), between_calls=lambda _: edit_file("table_1.txt")
    )
    assert find_stale_reason() == "table_1.txt has changed"
    Path("table_1.txt").write_text(FILES["table_1.txt"])
    assert find_stale_reason() == "table_1.txt has changed"


@pytest.mark.parametrize("edited", ["table_1.txt", "results/first.txt", "results/reads/first.json"])
def test_a_job_refuses_a_stale_input(edited):
    reference = write_function(READ_TABLE)
    run_job(reference)
    edit_file(edited)
    with pytest.raises(StaleInputError, match=f"results/first is out of date: {edited}"):
        run_job(reference, create_task(reference, "second", ["first"]))


def test_a_result_is_stale_once_its_input_is_remade_with_other_content():
    reference = write_function(READ_TABLE)
    run_job(reference)
    run_job(reference, create_task(reference, "second", ["first"]))
    run_job(reference)
    assert find_stale_reason("second") is None
    run_job(reference, Task("first", "planned", None, outputs=("other.txt",)))
    assert find_stale_reason("second") == "results/first was remade with other content"
