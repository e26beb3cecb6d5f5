# Which files each job reads and writes.
import re
from functools import cache

from cosmotension.config.solvers import SOLVERS
from cosmotension.probes.catalog import CATALOG
from cosmotension.probes.public_files import list_public_files
from cosmotension.pipeline.manifests import ResultStore, get_manifest_path
from cosmotension.planning.emulators import get_recombination_emulator_name
from cosmotension.planning.steps import RuleSpec, Step
from cosmotension.reporting.contents import write_caption_file
from snakemake_adapter.job_runner import PackedTask

SOLVER_WORKERS = 8
RULE_SPECS = {step.rule_spec.name: step.rule_spec for step in plan.steps.values()}


def build_pattern(names) -> str:
    """Return a regular expression that matches exactly `names`."""
    return "|".join(map(re.escape, names)) or "(?!)"


def build_fit_pattern(predicate) -> str:
    return build_pattern(name for name, fit in plan.fits.planned.items() if predicate(fit))


def get_step(rule_name: str, wildcards) -> Step:
    return plan.steps[RULE_SPECS[rule_name].output.format(**wildcards)]


def build_wildcard_constraints(rule_spec: RuleSpec) -> dict[str, str]:
    """Constrain each wildcard to the values of the rule's steps, as rules share patterns."""
    values = [step.wildcards for step in plan.steps.values() if step.rule_spec == rule_spec]
    return {name: build_pattern(dict.fromkeys(row[name] for row in values)) for name in values[0]}


def get_manifest_output(name: str) -> str:
    return f"results/{get_manifest_path(name)}"


def create_task_getter(pattern: str):
    """Return a function from a job's wildcards to its task, whose name matches `pattern`."""
    return lambda wildcards: PackedTask.from_task(tasks.get_task(pattern.format(**wildcards)))


def create_input_getter(pattern: str):
    """Return an input function: the outputs of the task's inputs, and the rerun trigger."""

    def list_inputs(wildcards) -> list[str]:
        task = tasks.get_task(pattern.format(**wildcards))
        outputs = [output for name in task.inputs for output in tasks.get_task(name).outputs]
        files = [
            *(f"results/{output}" for output in outputs),
            *map(get_manifest_output, task.inputs),
        ]
        return [*files, trigger.request_task(task)]

    return list_inputs


def list_downloaded_inputs(wildcards) -> list[str]:
    specs = plan.fits.datasets.list_part_specs(wildcards.part)
    return sorted({f"resources/data/{name}" for spec in specs for name in spec.public_checksums})


def list_study_files(name: str) -> list[str]:
    return [f"results/studies/{name}/{file}" for file in tasks.get_contents(name).files]


def flag_for_report(name: str, file: str) -> str:
    """Return the path of `file` of the study `name`, flagged for `--report` if it has a caption."""
    path, captions = f"results/studies/{name}/{file}", tasks.get_contents(name).captions
    if file not in captions:
        return path
    stem, suffix = file.split(".")
    labels = {"name": stem.replace("_", " "), "format": suffix}
    source = write_caption(f"{plan.studies[name].result_kind}/{file}", captions[file])
    return report(path, caption=source, category=lambda _: verify_for_report(name), labels=labels)


@cache
def verify_for_report(name: str) -> str:
    """Return the study's category. Snakemake asks only as it writes a report, after any jobs."""
    store = ResultStore(results_directory)
    if reason := store.find_stale_reason(f"studies/{name}", study_digests[name]):
        sys.exit(f"Error: study '{name}' is out of date ({reason}). Run it before its report.")
    return name


@cache
def write_caption(name: str, text: str) -> str:
    with exit_on_config_error():
        return str(write_caption_file(text, Path(f".snakemake/captions/{name}.rst")))
