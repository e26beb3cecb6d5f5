"""One MontePython subprocess on a likelihood, and the rows of its chain as they are printed."""

import logging
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import cosmotension
from cosmotension.arrays import Array
from cosmotension.chains.montepython_sampler import launch
from cosmotension.chains.montepython_sampler.checkout import create_working_copy
from cosmotension.chains.montepython_sampler.plugin import (
    OUTSIDE_PRIOR_MESSAGE,
    PLUGIN_NAME,
    install_plugin,
)
from cosmotension.exceptions import TheoryError
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.prior import Prior
from cosmotension.parameters import EXTENSIONS

log = logging.getLogger(__name__)

_CLASS_PARAMETERS = {"Omega_m", "h", "omega_b", "ln10As", "n_s", "tau", *EXTENSIONS}
_CHAIN_ROW_PATTERN = re.compile(r"\d\S*  \S+\t")


@dataclass(frozen=True, eq=False)
class ChainRow:
    """A `point` of the chain, its ln L, and the number of steps for which the chain stayed."""

    multiplicity: int
    ln_l: float
    point: Array


@contextmanager
def run_montepython(
    checkout: Path,
    likelihood: Likelihood,
    start: Array,
    covariance: Array,
    step_count: int,
    seed: int,
    output_directory: Path,
) -> Iterator[Iterator[ChainRow]]:
    """Start MontePython, and yield an iterator over its chain. It stops when the context exits.

    checkout: The root directory of MontePython.
    likelihood: The likelihood to sample.
    start, covariance: The starting point, and the covariance of the proposal.
    step_count: The largest number of steps.
    seed: The seed of MontePython's random numbers.
    output_directory: Where MontePython writes its files. Any previous content is deleted.
    """
    names = likelihood.prior.names
    # MontePython requires CLASS's parameters to come first.
    order = np.argsort([name not in _CLASS_PARAMETERS for name in names], kind="stable")
    shutil.rmtree(output_directory, ignore_errors=True)
    with TemporaryDirectory(prefix="montepython-") as temporary:
        working_copy = Path(temporary)
        arguments = create_working_copy(checkout, working_copy)
        install_plugin(likelihood, working_copy)
        parameter_file, proposal_file = working_copy / "fit.param", working_copy / "fit.covmat"
        parameter_file.write_text(_format_parameters(likelihood.prior, start, covariance, order))
        header = ", ".join(names[i] for i in order)
        np.savetxt(proposal_file, covariance[np.ix_(order, order)], header=header)

        # The covariance is already the posterior's. Without updates, the chain stays Markovian.
        arguments += ["-p", str(parameter_file), "-c", str(proposal_file), "--update", "0"]
        arguments += ["-N", str(step_count), "-o", str(output_directory.absolute())]
        with subprocess.Popen(
            [sys.executable, "-u", "-m", launch.__name__, temporary, str(seed), *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=_build_environment(),
        ) as process:
            try:
                yield _read_chain_rows(process, np.argsort(order))
            finally:
                process.terminate()


def _format_parameters(prior: Prior, start: Array, covariance: Array, order: Array) -> str:
    """Return a .param file with the parameters of `prior` in the given `order`.

    Each starts at its entry of `start`, with a step size from the diagonal of `covariance`.
    """
    lines = [f"data.experiments = ['{PLUGIN_NAME}']"]
    entries = np.column_stack([start, prior.low, prior.high, np.sqrt(np.diag(covariance))])
    for i in order:
        role = "cosmo" if prior.names[i] in _CLASS_PARAMETERS else "nuisance"
        lines.append(f"data.parameters['{prior.names[i]}'] = {[*entries[i].tolist(), 1, role]}")
    return "\n".join(lines) + "\n"


def _build_environment() -> dict[str, str]:
    """Return the current environment, with this package's parent directory on PYTHONPATH."""
    paths = [str(Path(cosmotension.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))}


def _read_chain_rows(process: subprocess.Popen[str], columns: Array) -> Iterator[ChainRow]:
    """Yield each row that `process` prints, reordered by `columns`, and log its other output."""
    assert process.stdout
    last_message = ""
    for line in process.stdout:
        if _CHAIN_ROW_PATTERN.match(line):
            multiplicity, minus_ln_l, *point = map(float, line.split())
            yield ChainRow(int(multiplicity), -minus_ln_l, np.array(point)[columns])
        elif line.strip() and OUTSIDE_PRIOR_MESSAGE not in line:
            last_message = line.strip()
            log.info("MontePython: %s", line.rstrip())
    if process.wait():
        raise TheoryError(
            f"MontePython stopped with status {process.returncode}: {last_message}\n"
            "The fit's log has its full output."
        )
