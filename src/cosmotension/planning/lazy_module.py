"""References to functions in modules that planning must not import, as they need NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class FunctionRef:
    """The function or class `name` in `module`."""

    module: str
    name: str

    def load(self) -> Callable[..., Any]:
        return getattr(import_module(self.module), self.name)


class LazyModule:
    """A placeholder for the module `name`, whose attributes are `FunctionRef`s.

    Import the real module under `TYPE_CHECKING`, and bind this in the `else` branch. mypy then
    checks each call through `defer` against the function's signature.
    """

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> FunctionRef:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return FunctionRef(self.__name__, attribute)
