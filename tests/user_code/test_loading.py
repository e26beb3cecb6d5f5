"""A user's function may span several files, and an edit to any of them counts."""

from pathlib import Path

import pytest

from cosmotension import Model
from cosmotension.exceptions import InputError
from cosmotension.planning.models import ModelRegistry
from cosmotension.user_code.loading import UserFunction, list_source_files

MAIN = f'''"""{"A docstring longer than a file's name may be. " * 9}"""
from numpy import *
from helpers import scale
import shapes.cubic

def density(z):
    return scale * shapes.cubic.compute_cube(z)
'''
HELPERS = """from pathlib import Path
scale = float(Path(__file__).with_name("scale.txt").read_text())
"""


def write_function(directory, scale):
    (directory / "shapes").mkdir(parents=True)
    (directory / "own.py").write_text(MAIN)
    (directory / "helpers.py").write_text(HELPERS)
    (directory / "scale.txt").write_text(str(scale))
    (directory / "shapes" / "cubic.py").write_text("def compute_cube(z):\n    return z**3\n")
    (directory / "unused.py").touch()
    return f"{directory}/own.py:density"


def test_each_function_imports_the_modules_of_its_own_directory(tmp_path):
    first, second = (UserFunction(write_function(tmp_path / f"{n}", n)) for n in (2, 5))
    assert (first(2), second(2)) == (16, 40)


@pytest.mark.parametrize("name", ["own.py", "helpers.py", "shapes/cubic.py"])
def test_an_edit_to_what_a_function_imports_changes_its_model(tmp_path, name):
    entries = {"own": {"dark_energy": write_function(tmp_path, 2)}}
    initial_settings = ModelRegistry(entries, []).specs["own"]
    (tmp_path / "unused.py").write_text("x = 1")
    assert ModelRegistry(entries, []).specs["own"] == initial_settings
    (tmp_path / name).write_text((tmp_path / name).read_text() + "\n")
    assert ModelRegistry(entries, []).specs["own"] != initial_settings


def test_a_syntax_error_is_left_for_the_call_to_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text("def density(z:\n")
    assert list_source_files("own.py:density") == [Path("own.py")]
    with pytest.raises(InputError, match="SyntaxError"):
        UserFunction("own.py:density")(1)


@pytest.mark.parametrize("source", ["sys.exit(0)\n", "def density(z): sys.exit(0)\n"])
def test_sys_exit_is_reported_with_its_line(tmp_path, source):
    (tmp_path / "own.py").write_text(f"import sys\n{source}")
    with pytest.raises(InputError, match=r"own\.py, line 2: it calls sys\.exit\(0\)"):
        UserFunction(f"{tmp_path}/own.py:density")(1)


def test_a_change_of_directory_applies_only_to_the_function(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("other").mkdir()
    Path("own.py").write_text("import os\nos.chdir('other')\ndef get(): return os.getcwd()\n")
    function = UserFunction("own.py:get")
    assert [function(), function()] == [str(tmp_path / "other")] * 2
    assert Path.cwd() == tmp_path


def test_unresolvable_annotations_are_not_evaluated(tmp_path):
    def density(z: Redshifts, n: float):  # noqa: F821
        return (1 + z) ** n

    (tmp_path / "own.py").write_text("def density(z: Redshifts, n: float): return (1 + z) ** n")
    for function in (density, UserFunction(f"{tmp_path}/own.py:density")):
        assert Model("own", {"n": (-1, 1)}, dark_energy=function).free_parameters == ("n",)
