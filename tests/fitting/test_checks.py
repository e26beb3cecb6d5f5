"""The training, validation and refinement of emulators, with a formula in place of each solver."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest

from cosmotension.config.solvers import SOLVERS
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.checks import estimate_checked_evidence
from cosmotension.fitting.emulator_validation import validate_emulators
from cosmotension.fitting.training import train_theory
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.best_fit import find_local_optima
from cosmotension.theory.boltzmann.protocol import SPECTRA
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import Model
from cosmotension.theory.products import Product
from cosmotension.theory.products.runs import run_solver
from cosmotension.theory.requirements import INITIAL_DESIGN_SIZES
from cosmotension.theory.storage import load_theory, save_theory
from cosmotension.theory.theory import Theory
from formula_solver import (
    BAND_ERROR,
    BAND_POWER,
    FormulaSolver,
    create_band_powers,
    create_curved_model,
)

pytestmark = pytest.mark.integration

INITIAL_RUN_COUNT = INITIAL_DESIGN_SIZES["standard"]
CURVED_MODEL = create_curved_model()
parametrize_solvers = pytest.mark.parametrize("code", SOLVERS)


def build_likelihood(data, solver, model=MODELS["lcdm"]):
    return Likelihood.from_dataset(data, train_theory(data, Theory(model, solver)))


def run_checked_evidence(data, solver, model=MODELS["lcdm"]):
    """Return the checked evidence, and the record of its emulator's validation."""
    likelihood = build_likelihood(data, solver, model)
    evidence, checks = estimate_checked_evidence(likelihood, np.random.default_rng(0))
    return evidence, checks.emulator


def compute_moments(evidence, name):
    """Return the posterior mean and standard deviation of the quantity `name`."""
    values = evidence.likelihood.create_cosmology(evidence.points)[name][:, 0]
    mean = np.average(values, weights=evidence.weights)
    return mean, np.sqrt(np.average((values - mean) ** 2, weights=evidence.weights))


@parametrize_solvers
def test_emulator_passes_inside_its_design_and_ln_z_error_includes_its_error(code):
    solver = FormulaSolver(code=code, frequency=10)
    evidence, check = run_checked_evidence(create_band_powers(), solver)
    assert check.median <= 0.05
    assert check.worst <= 0.3
    emulated = evidence.likelihood
    samples = evidence.resample(200, np.random.default_rng(1))
    runs = run_solver(emulated.create_cosmology(samples), Product.SPECTRA)
    exact = emulated.with_theory(runs.theory)
    ln_l_errors = emulated.log_likelihood(samples) - exact.log_likelihood(samples)
    assert evidence.ln_z_error >= abs(np.mean(ln_l_errors))


def test_fit_on_camb_is_validated_on_eight_held_out_runs():
    solver = FormulaSolver(frequency=10)
    likelihood = build_likelihood(create_band_powers(), solver)
    assert len(solver.runs) == INITIAL_RUN_COUNT
    _, checks = estimate_checked_evidence(likelihood, np.random.default_rng(0))
    assert len(checks.emulator.errors) == 8
    assert len(solver.runs) == INITIAL_RUN_COUNT + 1 + 8  # one corrects the bias at the best fit


def test_fit_on_class_starts_from_camb_and_needs_four_runs_at_default_precision():
    solver = FormulaSolver(code="class", frequency=10)
    run_checked_evidence(create_band_powers(), solver)
    assert solver.count_runs(code="camb") == INITIAL_RUN_COUNT
    assert 0 < solver.count_runs(code="class", is_draft=True) < INITIAL_RUN_COUNT
    assert solver.count_runs(code="class", is_draft=False) == 4


@dataclass(frozen=True)
class BiasedCambSolver(FormulaSolver):
    """CAMB's spectra are 1% too high, and at ℓ = 101 they have a slope in n_s."""

    def compute_spectra(self, point):
        spectra = super().compute_spectra(point)
        if point["code"] == "camb":
            spectra |= {name: 1.01 * spectra[name] for name in SPECTRA}
            spectra["TT"][101] += 0.3 * (point["n_s"] - 0.965)
        return spectra


def test_initial_runs_of_camb_do_not_bias_a_fit_on_class():
    data = create_band_powers([2 * BAND_ERROR])
    expected, _ = run_checked_evidence(data, FormulaSolver(code="class"))
    evidence, _ = run_checked_evidence(data, BiasedCambSolver(code="class"))
    assert evidence.ln_z == pytest.approx(expected.ln_z, abs=0.04)
    for name in ("amplitude", "n_s"):
        mean, std = compute_moments(expected, name)
        assert compute_moments(evidence, name) == pytest.approx((mean, std), abs=0.05 * std)


