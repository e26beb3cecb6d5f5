"""Migration of the results of leave-out studies."""

from collections.abc import Callable

import pandas as pd

from cosmotension.storage.migrations.results import Frames
from cosmotension.storage.records import JsonObject


def migrate_loo_result(summary: JsonObject, tables: Frames) -> None:
    """Add what format 1 lacks to a result's `summary` and `tables`, if it is a leave-out study."""
    if summary.get("kind") != "loo":
        return
    summary.setdefault("refit_checks", [])
    for scores in (summary, *summary["samples"].values()):
        scores.setdefault("leave_out", summary["leave_out"])  # all combinations had the same one
        scores.setdefault("overlap", False)
    if "without" not in tables:  # the best fits without each group were not computed
        tables["without"] = pd.DataFrame(columns=["group", "model", "delta_chi2", "ln_b", "data"])
        summary["omitted"] = [*summary.get("omitted", ()), "without"]


def migrate_explorer_tables(
    tables: Frames, tabulate_contours: Callable[[pd.DataFrame], pd.DataFrame]
) -> None:
    """
    Add the contours to one fit's explorer `tables`, for which format 1 stored each subset's draws.

    `tabulate_contours` is slow, so the explorer's reader calls this, and `Result.load` does not.
    """
    if "outlines" not in tables:
        tables["outlines"] = pd.concat(
            tabulate_contours(draws.drop(columns="subset")).assign(subset=subset)
            for subset, draws in tables["draws"].groupby("subset")
        )
