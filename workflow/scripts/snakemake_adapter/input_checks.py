"""
Check users' files before the first job.

The checks import users' code, which may change the working directory, the environment or anything
else in its process. They therefore run in a process of their own, and never in Snakemake's.
"""

import pickle
import signal
import subprocess
import sys
from collections.abc import Iterable

from cosmotension.exceptions import CosmotensionError
from cosmotension.pipeline.manifests import Task
from cosmotension.pipeline.plan import Plan
from cosmotension.storage.hashing import set_state_directory
from snakemake_adapter import STATE_DIRECTORY, build_python_command
from snakemake_adapter.logs import exit_on_user_error


def check_user_inputs(plan: Plan, tasks: Iterable[Task[object]]) -> None:
    """Exit with an error if one of `tasks` has an invalid file, or keys that its data refute."""
    names = [task.name for task in tasks]

    def list_names(prefix: str) -> list[str]:
        return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]

    parts = list(filter(plan.is_user_defined, list_names("data/")))
    sampled = [fit for fit in list_names("fits/") if not plan.fits.planned[fit].chain]
    fits = list(filter(plan.needs_preflight, sampled))
    scheduled = {name.partition("/")[0] for name in list_names("numbers/")}
    studies = [name for name, study in plan.studies.items() if name in scheduled and study.checks]
    if not (parts or fits or studies):
        return
    command = build_python_command("input_checks")
    status = subprocess.run(command, input=pickle.dumps((plan, parts, fits, studies))).returncode
    if status < 0:
        raise CosmotensionError(
            f"the check of your data files and functions crashed ({signal.strsignal(-status)})."
        )
    if status:
        sys.exit(status)  # it has printed the error


def main() -> None:
    """Run the checks on the arguments that `check_user_inputs` pickled to the standard input."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback: the parent reports Ctrl-C

    from cosmotension.pipeline.preflight import run_preflight_checks

    set_state_directory(STATE_DIRECTORY)
    with exit_on_user_error():
        run_preflight_checks(*pickle.load(sys.stdin.buffer))
