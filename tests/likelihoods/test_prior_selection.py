"""The parameters that a model's priors fix, free or reject."""

import pytest

from cosmotension import Model
from cosmotension.exceptions import InputError
from cosmotension.likelihoods.prior_selection import select_prior
from cosmotension.parameters import Dependency, Parameter, Uniform
from cosmotension.theory.builtin_models import MODELS

DISTANCES = {Dependency.EXPANSION}
BAO = {Dependency.EXPANSION, Dependency.SOUND_HORIZON}


def list_sampled_parameters(dependencies, nuisances=(), **priors):
    return select_prior(Model("m", priors=priors), dependencies, nuisances, "data").names


def test_normal_prior_is_truncated_at_a_physical_limit():
    assert Model("m", {"m_nu": {"normal": [0, 0.1]}}).priors["m_nu"].low == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"parameters": {"m_nu": (-1, 1)}}, "cannot be below 0"),
        ({"priors": {"H0": (60, 65)}}, "H0 is derived"),
        ({"priors": {"w0": (-2, 0)}}, "holds w0 fixed"),
        ({"priors": {"h": {"normal": [0.7, 0]}}}, "std above 0"),
        ({"priors": {"h": {"gauss": [0.7, 0.1]}}}, "unknown key 'gauss'"),
        ({"priors": {"h": {"log_uniform": [0, 1]}}}, "must start above 0"),
        ({"priors": {"h": "wide"}}, "is not a valid prior"),
        (
            {"parameters": {"a": (0, 1)}, "dark_energy": max, "breaks": ["b"]},
            "unknown parameter 'b'",
        ),
    ],
)
def test_model_rejects_an_invalid_prior(arguments, message):
    with pytest.raises(InputError, match=message):
        Model("m", **arguments)


def test_number_fixes_a_parameter():
    prior = select_prior(MODELS["w0wa"].with_priors("slope", wa=-0.5), DISTANCES, [], "data")
    assert (prior.names, prior.fixed) == (["Omega_m", "w0"], {"wa": -0.5})


@pytest.mark.parametrize(
    ("prior", "expected"),
    [
        ((-2, 2), ["Omega_m", "zero"]),
        ({"normal": [0, 0.1]}, ["Omega_m", "h", "zero"]),
        (0, ["Omega_m", "h"]),
    ],
)
def test_informative_prior_on_a_zero_point_frees_what_it_calibrates(prior, expected):
    zero_point = Parameter("zero", Uniform(-1, 1), dependencies=("h",))
    assert list_sampled_parameters(DISTANCES, [zero_point], zero=prior) == expected


def test_known_baryon_density_makes_the_sound_horizon_derived():
    assert list_sampled_parameters(BAO, omega_b=0.0222) == ["Omega_m", "h"]
    with pytest.raises(InputError, match="h_rd is derived"):
        list_sampled_parameters({*BAO, "omega_b"}, h_rd=100)
