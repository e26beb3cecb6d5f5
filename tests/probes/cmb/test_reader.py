"""Reading a user's band powers."""

import numpy as np
import pandas as pd
import pytest

from cosmotension import own_data
from cosmotension.exceptions import InputError
from cosmotension.planning.dataset_builder import build_part
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.planning.fits import FitPlanner
from cosmotension.theory.precision import HIGH_ELL_PRECISION, STANDARD_PRECISION
from probes.cmb.spectra import ELL, compute_chi2, predict_band_powers, read_spectra

TABLE = pd.DataFrame({"spectrum": ["TT", "ee", "KK"], "value": [2500, 20, 1e-7], "error": 1.0})


def create_top_hats(first=2, last=700):
    ell = np.arange(first, last + 1)
    return np.column_stack([ell, *[((ell >= 400) & (ell < 410)) / 10] * 3])


def create_band_powers(table=TABLE, **keys):
    return own_data(
        "mine", "band_powers", table, **{"windows": create_top_hats(), "form": "D_ell"} | keys
    )


def test_act_files_as_user_data_reproduce_its_reference_chi2(locate_public_file):
    values = np.loadtxt(locate_public_file("act_dr6_lite/bandpowers.txt"))
    table = pd.DataFrame({"spectrum": np.repeat(["TT", "TE", "EE"], 45), "value": values})
    data = create_band_powers(
        table,
        covariance=locate_public_file("act_dr6_lite/cov.txt"),
        windows=dict.fromkeys(
            table["spectrum"], np.loadtxt(locate_public_file("act_dr6_lite/windows.txt"))
        ),
        calibration={"normal": (1, 0.003)},
        polarisation_efficiency=(0.9, 1.1),
    )
    spectra = read_spectra(locate_public_file("cmb_check/act_spectra.txt"))
    assert compute_chi2(data, spectra, A_mine=1.01, P_mine=0.95) == pytest.approx(695.587, abs=1e-3)
    assert list(data.nuisances) == ["A_mine", "P_mine"]
    assert data.requirements.precision is HIGH_ELL_PRECISION


def test_windows_weight_the_spectrum_in_the_declared_form():
    ell, flat = np.arange(400, 410), np.ones(len(ELL))
    modes, spectra = ell * (ell + 1.0), {"TT": flat, "EE": 2 * flat, "PP": 3 * flat}
    c_ell = create_band_powers(TABLE.assign(value=[0.1, 1e-3, 1e-7]), form="C_ell")
    assert predict_band_powers(c_ell, spectra) == pytest.approx([1, 2, np.mean(3 * modes**2 / 4)])
    expected = np.mean([modes, 2 * modes, 3 * modes**3 / 4], axis=1) / (2 * np.pi)
    assert predict_band_powers(create_band_powers(), spectra) == pytest.approx(expected)
    assert list(c_ell.table["name"]) == ["TT ℓ=404", "EE ℓ=404", "KK ℓ=404"]
    assert (
        create_band_powers(windows=create_top_hats(0, 9000)).requirements.precision
        is STANDARD_PRECISION
    )


def test_a_config_entry_is_planned_with_spectra_and_checksums_its_windows(tmp_path):
    TABLE.to_csv(tmp_path / "bands.csv", index=False)
    np.savetxt(tmp_path / "windows.txt", create_top_hats(), header="ell a b c")
    entry = {"observable": "band_powers", "form": "D_ell", "calibration": [0.9, 1.1]}
    entry |= {"table": str(tmp_path / "bands.csv"), "windows": str(tmp_path / "windows.txt")}
    fits = FitPlanner(DatasetRegistry({"mine": entry}), {}, {})
    for data, expected in {"mine": ["mine/lcdm"], "mine+spt": ["lcdm-high_ell"]}.items():
        assert fits.plan_fit(data, "lcdm", "camb", "", "gaussian", None).emulators == tuple(
            expected
        )
    assert entry["windows"] in fits.datasets.specs["mine"].file_checksums
    built = build_part([fits.datasets.specs["mine"]], None, fits.parameter_names)
    assert (
        built.blocks[0].observable
        == create_band_powers(calibration=(0.9, 1.1)).blocks[0].observable
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"form": None}, "add `form`"),
        ({"windows": None}, "add `windows`"),
        ({"form": "C_ell"}, "set `form: D_ell`"),
        ({"table": TABLE.assign(value=2.5e-9)}, "Give them in μK²"),
        ({"table": TABLE.assign(spectrum="BB")}, "spectrum 'BB'"),
        ({"windows": create_top_hats()[:, 1:]}, "it has 3 columns"),
        ({"windows": create_top_hats()[::2]}, "steps of 1"),
        ({"windows": create_top_hats(2, 300)}, "is 0 at every ℓ"),
        ({"windows": create_top_hats() + np.array([7000, 0, 0, 0])}, "reaches ℓ = 7409"),
        ({"windows": {"TT": create_top_hats()[:, :2]}}, "none for EE"),
        ({"calibration": 0.003}, "a factor near 1"),
    ],
)
def test_invalid_keys_are_refused_with_advice(keys, message):
    with pytest.raises(InputError, match=message):
        create_band_powers(**keys)
