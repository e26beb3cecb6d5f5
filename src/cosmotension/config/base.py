"""The base class of config models, the annotations of their fields, and `parse_config`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypeVar, overload

from pydantic import (
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    model_validator,
)
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from cosmotension.config import errors


class ConfigModel(BaseModel):
    """A frozen section of the config. It refuses unknown keys, and converts no type to another."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, value: Any) -> Any:
        if not isinstance(value, Mapping):
            return value
        choices = [field.alias or name for name, field in cls.model_fields.items()]
        if unknown_keys := [key for key in value if key not in choices]:
            context = {"key": str(unknown_keys[0]), "choices": choices}
            raise PydanticCustomError(errors.UNKNOWN_KEY, "unknown key {key}", context)
        return dict(value)

    def to_entry(self) -> dict[str, Any]:
        """Return the keys that were given, with their values."""
        keys = type(self).model_fields
        return {key: getattr(self, key) for key in keys if key in self.model_fields_set}


@dataclass(frozen=True)
class Expected:
    """Annotates a type with what its error asks for: "Give `description`."

    An error in an item of the value keeps the item's own message. `accepts_text` says that a
    boolean may be a word that YAML has misread.
    """

    description: str
    accepts_text: bool = False

    def __get_pydantic_core_schema__(self, type_: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_wrap_validator_function(self._validate, handler(type_))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return handler(schema) | {"description": self.description}

    def _validate(self, value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError as error:
            if any(errors.is_specific_error(details, value) for details in error.errors()):
                raise
        context = {"expected": self.description, "accepts_text": self.accepts_text}
        raise PydanticCustomError(errors.INVALID_VALUE, "expected {expected}", context)


def _remove_null(type_: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
    schema = handler(type_)
    return schema["schema"] if schema["type"] == "nullable" else schema


_T = TypeVar("_T")
# `key: Omittable[Text] = None` is a key that may be absent, but not null.
Omittable = Annotated[_T | None, GetPydanticSchema(_remove_null)]


@overload
def parse_config[T](
    config_type: type[T], value: Any, where: str, context: Mapping[str, Any] | None = None
) -> T: ...
@overload
def parse_config(
    config_type: object, value: Any, where: str, context: Mapping[str, Any] | None = None
) -> Any: ...
def parse_config(
    config_type: Any, value: Any, where: str, context: Mapping[str, Any] | None = None
) -> Any:
    """Validate `value` as `config_type`, a model or a field type, or raise an `InputError`.

    `where` is the key path of `value`, with which messages start. Validators get it from
    `get_location`, and the items of `context` from `ValidationInfo.context`.
    """
    context = {**(context or {}), "where": where}
    try:
        return _create_adapter(config_type).validate_python(value, strict=True, context=context)
    except ValidationError as error:
        raise errors.format_validation_error(error, value, where) from None


def get_location(info: ValidationInfo) -> str:
    """Return the `where` of the `parse_config` call that runs a validator."""
    return (info.context or {}).get("where", "config")


@cache
def _create_adapter(config_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(config_type)
