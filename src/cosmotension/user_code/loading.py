"""Loading and calling a function that the config names as "file.py:function"."""

import inspect
import os
import runpy
import sys
import traceback
from annotationlib import Format
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from cosmotension.exceptions import CosmotensionError, InputError, build_unknown_name_error
from cosmotension.user_code.dependencies import (
    get_source_path,
    list_mentioned_paths,
    list_module_files,
    list_source_files,
)
from cosmotension.user_code.file_access import recorder

__all__ = ["UserFunction", "get_source_path", "list_source_files"]


@dataclass
class _CallState:
    """What persists between the calls of one function.

    working_directory: Set if the user's code has left the caller's working directory.
    local_modules: The modules that it has imported from its own directory.
    """

    was_called: bool = False
    working_directory: str | None = None
    local_modules: dict[str, ModuleType] = field(default_factory=dict)


@dataclass(frozen=True)
class UserFunction:
    """The function `reference`, loaded on first use. Its errors are reported by file and line."""

    reference: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        is_first_call, self._state.was_called = not self._state.was_called, True
        with self._enter_user_code(profile=is_first_call):
            return self._function(*args, **kwargs)

    @property
    def __signature__(self) -> inspect.Signature:
        with self._enter_user_code(profile=True):
            return inspect.signature(self._function, annotation_format=Format.STRING)

    @cached_property
    def _function(self) -> Any:
        name = self.reference.rpartition(":")[2]
        namespace = runpy.run_path(str(self._path))
        functions = {key: value for key, value in namespace.items() if callable(value)}
        if name not in functions:
            where = str(get_source_path(self.reference))
            raise build_unknown_name_error("function", name, functions, where)
        return functions[name]

    @cached_property
    def _state(self) -> _CallState:
        return _CallState()

    @cached_property
    def _path(self) -> Path:
        return get_source_path(self.reference).absolute()

    @cached_property
    def _directory(self) -> Path:
        return self._path.parent

    @contextmanager
    def _enter_user_code(self, profile: bool) -> Iterator[None]:
        """Isolate and record one call. `profile` also records paths that are never opened."""
        is_scanned = profile and recorder.is_recording
        mentioned_paths = list_mentioned_paths(self.reference) if is_scanned else []
        with (
            self._translate_errors(),
            recorder.watch_call(mentioned_paths, profile),
            self._isolate_imports(),
            self._isolate_working_directory(),
        ):
            yield

    @contextmanager
    def _isolate_working_directory(self) -> Iterator[None]:
        """Make an `os.chdir` in the user's code apply to its later calls, and to nothing else."""
        caller_directory = os.getcwd()  # noqa: PTH109 (a Path is ten times slower, on every call)
        if self._state.working_directory:
            os.chdir(self._state.working_directory)
        try:
            yield
        finally:
            directory = os.getcwd()  # noqa: PTH109
            self._state.working_directory = None if directory == caller_directory else directory
            if self._state.working_directory:
                os.chdir(caller_directory)

    @contextmanager
    def _isolate_imports(self) -> Iterator[None]:
        """Put the file's directory first on `sys.path`, and keep its modules private.

        Two functions in different directories can then each import a module of the same name.
        """
        local_modules = self._state.local_modules
        shadowed = {name: sys.modules[name] for name in local_modules if name in sys.modules}
        sys.modules.update(local_modules)
        module_count, directory = len(sys.modules), str(self._directory)
        sys.path.insert(0, directory)
        # Cached bytecode would hide an edit that keeps a file's size and modification time.
        dont_write_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            yield
        finally:
            sys.dont_write_bytecode = dont_write_bytecode
            if directory in sys.path:
                sys.path.remove(directory)
            if len(sys.modules) > module_count:
                self._register_imports(list(sys.modules)[module_count:])
            for name in local_modules:
                sys.modules.pop(name, None)
            sys.modules.update(shadowed)

    def _register_imports(self, names: list[str]) -> None:
        """Record the files of the newly imported modules `names`, and retain the local ones."""
        packages = {name.partition(".")[0] for name in names}
        local_packages = {name for name in packages if list_module_files(self._directory, name)}
        for name in names:
            module = sys.modules[name]
            if name.partition(".")[0] in local_packages:
                self._state.local_modules[name] = module
            if isinstance(file := getattr(module, "__file__", None), str):
                recorder.record_import(file)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Raise any exception or exit of the user's code as an InputError with its location."""
        try:
            yield
        except CosmotensionError:
            raise
        except SystemExit as error:
            raise InputError(
                f"{self._locate_error(error)}: it calls sys.exit({error.code!r}). Return a value "
                "or raise an exception, and put a script's code under `if __name__ == '__main__':`."
            ) from error
        except Exception as error:
            raise InputError(
                f"{self._locate_error(error)}: {type(error).__name__}: {error}\nThe function gets "
                "each of its parameters by name, as a NumPy column with one row a parameter point."
            ) from error

    def _locate_error(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self._path)]
        return f"{get_source_path(self.reference)}, line {lines[-1]}" if lines else self.reference
