"""The one serialiser between frozen dataclasses and the JSON objects that users read."""

import math
from collections.abc import Mapping
from dataclasses import field, fields, is_dataclass
from functools import cache
from typing import Annotated, Any

from pydantic import BeforeValidator, TypeAdapter, ValidationError, model_validator

from cosmotension.exceptions import InputError

type JsonObject = dict[str, Any]
# JSON has no NaN, so a number that is not finite is stored as null.
type Number = Annotated[float, BeforeValidator(lambda value: math.nan if value is None else value)]


def optional_field() -> Any:
    """Declare a field that defaults to None, and whose key is then omitted from the JSON."""
    return field(default=None, metadata={"is_optional": True})


def inline_field(marker: str) -> Any:
    """
    Declare a field of an `InliningRecord` that holds a record or None. That record's keys are
    stored among those of its parent, and it is parsed if the key `marker` is among them.
    """
    return field(default=None, metadata={"marker": marker})


def prefixed_field(prefix: str) -> Any:
    """Declare a dict field of an `InliningRecord`. Each item is stored as `prefix` + its key."""
    return field(default_factory=dict, metadata={"prefix": prefix})


class InliningRecord:
    """The base of a dataclass that has an `inline_field` or a `prefixed_field`."""

    @model_validator(mode="before")
    @classmethod
    def _nest_inlined_keys(cls, content: Mapping[str, Any]) -> JsonObject:
        nested = dict(content)
        for declared in fields(cls):  # type: ignore[arg-type]
            if declared.metadata.get("marker") in content:
                nested[declared.name] = content
            elif prefix := declared.metadata.get("prefix"):
                keys = [key for key in content if key.startswith(prefix)]
                nested[declared.name] = {key.removeprefix(prefix): content[key] for key in keys}
        return nested


def serialize_record(record: Any) -> JsonObject:
    """Convert the dataclass `record`, and those nested in it, to dicts keyed by field name."""
    content: JsonObject = {}
    for declared in fields(record):
        value = _serialize_value(getattr(record, declared.name))
        if "marker" in declared.metadata:
            content |= value or {}
        elif prefix := declared.metadata.get("prefix"):
            content |= {prefix + key: item for key, item in value.items()}
        elif value is not None or not declared.metadata.get("is_optional"):
            content[declared.name] = value
    return content


def parse_record[T](record_type: type[T], content: Mapping[str, Any]) -> T:
    """Build a `record_type` from JSON `content`. Keys that are not its fields are ignored."""
    try:
        return _create_adapter(record_type).validate_python(content)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise InputError(f"A stored result has an invalid `{key}`: {first['msg']}.") from error


def _serialize_value(value: Any) -> Any:
    if is_dataclass(value):
        return serialize_record(value)
    if isinstance(value, Mapping):
        return {key: _serialize_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_serialize_value(item) for item in value]
    return value


@cache
def _create_adapter(record_type: type) -> TypeAdapter[Any]:
    return TypeAdapter(record_type)
