"""The field types that config models share. None accepts a boolean for a number, or text."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from cosmotension.config.base import Expected


def _convert_to_integer(value: Any) -> Any:
    """Convert a NumPy integer, or a float such as 1e4, to `int`."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    is_whole = is_number and (isinstance(value, Integral) or float(value).is_integer())
    return int(value) if is_whole else value


def _validate_number(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    """Validate `value` as a float. An integer stays one, as it may be written to a table."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ValueError("not a number")
    try:
        number = handler(float(value))
    except OverflowError:
        raise ValueError("too large for a float") from None
    return int(value) if isinstance(value, Integral) else number


def _convert_tuple_to_list(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _convert_mapping_to_dict(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else value


def _require_unique[T](items: list[T]) -> list[T]:
    if len(set(items)) < len(items):
        raise ValueError("repeated items")
    return items


ACCEPT_MAPPING = BeforeValidator(_convert_mapping_to_dict)
ACCEPT_TUPLE = BeforeValidator(_convert_tuple_to_list)
UNIQUE_ITEMS = AfterValidator(_require_unique)

Text = Annotated[str, Field(min_length=1), Expected("text", accepts_text=True)]
FilePath = Annotated[str, Field(min_length=1), Expected("a path", accepts_text=True)]
FunctionReference = Annotated[str, Field(pattern=".:."), Expected('"file.py:function"')]
# The name of an entry in a section of the config, which becomes part of paths.
EntryName = Annotated[
    str,
    Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,59}$"),
    Expected("a name of up to 60 letters, digits, '_', '.' and '-'"),
]
Flag = Annotated[bool, Expected("true or false")]
Integer = Annotated[int, BeforeValidator(_convert_to_integer), Expected("a whole number")]
Seed = Annotated[Integer, Field(ge=0), Expected("a whole number from 0 up")]
Number = Annotated[float, WrapValidator(_validate_number), Expected("a number")]
FiniteNumber = Annotated[
    float, Field(allow_inf_nan=False), WrapValidator(_validate_number), Expected("a finite number")
]
NameList = Annotated[
    list[Text],
    Field(min_length=1, json_schema_extra={"uniqueItems": True}),
    ACCEPT_TUPLE,
    UNIQUE_ITEMS,
    Expected("a list of different names, as [a, b]"),
]
NameOrList = Annotated[str | NameList, Expected("a name, or a list of different names")]
ColumnMapping = Annotated[
    dict[str, Annotated[str | Integer, Expected("a column's name")]],
    Expected("standard names mapped to the file's, as {z: zHD}"),
]
_PriorName = Annotated[
    str, Field(pattern="^[A-Za-z_][A-Za-z0-9_.-]*$"), Expected("a name of letters and digits")
]
# `parameters.read_prior` validates each value, against its parameter's limits.
PriorMapping = Annotated[dict[_PriorName, Any], Expected("priors by name, as {w0: [-2, 0]}")]
ParameterValues = Annotated[
    dict[str, Annotated[Number, Expected("one number")]], Expected("numbers by name, as {h: 0.7}")
]
NoiseModelName = Literal["gaussian", "scaled", "student_t"]
# Those of `likelihoods.noise_models.NOISE_MODELS`, which needs NumPy. A test compares them.
NOISE_MODEL_PARAMETERS = ("scatter_scale", "ln_nu")


def to_list[T: str](value: T | list[T]) -> list[T]:
    """Return the value of a key that holds one name or a list, as a list."""
    return value if isinstance(value, list) else [value]
