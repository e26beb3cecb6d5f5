"""The field types that the probes' config models share. This module does not import NumPy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
)
from pydantic_core import CoreSchema, core_schema

from cosmotension.config.base import Expected, Omittable, get_location
from cosmotension.config.fields import ACCEPT_TUPLE, FilePath, Flag, Text
from cosmotension.data.row_labels import parse_label_runs
from cosmotension.exceptions import InputError

LIBRARY_CONTEXT = {"is_library_call": True}  # the validation context of `own_data`'s arguments


@dataclass(frozen=True)
class InConfigFile:
    """Annotates a key that must be a `config_type` in a config file.

    The library may pass other objects, such as arrays, which the key's reader validates.
    """

    config_type: Any

    def __get_pydantic_core_schema__(self, type_: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = handler.generate_schema(self.config_type)
        return core_schema.with_info_wrap_validator_function(_validate_unless_library_call, schema)


def _validate_unless_library_call(
    value: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo
) -> Any:
    return value if (info.context or {}).get("is_library_call") else handler(value)


def get_key_path(info: ValidationInfo) -> str:
    """Return the path of the data set's key that a field validator checks."""
    return f"{get_location(info)}.{info.field_name}"


def _convert_to_list(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str):
        raise InputError(f"{get_key_path(info)}: give a list, as [{value}].")
    return list(value) if isinstance(value, Iterable) and not isinstance(value, Mapping) else value


def _check_row_labels(labels: Any, info: ValidationInfo) -> Any:
    if not isinstance(labels, str):
        parse_label_runs(str(info.field_name), labels, get_location(info))
    return labels


ACCEPT_ITERABLE = BeforeValidator(_convert_to_list)

FileOrArray = Annotated[Any, InConfigFile(FilePath)]
TruthValue = Annotated[bool, InConfigFile(Flag)]  # the library may also pass 0, 1 or a NumPy bool
KEEPS_FALSE = object()  # marks a key for which the argument False differs from an absent one
ThreeStateFlag = Annotated[Omittable[Flag], KEEPS_FALSE]
RowLabelsKey = Annotated[
    Text | Annotated[list[Any], Field(min_length=1), ACCEPT_TUPLE],
    Expected("one name for all rows, or names with their row counts, as [[TT, 45], [TE, 45]]"),
    AfterValidator(_check_row_labels),
]
