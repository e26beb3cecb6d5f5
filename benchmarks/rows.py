"""The benchmark rows. Each target is the minimum ratio of the peer's CPU time to cosmotension's."""

from functools import partial

from benchmarks.peers import cholesky, cosmosis, distances, spectra
from benchmarks.processes import Checkout, get_baseline
from benchmarks.row import Cost, Row

EFFECTIVE_SAMPLES = 1000
DISTANCE_EFFECTIVE_SAMPLES = 10_000  # the library's default
_DARK_ENERGY_DATA = "desi_dr2+planck+union3"
_GRID_STUDY = {
    "kind": "evidence",
    "data": "desi_dr2+union3",
    "models": ["lcdm", "w0wa"],
    "axes": {"prior": {f"p{n}": {"priors": {"Omega_m": [0.01, 0.5 + n / 100]}} for n in range(50)}},
}


def measure_fit(data: str, model: str = "lcdm", effective_samples: int = EFFECTIVE_SAMPLES) -> Cost:
    """Time this checkout's fit of `data` in `model`, to `effective_samples`."""
    return Checkout().measure_library(
        "run_fit", data=data, model=model, effective_samples=effective_samples
    )


def measure_baseline_fit(data: str, model: str = "lcdm") -> Cost:
    return get_baseline().measure_library(
        "run_fit", data=data, model=model, effective_samples=EFFECTIVE_SAMPLES
    )


measure_distance_fit = partial(
    measure_fit, distances.DATA, distances.MODEL, DISTANCE_EFFECTIVE_SAMPLES
)


def create_camb_row(name: str, data: str, accuracy: str, settings: spectra.CambSettings) -> Row:
    """Return the row `name`: a fit of `data` against CAMB at `settings`, labeled `accuracy`."""
    return Row(
        name,
        work=f"`{data}`, ΛCDM",
        peer=f"CAMB at each step, at {accuracy} accuracy",
        target=300,
        measure_work=partial(measure_fit, data),
        measure_peer=partial(spectra.measure_camb_chain, data, settings, EFFECTIVE_SAMPLES),
    )


ROWS = [
    create_camb_row("planck", "planck", "tuned", spectra.PLANCK_CAMB),
    create_camb_row("planck_defaults", "planck", "default", spectra.DEFAULT_PLANCK_CAMB),
    create_camb_row("cmb_spa", "cmb_spa", "tuned", spectra.HIGH_ELL_CAMB),
    create_camb_row("cmb_spa_defaults", "cmb_spa", "default", spectra.DEFAULT_HIGH_ELL_CAMB),
    Row(
        "cosmopower",
        work="`planck`, ΛCDM",
        peer="CosmoPower at each step",
        target=10,
        measure_work=partial(measure_fit, "planck"),
        measure_peer=partial(
            spectra.measure_cosmopower_chain, "planck", spectra.PLANCK_CAMB.l_max, EFFECTIVE_SAMPLES
        ),
    ),
    Row(
        "dark_energy",
        work=f"A two-parameter density function on `{_DARK_ENERGY_DATA}`",
        peer="300 runs of CAMB, at its default accuracy",
        target=1,
        measure_work=lambda: Checkout().measure_library(
            "fit_density_function", data=_DARK_ENERGY_DATA, effective_samples=EFFECTIVE_SAMPLES
        ),
        measure_peer=partial(
            spectra.measure_camb_runs, _DARK_ENERGY_DATA, "w0wa", spectra.DEFAULT_PLANCK_CAMB, 300
        ),
    ),
    Row(
        "kids_legacy",
        work="`kids_legacy`, ΛCDM",
        peer="The baseline",
        target=5,
        measure_work=partial(measure_fit, "kids_legacy"),
        measure_peer=partial(measure_baseline_fit, "kids_legacy"),
        repeat_count=1,
    ),
    Row(
        "class_model",
        work="`desi_dr2+planck`, `electron_mass`",
        peer="The baseline",
        target=1,
        measure_work=partial(measure_fit, "desi_dr2+planck", "electron_mass"),
        measure_peer=partial(measure_baseline_fit, "desi_dr2+planck", "electron_mass"),
        repeat_count=1,
    ),
    Row(
        "cosmosis",
        work="`kids_legacy`, ΛCDM",
        peer="CosmoSIS at each step",
        target=2000,
        measure_work=partial(measure_fit, "kids_legacy"),
        measure_peer=partial(cosmosis.measure_cosmosis_chain, EFFECTIVE_SAMPLES),
        repeat_count=3,
    ),
    Row(
        "cobaya",
        work=f"`{distances.DATA}`, w0wa, 10,000 effective samples",
        peer="Cobaya with CAMB at each step",
        target=1000,
        measure_work=measure_distance_fit,
        measure_peer=partial(distances.measure_cobaya_chain, DISTANCE_EFFECTIVE_SAMPLES),
    ),
    Row(
        "cosmofit",
        work=f"`{distances.DATA}`, w0wa, 10,000 effective samples",
        peer="cosmofit at each step",
        target=20,
        measure_work=measure_distance_fit,
        measure_peer=partial(distances.measure_cosmofit_chain, DISTANCE_EFFECTIVE_SAMPLES),
    ),
    Row(
        "dense_covariance",
        work="20,000 supernovae with a dense covariance, w0wa",
        peer="One Cholesky factorisation",
        target=1 / 1.5,
        measure_work=partial(cholesky.measure_dense_fit, 20_000),
        measure_peer=partial(cholesky.measure_factorization, 20_000),
        repeat_count=1,
    ),
    Row(
        "snakemake",
        work="100 fits through Snakemake",
        peer="The same study in the library",
        target=1 / 1.5,
        measure_work=lambda: Checkout().measure_workflow(
            "grid", {"studies": {"grid": _GRID_STUDY}}
        ),
        measure_peer=lambda: Checkout().measure_library("run_study", **_GRID_STUDY),
        repeat_count=1,
    ),
    Row(
        "quickstart",
        work="`quickstart` through Snakemake",
        peer="The baseline",
        target=2,
        measure_work=lambda: Checkout().measure_workflow("quickstart"),
        measure_peer=lambda: get_baseline().measure_workflow("quickstart"),
        repeat_count=1,
    ),
]
