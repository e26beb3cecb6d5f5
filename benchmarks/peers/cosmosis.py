"""KiDS-Legacy's pipeline in the CosmoSIS standard library."""

import os
import shutil
from functools import partial
from pathlib import Path

from benchmarks.metropolis import extrapolate_chain, get_fit
from benchmarks.processes import measure_command
from benchmarks.row import Cost, MissingRequirementError, require_path

_TIMED_EVALUATIONS = 4


def measure_cosmosis_chain(effective_samples: int) -> Cost:
    library = require_path("COSMOTENSION_COSMOSIS")
    if not shutil.which("cosmosis"):
        raise MissingRequirementError("the command `cosmosis` is not on PATH")
    fit = get_fit("kids_legacy", "lcdm")
    return extrapolate_chain(fit, effective_samples, partial(_measure_step, library))


def _measure_step(library: Path) -> float:
    """Return the CPU seconds of one evaluation, from two runs whose start-up costs cancel."""
    short, long = (_measure_run(library, count) for count in (1, 1 + _TIMED_EVALUATIONS))
    return (long - short) / _TIMED_EVALUATIONS


def _measure_run(library: Path, evaluation_count: int) -> float:
    options = ["runtime.sampler=apriori", f"apriori.nsample={evaluation_count}"]
    options += [f"runtime.root={library}", "output.format=none"]
    command = ["env", "-C", library, "cosmosis", "examples/KiDS-Legacy.ini", "-p", *options]
    return measure_command(command, os.environ).seconds
