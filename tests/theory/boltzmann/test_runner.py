"""Runs of a solver: their cache and their failures."""

import errno

import numpy as np
import pytest

from cosmotension import Model
from cosmotension.exceptions import InputError
from cosmotension.theory.boltzmann import cache, class_worker
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.products import Product
from cosmotension.theory.products.runs import run_solver
from cosmotension.theory.theory import Theory

pytestmark = pytest.mark.integration


def run_background(model, cache_directory, code="class", **values):
    theory = Theory(model, BoltzmannSolver(cache_directory, code=code))
    return run_solver(theory.create_cosmology({"Omega_m": 0.3, **values}), Product.BACKGROUND)


@pytest.mark.parametrize(
    ("code", "omega_m", "h", "message"),
    [
        ("class", 0.01, 0.7, "CLASS failed at"),
        ("camb", 0.01, 0.7, "omega_c is negative"),
        ("camb", 0.3e4, 0.007, "CAMB failed at"),
    ],
)
def test_successful_runs_are_cached_when_another_run_fails(tmp_path, code, omega_m, h, message):
    values = {"Omega_m": np.array([0.3, omega_m, 0.4]), "h": np.array([0.7, h, 0.7])}
    runs = run_background(MODELS["lcdm"], tmp_path, code, **values)
    assert runs.successful_rows.tolist() == [0, 2]
    assert message in str(runs.failures[0])
    modification_times = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    run_background(MODELS["lcdm"], tmp_path, code, Omega_m=0.4)
    assert len(modification_times) == 2
    assert modification_times == {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}


def test_the_two_solvers_write_separate_cache_entries(tmp_path):
    for code in ("camb", "class"):
        run_background(MODELS["lcdm"], tmp_path, code)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: b"", bytes.swapcase])
def test_a_damaged_cache_entry_is_computed_again(tmp_path, damage):
    expected = run_background(MODELS["lcdm"], tmp_path).get_outputs(Product.BACKGROUND)["ln_rate"]
    (entry,) = tmp_path.iterdir()
    intact = entry.read_bytes()
    entry.write_bytes(damage(intact))
    assert (
        run_background(MODELS["lcdm"], tmp_path).get_outputs(Product.BACKGROUND)["ln_rate"]
        == expected
    ).all()
    assert len(entry.read_bytes()) == len(intact)


def test_a_read_only_cache_does_not_stop_a_run(tmp_path, monkeypatch):
    def refuse_write(path, arrays):
        raise PermissionError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(cache, "write_arrays", refuse_write)
    assert run_background(MODELS["lcdm"], tmp_path).successful_rows.tolist() == [0]


def test_a_run_in_which_class_drops_reionization_is_repeated(monkeypatch):
    """The affected points depend on rounding, so the test injects the fault into the first run."""
    run_class, calls = class_worker.run_class, []

    def run_without_reionization(inputs, module, drop_unread):
        calls.append(inputs)
        without_tau = {name: x for name, x in inputs.items() if name != "tau_reio"}
        return run_class(inputs if len(calls) > 1 else without_tau | {"z_reio": 0}, module)

    monkeypatch.setattr(class_worker, "run_class", run_without_reionization)
    with class_worker.match_targets({"h": 0.7, "omega_cdm": 0.11, "tau_reio": 0.088}, {}) as (
        run,
        matched_inputs,
    ):
        assert run.z_reio() == pytest.approx(10.5, abs=1)
    assert len(calls) == 2
    assert 0 < abs(matched_inputs["omega_cdm"] - 0.11) < 1e-8


def test_the_error_names_a_parameter_that_class_does_not_read(tmp_path):
    with pytest.raises(InputError, match="did not read, varying_mee"):
        run_background(
            Model("m", class_parameters={"varying_mee": (0, 2)}), tmp_path, varying_mee=1
        )


def test_matter_that_a_model_adds_is_counted_in_omega_m(tmp_path):
    heavy = Model("m", class_settings={"m_ncdm": 2.0})
    z = np.array([1.0])
    rate = run_background(heavy, tmp_path).cosmology.expansion_rate(z)
    assert rate == pytest.approx(np.sqrt(0.3 * 8 + 0.7), rel=5e-4)


@pytest.mark.parametrize("name", ["electron_mass", "dark_radiation"])
def test_a_built_in_class_model_is_lcdm_at_its_nested_point(name, tmp_path):
    model = MODELS[name]
    rate = run_background(model, tmp_path, **model.nested_at).get_outputs(Product.BACKGROUND)[
        "ln_rate"
    ]
    assert np.abs(rate).max() < 1e-5
