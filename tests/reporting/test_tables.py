"""The displayed cells of tables, and their LaTeX as pdfLaTeX compiles it."""

import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from cosmotension.reporting.contents import ReportContents
from cosmotension.reporting.surveys import add_survey_names
from cosmotension.reporting.symbols import get_parameter_label, to_html
from cosmotension.reporting.tables import cells, to_csv
from cosmotension.reporting.tables.latex import build_latex_layout
from cosmotension.reporting.tables.view import MAX_ROWS, build_table_view
from cosmotension.studies.report.contents import load_contents

SPECIAL_TEXTS = [
    *("=1+1", "$\\frac{a}$ & <b>_50%", "[1]", "*", '"a" ~ ^ # | !`', "\\input{other}\nline"),
    *("Röspel, Łódź, ąę", "Ω_Λ σ₈ χ² µK ≥", "超新星 🙂", "W" * 90, "a long name " * 12),
]


def render_cells(table, name="any", kind="tension"):
    view = build_table_view(name, pd.DataFrame(table), load_contents(kind))
    headings = [to_html(column.heading) for column in view.columns]
    rows = [
        [to_html(cell).replace("\N{THIN SPACE}", "") for cell in row] for row in view.rows.values()
    ]
    return pd.DataFrame(rows, columns=headings)


def create_points(count):
    rng = np.random.default_rng(1)
    columns = ("slope", "n_sigma", "shift", "share", "z", "value", "surprise", "hypothetical")
    return pd.DataFrame({key: rng.normal(size=count) for key in columns}).assign(
        dataset=["Supernovae"] * (count - 3) + ["CMB"] * 3,
        name=[f"SN {i}" for i in range(count)],
        error=0.1,
        slope_error=0.02,
        row=range(count),
    )


@pytest.mark.parametrize(
    ("cell", "tex"),
    [
        (cells.format_estimate(0.297683, 0.008608), r"0.2977 \pm 0.0086"),
        (cells.format_estimate(-0.0001, 0.0996), r"0.00 \pm 0.10"),
        (cells.format_estimate(12345.6, 234), r"12350 \pm 230"),
        (cells.format_estimate(2.1e-9, 3.4e-11), r"(2.100 \pm 0.034)\times10^{-9}"),
        (cells.format_estimate(0.06, 0), "0.06000"),
        (cells.format_asymmetric_estimate(-0.75, -1.04, -0.52), "-0.75^{+0.23}_{-0.29}"),
        (cells.format_asymmetric_estimate(1, 0.5, 1.51), r"1.00 \pm 0.51"),
        (cells.format_limit("upper", 0.06423, 0.02), r"{<}\,{0.064}"),
        (cells.format_number(1.307e-36, digits=2), r"1.3\times10^{-36}"),
    ],
)
def test_a_value_is_rounded_to_the_precision_of_its_error(cell, tex):
    assert cell.tex == tex


def test_parameters_have_symbols_errors_and_limits():
    table = {"parameter": ["Omega_m", "m_nu", "my_own"], "mean": 0.30123, "std": 0.0123}
    table |= {"lower_95": 0.2771, "upper_95": 0.3254, "limit": ["", "upper", None]}
    assert render_cells(table).to_numpy().tolist() == [
        ["Ω<sub>m</sub>", "0.301 ± 0.012", "[0.277, 0.325]"],
        ["m<sub>ν</sub> [eV]", "0.301 ± 0.012", "&lt;0.325"],
        ["my_own", "0.301 ± 0.012", "[0.277, 0.325]"],
    ]
    assert get_parameter_label("offset_a") != get_parameter_label("offset_b")


def test_a_bound_is_marked_with_its_relation():
    table = {"space": ["a", "b"], "s": [6.5, 97.27], "predictive_p": [0.9986, 1.3e-36]}
    assert render_cells(
        table | {"omega_b_capped": [False, True]}, "distance"
    ).to_numpy().tolist() == [
        ["a", "6.50", "&gt;0.99"],
        ["b", "&lt;97.27", "&gt;1.3×10<sup>−36</sup>"],
    ]


def test_a_long_table_leads_with_the_top_ranked_rows_of_every_data_set():
    table = create_points(1000)
    view = build_table_view("points", table, load_contents("tension"))
    rows, magnitudes = build_latex_layout(view).rows, table["slope"].abs()
    assert set(rows) == {*magnitudes[:997].nlargest(len(rows) - 3).index, 997, 998, 999}
    (shift,) = (column for column in view.columns if column.name == "shift")
    assert shift.sort_orders[0] == list(table["shift"].nsmallest(MAX_ROWS).index)
    assert set(shift.sort_orders[0]) <= set(view.rows)
    assert not {"row", "error", "slope_error"} & {column.name for column in view.columns}


def test_only_a_built_in_samples_surveys_are_named():
    table = pd.DataFrame({"dataset": ["Pantheon+", "mine"], "group": "survey 10"})
    assert list(add_survey_names(table)["group"]) == ["DES (survey 10)", "survey 10"]


def test_user_text_is_escaped_in_csv_html_and_latex():
    table = pd.DataFrame({"name": SPECIAL_TEXTS, "value": -1.5})
    assert to_csv(table).splitlines()[1] == "'=1+1,-1.5"
    assert render_cells(table)["name"][1] == "$\\frac{a}$ &amp; &lt;b&gt;_50%"
    tex = build_latex_layout(build_table_view("any", table, ReportContents(""))).to_latex()
    assert r"\$\textbackslash{}frac\{a\}\$ \& \textless{}b\textgreater{}\_50\%" in tex


@pytest.mark.integration
def test_every_table_compiles_and_fits_a_page(tmp_path):
    if not shutil.which("pdflatex") and not os.environ.get("COSMOTENSION_REQUIRE_DATA"):
        pytest.skip("no pdflatex on PATH")
    wide = np.random.default_rng(1).normal(size=(len(SPECIAL_TEXTS), 6)) * 10.0 ** np.arange(
        -18, 18, 6
    )
    tables = [
        create_points(3000),
        pd.DataFrame(columns=["model", "ln_b"]),
        pd.DataFrame(wide)
        .add_prefix("x_")
        .assign(a=SPECIAL_TEXTS, b=SPECIAL_TEXTS[::-1], note=SPECIAL_TEXTS),
        pd.DataFrame({text: [text, "x"] for text in SPECIAL_TEXTS}),
        pd.DataFrame(
            {"model": SPECIAL_TEXTS[-2], "data": SPECIAL_TEXTS[1], "p": [1e-9, np.inf, np.nan]}
        ),
        pd.DataFrame({"parameter": ["H0", "ln10As", "A_planck", "a_b"], "mean": 1.0, "std": 0.1}),
    ]
    body = ""
    for i, table in enumerate(tables):
        text = build_latex_layout(
            build_table_view("points", table, load_contents("tension"))
        ).to_latex()
        (tmp_path / f"{i}.tex").write_text(text, encoding="ascii")
        body += rf"\begin{{table}}\input{{{i}}}\caption{{A table.}}\end{{table}}\clearpage"
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(preamble + body + r"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert process.returncode == 0, process.stdout
    assert re.findall(r"(?:Overfull|Float too large).*", process.stdout) == []
    assert f"({len(tables)} pages" in process.stdout
