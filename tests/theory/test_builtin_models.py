"""Config entries that take the name of a built-in model."""

import pytest

import cosmotension as ct
from cosmotension.planning.models import ModelRegistry


@pytest.mark.parametrize(
    ("name", "entry", "parameters"),
    [
        ("mnu", {"priors": {"h": [0.6, 0.8]}}, ("m_nu_sum",)),
        ("neff", {"label": "More radiation"}, ("N_eff",)),
        ("electron_mass", {"class_settings": {"varying_transition_redshift": 30}}, ("varying_me",)),
        ("mnu", {"parameters": {"m_nu": [0, 1]}}, ("m_nu",)),
        ("mnu", {"base": "lcdm", "parameters": {"w0": [-2, 0]}}, ("w0",)),
    ],
)
def test_an_entry_with_a_built_in_name_keeps_or_redefines_its_physics(name, entry, parameters):
    assert ModelRegistry({name: entry}, ()).by_name[name].parameters == parameters


@pytest.mark.parametrize("entry", [{"parameters": {"w0": [-2, 0]}}, ct.Model("mnu")])
def test_a_built_in_name_that_would_lose_its_physics_is_refused(entry):
    with pytest.raises(ct.InputError, match="built-in model"):
        ModelRegistry({"mnu": entry}, ())
