"""Runs of a Boltzmann solver, in parallel and through the cache."""

import logging
import os
import re
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError, TheoryError
from cosmotension.theory.boltzmann.cache import compute_cache_key, read_cache, write_cache
from cosmotension.theory.boltzmann.messages import SolverRequest, WorkerResponse
from cosmotension.theory.boltzmann.processes import WorkerSpec, acquire_worker, describe_build
from cosmotension.theory.boltzmann.protocol import decode_array

log = logging.getLogger(__name__)

type Outputs = dict[str, Array]  # by the name that the worker's task gives each array
type RunResult = Outputs | TheoryError

WARNINGS = "warnings"  # the key of a run's outputs that holds its printed warnings
_UNKNOWN_NAME_PATTERN = re.compile(
    r"did not read input parameter\(s\): (.*)|(\S+) was not recognized as a der"
)
_MIN_CAMB_RUNS_PER_WORKER = 4  # starting a worker takes as long as this many runs


def _get_default_cache_directory() -> Path:
    default = Path.home() / ".cache" / "cosmotension" / "class"
    return Path(os.environ.get("COSMOTENSION_CLASS_CACHE", default))


@dataclass(frozen=True)
class BoltzmannSolver:
    """
    Runs CAMB or CLASS in worker processes, and caches each run.

    cache_directory: Holds one .npz file for each run.
    worker_count: The maximum number of concurrent runs. It changes no result.
    code: "camb" or "class".
    """

    cache_directory: Path = field(default_factory=_get_default_cache_directory)
    worker_count: int = field(default_factory=lambda: os.process_cpu_count() or 1)
    code: str = "camb"

    def run(
        self, requests: Sequence[SolverRequest | TheoryError], spec: WorkerSpec
    ) -> list[RunResult]:
        """
        Return the outputs of each request from the worker `spec`, or the error if its run failed.

        A `TheoryError` among `requests` is returned unchanged.
        """
        build_digest = describe_build(spec.code, spec.python)["digest"]
        paths: dict[int, Path] = {}
        results: dict[Path, RunResult] = {}
        missing: dict[Path, SolverRequest] = {}
        for index, request in enumerate(requests):
            if isinstance(request, TheoryError):
                continue
            key = compute_cache_key(request, build_digest, spec.code)
            paths[index] = path = self.cache_directory / f"{key}.npz"
            if (cached := read_cache(path)) is None:
                missing[path] = request
            else:
                results[path] = cached
        if missing:
            results |= self._run_in_parallel(missing, spec)
        return [
            request if isinstance(request, TheoryError) else results[paths[index]]
            for index, request in enumerate(requests)
        ]

    def _run_in_parallel(
        self, requests: Mapping[Path, SolverRequest], spec: WorkerSpec
    ) -> dict[Path, RunResult]:
        """Run each request, and write its outputs to the cache path that is its key."""
        queue, start_time = deque(requests.items()), time.monotonic()
        runs_per_worker = _MIN_CAMB_RUNS_PER_WORKER if spec.code == "camb" else 1
        worker_count = min(self.worker_count, max(len(requests) // runs_per_worker, 1))
        results: dict[Path, RunResult] = {}

        def record_response(path: Path, response: WorkerResponse) -> None:
            results[path] = result = _parse_response(requests[path], response, spec.code)
            if not isinstance(result, TheoryError):
                write_cache(path, result)
            done, total = len(results), len(requests)
            remaining_seconds = (time.monotonic() - start_time) * (total / done - 1)
            name = f"{spec.code.upper()} {requests[path]['task']}"
            log.info("%s %d of %d, about %.0f s left", name, done, total, remaining_seconds)

        def drain_queue() -> None:
            while queue:  # with a new worker after each crash
                with (
                    acquire_worker(spec, self.worker_count // worker_count) as worker,
                    suppress(IndexError),
                ):
                    while True:
                        path, request = queue.popleft()
                        record_response(path, worker.send_request(request))
                        if not worker.is_alive:
                            break

        with ThreadPoolExecutor(worker_count) as pool:
            try:
                for future in [pool.submit(drain_queue) for _ in range(worker_count)]:
                    future.result()
            finally:
                queue.clear()
        return results


def round_input(value: float) -> float:
    """Round `value` to seven digits, so that its last bits do not change a cache key."""
    return float(f"{value:.7g}")


def split_into_points(columns: Mapping[str, Array | float], count: int) -> list[dict[str, float]]:
    """Convert `columns`, which broadcast to (`count`, 1), to a dict of rounded inputs per point."""
    rows = np.hstack([np.broadcast_to(column, (count, 1)) for column in columns.values()])
    return [dict(zip(columns, map(round_input, row), strict=True)) for row in rows]


def stack_outputs(results: Sequence[RunResult]) -> Outputs:
    """Return each output with a row for each run, or raise the first failure in `results`."""
    if failures := [result for result in results if isinstance(result, TheoryError)]:
        raise failures[0]
    runs = [result for result in results if not isinstance(result, TheoryError)]
    return {name: np.array([run[name] for run in runs]) for name in runs[0] if name != WARNINGS}


def list_warnings(results: Sequence[RunResult]) -> list[str]:
    """List the warnings of `results`, counting once those that differ only in their numbers."""
    texts = (str(result[WARNINGS]) for result in results if not isinstance(result, TheoryError))
    lines = (line for text in texts for line in text.splitlines())
    return list({re.sub(r"[\d.]+", "", line): line for line in lines}.values())


def _parse_response(request: SolverRequest, response: WorkerResponse, code: str) -> RunResult:
    """Decode the `response` of solver `code` to `request`. Invalid input raises `InputError`."""
    if "refusal" in response:
        raise InputError(response["refusal"])
    if "outputs" in response:
        outputs = {name: decode_array(text) for name, text in response["outputs"].items()}
        return outputs | {WARNINGS: np.array("\n".join(response["warnings"]))}
    if match := _UNKNOWN_NAME_PATTERN.search(response["failure"]):
        raise InputError(
            f"CLASS does not know, or did not read, {match[1] or match[2]}. Check the spelling, "
            "and that `class_settings` enable the feature that it belongs to."
        )
    point = ", ".join(_format_numeric_inputs(request.get("inputs", {})))
    return TheoryError(f"{code.upper()} failed at {point}: {response['failure'].splitlines()[-1]}")


def _format_numeric_inputs(inputs: Mapping[str, object]) -> Iterator[str]:
    """Yield "name = value" for each float in the nested mapping `inputs`."""
    for name, value in inputs.items():
        if isinstance(value, Mapping):
            yield from _format_numeric_inputs(value)
        elif isinstance(value, float):
            yield f"{name} = {value:.4g}"
