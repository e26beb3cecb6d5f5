"""The formatter of config errors: pydantic's list of errors becomes one line that names the key."""

import re
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from cosmotension.exceptions import InputError, build_unknown_name_error

# The error types that `config.base` raises. Their context has `expected` or `choices`.
INVALID_VALUE, UNKNOWN_KEY = "invalid_value", "unknown_key"
# The unquoted words that YAML 1.1 reads as each constant.
YAML_SPELLINGS = {True: ("yes", "on", "true"), False: ("no", "off", "false"), None: ("null", "~")}
_ADVICE_BY_ERROR_TYPE = {
    "dict_type": "Give entries by name, as {name: ...}",
    "model_type": "Give its keys, as {key: value}",
}


def format_validation_error(error: ValidationError, value: Any, where: str) -> InputError:
    """Convert the most specific of the errors in validating `value` to an `InputError`.

    An unknown key comes first, as it often explains a missing one, and then the longest key path.
    The message starts with `where`, the key path of `value`. An `InputError` that a validator
    raised is returned unchanged.
    """
    details = max(error.errors(), key=lambda details: _rank_error(details, value))
    where = ".".join([where, *map(str, _get_key_path(details["loc"], value))])
    context, invalid_value = details.get("ctx", {}), details["input"]
    if isinstance(context.get("error"), InputError):
        return context["error"]
    if details["type"] == UNKNOWN_KEY:
        return build_unknown_name_error("key", context["key"], context["choices"], where)
    if details["type"] == "literal_error":  # `expected` is "'a', 'b' or 'c'"
        return build_unknown_name_error(
            "value", invalid_value, re.findall("'(.*?)'", context["expected"]), where
        )
    if details["type"] == "missing":
        return InputError(f"{where}: add the key '{details['loc'][-1]}'.")
    if type(invalid_value).__name__ == "MCSamples":
        return InputError(f"{where}: read the MCSamples with load_chain(samples, model) first.")
    if isinstance(invalid_value, bool) and context.get("accepts_text"):
        spelling = YAML_SPELLINGS[invalid_value][0]
        return InputError(
            f'{where}: {invalid_value} is not text. In YAML, quote it, as in "{spelling}".'
        )
    return InputError(f"{where}: {reprlib.repr(invalid_value)} is invalid. {_get_advice(details)}.")


def is_specific_error(details: ErrorDetails, value: Any) -> bool:
    """Return whether an error says more than that `value` as a whole has the wrong form."""
    return any(_rank_error(details, value))


def _get_advice(details: ErrorDetails) -> str:
    if details["type"] == INVALID_VALUE:
        return f"Give {details['ctx']['expected']}"
    return _ADVICE_BY_ERROR_TYPE.get(details["type"], details["msg"])


def _rank_error(details: ErrorDetails, value: Any) -> tuple[bool, int, bool]:
    """Return the sort key of an error in `value`: the most specific error has the greatest."""
    is_misspelled = details["type"] == "literal_error" and isinstance(details["input"], str)
    has_message = isinstance(details.get("ctx", {}).get("error"), InputError)
    return details["type"] == UNKNOWN_KEY, _get_depth(details, value), is_misspelled or has_message


def _get_depth(details: ErrorDetails, value: Any) -> int:
    """Return how many keys below `value` an error lies. It is 0 if `value` itself is invalid."""
    is_about_key = details["type"] in (UNKNOWN_KEY, "missing") or "[key]" in details["loc"]
    return len(_get_key_path(details["loc"], value)) + int(is_about_key)


def _get_key_path(location: Sequence[int | str], value: Any) -> list[int | str]:
    """Return the keys and indices of `location` in `value`, without pydantic's union tags.

    For an invalid key, the path is that of its mapping.
    """
    if "[key]" in location:
        location = location[: location.index("[key]") - 1]
    path = []
    for key in location:
        is_key = isinstance(value, Mapping) and key in value
        is_index = isinstance(value, list | tuple) and isinstance(key, int) and key < len(value)
        if is_key or is_index:
            path.append(key)
            value = value[key]
    return path
