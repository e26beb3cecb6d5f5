"""The parameters that a model's custom functions take, read from their signatures."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cosmotension.exceptions import InputError, build_unknown_name_error

# The built-in arguments of a custom function. None depends on the expansion history.
_BUILT_IN_ARGUMENTS = ("Omega_m", "Omega_k", "h", "H0", "omega_m", "omega_b", "N_eff", "m_nu")
_VARIADIC_KINDS = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def resolve_arguments(
    functions: Mapping[str, Callable[..., Any]], custom_parameters: Sequence[str], where: str
) -> dict[str, list[str]]:
    """
    Return, for each key of `functions`, the parameters to pass to that function.

    A function with `**kwargs` gets all `custom_parameters`. An argument with a default is passed
    only if it is one of them. An unknown argument or an unused parameter raises `InputError` at
    the config location `where`.
    """
    valid_names = sorted({*custom_parameters, *_BUILT_IN_ARGUMENTS})
    arguments = {}
    for key, function in functions.items():
        signature = inspect.signature(function, annotation_format=Format.STRING)
        declared = list(signature.parameters.values())
        after_z = declared if key == "sound_horizon" else declared[1:]
        named = {item.name: item for item in after_z if item.kind not in _VARIADIC_KINDS}
        required = [name for name, item in named.items() if item.default is item.empty]
        if unknown := [name for name in required if name not in valid_names]:
            raise build_unknown_name_error("argument", unknown[0], valid_names, f"{where}.{key}")
        has_kwargs = any(item.kind is item.VAR_KEYWORD for item in declared)
        accepted = [name for name in custom_parameters if has_kwargs or name in named]
        arguments[key] = list(dict.fromkeys([*accepted, *required]))
    used = {name for names in arguments.values() for name in names}
    if functions and (unused := [name for name in custom_parameters if name not in used]):
        raise InputError(f"{where}: none of its functions takes '{unused[0]}'. Add that argument.")
    return arguments
