"""What the planner knows of a data set without its points. This module does not import NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cosmotension.data.compatibility import DatasetClaims
from cosmotension.parameters import Dependency, serialize_prior
from cosmotension.probes.catalog import get_user_source
from cosmotension.probes.config import UserDatasetConfig
from cosmotension.probes.public_files import read_public_files
from cosmotension.probes.registry import PROBES, get_probe, get_probe_by_tag
from cosmotension.probes.supernovae.catalog import SUPERNOVAE
from cosmotension.storage.hashing import hash_user_files
from cosmotension.theory.products import Product

if TYPE_CHECKING:
    from cosmotension.data.dataset import Dataset


@dataclass(frozen=True, kw_only=True)
class DatasetTraits:
    """
    claims: Its name, source and parameters, for the compatibility checks of a join.
    label, emulator, citations, assumes_standard_early_universe: As in `CatalogEntry`.
    join_rank, is_standard_ruler: As in `Probe`.
    checksums: Those of its input files, by public name or by path.
    """

    claims: DatasetClaims
    label: str
    emulator: str | None
    join_rank: int
    is_standard_ruler: bool
    citations: tuple[str, ...] = ()
    assumes_standard_early_universe: bool = False
    checksums: Mapping[str, str] = field(default_factory=dict)


def describe_builtin_dataset(name: str) -> DatasetTraits:
    """Return the traits of the data set `name` in the catalog."""
    probe = next(probe for probe in PROBES.values() if name in probe.catalog)
    entry = probe.catalog[name]
    priors = {
        parameter.name: parameter.prior and serialize_prior(parameter.prior)
        for parameter in entry.nuisances
    }
    is_supernovae = SUPERNOVAE in entry.objects
    claims = DatasetClaims(
        name,
        entry.source,
        entry.objects,
        priors,
        uses=tuple(entry.constraints),
        is_supernovae=is_supernovae,
        zero_point=next(iter(priors), None) if is_supernovae else None,
    )
    return DatasetTraits(
        claims=claims,
        label=entry.label,
        emulator=entry.emulator,
        join_rank=probe.join_rank,
        is_standard_ruler=probe.is_standard_ruler,
        citations=entry.citations,
        assumes_standard_early_universe=entry.assumes_standard_early_universe,
        checksums={file: read_public_files()[file].checksum for file in entry.files},
    )


def describe_user_dataset(name: str, config: UserDatasetConfig, where: str) -> DatasetTraits:
    """Return the traits of the entry `name` of `datasets`, as given by `config.to_source_keys`.

    A missing file raises an `InputError` that starts with the key path `where`.
    """
    probe = get_probe(config.observable)
    claims = DatasetClaims(name, get_user_source(name), is_user_defined=True)
    return DatasetTraits(
        claims=config.extend_claims(claims),
        label=name,
        emulator=probe.emulator,
        join_rank=probe.join_rank,
        is_standard_ruler=probe.is_standard_ruler,
        checksums=hash_user_files(config.list_files(), where),
    )


def describe_loaded_dataset(name: str, dataset: Dataset) -> DatasetTraits:
    """Return the traits of a `dataset` of one member, which a plan calls `name`.

    Its claims list no parameters, because joining loaded data sets checks those.
    """
    block = dataset.blocks[0]
    builtin_matches = (
        (probe, entry)
        for probe in PROBES.values()
        for entry in probe.catalog.values()
        if entry.source == block.source
    )
    probe, entry = next(builtin_matches, None) or (get_probe_by_tag(block.observable.tag), None)
    return DatasetTraits(
        claims=DatasetClaims(name, block.source, offsets=tuple(block.offsets)),
        label=dataset.label,
        emulator=_select_emulator(dataset),
        join_rank=probe.join_rank,
        is_standard_ruler=probe.is_standard_ruler,
        citations=dataset.citations,
        assumes_standard_early_universe=bool(entry and entry.assumes_standard_early_universe),
    )


def _select_emulator(dataset: Dataset) -> str | None:
    requirements = dataset.requirements
    if requirements.precision:
        return requirements.precision.name
    if requirements.products:
        return requirements.products[0]
    return (
        Product.RECOMBINATION
        if {Dependency.SOUND_HORIZON, "omega_b"} & dataset.dependencies
        else None
    )
