"""
All access to Snakemake's `Workflow` object, which has no public interface for what a run needs.

tests/workflow/test_snakemake_contract.py checks each method against the installed Snakemake.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

_DEFAULT_MAX_JOBS_PER_SECOND = 100  # Snakemake's default, which no run reaches


@dataclass(frozen=True)
class WorkflowFacade:
    workflow: Any

    @property
    def is_main_process(self) -> bool:
        """False inside a cluster job."""
        return bool(self.workflow.is_main_process)

    @property
    def is_module(self) -> bool:
        return not self.workflow.modifier.is_main_snakefile()

    @property
    def is_dry_run(self) -> bool:
        return bool(self.workflow.output_settings.dryrun)

    @property
    def runs_jobs(self) -> bool:
        """False in a dry run, in a cluster job, and in a workflow that imports this as a module."""
        limits = self.workflow.resource_settings
        is_main = self.is_main_process and not self.is_module
        return bool(is_main and (limits.cores or limits.nodes) and not self.is_dry_run)

    @property
    def uses_conda(self) -> bool:
        return bool(self.workflow.deployment_settings.deployment_method)

    @property
    def is_local(self) -> bool:
        return bool(self.workflow.local_exec)

    @property
    def output_settings(self) -> Any:
        return self.workflow.output_settings

    @property
    def config_files(self) -> list[Path]:
        return list(map(Path, self.workflow.configfiles))

    def apply_prefix(self, directory: Path) -> Path:
        """Return `directory` under the prefix of the module, if this is one."""
        return Path(self.workflow.modifier.path_modifier.replace_prefix(f"{directory}/"))

    def has_rule(self, name: str) -> bool:
        """Return whether this workflow, under any renaming of a module, has a rule `name`."""
        return bool(self.workflow.is_rule(self.workflow.modifier.modify_rulename(name)))

    def list_targets(self) -> list[str]:
        return sorted(self.workflow.dag_settings.targets)

    def list_scheduled_outputs(self) -> list[list[str]]:
        """Return the outputs of each job that is about to run."""
        return [list(job.output) for job in self.workflow.dag.needrun_jobs()]

    def disable_lock(self) -> None:
        """Act as `--nolock` does."""
        self.workflow.execution_settings.lock = False

    def remove_default_rate_limit(self) -> None:
        """
        Under a limit on the rate of jobs, each finished job makes the scheduler wake once more
        every second. By the end of a long run that takes a fifth of a core.
        """
        scheduling = self.workflow.scheduling_settings
        limit = scheduling.max_jobs_per_timespan
        if limit and limit.max_jobs >= _DEFAULT_MAX_JOBS_PER_SECOND * limit.timespan:
            scheduling.max_jobs_per_timespan = None
