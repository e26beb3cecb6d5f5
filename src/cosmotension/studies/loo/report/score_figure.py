"""The figure of the leave-out scores by group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cosmotension.fitting.summary import ParameterSummary
from cosmotension.reporting.plots.style import (
    BLACK,
    GRAY,
    PAGE_WIDTH,
    assign_model_colors,
    create_subplots,
    escape_label,
)
from cosmotension.reporting.surveys import add_survey_names
from cosmotension.statistics.leave_out import MAX_K_HAT
from cosmotension.studies.loo.groups import sum_group_scores
from cosmotension.studies.loo.report.verdict import format_withheld_datasets
from cosmotension.studies.loo.summary import LooSummary
from cosmotension.studies.result import Result

_MAX_LABELED_GROUPS = 30
_LABELED_OUTLIER_COUNT = 3


@dataclass(frozen=True)
class ModelStyle:
    """A model's name, and its escaped label and its color in figures."""

    name: str
    label: str
    color: str


@dataclass(frozen=True, eq=False)
class GroupScores:
    """
    The scores of one model, or of two against each other, on one data combination.

    table: A row for each `group`, with its `score` and whether it `is_refit` in either model. The
        score is the first model's elpd, minus the second's if there is one. The first model's
        `p_loo` and any `S8_without` are included.
    k_hats: Each model's k-hat by group.
    has_overlap: Whether groups share points, so that their sum has no error.
    """

    models: Sequence[ModelStyle]
    table: pd.DataFrame
    k_hats: list[pd.Series]
    has_overlap: bool

    @property
    def colors(self) -> list[str]:
        """The color of the model that each group favors."""
        return [self.models[-1 if score < 0 else 0].color for score in self.table["score"]]

    def format_axis_label(self) -> str:
        if len(self.models) == 1:
            return f"elpd in {self.models[0].label}\n(higher is better predicted)"
        first, second = (model.label for model in self.models)
        return f"ΔELPD, {first} − {second}\n(negative favours {second})"

    def compute_total(self) -> tuple[float, float]:
        """Return the sum of the scores and its error, which is NaN if it is undefined."""
        return sum_group_scores(self.table["score"], self.has_overlap)


def plot_scores(result: Result[LooSummary]) -> Figure:
    """Plot a row for each data combination and each model that is compared with the first."""
    first, *others = list_model_styles(result)
    model_pairs = [[first, other] for other in others] or [[first]]
    rows = [(data, models) for data in result.record.samples for models in model_pairs]
    group_count = result.tables["loo"].groupby("data")["group"].nunique().max()
    has_group_labels = group_count <= _MAX_LABELED_GROUPS
    row_height = 1.0 + 0.16 * (group_count + 1) if has_group_labels else 2.4
    ratios = [2.6, 1] if has_group_labels else [1.5, 1.2, 1]
    figure, axes = create_subplots(
        len(rows),
        len(ratios),
        PAGE_WIDTH,
        row_height * len(rows),
        width_ratios=ratios,
        sharex="col",
    )
    for row_axes, (data, models) in zip(axes, rows, strict=True):
        scores = collect_group_scores(result, data, models)
        s8 = result.record.samples[data].models[first.name].S8
        if has_group_labels:
            if s8 and not others:
                _draw_s8_by_group(row_axes[0], scores, s8)
            else:
                draw_score_bars(row_axes[0], scores)
            _draw_k_hats(row_axes[1], scores, row_axes[0].get_ylim())
        else:
            _draw_score_points(row_axes[0], scores)
            _draw_cumulative_score(row_axes[1], scores)
            _draw_k_hat_histograms(row_axes[2], scores)
        row_axes[0].set_title(escape_label(result.get_data_label(data), 60))
        for axis in row_axes:
            axis.tick_params(labelbottom=True)
    return figure


def list_model_styles(result: Result[LooSummary]) -> list[ModelStyle]:
    """Return the style of each model, in the study's order."""
    return [
        ModelStyle(name, escape_label(result.get_model_label(name), 22), color)
        for name, color in assign_model_colors(list(result.record.models)).items()
    ]


def collect_group_scores(
    result: Result[LooSummary], data: str, models: Sequence[ModelStyle]
) -> GroupScores:
    """Return the scores in `result` of one or two `models` on the combination `data`."""
    rows = result.tables["loo"].query("data == @data")
    tables = [rows[rows["model"] == model.name].reset_index(drop=True) for model in models]
    table = tables[0].filter(["group", "p_loo", "S8_without", "S8_without_error"])
    table = add_survey_names(table, format_withheld_datasets(result)).assign(
        score=tables[0]["elpd"] - (tables[1]["elpd"] if len(tables) > 1 else 0),
        is_refit=np.any([model_table["method"] == "refit" for model_table in tables], axis=0),
    )
    k_hats = [model_table["k_hat"] for model_table in tables]
    return GroupScores(models, table, k_hats, result.record.samples[data].overlap)


