"""The leave-out figures, and the notice that replaces the explorer if there are too many groups."""

import numpy as np
import pandas as pd
import pytest

import cosmotension
from cosmotension.studies.loo.report.explorer_figure import plot_explorer
from cosmotension.studies.loo.report.explorer_page import render_explorer
from cosmotension.studies.loo.report.score_figure import plot_scores

pytestmark = pytest.mark.integration


def test_the_figures_show_the_tables_terms_and_mark_refits():
    data = cosmotension.load("desi_dr2").select("z < 0.8", name="desi")
    fits = [cosmotension.fit(data, model, effective_samples=1000) for model in ("lcdm", "wcdm")]
    result = cosmotension.leave_out(fits, explorer=True)
    refitted_groups = set(result.tables["loo"].query("method == 'refit'")["group"])
    assert refitted_groups
    for axis in (plot_scores(result).axes[0], plot_explorer(result).axes[3]):
        widths = [bar.get_width() for bar in axis.patches]
        labels = {label.get_text() for label in axis.get_yticklabels()}
        assert widths == pytest.approx(list(result.tables["delta_elpd"]["delta_elpd"]))
        expected_labels = {f"{group} (refit)" for group in refitted_groups}
        assert {label for label in labels if "refit" in label} == expected_labels
        assert "negative favours wCDM" in axis.get_xlabel()


def test_too_many_groups_give_a_notice_and_the_score_of_every_point():
    values = np.random.default_rng(1).normal(0.3, 0.05, 70)
    table = pd.DataFrame({"parameter": "Omega_m", "value": values, "error": 0.05})
    data = cosmotension.own_data("mine", "parameters", table)
    fit = cosmotension.fit(data, effective_samples=1000)
    result = cosmotension.leave_out([fit], by="point", explorer=True)
    assert "This study has 70 groups" in render_explorer(result, "mine")
    points = plot_explorer(result).axes[0].collections[0].get_offsets()
    assert list(points[:, 1]) == pytest.approx(list(result.tables["loo"]["elpd"]))
