# What precedes the jobs, and follows a dry run. A workflow that imports this one has no `Run`.
import atexit

from cosmotension.pipeline.settings import EmulatorSettings, FitSettings
from cosmotension.planning.emulators import VALIDATION_RUN_COUNTS
from snakemake_adapter.input_checks import check_user_inputs
from snakemake_adapter.run import maintain_module_front_page

if current_run:
    with exit_on_config_error():
        current_run.set_plan(study_digests, list(plan.targets), trigger)
if facade.is_module and facade.is_main_process and not facade.is_dry_run:
    maintain_module_front_page(results_directory, study_digests)


def prepare_run() -> None:
    if current_run:
        with exit_on_config_error():
            current_run.start_job_server()
            if not facade.uses_conda:  # under conda, users' files are checked by their jobs
                check_user_inputs(plan, current_run.list_scheduled_tasks())
            current_run.back_up_results()


def estimate_solver_runs(settings, solver: str) -> int:
    if isinstance(settings, EmulatorSettings) and settings.emulator.solver == solver:
        return settings.emulator.estimate_training_runs()
    if isinstance(settings, FitSettings) and settings.fit.solver == solver:
        return VALIDATION_RUN_COUNTS[solver] if uses_emulator(settings.fit) else 0
    return 0


def print_dry_run_summary() -> None:
    """Print why stored results are out of date, leaving out those that only follow from others."""
    reasons = trigger.list_stale_tasks()
    for name, reason in reasons.items():
        has_current_inputs = reasons.keys().isdisjoint(tasks.get_task(name).inputs)
        if has_current_inputs and trigger.store.read_manifest(name):
            print(f"Out of date: results/{name} ({reason})")
    stale = [tasks.get_task(name).settings for name in reasons]
    for solver in SOLVERS:
        if total := sum(estimate_solver_runs(settings, solver) for settings in stale):
            print(f"{solver.upper()} will compute about {total} spectra, less any that are cached.")


if facade.is_dry_run and not facade.is_module:
    atexit.register(print_dry_run_summary)  # Snakemake calls no handler in a dry run
