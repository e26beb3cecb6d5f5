"""Migration of result.npz: its shared keys, and those of fit, evaluate and evidence results."""

import numpy as np
import pandas as pd

from cosmotension.storage.migrations.fit import migrate_fit_summary
from cosmotension.storage.records import JsonObject

type Frames = dict[str, pd.DataFrame]


def migrate_result(summary: JsonObject, tables: Frames, details: Frames) -> None:
    """Add what formats 1 and 2 lack to a result's `summary`, `tables` and `details`, in place."""
    for fit in summary.get("fits", ()):
        fit.setdefault("solver", None)
        fit["prior_edges"] = fit["prior_edges"] or {"best_fit": [], "posterior": []}
    for frame in (*tables.values(), *details.values()):
        _add_spectrum_columns(frame)
    match summary.get("kind"):
        case "fit":
            _migrate_fit_result(summary)
        case "evaluate":
            summary.setdefault("solver_warnings", [])
        case "evidence":
            _migrate_evidence_result(tables["comparisons"])


def _add_spectrum_columns(points: pd.DataFrame) -> None:
    """Add `spectrum` and `form` to the band powers of format 1, which were all Planck's."""
    if not {"observable", "series"} <= set(points) or "form" in points:
        return
    is_band_power = points["observable"] == "BandPowers"
    if is_band_power.any():
        forms = np.where(points["series"] == "PP", "D_ell", "C_ell")
        points["spectrum"] = points["series"].where(is_band_power, "")
        points["form"] = np.where(is_band_power, forms, "")


def _migrate_fit_result(summary: JsonObject) -> None:
    """Formats 1 and 2 tested the χ² of the data alone, without the normal priors."""
    summary.update(migrate_fit_summary(summary))
    summary.setdefault("shown", [])
    if "chi2_p" in summary:
        summary.setdefault("chi2_total", summary["chi2"])


def _migrate_evidence_result(comparisons: pd.DataFrame) -> None:
    """Format 1 had no simulations, so every significance was by Wilks' theorem."""
    if "wilks_sigma" in comparisons and "law" not in comparisons:
        comparisons["law"] = np.where(comparisons["wilks_sigma"].isna(), "", "wilks")
        comparisons["sigma"] = comparisons["wilks_sigma"]
        if "note" not in comparisons:
            comparisons["note"] = ""
