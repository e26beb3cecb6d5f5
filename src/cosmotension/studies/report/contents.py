"""The output files of each kind of result. Snakemake reads this, so it does not import NumPy."""

from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

from cosmotension.reporting.contents import ReportContents, read_contents
from cosmotension.studies.registry import REPORT_REFERENCES


def load_contents(kind: str, omitted: Collection[str] = ()) -> ReportContents:
    """Read the contents.yaml of the result `kind`, less the figures, tables and pages `omitted`."""
    package, _, _ = REPORT_REFERENCES[kind].partition(":")
    spec = find_spec(package)  # locates the package without importing it
    assert spec and spec.origin
    return read_contents(Path(spec.origin).with_name("contents.yaml")).without(omitted)
