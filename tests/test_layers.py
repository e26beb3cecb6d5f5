"""The package's imports point one way, and the workflow is planned without NumPy."""

import ast
import os
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import cosmotension

PACKAGE = Path(cosmotension.__file__).parent
LAYERS = (
    *("exceptions", "paths", "arrays", "rng", "versions", "storage", "user_code", "parameters"),
    *("config", "theory", "data", "probes", "likelihoods", "optimize", "sampling", "fitting"),
    *("chains", "statistics", "planning", "reporting", "studies", "pipeline", "api", "cli"),
)
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def is_type_checking_block(node):
    return isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"


def list_imports(path, includes_type_imports=True):
    """Return the package's modules that `path` imports, inside functions too."""
    names = set()
    tree = ast.parse(path.read_text(encoding="utf-8"))
    if not includes_type_imports:
        tree.body = [node for node in tree.body if not is_type_checking_block(node)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                names.add(inner if inner.removeprefix("cosmotension.") in MODULES else node.module)
    internal = {
        name.removeprefix("cosmotension.") for name in names if name.startswith("cosmotension.")
    }
    assert internal <= set(MODULES), path
    return internal


def test_the_import_graph_has_no_cycle():
    """In `theory`, annotations refer back to the `Model` and the `Theory` that own an object."""
    graph = {
        name: list_imports(path, includes_type_imports=not name.startswith("theory.")) - {name}
        for name, path in MODULES.items()
    }
    assert "planning.fits" in graph["pipeline.plan"]
    TopologicalSorter(graph).prepare()


def test_no_import_runs_against_the_layers():
    def get_layer(module):
        return LAYERS.index(module.partition(".")[0])

    violations = [
        (name, imported)
        for name, path in MODULES.items()
        for imported in list_imports(path)
        if get_layer(imported) > get_layer(name)
    ]
    assert violations == []


def test_the_package_does_not_import_snakemake():
    pattern = re.compile(r"^\s*(from|import) snakemake", re.MULTILINE)
    assert [name for name, path in MODULES.items() if pattern.search(path.read_text())] == []


def test_planning_every_kind_of_study_needs_no_numerical_library():
    code = f"""
import sys
from pathlib import Path
from cosmotension.pipeline.plan import Plan
from cosmotension.pipeline.tasks import TaskGraph
from cosmotension.reporting.html import front_page
TaskGraph(Plan({{}}, Path({str(PACKAGE.parents[1])!r}))).get_study_digests()
assert not {{"numpy", "scipy", "pandas", "matplotlib"}} & set(sys.modules)
"""
    environment = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0
