"""Fits of formats 1 and 2: their summary.json, and the emulator of their CMB lensing."""

from collections.abc import Collection, Mapping
from typing import Any

_NO_INTERVAL_95 = {"lower_95": None, "upper_95": None, "limit": None}


def migrate_fit_summary(summary: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in format 1, which had uniform priors, no 95% limits, and no edges for a chain."""
    migrated = dict(summary)
    migrated["prior_edges"] = summary.get("prior_edges") or {"best_fit": [], "posterior": []}
    if summary["priors"]:
        migrated.setdefault("prior_distributions", summary["priors"])
    migrated["parameters"] = {
        name: row if "lower_95" in row else row | _NO_INTERVAL_95
        for name, row in summary["parameters"].items()
    }
    return migrated


def migrate_fit_solver(summary: Mapping[str, Any], uses_solver: bool) -> dict[str, Any]:
    """Add `solver` if the fit `uses_solver`. Formats 1 and 2 had only CLASS, and omit it."""
    if "solver" in summary or not uses_solver:
        return dict(summary)
    version = summary.get("provenance", {}).get("versions", {}).get("classy", "unknown")
    return {**summary, "solver": {"name": "class", "version": version}}


def migrate_lensing_product[T](products: Mapping[str, T]) -> dict[str, T]:
    """Add the product "lensing", which format 2 stored as part of "spectra"."""
    if "lensing" in products:
        return dict(products)
    return {**products, "lensing": products["spectra"]}


def list_legacy_lensing_dependencies(emulator_variables: Collection[str]) -> set[str]:
    """List what a lensing emulator needs beyond the data's dependencies: τ, in format 2."""
    return {"tau"}.intersection(emulator_variables)
