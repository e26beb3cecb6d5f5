"""Do two cosmological data sets agree, and which points carry the disagreement?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cosmotension.api import *  # noqa: F403

__version__ = "0.3.0"
__all__ = [  # noqa: F405
    "ConvergenceError",
    "Dataset",
    "Fit",
    "Grouping",
    "InputError",
    "Model",
    "TheoryError",
    "evaluate",
    "evidence",
    "fit",
    "leave_out",
    "load",
    "load_chain",
    "load_fit",
    "own_data",
    "profile",
    "save",
    "simulate",
    "study",
    "tension",
    "verdict",
]


def __getattr__(name: str) -> Any:
    """Import the library on first use, so that parsing the workflow does not import NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'cosmotension' has no attribute '{name}'")
    return getattr(import_module("cosmotension.api"), name)
