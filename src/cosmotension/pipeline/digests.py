"""Digests of the package's code, which enter each task's digest."""

import re
import sys
from functools import cache

from cosmotension.paths import WORKFLOW_ROOT
from cosmotension.pipeline.code_files import (
    CodeStage,
    get_source_file,
    list_code_files,
    list_libraries,
)
from cosmotension.storage.hashing import compute_digest
from cosmotension.versions import describe_installation

_DISTRIBUTION_BY_MODULE = {"arviz_stats": "arviz-stats"}
_NON_NUMERICAL_LIBRARIES = {
    "pooch",
    "pydantic",
    "pydantic_core",
    "threadpoolctl",
    "yaml",
}


@cache
def compute_code_digest(stage: CodeStage) -> str:
    """Hash the code of `stage`, and the versions of Python and of the libraries that it imports."""
    libraries = list_libraries(stage) - _NON_NUMERICAL_LIBRARIES
    versions = {name: _describe_library(name) for name in libraries}
    digests = [get_source_file(path).digest for path in list_code_files(stage)]
    return compute_digest([sorted(digests), versions, sys.version_info[:2]])


@cache
def get_code_checksums(stage: CodeStage) -> dict[str, str]:
    """Return the checksum of each of the stage's source files, for its jobs to verify."""
    return {str(path): get_source_file(path).checksum for path in list_code_files(stage)}


@cache
def _describe_library(module: str) -> list[str]:
    """Return the version of `module` that is installed, and that which conda would install."""
    name = _DISTRIBUTION_BY_MODULE.get(module, module)
    pins = (WORKFLOW_ROOT / "envs" / "cosmotension.yaml").read_text(encoding="utf-8")
    return [*describe_installation(name), *re.findall(rf"- {name}==(\S+)", pins)]
