"""The front page, its sections, and the summary on the console."""

import html
import re

import pytest

import cosmotension
from cosmotension import verdict
from cosmotension.reporting.html.front_page import format_console_summary, write_front_page

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def result():
    narrow = cosmotension.Model("narrow", priors={"Omega_m": (0.31, 0.5)})
    return cosmotension.study("fit", data="desi_dr2", model=narrow, effective_samples=1000)


@pytest.fixture(scope="module")
def results_directory(result, tmp_path_factory):
    results_directory = tmp_path_factory.mktemp("results")
    result.summary["digest"] = "now"
    cosmotension.save(result, results_directory / "studies" / "bao")
    return results_directory


def render_front_page(results_directory, **digests):
    write_front_page(results_directory, digests)
    return html.unescape((results_directory / "index.html").read_text(encoding="utf-8"))


def test_a_section_has_the_studys_verdict_checks_citations_and_files(result, results_directory):
    page = render_front_page(results_directory, bao="now")
    assert page.count(verdict(result)) == 2
    assert "the best fit lies on the prior's edge at Omega_m = 0.31" in page
    assert "arXiv:2503.14738" in page
    linked = set(re.findall(r'(?:href|src)="studies/bao/([^"]+)"', page))
    assert linked == {path.name for path in (results_directory / "studies/bao").iterdir()} - {
        "section.html"
    }


def test_stale_and_missing_studies_give_their_commands_and_no_numbers(result, results_directory):
    page = render_front_page(results_directory, bao="later", other="now")
    assert "Out of date: <code>snakemake --cores 2 bao</code>" in page
    assert "Not run yet: <code>snakemake --cores 2 other</code>" in page
    assert verdict(result) not in page
    assert "<td" not in page


def test_the_console_summary_has_the_verdict_and_the_paths(result, results_directory):
    text = format_console_summary(results_directory, ["bao"])
    assert verdict(result) in " ".join(text.split())
    assert str(results_directory / "studies" / "bao") in text
    assert text.endswith(str(results_directory.resolve() / "index.html"))