def test_failed_run_at_the_edge_does_not_extend_the_validated_region():
    """The samples go from the middle of the initial runs to far beyond them in n_s."""

    @dataclass(frozen=True)
    class HighTiltFailureSolver(FormulaSolver):
        def compute_spectra(self, point):
            return TheoryError("failed") if point["n_s"] > 1 else super().compute_spectra(point)

    likelihood = build_likelihood(create_band_powers(), FormulaSolver())
    samples = np.tile(find_local_optima(likelihood)[0], (1000, 1))
    samples[:, likelihood.prior.names.index("n_s")] = np.linspace(0.965, 1.05, len(samples))
    emulator = likelihood.theory.emulators[Product.SPECTRA]
    leverages = emulator.compute_leverage(likelihood.create_cosmology(samples))
    assert validate_emulators(likelihood, samples).extrapolation == pytest.approx(leverages[997])
    failing = likelihood.with_theory(replace(likelihood.theory, solver=HighTiltFailureSolver()))
    validation = validate_emulators(failing, samples)
    assert validation.passed and len(validation.errors) == 15
    assert validation.extrapolation == pytest.approx(leverages[:15].max())
    assert validation.extrapolation < 1 < leverages[997]


def test_noisy_bias_correction_is_averaged_with_the_validation_runs():
    @dataclass(frozen=True)
    class SingleNoisyRunSolver(FormulaSolver):
        full_runs: list = field(default_factory=list)

        def compute_spectra(self, point):
            spectra = super().compute_spectra(point)
            if point["code"] == "class" and not point["is_draft"] and point not in self.full_runs:
                self.full_runs.append(point)
            if point in self.full_runs[1:2]:  # the first only calibrates the low fidelity
                spectra["TT"][101] += 0.06 * BAND_ERROR
            return spectra

    data = create_band_powers([2 * BAND_ERROR])  # it pulls on ℓ = 101 by about one error
    exact, _ = run_checked_evidence(data, FormulaSolver(code="class"))
    noisy, check = run_checked_evidence(data, SingleNoisyRunSolver(code="class"))
    assert check.worst == pytest.approx(0.02**2, rel=0.1)
    assert noisy.ln_z_error < 0.03
    assert noisy.ln_z == pytest.approx(exact.ln_z, abs=0.04)  # one run would be off by 0.06


@parametrize_solvers
def test_emulator_is_refined_until_it_passes_outside_its_design(code):
    solver = FormulaSolver(code=code, frequency=20)
    _, check = run_checked_evidence(create_band_powers(n_s=1.02), solver)
    assert check.class_runs > INITIAL_RUN_COUNT
    assert check.worst <= 0.3


@pytest.mark.parametrize(
    ("code", "max_class_runs", "runs_per_check"), [("class", 20, 8), ("camb", 4, 9)]
)
@pytest.mark.slow
def test_training_raises_at_the_run_limit_if_it_does_not_converge(
    code, max_class_runs, runs_per_check
):
    solver = FormulaSolver(code=code, frequency=2000)
    model = replace(MODELS["lcdm"], max_class_runs=max_class_runs)
    with pytest.raises(TheoryError, match=f"20 runs of {code.upper()} do not cover it") as error:
        run_checked_evidence(create_band_powers(), solver, model)
    assert f"`max_class_runs` from {max_class_runs}" in str(error.value)
    assert len(solver.runs) <= INITIAL_RUN_COUNT + 20 + 6 * runs_per_check


@pytest.mark.parametrize(("code", "max_runs"), [("class", 100), ("camb", 200)])
def test_training_reaches_a_posterior_far_from_the_nested_point(code, max_runs):
    def compute_curve(omega_k):
        return 0.02 * np.expm1(50 * omega_k)

    solver = FormulaSolver(code=code, curve=compute_curve)
    evidence, _ = run_checked_evidence(
        create_band_powers([compute_curve(0.03)]), solver, CURVED_MODEL
    )
    mean, std = compute_moments(evidence, "Omega_k")
    expected = BAND_ERROR * np.hypot(1, 1 + compute_curve(0.03)) / BAND_POWER / np.exp(1.5)
    assert mean == pytest.approx(0.03, abs=0.1 * expected)
    assert std == pytest.approx(expected, rel=0.05)
    assert len(solver.runs) <= max_runs


@parametrize_solvers
def test_failed_runs_are_ignored_outside_the_posterior_and_raise_within_it(code):
    def create_solver(low, high):
        return FormulaSolver(code=code, curve=lambda x: np.nan if low < x < high else 0.5 * x)

    data = create_band_powers([0.005])
    _, check = run_checked_evidence(data, create_solver(-0.05, -0.001), CURVED_MODEL)
    assert check.worst <= 0.3
    with pytest.raises(TheoryError, match="The formula failed here"):
        run_checked_evidence(data, create_solver(0.006, 0.012), CURVED_MODEL)


@parametrize_solvers
def test_training_raises_with_the_cause_if_most_runs_fail(code):
    def fail_at_most_points(omega_k):
        return 0.5 * omega_k if abs(omega_k) < 0.006 else np.nan

    solver = FormulaSolver(code=code, curve=fail_at_most_points)
    with pytest.raises(TheoryError, match=r"(?s)Most solver runs near.*The formula failed here"):
        run_checked_evidence(create_band_powers([0.0], errors=0.02), solver, CURVED_MODEL)


