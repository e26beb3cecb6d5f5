"""
Emulators of the spectra in format version 1 load, and predict what they did when stored.

Commit c89f6ee wrote format_1_theories.tar.xz, with its own predictions at three points for each
model. To keep it small, each term's coefficient is a random number that is constant over ℓ.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.storage import load_theory, save_theory


@pytest.fixture(scope="module")
def theories_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("format_1")
    with tarfile.open(Path(__file__).with_name("format_1_theories.tar.xz")) as archive:
        archive.extractall(directory, filter="data")
    return directory


@pytest.mark.parametrize("model", ["lcdm", "w0wa", "ocdm"])
def test_an_emulator_of_format_1_gives_its_stored_predictions(theories_directory, tmp_path, model):
    expected = json.loads((theories_directory / "predictions.json").read_text())[model]
    solver = BoltzmannSolver(tmp_path / "cache")
    migrated = load_theory(theories_directory / f"{model}.npz", MODELS[model], solver)
    save_theory(migrated, tmp_path / "theory.npz")

    for theory in (migrated, load_theory(tmp_path / "theory.npz", MODELS[model], solver)):
        points = {name: np.array(values) for name, values in expected["points"].items()}
        emulator = theory.emulators["spectra"]
        features = emulator.compute_features(theory.create_cosmology(points))
        for name, values in expected["outputs"].items():
            predicted = features @ emulator.coefficients[name]
            assert predicted[:, [0, -1]] == pytest.approx(np.transpose([values] * 2), rel=1e-6)
        assert theory.solver.code == "class"
