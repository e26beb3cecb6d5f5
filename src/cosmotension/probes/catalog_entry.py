"""The description of one built-in data set. This module does not import NumPy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cosmotension.parameters import Parameter
from cosmotension.probes.public_files import list_public_files

type FileLocator = Callable[[str], Path]  # maps the name of a public file to its local path


@dataclass(frozen=True, kw_only=True)
class CatalogEntry:
    """
    source: Data sets with the same source are rows of one covariance.
    label: The name in figures, tables and verdicts.
    loader: A reference for `resolve_reference`. The function takes this entry and a `FileLocator`,
        and returns the block of measurements, followed by any auxiliary blocks.
    citations: Keys of `reporting/citations.yaml`.
    file_prefixes: The prefixes of the names of its public files.
    nuisances: Its nuisance parameters. Data sets that list the same parameter share it.
    constraints: The mean and the standard deviation of published constraints, by parameter.
    objects: Data sets of different sources that list the same objects have an unpublished
        cross-covariance, and cannot be joined.
    emulator: The most expensive solver output that a prediction requires: a theory product, or
        the name of a precision preset of the CMB spectra. None if it requires no solver.
    assumes_standard_early_universe: Whether it is valid only for standard physics before
        recombination.
    assumes_standard_nucleosynthesis: Whether it is derived from light-element abundances.
    caveat: A sentence for every verdict that uses it.
    """

    source: str
    label: str
    loader: str
    citations: tuple[str, ...]
    file_prefixes: tuple[str, ...] = ()
    nuisances: tuple[Parameter, ...] = ()
    constraints: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    objects: tuple[str, ...] = ()
    emulator: str | None = None
    assumes_standard_early_universe: bool = False
    assumes_standard_nucleosynthesis: bool = False
    caveat: str = ""

    @property
    def files(self) -> list[str]:
        """The names of its public files."""
        return list_public_files(self.file_prefixes)
