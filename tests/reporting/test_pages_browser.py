"""The explorer and the front page, operated in headless Chromium as a user would."""

import re
import shutil
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import cosmotension
from cosmotension.reporting.contents import ReportContents
from cosmotension.reporting.html.front_page import write_front_page
from cosmotension.studies.report import output
from cosmotension.studies.result import Result

pytestmark = pytest.mark.integration

LOCAL_SCHEMES = ("file:", "blob:", "data:")
ROUNDING_ERROR = 0.0051
MARKUP_NAMES = ["</script><b>x</b>", "<img src=x.png>", "$\\oops$ %{x} &lt;"]


def save_with_front_page(result, results_directory, name):
    result.summary["digest"] = "now"
    cosmotension.save(result, results_directory / "studies" / name)
    write_front_page(results_directory, {name: "now"})
    return results_directory / "studies" / name


def fit_models(data, *models):
    return [cosmotension.fit(data, model, effective_samples=1000) for model in models]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@contextmanager
def open_page(browser, **options):
    """Any console error, or any request for something other than a local file, fails the test."""
    page, errors = browser.new_page(**options), []
    page.context.set_offline(True)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "request",
        lambda request: request.url.startswith(LOCAL_SCHEMES) or errors.append(request.url),
    )
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def page(browser):
    with open_page(browser, viewport={"width": 1280, "height": 1100}) as page:
        yield page


@pytest.fixture
def phone_page(browser):
    size = {"width": 360, "height": 700}
    with open_page(browser, viewport=size, has_touch=True, is_mobile=True) as page:
        yield page


@pytest.fixture(scope="module")
def result(browser):
    desi = cosmotension.load("desi_dr2")
    low_redshift = desi.select("z < 0.8 or tracer == 'QSO'", name="desi")
    high_redshift = desi.select("z > 2", name="lyman")
    return cosmotension.leave_out(
        data=[low_redshift + high_redshift, low_redshift + cosmotension.load("sh0es")],
        models=["lcdm", "w0wa"],
        leave_out="desi",
        presets={"LRG bins": ["LRG1", "LRG2"]},
        effective_samples=1000,
    )


@pytest.fixture(scope="module")
def study_directory(result, tmp_path_factory):
    return save_with_front_page(result, tmp_path_factory.mktemp("results"), "tracers")


@pytest.fixture
def explorer(page, study_directory):
    page.goto((study_directory / "explorer.html").as_uri())
    return page


def parse_numbers(text):
    return [float(number.replace("−", "-")) for number in re.findall(r"−?\d+\.\d+", text)]


def read_score_column(page, column_number):
    cells = page.locator(f"#scores tbody td:nth-child({column_number})").all_inner_texts()
    return parse_numbers(" ".join(cells))


def list_withheld_groups(page):
    return page.locator("[aria-pressed=true]").all_inner_texts()


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def get_first_path(page, plot_id):
    return page.locator(f"#{plot_id} .js-line").first.get_attribute("d")


def list_predicted_measurements(page):
    return page.locator("#predictions .ytick").all_text_contents()


