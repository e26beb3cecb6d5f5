"""Validation of the key `offsets`. This module does not import NumPy."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from cosmotension.data.compatibility import is_zero_point
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.parameters import PARAMETERS, parse_prior, serialize_prior

_KEYS = ("select", "prior")
_EXAMPLE = '{low_z: {select: "z < 0.1", prior: [-0.2, 0.2]}}'


@dataclass(frozen=True)
class OffsetSpec:
    """An additive offset with a serialized `prior`, on the rows of `select`, or all for None."""

    prior: Any
    select: str | None


def parse_offsets(
    offsets: object, reserved_names: Collection[str], where: str
) -> dict[str, OffsetSpec]:
    """Validate the value `offsets` of the config key `where`, and return each offset by name.

    `reserved_names` are the nuisance parameters of this data set and of the built-in ones.
    """
    entries = offsets if isinstance(offsets, Mapping) else {}
    if not entries or not all(isinstance(entry, Mapping) for entry in entries.values()):
        raise InputError(f"{where}: give each offset a name and its keys, as {_EXAMPLE}.")
    for name, entry in entries.items():
        _check_offset_name(name, reserved_names, where)
        _check_offset_keys(entry, f"{where}.{name}")
    return {
        name: OffsetSpec(
            serialize_prior(parse_prior(entry["prior"], f"{where}.{name}.prior")),
            entry.get("select"),
        )
        for name, entry in entries.items()
    }


def _check_offset_name(name: object, reserved_names: Collection[str], where: str) -> None:
    """Check that `name`, under the key `where`, is an identifier outside `reserved_names`."""
    if not (isinstance(name, str) and name.isidentifier()):
        raise InputError(f"{where}: give '{name}' a name of letters, digits and '_'.")
    if name in PARAMETERS or name in reserved_names or is_zero_point(name):
        raise InputError(
            f"{where}: the name '{name}' is taken, or is kept for a zero point. Rename yours."
        )


def _check_offset_keys(entry: Mapping[str, Any], where: str) -> None:
    if unexpected := [key for key in entry if key not in _KEYS]:
        raise build_unknown_name_error("key", unexpected[0], _KEYS, where)
    if "prior" not in entry:
        raise InputError(f"{where}: add `prior`: a range, or a number to fix it.")
    if not isinstance(entry.get("select", ""), str):
        raise InputError(f'{where}.select: give a filter as text, such as "z < 0.1".')
