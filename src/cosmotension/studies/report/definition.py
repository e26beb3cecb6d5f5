"""The interface through which a kind of result is presented."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from cosmotension.studies.result import Result
from cosmotension.studies.summary import RefitCheck, StudySummary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type FigureFunctions[S] = Mapping[str, Callable[[Result[S]], Figure]]
type TableFunctions[S] = Mapping[str, Callable[[Result[S]], pd.DataFrame]]
type PageFunctions[S] = Mapping[str, Callable[[Result[S], str], str]]


@dataclass(frozen=True, kw_only=True)
class Report[S: StudySummary]:
    """
    The functions that present one kind of result. Its `report` package exports it as `REPORT`.

    Figures, tables and pages are keyed by their names in that package's contents.yaml.

    summary_type: The dataclass as which `Result.record` is parsed.
    format_subject: Returns the phrase that says what was studied.
    format_verdict: Returns the kind's own sentences, to which the shared notes are added.
    load_figures: Imports the plotting functions, so that a verdict does not import Matplotlib.
    tables: Functions for the tables that are displayed otherwise than they are stored.
    load_pages: Imports the functions that render a page from the result and the study's name.
    get_group_dataset: Returns the data set that owns the groups of a table without `dataset`.
    list_methods: Returns the citation keys of the methods that only some results use.
    list_refit_checks: Returns the emulator checks of refits, for the table of checks.
    """

    summary_type: type[S]
    format_subject: Callable[[Result[S]], str]
    format_verdict: Callable[[Result[S]], list[str]]
    load_figures: Callable[[], FigureFunctions[S]] = dict
    tables: TableFunctions[S] = field(default_factory=dict)
    load_pages: Callable[[], PageFunctions[S]] = dict
    get_group_dataset: Callable[[S], str] = lambda summary: ""
    list_methods: Callable[[S], Sequence[str]] = lambda summary: ()
    list_refit_checks: Callable[[S], Sequence[RefitCheck]] = lambda summary: ()
