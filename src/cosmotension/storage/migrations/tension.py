"""Migration of the results of tension studies. Format 2 has all of today's keys."""

import math

from cosmotension.storage.migrations.results import Frames
from cosmotension.storage.records import JsonObject


def migrate_tension_result(summary: JsonObject, tables: Frames) -> None:
    """Add what format 1 lacks to a result's `summary` and `tables`, if it is a kind of tension."""
    match summary.get("kind"):
        case "tension" if "distance" in summary:
            _migrate_pair(summary, tables)
        case "parameters":
            summary.setdefault("not_compared", {})
            summary.setdefault("is_gaussian", True)
            summary.setdefault("gaussian_sigma", summary["sigma"])
            summary.setdefault("sigma_with_flat_directions", None)
        case "matrix":
            _migrate_matrix(summary)


def _migrate_pair(summary: JsonObject, tables: Frames) -> None:
    _add_missing_scope(summary)
    summary.setdefault("not_gaussian", [])
    is_pinned = summary.get("settings", {}).get("study", {}).get("hypothetical") == "pinned"
    distances = summary["distance"].values()
    for distance in distances:
        distance.setdefault("pinned", is_pinned)
        distance.setdefault("note", "")
    if "omega_b_capped" not in tables["distance"]:
        tables["distance"]["omega_b_capped"] = [side["omega_b_capped"] for side in distances]
    offsets = tables["offsets"]
    if "asked" not in offsets:
        test_count = offsets["family"].nunique()
        tables["offsets"] = offsets.assign(in_own_errors=math.nan, asked=False, tried=test_count)


def _migrate_matrix(summary: JsonObject) -> None:
    if "model" in summary:
        summary.setdefault("values_of_b", {})
    for cell in summary["pairs"]:
        if cell["sigma"] is not None:
            _add_missing_scope(cell)
            cell.setdefault("shared_parameters", [])
            cell.setdefault("misfits", [])


def _add_missing_scope(tension: JsonObject) -> None:
    """Format 1 recorded neither the uncompared parameters nor the active prior bounds."""
    tension.setdefault("not_compared", {})
    tension.setdefault("held", {})
    tension.setdefault("sigma_without_edges", None)
