"""The source files that the manual names exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["architecture.md", "methods.md"])
def test_every_source_file_that_a_page_names_exists(page):
    names = set(re.findall(r"`([\w/]+\.(?:py|yaml|csv))`", (ROOT / "docs" / page).read_text()))
    paths = [path for top in ("src", "tests", "workflow") for path in (ROOT / top).rglob("*.*")]
    assert names
    assert {name for name in names if not any(path.match(name) for path in paths)} == set()