def draw_score_bars(axis: Axes, scores: GroupScores) -> None:
    """Draw a bar for each group, and the total below them."""
    table, (total, error) = scores.table, scores.compute_total()
    total_y = len(table) + 0.3
    axis.barh(table.index, table["score"], 0.65, color=scores.colors)
    axis.errorbar(
        total, total_y, xerr=np.nan_to_num(error), fmt="D", color=BLACK, ms=3.5, capsize=2
    )
    axis.axvline(0, color=GRAY, lw=0.6)
    labels = table["group"].map(lambda name: escape_label(name, 22))
    labels += np.where(table["is_refit"], " (refit)", "")
    font_size = 8 if len(table) <= 20 else 190 / len(table) - 1
    axis.set_yticks([*table.index, total_y], [*labels, _format_total(total, error)])
    axis.tick_params("y", labelsize=max(font_size, 3.5))
    axis.set(ylim=(total_y + 0.7, -0.7), xlabel=scores.format_axis_label())


def _draw_s8_by_group(axis: Axes, scores: GroupScores, s8: ParameterSummary) -> None:
    """Draw S8 without each group of `scores` on `axis`, over the band `s8` from all the data."""
    table, color = scores.table, scores.models[0].color
    axis.axvspan(s8.mean - s8.std, s8.mean + s8.std, color=GRAY, alpha=0.2, lw=0)
    axis.axvline(s8.mean, color=GRAY, lw=0.6)
    errors = table["S8_without_error"]
    axis.errorbar(table["S8_without"], table.index, xerr=errors, fmt="o", ms=3.5, color=color)
    axis.set_yticks(table.index, [f"without {escape_label(name, 22)}" for name in table["group"]])
    axis.set(ylim=(len(table) - 0.3, -0.7), xlabel="$S_8$\n(shaded: from all the data)")


def _draw_k_hats(axis: Axes, scores: GroupScores, y_limits: tuple[float, float]) -> None:
    """Draw the k-hats of `scores` on `axis`, in rows that match a panel with these `y_limits`."""
    for model, k_hat, marker in zip(scores.models, scores.k_hats, "os", strict=False):
        axis.plot(k_hat, k_hat.index, marker, color=model.color, ms=3.5, label=model.label)
    axis.set(ylim=y_limits, yticks=scores.table.index, yticklabels=[])
    axis.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderpad=0, handletextpad=0)
    _draw_k_hat_limit(axis)


def _draw_score_points(axis: Axes, scores: GroupScores) -> None:
    """Draw each group's score against its number, and label only the outliers."""
    table = scores.table
    x, y, is_refit = table.index + 1, table["score"], table["is_refit"]
    axis.scatter(x, y, s=4, lw=0, c=scores.colors)
    if is_refit.any():
        axis.plot(x[is_refit], y[is_refit], "o", mfc="none", color=BLACK, ms=5, label="refit")
        axis.legend()
    for index in (y - y.median()).abs().nlargest(_LABELED_OUTLIER_COUNT).index:
        alignment = "right" if index > len(table) / 2 else "left"
        label = f" {escape_label(table['group'][index], 20)} "
        axis.text(index + 1, y[index], label, ha=alignment, va="center", fontsize=6)
    axis.set(xlabel="Group, in the table's order", ylabel=scores.format_axis_label())


def _draw_cumulative_score(axis: Axes, scores: GroupScores) -> None:
    table, (total, error) = scores.table, scores.compute_total()
    axis.plot(table.index + 1, table["score"].cumsum(), color=BLACK, lw=0.8)
    axis.errorbar(len(table), total, error, fmt="D", color=BLACK, ms=3.5)
    axis.set(xlabel="Group", ylabel="Running sum", title=_format_total(total, error))


def _draw_k_hat_histograms(axis: Axes, scores: GroupScores) -> None:
    for model, k_hat in zip(scores.models, scores.k_hats, strict=True):
        finite = k_hat[np.isfinite(k_hat)]
        axis.hist(finite, 30, histtype="step", color=model.color, label=model.label)
    axis.set_ylabel("Groups")
    axis.margins(y=0.3)
    axis.legend(loc="upper left", handlelength=1)
    _draw_k_hat_limit(axis)


def _draw_k_hat_limit(axis: Axes) -> None:
    axis.axvline(MAX_K_HAT, color=GRAY, ls="--", lw=0.8)
    axis.set_xlim(right=max(axis.get_xlim()[1], 1))
    axis.set_xlabel(rf"$\hat k$ (refit above {MAX_K_HAT})")


def _format_total(total: float, error: float) -> str:
    text = f"Total {total:.2f}".replace("-", "−")
    return f"{text} ± {error:.2f}" if np.isfinite(error) else text
