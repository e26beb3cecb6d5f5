"""The entry points that load an external chain, with or without its data."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from getdist import MCSamples

from cosmotension.chains.aliases import is_zero_point
from cosmotension.chains.chain import read_chain
from cosmotension.chains.formats.registry import get_file_stem
from cosmotension.chains.importing import import_chain
from cosmotension.chains.options import DEFAULT_OPTIONS, ChainOptions
from cosmotension.chains.samples_only import build_posterior_samples
from cosmotension.exceptions import InputError
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.theory.theory import Theory


def resolve_source(source: object) -> tuple[str, Path | MCSamples]:
    """Return a chain's name and what to read, from a path or an `MCSamples`."""
    if isinstance(source, MCSamples):
        return source.label or source.getName() or "chain", source
    if not isinstance(source, str | PathLike):
        raise InputError(
            f"load_chain: `path` is a {type(source).__name__}. Give the path of a chain, or a "
            "getdist.MCSamples."
        )
    path = Path(source).expanduser()
    return get_file_stem(path.absolute()), path


def load_samples_only(
    name: str, source: Path | MCSamples, theory: Theory, options: ChainOptions = DEFAULT_OPTIONS
) -> PosteriorSamples:
    """Read `source` with `options`, as the posterior `name` under the model of `theory`."""
    chain = read_chain(source, theory.model, options)
    return build_posterior_samples(name, chain, theory, options.compare)


def load_with_data(
    name: str,
    source: Path | MCSamples,
    likelihood: Likelihood,
    seed: int = 1,
    options: ChainOptions = DEFAULT_OPTIONS,
) -> Fit:
    """Read `source` with `options`, as the fit `name` to `likelihood`.

    The zero points of supernovae are redrawn with `seed`, in the internal convention.
    """
    if options.compare:
        raise InputError(
            f"chain '{name}' has `data`, so its tensions are measured on the data themselves. "
            "Remove `compare`, or remove `data` to compare in parameter space."
        )
    chain = read_chain(source, likelihood.theory.model, options)
    zero_points = [key for key in chain.samples if is_zero_point(key) and key != "A_planck"]
    if set(likelihood.prior.names) - set(zero_points):
        chain = replace(chain, samples=chain.samples.drop(columns=zero_points))
    return import_chain(name, chain, likelihood, seed)
