"""Writers of small chains in each sampler's format."""

from pathlib import Path

import numpy as np
from scipy.signal import lfilter

SAMPLE_COUNT = 2000
ONES = np.ones(SAMPLE_COUNT)


def compute_weighted_mean(chain, name):
    return np.average(chain.samples[name], weights=chain.weights)


def draw_markov_chain(rng, correlation, shape=SAMPLE_COUNT):
    """Draw an AR(1) chain of unit variance, with autocorrelation time (1 + c) / (1 - c)."""
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=shape), axis=0)


def write_getdist_run(root, columns, weights=ONES, suffix="", ranges="", minus_ln_p=ONES):
    Path(f"{root}.paramnames").write_text("".join(f"{name}\tlabel\n" for name in columns))
    Path(f"{root}.ranges").write_text(ranges)
    np.savetxt(f"{root}{suffix}.txt", np.column_stack([weights, minus_ln_p, *columns.values()]))
    return root


def write_cosmosis_chain(path, columns, comments, footer=""):
    """Write one file. A * in a column's name stands for the cosmological section."""
    names = [name.replace("*", "cosmological_parameters--") for name in columns]
    header = "\n".join(["\t".join(names), *comments])
    rows = np.column_stack(list(columns.values()))
    np.savetxt(path, rows, delimiter="\t", header=header, footer=footer, comments="#")
    return path


def write_cosmosis_run(path, columns, values, priors=(), sampler="nautilus"):
    """Write independent samples, with the cosmological section of the values and priors files."""
    lines = [f"sampler={sampler}"]
    for kind, entries in (("VALUES", values), ("PRIORS", priors)):
        block = [
            f"START_OF_{kind}_INI",
            "[cosmological_parameters]",
            *entries,
            f"END_OF_{kind}_INI",
        ]
        lines += [f"# {line}" for line in block]
    size = len(next(iter(columns.values())))
    return write_cosmosis_chain(path, columns | {"log_weight": np.zeros(size)}, lines)


def write_montepython_run(
    directory, columns, arguments=None, name="2026-01-01_2000__1", minus_ln_l=ONES
):
    """Write a run that samples `columns` as cosmological parameters, with CLASS `arguments`."""
    lines = [f"data.parameters[{key!r}] = [1, None, None, 1, 1, 'cosmo']" for key in columns]
    lines.append(f"data.cosmo_arguments.update({arguments or {}!r})")
    (directory / "log.param").write_text("\n".join(lines))
    np.savetxt(directory / f"{name}.txt", np.column_stack([ONES, minus_ln_l, *columns.values()]))
    return directory
