"""Errors that the user can act on. They are reported as a short message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class CosmotensionError(Exception):
    """An error whose message names the cause and the fix."""


class InputError(CosmotensionError, ValueError):
    """A config entry, a file or an argument is invalid."""


class ConvergenceError(CosmotensionError):
    """A chain or an integral did not reach the requested precision."""


class TheoryError(CosmotensionError):
    """The Boltzmann solver failed, or its emulator is inaccurate where it is needed."""


def build_unknown_name_error(
    kind: str, name: object, valid_names: Iterable[str], where: str = ""
) -> InputError:
    """Return an error for a `name` that is not in `valid_names`, suggesting the closest match.

    `kind` says what is named, such as "column", and `where` prefixes the message.
    """
    options = list(dict.fromkeys(map(str, valid_names)))
    match = _find_closest_match(str(name), options)
    if match is None:
        hint = f"Choose from: {', '.join(options)}."
    elif str(name).startswith("Omega") and match.startswith("omega_"):
        hint = f"'{match}' is the physical density: multiply yours by h² to use it."
    else:
        hint = f"Did you mean '{match}'?"
    return InputError(f"{where}{': ' if where else ''}unknown {kind} '{name}'. {hint}")


def _find_closest_match(name: str, options: list[str]) -> str | None:
    """Return the closest of `options`. Case only breaks ties, as between Omega_m and omega_m."""
    lowercase_matches = get_close_matches(name.lower(), [option.lower() for option in options], n=1)
    candidates = [option for option in options if option.lower() in lowercase_matches]
    return next(iter(get_close_matches(name, candidates, n=1, cutoff=0)), None)
