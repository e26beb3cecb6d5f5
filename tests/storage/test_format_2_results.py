"""
A result of each kind in format version 2 loads whole, and gets a complete report.

Commit 022f650 wrote format_2_results.tar.xz from simulated data and DESI DR2. It has each study's
result, summary.json and CSV files, and the names of all its files. Its samples were thinned.
"""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import cosmotension
from cosmotension.storage.frames import read_frames
from cosmotension.storage.serialization import to_json_types
from cosmotension.studies.result import Result

STUDIES = ["one", "table", "scan", "pair", "contest", "point", "chain", "grid", "bins"]


@pytest.fixture(scope="module")
def results_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("format_2")
    with tarfile.open(Path(__file__).with_name("format_2_results.tar.xz")) as archive:
        archive.extractall(directory, filter="data")
    return directory


def assert_contains(actual, expected, path="summary"):
    """A migration may add keys, but must keep every stored value."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value, f"{path}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_contains(*pair, f"{path}[{index}]")
    else:
        assert actual == expected, path


@pytest.mark.parametrize("study", STUDIES)
def test_a_result_keeps_every_stored_value(results_directory, study):
    path = results_directory / study / "result.npz"
    result, (frames, summary) = Result.load(path), read_frames(path)
    assert_contains(to_json_types(result.summary), summary)
    for name, frame in frames.items():
        section, _, key = name.partition(" ")
        loaded = (result.tables if section == "table" else result.details)[key]
        pd.testing.assert_frame_equal(loaded[list(frame)], frame)


@pytest.mark.integration
@pytest.mark.parametrize("study", STUDIES)
def test_a_result_gets_all_of_its_files_again(results_directory, tmp_path, study):
    directory = results_directory / study
    stored_summary = json.loads((directory / "summary.json").read_text(encoding="utf-8"))
    result = Result.load(directory / "result.npz")
    result.summary.update({key: stored_summary[key] for key in ("labels", "omitted")})
    cosmotension.save(result, tmp_path)
    expected_files = set((directory / "files.txt").read_text().split())
    assert {path.name for path in tmp_path.iterdir()} >= expected_files
    for path in directory.glob("*.csv"):
        expected = pd.read_csv(path)
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / path.name)[list(expected)], expected)
