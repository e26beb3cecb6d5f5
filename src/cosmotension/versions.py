"""The versions of the software behind a result."""

import platform
from importlib.metadata import Distribution, distributions

from cosmotension import __version__

_LIBRARIES = (
    *("numpy", "scipy", "pandas", "camb", "classy"),
    *("emcee", "arviz-stats", "getdist", "matplotlib"),
)


def get_versions() -> dict[str, str]:
    """Return the version of this package, of Python, and of each installed numerical library."""
    installed = {
        name: distribution.version
        for name in _LIBRARIES
        if (distribution := _find_distribution(name))
    }
    return {"cosmotension": __version__, "python": platform.python_version(), **installed}


def describe_installation(library: str) -> list[str]:
    """
    Return strings that identify the installed `library`, or none if it is absent.

    Forks of CLASS share its version numbers, so the checksums of its binaries are included.
    """
    if not (distribution := _find_distribution(library)):
        return []
    record = (distribution.read_text("RECORD") or "").splitlines() if library == "classy" else []
    return [distribution.version, *(line for line in record if ".so," in line)]


def _find_distribution(library: str) -> Distribution | None:
    return next(iter(distributions(name=library)), None)
