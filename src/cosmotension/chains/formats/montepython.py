"""MontePython: rows of multiplicity, -ln L and parameters, each divided by a scale in log.param."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.chains.aliases import BOLTZMANN_ALIASES
from cosmotension.chains.files import RunFiles
from cosmotension.chains.formats.parsing import parse_numeric_entries, read_rows, read_text
from cosmotension.chains.formats.raw_chain import Bounds, RawChain
from cosmotension.chains.formats.registry import MONTEPYTHON_NESTED_STEMS, get_file_stem
from cosmotension.chains.neutrinos import apply_class_conventions
from cosmotension.exceptions import InputError

_ASSIGNMENT = re.compile(r"""data\.(parameters|cosmo_arguments)\[['"](.+?)['"]]\s*=\s*(.*)""")
_ARGUMENTS_UPDATE = re.compile(r"data\.cosmo_arguments\.update\((.*)\)")
_UNBOUNDED_VALUES = (None, -1)  # MontePython also reads -1.0 as no bound


@dataclass(frozen=True)
class _ParameterEntry:
    """An entry of `data.parameters`. Its numbers are in units of `scale`."""

    start: float
    low: float | None
    high: float | None
    step: float
    scale: float
    role: str

    @property
    def bounds(self) -> Bounds:
        """The limits in physical units."""
        low, high = (None if x in _UNBOUNDED_VALUES else x for x in (self.low, self.high))
        return (
            -np.inf if low is None else low * self.scale,
            np.inf if high is None else high * self.scale,
        )


def read_montepython_run(run: RunFiles) -> RawChain:
    parameters, arguments = _read_log_param(run.metadata_files[0])
    fixed, ranges, derived = parse_numeric_entries(arguments), {}, []
    for name, entry in parameters.items():
        if entry.role.startswith("derived"):
            derived.append(name)
        elif entry.step == 0:
            fixed[name] = entry.start * entry.scale
        else:
            ranges[name] = entry.bounds
    # CLASS's derived parameters come before those of the likelihoods ("derived_lkl").
    names = [*ranges, *sorted(derived, key=lambda name: parameters[name].role)]
    tables = [read_rows(path, ["multiplicity", "-ln L", *names]) for path in run.chain_files]
    tables = [table for table in tables if not any(_is_restart(other, table) for other in tables)]
    cosmological = [name for name, entry in parameters.items() if entry.role == "cosmo"]
    raw = RawChain(
        tables=[table[names] * [parameters[name].scale for name in names] for table in tables],
        weights=[table["multiplicity"].to_numpy() for table in tables],
        minus_ln_p=[table["-ln L"].to_numpy() for table in tables],
        sampled=list(ranges),
        ranges=ranges,
        aliases=BOLTZMANN_ALIASES,
        fixed=fixed,
        theory_inputs=[name for name in cosmological if name in ranges],
        has_complete_settings=True,
        is_markov=get_file_stem(run.chain_files[0]) not in MONTEPYTHON_NESTED_STEMS,
        walker_count=1,
        default_neutrino_mass=0.0,
    )
    return apply_class_conventions(raw, [*cosmological, *arguments])


def _is_restart(table: pd.DataFrame, original: pd.DataFrame) -> bool:
    """Return whether `table` continues `original`, and so begins with a copy of its rows."""
    return len(table) > len(original) and table.iloc[: len(original)].equals(original)


def _read_log_param(path: Path) -> tuple[dict[str, _ParameterEntry], dict[str, Any]]:
    """Return the parameters and the CLASS arguments. The file is Python; only literals are read."""
    parameters, arguments = {}, {}
    for line_number, line in enumerate(read_text(path).splitlines(), start=1):
        if assignment := _ASSIGNMENT.match(line.strip()):
            target, name, value = assignment[1], assignment[2], _parse_literal(assignment[3])
            if target == "cosmo_arguments":
                arguments[name] = value
            elif _is_parameter_entry(value):
                parameters[name] = _ParameterEntry(*value[:6])
            else:
                raise InputError(
                    f"{path}, line {line_number}: write {name} as [start, min, max, step, scale, "
                    "role] with plain numbers; this file is read, never run."
                )
        elif update := _ARGUMENTS_UPDATE.match(line):
            values = _parse_literal(update[1])
            if isinstance(values, dict):
                arguments.update(values)
    if not parameters:
        raise InputError(f"{path} lists no data.parameters. Use the log.param of this run.")
    return parameters, arguments


def _parse_literal(source: str) -> Any:
    """Return the value of the Python literal `source`, or None if it is not one."""
    try:
        return ast.literal_eval(source)
    except ValueError, SyntaxError, TypeError:
        return None


def _is_parameter_entry(value: object) -> bool:
    match value:
        case [int() | float(), low, high, int() | float(), int() | float(), str(), *_]:
            return all(isinstance(bound, int | float | None) for bound in (low, high))
    return False
