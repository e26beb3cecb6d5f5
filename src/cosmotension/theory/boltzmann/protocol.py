"""
The worker's side of the pipe: one line of JSON for each request, and one for each response.

Workers run as scripts, perhaps in a user's interpreter, so this needs only Python 3.9 and NumPy.
"""

from __future__ import annotations

import base64
import ctypes
import json
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

SPECTRA = ("TT", "TE", "EE", "PP")
TIMEOUT_SECONDS = 3600


class ModelError(Exception):
    """The solver cannot give the result for this model at any parameter values."""


def encode_array(values: Any) -> str:
    """Encode a vector of floats in Base64. Printing each number would take a tenth of a run."""
    return base64.b64encode(np.asarray(values, dtype="<f8").tobytes()).decode()


def decode_array(text: str) -> Any:
    """Invert `encode_array`."""
    return np.frombuffer(base64.b64decode(text), dtype="<f8")


def serve_requests(
    tasks: Mapping[str, Callable[..., dict[str, Any]]], solver_error: type[Exception]
) -> None:
    """
    Run one of `tasks` for each `messages.SolverRequest`, until the standard input closes.

    Each gets a `messages.WorkerResponse`, in which a `solver_error` is a failure of that run.
    """
    response_pipe = os.fdopen(os.dup(1), "w")
    for line in sys.stdin:
        request = json.loads(line)
        request.pop("files", None)  # the checksums are only part of the cache key
        signal.alarm(TIMEOUT_SECONDS)
        with tempfile.TemporaryFile("w+", errors="replace") as solver_stdout:
            os.dup2(solver_stdout.fileno(), 1)
            response: dict[str, Any]
            try:
                outputs = tasks[request.pop("task")](**request)
                if not all(np.isfinite(values).all() for values in outputs.values()):
                    raise ValueError("its result is not finite")
                encoded = {name: encode_array(values) for name, values in outputs.items()}
                response = {"outputs": encoded}
            except ModelError as error:
                response = {"refusal": str(error)}
            except (solver_error, ValueError) as error:
                response = {"failure": str(error).strip()}
            sys.stdout.flush()
            ctypes.CDLL(None).fflush(None)
            solver_stdout.seek(0)
            warnings = {text.strip(" ->\n") for text in solver_stdout if "warning" in text.lower()}
        signal.alarm(0)
        print(json.dumps(response | {"warnings": sorted(warnings)}), file=response_pipe, flush=True)
