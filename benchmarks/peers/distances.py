"""Cobaya and cosmofit, with their own DESI DR2 and Pantheon+ likelihoods in w0wa."""

import logging
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import cosmotension as ct
from benchmarks.internals import get_public_file
from benchmarks.metropolis import (
    Point,
    create_log_posterior,
    draw_samples,
    extrapolate_chain,
    get_fit,
    list_sampled_parameters,
    measure_step,
)
from benchmarks.row import Cost, require_module

DATA, MODEL = "desi_dr2+pantheon_plus", "w0wa"
_FIDUCIAL_H = 0.7  # h, on which these data do not depend at fixed h r_d
_MAX_LOG_LIKELIHOOD_SCATTER = 0.1


def measure_cobaya_chain(effective_samples: int) -> Cost:
    require_module("cobaya")
    import cobaya
    from cobaya.likelihoods.bao.desi_dr2 import desi_dr2
    from cobaya.likelihoods.sn.pantheonplus import PantheonPlus

    # Without `install_options`, they read the given files in place of Cobaya's own downloads.
    desi = type("Desi", (desi_dr2,), {"install_options": {}})
    pantheon = type("Pantheon", (PantheonPlus,), {"install_options": {}})
    with TemporaryDirectory() as directory:
        _write_cobaya_data(Path(directory))
        bao = {"measurements_file": "bao.txt", "cov_file": "bao_covariance.txt"}
        likelihoods = {
            "bao": {"class": desi, "path": directory, **bao},
            "supernovae": {"class": pantheon, "dataset_file": f"{directory}/pantheon.dataset"},
        }
        model = cobaya.get_model(
            {
                "theory": {"camb": {"extra_args": {"dark_energy_model": "ppf"}}},
                "likelihood": likelihoods,
                "params": {
                    **{name: {"prior": [-1000, 1000]} for name in ("omch2", "rdrag", "w", "wa")},
                    **{"H0": 100 * _FIDUCIAL_H, "ombh2": 0.02237, "mnu": 0.06},
                },
                "debug": logging.ERROR,
            }
        )

    def evaluate(point: Point) -> float:
        values = {"omch2": point["Omega_m"] * _FIDUCIAL_H**2 - 0.02237 - 0.06 / 93.14}
        values |= {"rdrag": point["h_rd"] / _FIDUCIAL_H, "w": point["w0"], "wa": point["wa"]}
        return model.loglike(values, return_derived=False)

    return _measure_chain(evaluate, effective_samples, f"version {version('cobaya')}")


def measure_cosmofit_chain(effective_samples: int) -> Cost:
    require_module("cosmofit")
    from cosmofit.core import get_model

    sampled = {key: {"prior": {"min": -1000, "max": 1000}} for key in ("Omega_m", "rd", "w0", "wa")}
    model = get_model(
        {
            "theory": {"background": {"dark_energy": "cpl"}},
            "likelihood": {
                "bao.desi": {"version": "desi2025", "rd": "free"},
                "sn.pantheonplus": None,
            },
            "params": {**sampled, "H0": 100 * _FIDUCIAL_H, "Omega_b": 0.0457},
        }
    )

    def evaluate(point: Point) -> float:
        values = {name: point[name] for name in ("Omega_m", "w0", "wa")}
        return model.loglike(values | {"rd": point["h_rd"] / _FIDUCIAL_H})

    return _measure_chain(evaluate, effective_samples, f"version {version('cosmofit')}")


def _measure_chain(evaluate: Callable[[Point], float], effective_samples: int, detail: str) -> Cost:
    """Return the cost of `effective_samples` with the peer's ln L `evaluate`, with `detail`.

    Its ln L must match cosmotension's up to a constant.
    """
    fit = get_fit(DATA, MODEL)
    samples = draw_samples(fit)
    expected = create_log_posterior(fit)(samples[list_sampled_parameters(fit)].to_numpy())
    scatter = np.std([evaluate(point) for point in samples.to_dict("records")] - expected)
    if not scatter <= _MAX_LOG_LIKELIHOOD_SCATTER:
        raise RuntimeError(f"The peer's ln L scatters by {scatter:.2f} about cosmotension's.")
    return extrapolate_chain(fit, effective_samples, partial(measure_step, evaluate, fit), detail)


def _write_cobaya_data(directory: Path) -> None:
    """Write cosmotension's copies of the data in the formats that Cobaya's likelihoods read."""
    bao = ct.load("desi_dr2")
    measurements = bao.table[["z", "value", "quantity"]].replace("_rd$", "_rs", regex=True)
    measurements.to_csv(directory / "bao.txt", sep=" ", header=False, index=False)
    np.savetxt(directory / "bao_covariance.txt", bao.covariance)
    (directory / "pantheon.dataset").write_text(
        f"data_file = {get_public_file('pantheon_plus/Pantheon+SH0ES.dat')}\n"
        f"mag_covmat_file = {get_public_file('pantheon_plus/Pantheon+SH0ES_STAT+SYS.cov')}\n"
    )
