"""The explorer: one self-contained page with Plotly and the results of every subset of groups."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.parameters import EXTENSIONS, Interval
from cosmotension.reporting.html.rendering import render_template
from cosmotension.reporting.plots.style import assign_model_colors
from cosmotension.reporting.surveys import format_group_label
from cosmotension.reporting.symbols import Math, get_parameter_label, to_html
from cosmotension.storage.records import JsonObject
from cosmotension.storage.serialization import to_json_types
from cosmotension.studies.loo.prediction import MAX_EXPLORER_GROUPS
from cosmotension.studies.loo.report.explorer_tables import ExplorerTables, get_explorer_tables
from cosmotension.studies.loo.report.verdict import format_withheld_datasets
from cosmotension.studies.loo.subsets import DENSITY_GRID
from cosmotension.studies.loo.summary import LooSummary
from cosmotension.studies.result import Result

_ASSET_DIRECTORY = Path(__file__).with_name("assets")
_DENSITY_UNIT = 1e-3  # densities are stored as integer multiples of this, to keep the page small


def render_explorer(result: Result[LooSummary], study_name: str) -> str:
    """Return the explorer's HTML, or that of a notice if `result` has no tables for it."""
    summary, groups = result.record, _list_groups(result)
    if not result.details:
        return render_template(
            "no_explorer.html",
            _ASSET_DIRECTORY,
            name=study_name,
            group_count=len(groups),
            max_group_count=MAX_EXPLORER_GROUPS,
        )
    withheld_label = format_withheld_datasets(result)
    runs = {
        data: [_serialize_run(result, data, model) for model in summary.models]
        for data in summary.samples
    }
    has_all_subsets = len(runs[summary.data][0]["subsets"]) == 2 ** len(groups)
    page_data = {  # `data` in the page's scripts
        "name": study_name,
        "groupNames": groups,
        "groupLabels": [format_group_label(group, withheld_label) for group in groups],
        "hasOverlappingGroups": summary.overlap,
        "hasAllSubsets": has_all_subsets,
        "densityGrid": DENSITY_GRID.round(6),
        "models": [
            {"name": model, "title": result.get_model_label(model), "color": color}
            for model, color in assign_model_colors(list(summary.models)).items()
        ],
        "combinations": [
            {"name": data, "label": result.get_data_label(data), "runs": runs[data]}
            for data in summary.samples
        ],
    }
    presets = {
        title: sorted({groups.index(name) for name in names})
        for title, names in summary.presets.items()
        if has_all_subsets or len(set(names)) == 1
    }
    plotly_path = files("plotly") / "package_data" / "plotly.min.js"
    return render_template(
        "explorer.html",
        _ASSET_DIRECTORY,
        name=study_name,
        withheld_data_label=withheld_label,
        presets=presets,
        data=to_json_types(page_data),
        plotly_source=plotly_path.read_text(encoding="utf-8"),
    )


def _list_groups(result: Result[LooSummary]) -> list[str]:
    return list(result.tables["loo"]["group"].unique())


def _serialize_run(result: Result[LooSummary], data: str, model: str) -> JsonObject:
    """Return what the page needs from `result` of `model` on the combination `data`."""
    tables = get_explorer_tables(result, data, model)
    return {
        "parameters": [
            _serialize_parameter(name, tables.prior_ranges[name])
            for name in tables.contour_parameters
        ],
        "measurements": _serialize_measurements(tables.measurements),
        "subsets": _serialize_subsets(tables),
        "fitComparisons": _serialize_fit_comparisons(result, data, model),
    }


def _serialize_subsets(tables: ExplorerTables) -> dict[str, JsonObject]:
    """Return each subset by its comma-separated group indices. The key "" is the empty subset."""
    subsets: dict[str, JsonObject] = {"": {"elpd": 0.0, "kHat": None, "isRefit": False}}
    for row in tables.subsets.itertuples():
        is_refit = row.method == "refit"
        subsets[row.subset] = {"elpd": row.elpd, "kHat": row.k_hat, "isRefit": is_refit}
    for key, rows in tables.densities.groupby("subset"):
        curves = (rows.iloc[:, : len(DENSITY_GRID)] / _DENSITY_UNIT).round().astype(int)
        subsets[key]["densities"] = dict(zip(rows["measurement"], curves.to_numpy(), strict=True))
    for subset_number, subset in enumerate(subsets.values()):
        subset["contours"] = list(map(_join_polygons, tables.get_polygons(subset_number)))
    return subsets


def _serialize_parameter(name: str, prior_range: Interval) -> JsonObject:
    label = get_parameter_label(name)
    return {
        "name": name,
        "symbol": to_html(label) if isinstance(label, Math) else None,
        "lcdmValue": EXTENSIONS.get(name),
        "priorRange": prior_range,
    }


def _serialize_fit_comparisons(
    result: Result[LooSummary], data: str, model: str
) -> dict[str, JsonObject]:
    """
    Return Δχ² and ln B in `result` of `model` against the first model, on the combination `data`.
    They are keyed by the index of the withheld group, or by "" for the fit to all data.
    """
    if model == next(iter(result.record.models)):
        return {}
    groups = _list_groups(result)
    scores = result.tables["scores"].query("data == @data and second == @model")
    reduced_scores = result.tables["without"].query("data == @data and model == @model")
    rows = {"": next(scores.itertuples())}
    rows |= {str(groups.index(row.group)): row for row in reduced_scores.itertuples()}
    return {key: {"deltaChi2": row.delta_chi2, "lnB": row.ln_b} for key, row in rows.items()}


def _serialize_measurements(table: pd.DataFrame) -> list[JsonObject]:
    keys = {"group_number": "groupIndex", "best_fit": "bestFit"}
    return table.drop(columns="group").rename(columns=keys).to_dict("records")


def _join_polygons(polygons: list[Array]) -> dict[str, Array]:
    """Return the `x` and `y` of `polygons` with NaN between them, to 1/1000 of their extent."""
    separator = np.full((1, 2), np.nan)
    vertices = np.vstack([rows for polygon in polygons for rows in (separator, polygon)][1:])
    decimals = 3 - np.floor(np.log10(np.nanmax(vertices, axis=0) - np.nanmin(vertices, axis=0)))
    return {axis: vertices[:, index].round(int(decimals[index])) for index, axis in enumerate("xy")}
