"""A user's build of CLASS in another interpreter."""

import site
import venv
from pathlib import Path

import classy
import numpy as np
import pandas as pd
import pytest

import cosmotension as ct
from cosmotension import Model
from cosmotension.exceptions import InputError, TheoryError
from cosmotension.theory.boltzmann.processes import describe_build
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.products import Product
from cosmotension.theory.products.runs import run_solver
from cosmotension.theory.theory import Theory

pytestmark = pytest.mark.integration

# Stock CLASS with an extra parameter, "slope,0", which is w + 1. Above 0.5 it crashes.
FORK_SOURCE = """
import importlib.util, os, signal, sys
spec = importlib.util.spec_from_file_location("stock", {stock!r})
stock = sys.modules["stock"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(stock)
CosmoError = stock.CosmoError

class Class(stock.Class):
    def set(self, inputs):
        inputs = dict(inputs)
        slope = float(inputs.pop("fork_numbers").split(",")[0])
        if slope > 0.5:
            os.kill(os.getpid(), signal.SIGSEGV)
        print("a fork may print to stdout")
        super().set(dict(inputs, Omega_Lambda=0, w0_fld=slope - 1, background_Nloga=4000))
"""


@pytest.fixture(scope="module")
def fork(tmp_path_factory):
    """Create a second environment, and return its interpreter and the path of its `classy`."""
    directory = tmp_path_factory.mktemp("fork")
    venv.create(directory, symlinks=True)
    (packages,) = directory.glob("lib/*/site-packages")
    (packages / "parent.pth").write_text("\n".join(site.getsitepackages()))
    (packages / "classy.py").write_text(FORK_SOURCE.format(stock=classy.__file__))
    return str(directory / "bin" / "python"), packages / "classy.py"


def create_fork_model(python):
    return Model(
        "forked",
        class_python=python,
        class_settings={"fork_numbers": "{slope},0"},
        class_parameters={"slope": (-1, 0.6)},
        nested_at={"slope": 0},
    )


def run_background(model, cache_directory, code="class", **values):
    theory = Theory(model, BoltzmannSolver(cache_directory, code=code))
    return run_solver(theory.create_cosmology({"Omega_m": 0.3, **values}), Product.BACKGROUND)


def test_a_crash_fails_only_its_run(fork, tmp_path):
    runs = run_background(
        create_fork_model(fork[0]), tmp_path, slope=np.array([0.55, 0.1, 0.58, 0.2])
    )
    assert runs.successful_rows.tolist() == [1, 3]
    with pytest.raises(TheoryError, match="crashed"):
        run_background(create_fork_model(fork[0]), tmp_path, slope=0.55)


def test_the_digest_of_a_build_changes_with_its_content(fork):
    def get_digest(python):
        return describe_build("class", python)["digest"]

    python, file = fork
    before, text = get_digest(python), file.read_text()
    file.write_text(text + "# rebuilt\n")
    assert len({before, get_digest(python), get_digest("")}) == 3
    file.write_text(text)
    assert get_digest(python) == before
    with pytest.raises(InputError, match="cannot be run"):
        get_digest(str(Path(python).with_name("absent")))


def test_a_fit_in_a_custom_build_matches_the_equivalent_built_in_model(fork):
    expected = ct.fit("desi_dr2", MODELS["wcdm"].with_priors("w", w0=(-2, -0.4)))
    actual = ct.fit("desi_dr2", create_fork_model(fork[0]))
    assert actual.chi2 == pytest.approx(expected.chi2, abs=0.02)
    assert actual.ln_z == pytest.approx(expected.ln_z, abs=0.04)
    assert actual.samples["slope"].mean() - 1 == pytest.approx(
        expected.samples["w0"].mean(), abs=0.004
    )


@pytest.mark.slow
def test_a_tension_in_a_custom_build_matches_the_equivalent_built_in_model(fork):
    z = np.linspace(0.1, 1.5, 8)
    rate = 70 * np.sqrt(0.38 * (1 + z) ** 3 + 0.62 * (1 + z) ** -0.6)
    chronometers = ct.own_data(
        "clocks", "hubble_rate", pd.DataFrame({"z": z, "value": rate, "error": 1.0})
    )
    expected, actual = (
        ct.tension("desi_dr2", chronometers, models=[model], simulations=100, effective_samples=500)
        for model in (MODELS["wcdm"].with_priors("w", w0=(-2, -0.4)), create_fork_model(fork[0]))
    )
    assert actual.summary["dof"] == expected.summary["dof"] == 2
    assert actual.summary["q"] == pytest.approx(expected.summary["q"], abs=0.1)
