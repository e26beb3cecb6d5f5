"""Validation of a data set's keys by the model of its observable. It does not import NumPy."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic.fields import FieldInfo

from cosmotension.config.base import parse_config
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.probes.config import DatasetConfig, DerivedDatasetConfig, UserDatasetConfig
from cosmotension.probes.fields import KEEPS_FALSE, LIBRARY_CONTEXT
from cosmotension.probes.registry import PROBES, get_probe


def list_config_types() -> list[type[DatasetConfig]]:
    """Return the models of which an entry of `datasets` must satisfy one."""
    return [DerivedDatasetConfig, *(probe.config_type for probe in PROBES.values())]


def parse_dataset_config(entry: object, where: str) -> DerivedDatasetConfig | UserDatasetConfig:
    """Validate the `entry` of `datasets` at the key path `where`, without reading any file."""
    if not isinstance(entry, Mapping):
        raise InputError(
            f'{where}: {entry!r} is invalid. Give its keys, as {{base: desi_dr2, select: "z < 1"}}.'
        )
    valid_keys = [key for config_type in list_config_types() for key in config_type.model_fields]
    _refuse_unknown_keys(entry, valid_keys, where)
    if "base" in entry:
        return _parse_keys(DerivedDatasetConfig, entry, where)
    if "low_ell_ee" in entry:
        raise InputError(f"{where}: `low_ell_ee` changes a built-in CMB set, named under `base`.")
    return _parse_keys(_select_config_type(entry, where), entry, where)


def parse_dataset_arguments(arguments: Mapping[str, Any], where: str) -> UserDatasetConfig:
    """Validate the `arguments` of `own_data`. One that is None, false or empty counts as absent."""
    fields = {
        key: field
        for probe in PROBES.values()
        for key, field in probe.config_type.model_fields.items()
        if key != "simulate"  # the library has a function for that
    }
    _refuse_unknown_keys(arguments, fields, where)
    entry = {key: value for key, value in arguments.items() if _is_given(value, fields[key])}
    return _parse_keys(_select_config_type(entry, where), entry, where, LIBRARY_CONTEXT)


def _is_given(value: object, field: FieldInfo) -> bool:
    if value is False:
        return KEEPS_FALSE in field.metadata
    is_empty = isinstance(value, str | tuple | list | Mapping) and not value
    return value is not None and not is_empty


def _refuse_unknown_keys(entry: Mapping[str, Any], valid_keys: Collection[str], where: str) -> None:
    if unknown_keys := [key for key in entry if key not in valid_keys]:
        raise build_unknown_name_error("key", unknown_keys[0], valid_keys, where)


def _select_config_type(entry: Mapping[str, Any], where: str) -> type[UserDatasetConfig]:
    if missing_keys := [key for key in ("observable", "table") if key not in entry]:
        raise InputError(
            f"{where}: add the key '{missing_keys[0]}', or `base` to cut another data set."
        )
    return get_probe(entry["observable"], where).config_type


def _parse_keys[T: DatasetConfig](
    config_type: type[T],
    entry: Mapping[str, Any],
    where: str,
    context: Mapping[str, Any] | None = None,
) -> T:
    """Call `parse_config` with `config_type`, `entry`, `where` and `context`.

    A key of another observable is refused first, with the names of those that have it.
    """
    if key := next((key for key in entry if key not in config_type.model_fields), None):
        default_message = f"`{key}` belongs to {_format_observables_with_key(key)}. Remove it."
        raise InputError(
            f"{where}: {config_type.describe_inapplicable_key(key) or default_message}"
        )
    return parse_config(config_type, entry, where, context)


def _format_observables_with_key(key: str) -> str:
    *others, last = sorted(name for name in PROBES if key in PROBES[name].config_type.model_fields)
    return f"{', '.join(others)} and {last}" if others else last
