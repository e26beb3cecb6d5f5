# The plan that the config asks for, and its tasks.
import sys
from contextlib import contextmanager
from pathlib import Path

import yaml
from snakemake import __version__ as snakemake_version
from snakemake.utils import min_version

min_version("9.27")
# As in pyproject.toml, which does not constrain the Snakemake that starts a run under conda.
if int(snakemake_version.partition(".")[0]) >= 10:
    sys.exit(f"cosmotension needs snakemake>=9.27,<10, and this is {snakemake_version}.")
if sys.version_info < (3, 14):
    sys.exit("cosmotension needs a Snakemake that runs on Python 3.14 or newer.")

ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
sys.path.insert(0, str(ROOT / "workflow" / "scripts"))

# The adapter comes first, as it makes the package importable.
from snakemake_adapter import STATE_DIRECTORY
from snakemake_adapter.backup import RESULTS_DIRECTORY
from snakemake_adapter.config_files import refuse_duplicate_keys
from snakemake_adapter.logs import exit_on_user_error
from snakemake_adapter.rerun_trigger import RerunTrigger
from snakemake_adapter.run import Run
from snakemake_adapter.workflow_facade import WorkflowFacade

from cosmotension.pipeline.manifests import ResultStore
from cosmotension.pipeline.plan import Plan
from cosmotension.pipeline.tasks import TaskGraph
from cosmotension.storage.hashing import set_state_directory


@contextmanager
def exit_on_config_error():
    try:
        with exit_on_user_error():
            yield
    except yaml.MarkedYAMLError as error:
        sys.exit(f"Error: config/config.yaml, line {error.problem_mark.line+1}: {error.problem}.")


set_state_directory(STATE_DIRECTORY)
facade = WorkflowFacade(workflow)
with exit_on_config_error():
    current_run = Run(facade) if facade.runs_jobs else None
    for config_file in (ROOT / "config" / "config.yaml", *facade.config_files):
        refuse_duplicate_keys(config_file)
    plan = Plan({key: value for key, value in config.items() if key != "_run_settings"}, ROOT)
    tasks = TaskGraph(plan)
    study_digests = tasks.get_study_digests()
    results_directory = facade.apply_prefix(RESULTS_DIRECTORY)
    trigger = RerunTrigger(ResultStore(results_directory), is_active=facade.is_main_process)

# The fields of `RunSettings`. In `params`, a change to them would rerun the jobs.
config["_run_settings"] = {
    "results_path": str(results_directory),
    "solver_cache_path": plan.solver_cache_path,
    "mirror": plan.mirror,
    "parameter_names": plan.fits.parameter_names,
    "study_digests": study_digests,
}