def download_file(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()


def locate_marker(page, index):
    return page.locator("#measurements .trace").last.locator(".point").nth(index)


def test_each_data_combination_shows_the_numbers_of_the_csv(explorer, study_directory):
    terms, scores, predictions = (
        pd.read_csv(study_directory / f"{name}.csv") for name in ("delta_elpd", "scores", "loo")
    )
    assert len(scores) == 2
    for row in scores.itertuples():
        explorer.get_by_label("Data", exact=True).select_option(index=row.Index)
        expected = terms["delta_elpd"][terms["data"] == row.data]
        k_hat = (
            predictions[predictions["data"] == row.data].groupby("group", sort=False)["k_hat"].max()
        )
        assert read_score_column(explorer, 2) == pytest.approx(list(expected), abs=ROUNDING_ERROR)
        assert read_score_column(explorer, 4) == pytest.approx(list(k_hat), abs=ROUNDING_ERROR)
        total, fit = (
            parse_numbers(explorer.inner_text(selector))
            for selector in ("#kept-sum", "#fit-comparison")
        )
        assert total == pytest.approx([row.delta_elpd], abs=ROUNDING_ERROR)
        assert fit == pytest.approx([round(row.delta_chi2, 1), row.ln_b], abs=ROUNDING_ERROR)


def test_clicking_a_point_withholds_its_tracer_and_again_restores_it(explorer):
    before = get_first_path(explorer, "posterior")
    point = locate_marker(explorer, 3)
    point.click(force=True, button="right")
    assert list_withheld_groups(explorer) == []
    point.click(force=True)  # the plot as a whole takes the click
    assert list_withheld_groups(explorer) == ["LRG2"]
    assert list_predicted_measurements(explorer) == ["LRG2 DM/rd", "LRG2 DH/rd"]
    assert explorer.locator("#measurements .withheld").count() == 2
    assert get_first_path(explorer, "posterior") != before
    point.click(force=True)
    assert list_withheld_groups(explorer) == []
    assert get_first_path(explorer, "posterior") == before


def test_a_preset_scores_every_group_from_the_kept_data(explorer, result):
    click_button(explorer, "LRG bins")
    lcdm, w0wa = (
        result.details[f"desi+lyman/{model}/subsets"].set_index("subset")["elpd"]
        for model in ("lcdm", "w0wa")
    )
    delta = lcdm - w0wa
    pairs = [("0,1,2", "1,2"), ("1,2", "2"), ("1,2", "1"), ("1,2,3", "1,2")]
    assert list_withheld_groups(explorer) == ["LRG1", "LRG2"]
    expected = [delta[larger] - delta[smaller] for larger, smaller in pairs]
    assert read_score_column(explorer, 2) == pytest.approx(expected, abs=ROUNDING_ERROR)
    assert parse_numbers(explorer.inner_text("#status"))[0] == pytest.approx(
        delta["1,2"], abs=ROUNDING_ERROR
    )
    total = explorer.inner_text("#kept-sum")
    assert "2 kept groups only" in total
    assert parse_numbers(total) == pytest.approx([expected[0] + expected[3]], abs=ROUNDING_ERROR)


def test_the_fit_without_a_group_is_that_of_the_table(explorer, result):
    click_button(explorer, "LRG2")
    row = result.tables["without"].query("group == 'LRG2'").iloc[0]
    text = explorer.inner_text("#fit-comparison")
    assert "without LRG2" in text
    assert parse_numbers(text) == pytest.approx(
        [round(row.delta_chi2, 1), row.ln_b], abs=ROUNDING_ERROR
    )
    # Without several groups ln B follows from their ΔELPD, by a rule that the table obeys too.
    score = parse_numbers(explorer.inner_text("#withheld-score"))[0]
    assert result.summary["ln_b"] + score == pytest.approx(row.ln_b, abs=0.1)


def test_a_tap_withholds_just_its_group(phone_page, study_directory):
    phone_page.goto((study_directory / "explorer.html").as_uri())
    assert phone_page.evaluate("document.documentElement.scrollWidth") == 360
    for index, expected in [(2, ["LRG1"]), (3, ["LRG1", "LRG2"]), (1, ["LRG2"])]:
        locate_marker(phone_page, index).evaluate("point => point.scrollIntoView({block: 'end'})")
        locate_marker(phone_page, index).tap(force=True)
        assert list_withheld_groups(phone_page) == expected
    phone_page.locator("#scores").scroll_into_view_if_needed()
    assert phone_page.get_by_role("button", name="BGS").bounding_box()["y"] > 0


def test_the_url_restores_the_view(explorer):
    def list_x_ticks():
        return explorer.locator("#posterior .xtick").all_text_contents()

    explorer.select_option("#data-combination", index=1)
    explorer.select_option("#posterior-model", "ΛCDM")
    click_button(explorer, "LRG bins")
    before = explorer.inner_text("main"), get_first_path(explorer, "posterior")
    explorer.reload()
    assert (explorer.inner_text("main"), get_first_path(explorer, "posterior")) == before

    explorer.evaluate("location.hash = 'withhold=QSO&withhold=gone'")
    explorer.wait_for_selector("#url-warning:has-text('gone')")
    assert list_withheld_groups(explorer) == ["QSO"]
    ticks = list_x_ticks()
    explorer.select_option("#data-combination", index=1)
    assert list_x_ticks() == ticks


def test_a_standalone_page_exports_its_panels_and_scores(page, study_directory, tmp_path):
    shutil.copy(study_directory / "explorer.html", tmp_path)
    page.goto((tmp_path / "explorer.html").as_uri() + "#withhold=LRG2")
    assert page.locator("a[href]").count() == 0
    for panel in ("measurements", "posterior", "predictions", "scores"):
        image = download_file(page, page.get_by_label(f"Save the {panel} as SVG")).read_text(
            "utf-8"
        )
        assert "with LRG2 withheld" in image
        assert re.search(r'class="legendtext"[^>]*>[^<]*w0waCDM', image)
    image = download_file(page, page.get_by_label("Save the posterior as PNG"))
    assert image.read_bytes().startswith(b"\x89PNG")
    table = pd.read_csv(download_file(page, page.get_by_label("Save the scores as CSV")))
    displayed = [
        parse_numbers(page.inner_text(selector))[-1]
        for selector in ("#kept-sum", "#withheld-score", "#fit-comparison")
    ]
    values = table.query("quantity != 'delta_chi2'")["value"]
    assert list(values) == pytest.approx(
        [*read_score_column(page, 2), *displayed], abs=ROUNDING_ERROR
    )
    assert list(table["scores"][1:3]) == ["kept group", "withheld group"]


def test_one_message_says_whether_any_row_is_a_refit(explorer):
    refit_states = set()
    for name in ("All", "None", "BGS", "QSO"):
        click_button(explorer, name)
        has_refit = explorer.locator("#scores .refit").count() > 0
        assert ("as sound as the main fit" in explorer.inner_text("#reliability")) == has_refit
        assert ("reliable here" in explorer.inner_text("main")) != has_refit
        refit_states.add(has_refit)
    assert True in refit_states


def test_the_explorer_can_be_operated_by_keyboard(explorer):
    explorer.focus("#data-combination")
    before = read_score_column(explorer, 2)
    explorer.keyboard.press("ArrowDown")
    assert read_score_column(explorer, 2) != before
    for key in ("Tab", "Enter", "Tab", "Space"):
        explorer.keyboard.press(key)
    assert list_withheld_groups(explorer) == ["BGS", "LRG1"]


def test_the_front_page_fits_a_phone_and_shows_each_studys_status(
    phone_page, study_directory, tmp_path
):
    for name in ("tracers", "stale"):
        shutil.copytree(study_directory, tmp_path / "studies" / name)
    write_front_page(tmp_path, {"tracers": "now", "stale": "later", "new": "now"})
    phone_page.goto((tmp_path / "index.html").as_uri())
    assert phone_page.evaluate("document.documentElement.scrollWidth") == 360
    stale, new = phone_page.locator(".pending").all_inner_texts()
    assert "Out of date: snakemake --cores 2 stale" in stale
    assert "Not run yet: snakemake --cores 2 new" in new
    assert phone_page.locator("section.study").count() == 1
    assert phone_page.locator("figure img").first.bounding_box()["width"] > 600

    table = phone_page.locator("table[data-name=scores]")
    table.evaluate("table => table.parentElement.scrollTo(9999, 0)")
    name = table.locator("tbody th").first
    name.scroll_into_view_if_needed()
    phone_page.wait_for_function("cell => cell.style.left", arg=name.element_handle())
    assert table.evaluate("table => table.parentElement.scrollLeft") > 100
    assert name.bounding_box()["x"] > 0


def test_a_sort_covers_the_whole_table_and_the_latex_follows(page, result, tmp_path, monkeypatch):
    monkeypatch.setattr(output, "load_contents", lambda *_: ReportContents("", tables={"long": ""}))
    rng = np.random.default_rng(1)
    long_table = pd.DataFrame(
        {"name": [f"SN {i}" for i in range(2000)], "dataset": ["a", "b"] * 1000}
    )
    long_table = long_table.assign(slope=rng.normal(size=2000), shift=rng.normal(size=2000))
    long_table.loc[:5, "shift"] = np.nan
    study_directory = save_with_front_page(
        Result(dict(result.summary), result.tables | {"long": long_table}), tmp_path, "x"
    )
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_text("2,000 rows", exact=True).click()
    table, link = page.locator("table[data-name=long]"), page.get_by_text("LaTeX of these rows")

    def list_visible_names():
        return table.locator("tbody th:nth-child(2)").all_inner_texts()

    assert list_visible_names() == re.findall(r"SN \d+", (study_directory / "long.tex").read_text())
    for ascending in (True, False):
        table.get_by_role("button", name="shift").press("Enter")
        expected = list(long_table.sort_values("shift", ascending=ascending)["name"])
        assert list_visible_names() == expected[: len(list_visible_names())]
        assert list_visible_names() == re.findall(r"SN \d+", download_file(page, link).read_text())
    click_button(page, "Show 100 rows")
    assert list_visible_names() == expected[:100]
    table.get_by_role("button", name="name").click()
    assert list_visible_names() == list(long_table["name"][:100])


def test_names_stay_text_with_one_model_one_parameter_and_no_redshift(page, tmp_path):
    table = pd.DataFrame({"name": MARKUP_NAMES, "value": [0.29, 0.31, 0.33], "error": 0.02})
    data = cosmotension.own_data("mine", "parameters", table.assign(parameter="Omega_m"))
    result = cosmotension.leave_out(fit_models(data, "lcdm"), by="name", explorer=True)
    page.goto((save_with_front_page(result, tmp_path, "mine") / "explorer.html").as_uri())
    click_button(page, "All")
    assert list_withheld_groups(page) == list_predicted_measurements(page) == MARKUP_NAMES
    assert page.locator("#measurements .xtick").all_text_contents() == MARKUP_NAMES
    locate_marker(page, 2).hover(force=True)
    assert MARKUP_NAMES[-1] in page.text_content("#measurement-readout")
    page.reload()
    assert list_withheld_groups(page) == MARKUP_NAMES
    assert "<img" not in download_file(page, page.get_by_label("Save the scores as SVG")).read_text(
        "utf-8"
    )
    click_button(page, "None")
    assert read_score_column(page, 2) == pytest.approx(
        list(result.tables["loo"]["elpd"]), abs=ROUNDING_ERROR
    )

    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator("table[data-name=loo] tbody th").all_text_contents() == MARKUP_NAMES


def test_many_groups_are_withheld_one_at_a_time_and_any_model_is_compared(page, tmp_path):
    z = np.linspace(0.1, 2, 36)
    rate = 70 * np.sqrt(0.3 * (1 + z) ** 3 + 0.7) + np.random.default_rng(1).normal(0, 3, len(z))
    table = pd.DataFrame(
        {"z": z, "value": rate, "error": 3.0, "field": np.repeat([*"ABCDEFGHI"], 4)}
    )
    fits = fit_models(cosmotension.own_data("clocks", "hubble_rate", table), "lcdm", "wcdm", "ocdm")
    result = cosmotension.leave_out(fits, by="field", explorer=True)
    page.goto((save_with_front_page(result, tmp_path, "clocks") / "explorer.html").as_uri())
    click_button(page, "B")
    click_button(page, "D")
    assert list_withheld_groups(page) == ["D"]
    assert list_predicted_measurements(page) == ["D, mean"]
    page.select_option("#compared-model", "curved ΛCDM")
    expected = result.tables["delta_elpd"].query("second == 'ocdm'")["delta_elpd"]
    assert read_score_column(page, 2) == pytest.approx(list(expected), abs=ROUNDING_ERROR)
