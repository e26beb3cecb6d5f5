"""CMB band powers in SACC files."""

import numpy as np
import pandas as pd
import pytest
import sacc

from cosmotension import own_data
from data.advice import get_error, parse_advice
from probes.sacc_files import ELL, TOP_HATS, create_spectra

CMB_VALUES = {"TT": [4000, 2100], "TE": [30, -25], "EE": [7, 17]}


def create_cmb_spectra(channels=("cmb",)):
    content, window = sacc.Sacc(), sacc.BandpowerWindow(ELL, TOP_HATS)
    for channel in channels:
        t, p = f"{channel}_s0", f"{channel}_s2"
        content.add_tracer("Misc", t, quantity="cmb_temperature")
        content.add_tracer("Misc", p, quantity="cmb_polarization")
        for data_type, pair, values in (
            ("cl_ee", (p, p), CMB_VALUES["EE"]),
            ("cl_bb", (p, p), [0.02, 0.06]),
            ("cl_00", (t, t), CMB_VALUES["TT"]),
            ("cl_0e", (t, p), CMB_VALUES["TE"]),
        ):
            content.add_ell_cl(data_type, *pair, [250, 550], values, window=window)
    return content


@pytest.mark.parametrize("suffix", [".fits", ".hdf5", ".sacc"])
def test_cmb_band_powers_load_like_the_same_table(save_sacc, suffix):
    content = create_cmb_spectra()
    covariance = np.outer(content.mean, content.mean) * (np.eye(8) + 0.1) / 100
    block = own_data(
        "mine", "band_powers", save_sacc(content, covariance, suffix), form="D_ell"
    ).blocks[0]
    rows = [0, 1, 4, 5, 6, 7]
    expected = own_data(
        "mine",
        "band_powers",
        pd.DataFrame({"value": content.mean[rows]}),
        covariance[np.ix_(rows, rows)],
        spectrum=[("EE", 2), ("TT", 2), ("TE", 2)],
        windows=dict.fromkeys(CMB_VALUES, np.column_stack([ELL, TOP_HATS])),
        form="D_ell",
    ).blocks[0]
    assert block.observable == expected.observable
    np.testing.assert_array_equal(block.values, expected.values)
    np.testing.assert_array_equal(block.source_covariance, expected.source_covariance)
    assert block.caveat.endswith("left out: cl_bb.")


def test_the_error_for_a_sacc_file_of_another_observable_names_that_one(save_sacc):
    cmb, shear = save_sacc(create_cmb_spectra()), save_sacc(create_spectra())
    assert {"observable": "band_powers"} in parse_advice(get_error("shear", cmb))
    assert {"observable": "band_powers"} in parse_advice(get_error("bao", cmb))
    assert {"observable": "shear"} in parse_advice(get_error("band_powers", shear, form="C_ell"))


def test_multi_frequency_spectra_are_refused(save_sacc):
    path = save_sacc(create_cmb_spectra(("f090", "f150")))
    assert "foreground model" in get_error("band_powers", path, form="D_ell")
