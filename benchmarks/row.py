"""The definition of a benchmark row, and its measurement."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean


class MissingRequirementError(Exception):
    """A peer's package or path is not available, so its row is skipped."""


@dataclass(frozen=True)
class Cost:
    """CPU seconds, children included, and a `detail` for the table, such as a step count."""

    seconds: float
    detail: str = ""


@dataclass(frozen=True)
class Row:
    """One comparison: the descriptions `work` and `peer` of its sides, and their measurement.

    target: The minimum ratio of the peer's CPU time to cosmotension's.
    measure_work, measure_peer: Each runs its side once. A peer's timed part comes after its setup.
    repeat_count: The default number of runs of each side.
    """

    name: str
    work: str
    peer: str
    target: float
    measure_work: Callable[[], Cost]
    measure_peer: Callable[[], Cost]
    repeat_count: int = 5


@dataclass(frozen=True)
class Result:
    """The costs of each side of `row`, in the order of the runs."""

    row: Row
    work_costs: list[Cost]
    peer_costs: list[Cost]

    @property
    def work_seconds(self) -> float:
        return fmean(cost.seconds for cost in self.work_costs)

    @property
    def peer_seconds(self) -> float:
        return fmean(cost.seconds for cost in self.peer_costs)

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.work_seconds


def measure_row(row: Row, repeat_count: int | None = None) -> Result:
    """Measure the two sides alternately, so that a drift in the machine's speed affects both."""
    result = Result(row, [], [])
    for _ in range(repeat_count or row.repeat_count):
        result.peer_costs.append(row.measure_peer())
        result.work_costs.append(row.measure_work())
    return result


def require_path(variable: str) -> Path:
    """Return the existing path that the environment variable `variable` names."""
    if not os.environ.get(variable):
        raise MissingRequirementError(f"{variable} is not set")
    return Path(os.environ[variable]).expanduser().resolve(strict=True)


def require_module(name: str) -> None:
    if not find_spec(name):
        raise MissingRequirementError(f"{name} is not installed")
