"""The root of the workflow's config, and the merge of the user's with the shipped one."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from cosmotension.config.base import ConfigModel, Expected, Omittable, parse_config
from cosmotension.config.chains import ChainConfig
from cosmotension.config.errors import YAML_SPELLINGS
from cosmotension.config.fields import EntryName, FilePath, Integer, NameList
from cosmotension.config.models import ModelConfig
from cosmotension.config.sampling import SamplingConfig
from cosmotension.config.solvers import DEFAULT_SOLVER, SolverName
from cosmotension.exceptions import InputError

_SECTIONS = ("datasets", "models", "chains", "studies", "targets")
_EXPONENTIAL_NOTATION = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")

_StepCount = Annotated[Integer, Field(ge=100, le=10_000_000), Expected("100 to 10000000")]
# The registries of probes and of studies validate these keys, which depend on the entry's kind.
_DatasetEntry = Annotated[
    dict[str, Any], Expected("a data set's keys, as {base: desi_dr2, select: z < 1}")
]
_StudyEntry = Annotated[dict[str, Any], Expected("a study's keys, as {kind: fit, data: desi_dr2}")]


class MontePythonConfig(ConfigModel):
    """The `path` of a MontePython checkout, and the most steps that it may take for one fit."""

    path: FilePath
    max_steps: _StepCount = 500_000


class WorkflowConfig(SamplingConfig):
    """The config of cosmotension. config/README.md documents each key."""

    solver: SolverName = DEFAULT_SOLVER
    mirror: Omittable[FilePath] = None
    class_cache: Omittable[FilePath] = None
    sampler: Literal["emcee", "montepython"] = "emcee"
    montepython: Omittable[MontePythonConfig] = None
    datasets: dict[EntryName, _DatasetEntry] = Field(default_factory=dict)
    models: dict[EntryName, ModelConfig] = Field(default_factory=dict)
    chains: dict[EntryName, ChainConfig] = Field(default_factory=dict)
    studies: dict[EntryName, _StudyEntry] = Field(default_factory=dict)
    targets: dict[EntryName, NameList] = Field(default_factory=dict)


def parse_workflow_config(content: Mapping[str, Any]) -> WorkflowConfig:
    """Validate the `content` of a YAML config. A top-level key that is null counts as absent."""
    _require_text_keys(content, "config")
    entry = {
        key: _restore_yaml_types(value)
        for key, value in content.items()
        if value is not None or key not in WorkflowConfig.model_fields
    }
    return parse_config(WorkflowConfig, entry, "config")


def merge_config(shipped: WorkflowConfig, user: WorkflowConfig) -> WorkflowConfig:
    """Apply the keys of `user` to `shipped`. In a section, an entry replaces its namesake whole."""
    overrides = {
        key: {**getattr(shipped, key), **value} if key in _SECTIONS else value
        for key, value in user.to_entry().items()
    }
    return shipped.model_copy(update=overrides)


def _require_text_keys(value: Any, where: str) -> None:
    """Refuse a key in `value` that YAML has read as a boolean or null, as its spelling is lost."""
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, Mapping):
        return
    for key, item in value.items():
        if key is None or isinstance(key, bool):
            *spellings, last_spelling = YAML_SPELLINGS[key]
            raise InputError(
                f"{where}: YAML reads an unquoted key {', '.join(spellings)} or {last_spelling} as "
                f'{key}, and not as a name. Put it in quotes, as in "{spellings[0]}".'
            )
        _require_text_keys(item, f"{where}.{key}")


def _restore_yaml_types(value: Any) -> Any:
    """Correct what YAML 1.1 misreads in `value`: 1e-3 as text, and the key 2024 as a number."""
    if isinstance(value, Mapping):
        return {str(key): _restore_yaml_types(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_restore_yaml_types(item) for item in value]
    is_number = isinstance(value, str) and _EXPONENTIAL_NOTATION.fullmatch(value)
    return float(value) if is_number else value
