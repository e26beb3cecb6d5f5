"""The joint likelihood and the protocols of its components, against SciPy's densities."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats

from cosmotension import load
from cosmotension.data.block import Block
from cosmotension.exceptions import InputError
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.protocols import ConditionalComponent
from cosmotension.sampling.smc import run_smc
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory
from linear import LineProblem

LINE = LineProblem.simulate(0)
POINT = [0.8, 2.1]  # intercept and gradient
H0_DISTRIBUTION = stats.laplace(70, 2)


@dataclass(frozen=True, eq=False)
class LaplaceComponent:
    """A measurement of H0 that has a ln L and no residuals."""

    block: Block

    def log_likelihood(self, cosmology):
        return H0_DISTRIBUTION.logpdf(cosmology["H0"][:, 0])


def build_likelihood(dataset, *noise_model):
    return Likelihood.from_dataset(dataset, Theory(MODELS["lcdm"]), *noise_model)


def replace_last_component(likelihood):
    index = len(likelihood.components) - 1
    return likelihood.with_component(index, LaplaceComponent(likelihood.components[index].block))


@pytest.mark.parametrize(
    ("noise_model", "noise_parameters", "expected"),
    [
        ("gaussian", [], stats.multivariate_normal(LINE.design @ POINT, LINE.covariance)),
        ("scaled", [1.7], stats.multivariate_normal(LINE.design @ POINT, 1.7 * LINE.covariance)),
        (
            "student_t",
            [np.log(7)],
            stats.multivariate_t(LINE.design @ POINT, LINE.covariance * 5 / 7, df=7),
        ),
    ],
)
def test_noise_model_matches_scipy(noise_model, noise_parameters, expected):
    likelihood = build_likelihood(LINE.to_dataset(), noise_model)
    (ln_l,) = likelihood.log_likelihood(np.array([[*POINT, *noise_parameters]]))
    assert ln_l == pytest.approx(expected.logpdf(LINE.y))


def test_noise_model_on_joined_data_requires_a_target():
    with pytest.raises(InputError, match="scatter_on"):
        build_likelihood(load("desi_dr2+sh0es"), "scaled")


def test_gaussian_component_implements_every_protocol():
    likelihood = build_likelihood(LINE.to_dataset())
    (component,) = likelihood.require_conditioning()
    expected = stats.multivariate_normal(LINE.design @ POINT, LINE.covariance).logpdf(LINE.y)
    assert isinstance(component, ConditionalComponent)
    cosmology = likelihood.create_cosmology(np.array([POINT]))
    assert component.log_likelihood(cosmology) == pytest.approx([expected])


def test_correlated_rows_can_be_excluded_in_two_steps():
    line = LineProblem.simulate(0, correlation=0.8)
    likelihood = build_likelihood(line.to_dataset())
    reduced = likelihood.exclude_rows(0, np.array([2, 3])).exclude_rows(0, np.array([4, 7]))
    remaining = line.exclude_rows([2, 3, 4, 7])
    expected = stats.multivariate_normal(remaining.design @ line.best, remaining.covariance)
    assert reduced.log_likelihood(line.best[None])[0] == pytest.approx(expected.logpdf(remaining.y))


def test_free_offset_on_one_row_gives_the_chi2_without_that_row():
    likelihood = build_likelihood(LINE.to_dataset())
    direction = likelihood.components[0].block.whitener.whiten(np.eye(len(LINE.y))[5])
    remaining = LINE.exclude_rows([5])
    chi2 = likelihood.profile_offset(0, direction).compute_chi2(remaining.best[None])
    assert chi2.item() == pytest.approx(remaining.chi2)


def test_component_without_residuals_adds_its_log_likelihood():
    joint = build_likelihood(LINE.to_dataset() + load("sh0es"), "scaled", "line")
    values = {"h": 0.73, "intercept": POINT[0], "gradient": POINT[1], "scatter_scale": 1.7}
    point = np.array([[values[name] for name in joint.prior.names]])
    line_distribution = stats.multivariate_normal(LINE.design @ POINT, 1.7 * LINE.covariance)
    expected = line_distribution.logpdf(LINE.y) + H0_DISTRIBUTION.logpdf(73)
    assert replace_last_component(joint).log_likelihood(point) == pytest.approx([expected])


def test_component_without_residuals_can_be_sampled():
    likelihood = replace_last_component(build_likelihood(load("sh0es")))
    result = run_smc(likelihood.log_likelihood, likelihood.prior, np.random.default_rng(0))
    assert result.ln_z == pytest.approx(-np.log(80), abs=4 * result.ln_z_error)
    assert 100 * result.points.std() == pytest.approx(H0_DISTRIBUTION.std(), rel=0.1)


@pytest.mark.parametrize(
    "require",
    [Likelihood.require_residuals, Likelihood.require_simulation, Likelihood.require_conditioning],
)
def test_statistic_that_needs_a_missing_protocol_names_the_data_set(require):
    likelihood = replace_last_component(build_likelihood(LINE.to_dataset() + load("sh0es")))
    with pytest.raises(InputError, match=r"^This statistic needs .* 'sh0es'"):
        require(likelihood, "This statistic")