@parametrize_solvers
def test_stored_theory_keeps_its_predictions_and_its_solver(code, tmp_path):
    solver = FormulaSolver(code=code, curve=lambda omega_k: omega_k)
    evidence, _ = run_checked_evidence(create_band_powers([0.005]), solver, CURVED_MODEL)
    likelihood, points = evidence.likelihood, evidence.points[:5]
    save_theory(likelihood.theory, tmp_path / "theory.npz")
    loaded = load_theory(tmp_path / "theory.npz", CURVED_MODEL, BoltzmannSolver())
    expected_ln_l = likelihood.log_likelihood(points)
    assert likelihood.with_theory(loaded).log_likelihood(points) == pytest.approx(expected_ln_l)
    assert loaded.solver.code == code


@dataclass(frozen=True)
class BiasedLowFidelitySolver(FormulaSolver):
    """Its low-fidelity runs are 1% high, and at ℓ = 101 have a wrong slope in Omega_k."""

    def compute_spectra(self, point):
        if not point["is_draft"]:
            return super().compute_spectra(point)
        biased = super().compute_spectra(point | {"Omega_k": 1.5 * point.get("Omega_k", 0)})
        return {name: 1.01 * spectrum for name, spectrum in biased.items()}


def test_biased_low_fidelity_runs_fail_validation_and_are_replaced():
    solver = BiasedLowFidelitySolver(code="class", curve=lambda x: 0.5 * x)
    evidence, check = run_checked_evidence(create_band_powers([0.005]), solver, CURVED_MODEL)
    _, std = compute_moments(evidence, "Omega_k")
    assert std == pytest.approx(2**0.5 * BAND_ERROR / BAND_POWER / 0.5, rel=0.05)
    assert check.worst < 1e-3


@dataclass(frozen=True)
class WaveSolver(FormulaSolver):
    """At ℓ = 101, `depth` switches on a wave in `phase`. The background is ΛCDM's."""

    def run(self, requests, spec):
        if requests[0]["task"] != "spectra":
            requests = [self.remove_custom_inputs(request) for request in requests]
        return super().run(requests, spec)

    @staticmethod
    def remove_custom_inputs(request):
        inputs = request["inputs"]
        names = [name for name in inputs if name not in ("depth", "phase")]
        return request | {"inputs": {name: inputs[name] for name in names}}

    def compute_spectra(self, point):
        wave = point.get("depth", 0) * (2 + np.sin(point.get("phase", 0)))
        return super().compute_spectra(point | {"Omega_k": wave})


@pytest.mark.slow
def test_parameter_unidentified_at_the_nested_point_is_emulated_over_its_prior(tmp_path):
    ranges = {"depth": (0, 0.01), "phase": (0, 5)}
    model = Model("waves", class_parameters=ranges, nested_at={"depth": 0})
    evidence, _ = run_checked_evidence(create_band_powers(), WaveSolver(curve=lambda x: x), model)
    grid = np.linspace(0, 5, 1000)  # the depth integrates to 1 / (2 + sin(phase))
    expected = np.average(grid, weights=1 / (2 + np.sin(grid)))
    assert compute_moments(evidence, "phase")[0] == pytest.approx(expected, abs=0.07)

    likelihood, points = evidence.likelihood, evidence.points[:5]
    assert likelihood.theory.emulators[Product.SPECTRA].polynomial.radial_basis
    save_theory(likelihood.theory, tmp_path / "theory.npz")
    loaded = load_theory(tmp_path / "theory.npz", model, BoltzmannSolver())
    expected_ln_l = likelihood.log_likelihood(points)
    assert likelihood.with_theory(loaded).log_likelihood(points) == pytest.approx(expected_ln_l)


@dataclass(frozen=True)
class TwoPrecisionSolver(FormulaSolver):
    """Its precise runs are 1% higher, and higher still by `drift` for each unit of n_s."""

    drift: float = 0.0

    def compute_spectra(self, point):
        spectra = super().compute_spectra(point)
        if point["task"] != "unlensed":
            return spectra
        factor = 1.01 + self.drift * (point["n_s"] - 0.965)
        return {name: factor * spectra[name][:6401] for name in SPECTRA}


def test_default_precision_is_corrected_and_its_remaining_error_is_bounded():
    data = create_band_powers(ell=3000)
    evidence, check = run_checked_evidence(data, TwoPrecisionSolver(code="class", drift=0.003))
    assert compute_moments(evidence, "amplitude")[0] == pytest.approx(19 / 1.01, rel=5e-4)
    validation_error = 0.003 * 0.6 * 0.027 * np.exp(2.936 + 0.6 * 0.035) / 20
    assert check.precision == pytest.approx(2 * (validation_error / BAND_ERROR) ** 2, rel=0.03)
    assert check.worst >= check.precision + max(check.errors)
    with pytest.raises(TheoryError, match="differ from its precise ones"):
        run_checked_evidence(data, TwoPrecisionSolver(code="class", drift=0.1))
