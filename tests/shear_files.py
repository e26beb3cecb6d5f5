"""A small simulated lensing survey, as pyccl predicts it and as its users would store it."""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np
import pyccl
import sacc
from astropy.io import fits

from cosmotension.theory.background import HUBBLE_DISTANCE
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.emulation.emulator import ExactOutputs
from cosmotension.theory.power_grid import MULTIPOLES, REDSHIFTS
from cosmotension.theory.theory import Theory

Z = np.arange(0.005, 3, 0.01)
EDGES = np.geomspace(3, 200, 7)  # arcminutes
ANGLES = np.sqrt(EDGES[1:] * EDGES[:-1])
PAIRS = list(combinations_with_replacement((1, 2, 3), 2))
OMEGA_M, H = 0.3, 0.7


def compute_source_density(number, shift=0.0):
    """Return the unnormalized n(z) of bin `number` at `Z`, moved by `shift`."""
    return np.exp(-0.5 * ((Z - shift - 0.1 - 0.3 * number) / (0.05 + 0.04 * number)) ** 2)


@cache
def create_ccl_cosmology(omega_k=0.0):
    densities = {"Omega_c": OMEGA_M - 0.05, "Omega_b": 0.05, "Omega_k": omega_k}
    return pyccl.Cosmology(
        **densities, h=H, sigma8=0.8, n_s=0.96, transfer_function="eisenstein_hu"
    )


def create_universe(omega_k=0.0, **values):
    """Return a cosmology whose power spectrum, distances and growth are pyccl's."""
    ccl, a = create_ccl_cosmology(omega_k), 1 / (1 + REDSHIFTS)
    distance = ccl.comoving_angular_distance(a)
    power = [ccl.nonlin_power((MULTIPOLES + 0.5) / d, x) for d, x in zip(distance, a, strict=True)]
    outputs = {
        "power": np.ravel(power),
        "distance": distance / REDSHIFTS,
        "rate": ccl.h_over_h0(a) * H / HUBBLE_DISTANCE,
        "growth": ccl.growth_factor(a),
        "lensing": 1.5 * OMEGA_M * (H / HUBBLE_DISTANCE) ** 2 / a,
    }
    exact = ExactOutputs({f"ln_{name}": np.log(output)[None] for name, output in outputs.items()})
    theory = Theory(MODELS["ocdm"]).with_products(power=exact)
    return theory.create_cosmology({"Omega_m": OMEGA_M, "h": H, "Omega_k": omega_k, **values})


def compute_chi2(dataset):
    """Return χ² of the survey "mine" in `create_universe`, with an alignment amplitude of 0.5."""
    block = dataset.blocks[0]
    prediction = block.predict(create_universe(A_IA_mine=0.5))[0]
    return np.square(block.whitener.whiten(block.values - prediction)).sum()


def create_points():
    """Return rows of (statistic, bin1, bin2, angle index), their values and their covariance."""
    rows = [(s, *pair, n) for s in ("xip", "xim") for pair in PAIRS for n in range(len(ANGLES))]
    values = 1e-5 / (1 + np.arange(len(rows)) % len(ANGLES)) + 1e-8 * np.arange(len(rows))
    errors = 1e-6 * (1 + np.arange(len(rows)) / 50)
    return rows, values, np.outer(errors, errors) * (0.8 * np.eye(len(rows)) + 0.2)


def write_fits(path, unit="arcmin", with_edges=True, edit=None):
    """Write clustering first in the covariance, and the extensions in another order.

    Without `with_edges`, each bin has zero width, so that ξ is predicted at `ANGLES`.
    """
    rows, values, covariance = create_points()
    table, factor = np.array([row[1:] for row in rows]), {"deg": 1 / 60}.get(unit, 1)
    half, extensions = len(rows) // 2, [fits.PrimaryHDU()]
    parts = {"xim": ("G-R", slice(half, None)), "xip": ("G+R", slice(half)), "wtheta": ("GPR", [0])}
    for name, (quantity, selection) in parts.items():
        bin1, bin2, angle_index = table[selection].T
        low, high = (EDGES, EDGES[1:]) if with_edges else (ANGLES, ANGLES)
        angles = {"ANG": ANGLES, "ANGLEMIN": low, "ANGLEMAX": high}
        columns = [
            fits.Column(k, "D", unit, array=factor * x[angle_index]) for k, x in angles.items()
        ]
        columns += [fits.Column(k, "K", array=x) for k, x in (("BIN1", bin1), ("BIN2", bin2))]
        extension = fits.BinTableHDU.from_columns(
            [*columns, fits.Column("VALUE", "D", array=values[selection])], name=name
        )
        extension.header.update({"2PTDATA": True, "QUANT1": quantity, "QUANT2": quantity})
        extension.header.update(KERNEL_1="nz_source", KERNEL_2="nz_source")
        extensions.append(extension)
    matrix = fits.ImageHDU(np.pad(covariance, (1, 0)), name="COVMAT")
    for number, (name, start) in enumerate({"wtheta": 0, "xip": 1, "xim": 1 + half}.items()):
        matrix.header.update({f"NAME_{number}": name, f"STRT_{number}": start})
    columns = {"Z_MID": Z} | {f"BIN{n}": compute_source_density(n) for n in (1, 2, 3)}
    sources = fits.BinTableHDU.from_columns(
        [fits.Column(name, "D", array=x) for name, x in columns.items()], name="nz_source"
    )
    sources.header["NZDATA"] = True
    hdus = fits.HDUList([*extensions, matrix, sources])
    if edit:
        edit(hdus)
    hdus.writeto(path)
    return path


def create_sacc_with_sources():
    """Return a SACC object and its tracers' names, which sort differently from their redshifts."""
    content, names = sacc.Sacc(), {1: "near", 2: "middle", 3: "far"}
    for number in (3, 1, 2):
        content.add_tracer("NZ", names[number], Z, compute_source_density(number))
    return content, names


def write_sacc(path, data_type_pattern="galaxy_shear_xi_{}"):
    (rows, values, covariance), (content, names) = create_points(), create_sacc_with_sources()
    content.add_data_point("galaxy_density_xi", ("near", "near"), 0.01, theta=5.0)
    for (statistic, i, j, n), value in zip(rows, values, strict=True):
        data_type = data_type_pattern.format("plus" if statistic == "xip" else "minus")
        window = sacc.TopHatWindow(EDGES[n], EDGES[n + 1])
        content.add_data_point(
            data_type, (names[j], names[i]), value, theta=ANGLES[n], window=window
        )
    padded = np.pad(covariance, (1, 0))
    padded[0, 0] = 1
    content.add_covariance(padded)
    (content.save_hdf5 if path.suffix == ".hdf5" else content.save_fits)(str(path))
    return path
