"""Invalid and contradictory arguments of a model are refused."""

import pytest

import cosmotension as ct


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"parameters": ("wa", "w0"), "class_settings": {"wa_fld": 0.1}}, "wa_fld .* parameter wa"),
        ({"parameters": ("w0",), "class_settings": {"Omega_fld": 0}}, "Omega_fld .* parameter w0"),
        ({"parameters": ("N_eff",), "class_parameters": {"N_ur": (1, 3)}}, "N_ur .* N_eff"),
        ({"priors": {"m_nu": 0.1}, "class_settings": {"m_ncdm": 0.2}}, "m_ncdm .* m_nu"),
        ({"class_settings": {"log10T_heat_hmcode": 8}}, "follows from log10_T_AGN"),
        ({"class_settings": {"deg_ncdm": 3}}, "Add `m_ncdm`"),
        ({"class_settings": {"m_ncdm": "0.06,1", "T_ncdm": "0.71611,0.5"}}, "Add `N_ur`"),
        ({"class_settings": {"m_ncdm": 3000, "omega_ncdm": 0.1}}, "Add `N_ur`"),
        ({"class_settings": {"Pk_ini_type": "external_Pk", "command": "cat p"}}, "custom2"),
        ({"w_bins": list(range(500))}, "over the limit"),
    ],
)
def test_contradictory_or_ambiguous_input_is_refused_by_name(keys, message):
    with pytest.raises(ct.InputError, match=message):
        ct.Model("m", **keys)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"class_settings": {"H0": 70}}, "follows from h"),
        ({"class_settings": {"output": "mPk"}}, "follows from the data"),
        ({"class_settings": {"a": "{bb},0"}, "class_parameters": {"b": (0, 1)}}, "'bb'"),
        ({"class_parameters": {"b": (0, 1)}, "dark_energy": max}, "cannot evolve"),
    ],
)
def test_input_that_would_contradict_the_fit_is_refused(arguments, message):
    with pytest.raises(ct.InputError, match=message):
        ct.Model("m", **arguments)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"nonlinear": "halo_fit"}, "Did you mean 'halofit'"),
        ({"nonlinear": "halofit", "class_settings": {"non_linear": "hmcode"}}, "Remove one"),
    ],
)
def test_an_unknown_or_duplicate_halo_model_is_refused(keys, message):
    with pytest.raises(ct.InputError, match=message):
        ct.Model("halos", **keys)
