import os
import shutil
import subprocess
import sys

import pytest

from workflow.fixtures import baseline_project, class_cache, completed_project, new_project  # noqa: F401
from workflow.harness import ROOT


@pytest.fixture(scope="session")
def require_programs():
    """Skip a test that this machine cannot run, or fail where nothing may skip."""

    def check_programs(*programs, root=False):
        missing = [name for name in programs if not shutil.which(name)]
        missing += ["root"] if root and os.geteuid() != 0 else []
        if missing:
            abort_test = pytest.fail if os.environ.get("COSMOTENSION_REQUIRE_DATA") else pytest.skip
            abort_test(f"needs {', '.join(missing)}")

    return check_programs


@pytest.fixture(scope="session")
def install_packages():
    """Install into a virtual environment, made if need be, with the lock's versions."""

    def install_into(venv, *requirements):
        if not venv.exists():
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        options = ["--quiet", "--no-compile", "--constraint", ROOT / "requirements.lock"]
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        subprocess.run([venv / "bin/pip", "install", *options, *requirements], check=True, env=env)
        return venv / "bin"

    return install_into
