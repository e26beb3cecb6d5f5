"""Deferred calls, and the lazy references through which the studies reach their functions."""

import ast
import inspect
import pickle
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

import cosmotension
from cosmotension.planning.lazy_module import LazyModule
from cosmotension.planning.steps import DatasetRef, Executor, RuleSpec, Step, defer
from cosmotension.studies.registry import REPORT_REFERENCES
from cosmotension.studies.report.definition import Report

PACKAGE = Path(cosmotension.__file__).parent
SOURCES = {path: path.read_text(encoding="utf-8") for path in sorted(PACKAGE.rglob("*.py"))}
DEFERRING_PATHS = [path for path, source in SOURCES.items() if "= LazyModule(" in source]

lazy_builtins = LazyModule("builtins")


class JoiningExecutor(Executor):
    def get_dataset(self, members):
        return "+".join(members)


def test_placeholders_resolve_at_any_depth_and_survive_pickling():
    inner = defer(lazy_builtins.dict)(data=DatasetRef(("a", "b")).placeholder)
    call = defer(lazy_builtins.dict)(items=[{"inner": inner.placeholder}], seed=1)
    expected = {"items": [{"inner": {"data": "a+b"}}], "seed": 1}
    assert pickle.loads(pickle.dumps(call)).resolve(JoiningExecutor()) == expected


def test_a_step_lists_earlier_steps_first_and_not_their_references():
    first = Step(RuleSpec("first"), defer(lazy_builtins.dict)(data=DatasetRef(("a",))))
    second = Step(RuleSpec("second"), defer(lazy_builtins.dict)(x=first, y=DatasetRef(("b",))))
    assert second.list_steps() == [first, second]
    assert second.call.find_references(DatasetRef) == [DatasetRef(("b",))]


def test_the_search_for_lazy_modules_finds_the_studies():
    assert PACKAGE / "studies" / "tension" / "config.py" in DEFERRING_PATHS


@pytest.mark.parametrize("path", DEFERRING_PATHS, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_each_deferred_call_fits_the_signature_that_the_type_checker_sees(path):
    module = import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
    nodes = list(ast.walk(ast.parse(SOURCES[path])))
    imported = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    calls = [
        node
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("defer(")
    ]
    assert calls
    for call in calls:
        module_name, function_name = ast.unparse(call.func.args[0]).split(".")
        reference = getattr(getattr(module, module_name), function_name)
        assert reference.module == imported[module_name]
        assert not call.args
        inspect.signature(reference.load()).bind(**{keyword.arg: None for keyword in call.keywords})


@pytest.mark.parametrize("result_kind", REPORT_REFERENCES)
def test_each_registered_report_resolves(result_kind):
    assert isinstance(resolve_name(REPORT_REFERENCES[result_kind]), Report)
