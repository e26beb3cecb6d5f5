"""The registry of observables. This module does not import NumPy.

To add an observable, write a package like `hubble_rate`, and add its `Probe` to `PROBES`.
"""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.probes.bao import catalog as bao_catalog
from cosmotension.probes.bao.config import BaoConfig
from cosmotension.probes.catalog_entry import CatalogEntry
from cosmotension.probes.cmb import catalog as cmb_catalog
from cosmotension.probes.cmb.config import BandPowersConfig
from cosmotension.probes.config import UserDatasetConfig
from cosmotension.probes.constraints import catalog as constraints_catalog
from cosmotension.probes.constraints.config import ConstraintsConfig
from cosmotension.probes.custom.config import CustomConfig
from cosmotension.probes.hubble_rate import catalog as hubble_rate_catalog
from cosmotension.probes.hubble_rate.config import HubbleRateConfig
from cosmotension.probes.supernovae import catalog as supernovae_catalog
from cosmotension.probes.supernovae.config import SupernovaeConfig
from cosmotension.probes.two_point import catalog as two_point_catalog
from cosmotension.probes.two_point.config import ShearConfig
from cosmotension.theory.products import Product

USER_FUNCTION = "file.py:function"  # the name of the probe whose `observable` is a function


@dataclass(frozen=True, kw_only=True)
class Probe:
    """One observable, with all that the planner must know of it before any file is read.

    name: The value of the key `observable`.
    storage_tag: The `tag` of its observable class. Stored results hold it, so it never changes.
    config_type: The model of the keys of a user's data set.
    observable_type: A reference to its subclass of `ProbeObservable`.
    reader: A reference to the function `(name, config) -> list[Block]` that reads a user's data
        set. It returns the block of measurements, followed by any auxiliary blocks.
    catalog: Its built-in data sets, by name.
    emulator: The theory product that a user's data set may require, or None for no solver output.
    join_rank: The position of its data sets in the name of a join, lowest first.
    is_standard_ruler: Equal to that trait of its observable class.
    """

    name: str
    storage_tag: str
    config_type: type[UserDatasetConfig]
    observable_type: str
    reader: str
    catalog: Mapping[str, CatalogEntry] = field(default_factory=dict)
    emulator: Product | None = None
    join_rank: int = 3
    is_standard_ruler: bool = False


_PROBE_LIST = (
    Probe(
        name="distance_modulus",
        storage_tag="DistanceModulus",
        config_type=SupernovaeConfig,
        observable_type=".supernovae.observable:DistanceModulus",
        reader=".supernovae.reader:read_supernovae",
        catalog=supernovae_catalog.CATALOG,
        join_rank=2,
    ),
    Probe(
        name="bao",
        storage_tag="Bao",
        config_type=BaoConfig,
        observable_type=".bao.observable:Bao",
        reader=".bao.reader:read_bao",
        catalog=bao_catalog.CATALOG,
        join_rank=0,
        is_standard_ruler=True,
    ),
    Probe(
        name="shear",
        storage_tag="Shear",
        config_type=ShearConfig,
        observable_type=".two_point.observable:Shear",
        reader=".two_point.reader:read_shear",
        catalog=two_point_catalog.CATALOG,
        emulator=Product.POWER,
    ),
    Probe(
        name="band_powers",
        storage_tag="BandPowers",
        config_type=BandPowersConfig,
        observable_type=".cmb.observable:BandPowers",
        reader=".cmb.reader:read_band_powers",
        catalog=cmb_catalog.CATALOG,
        emulator=Product.SPECTRA,
        join_rank=1,
    ),
    Probe(
        name="parameters",
        storage_tag="Parameters",
        config_type=ConstraintsConfig,
        observable_type=".constraints.observable:ParameterConstraints",
        reader=".constraints.reader:read_constraints",
        catalog=constraints_catalog.CATALOG,
        emulator=Product.RECOMBINATION,
        join_rank=4,
    ),
    Probe(
        name="hubble_rate",
        storage_tag="HubbleRate",
        config_type=HubbleRateConfig,
        observable_type=".hubble_rate.observable:HubbleRate",
        reader=".hubble_rate.reader:read_hubble_rates",
        catalog=hubble_rate_catalog.CATALOG,
    ),
    Probe(
        name=USER_FUNCTION,
        storage_tag="CustomPrediction",
        config_type=CustomConfig,
        observable_type=".custom.observable:CustomPrediction",
        reader=".custom.reader:read_custom_data",
        emulator=Product.RECOMBINATION,
    ),
)
PROBES: Mapping[str, Probe] = {probe.name: probe for probe in _PROBE_LIST}


def get_probe(observable: object, where: str = "") -> Probe:
    """Return the probe for a value of the key `observable`: a name, a reference or a callable."""
    if callable(observable) or (isinstance(observable, str) and ":" in observable):
        return PROBES[USER_FUNCTION]
    if not isinstance(observable, str) or observable not in PROBES:
        raise build_unknown_name_error("observable", observable, PROBES, where)
    return PROBES[observable]


def get_probe_by_tag(storage_tag: str) -> Probe:
    """Return the probe whose observable is stored as `storage_tag`."""
    probes = {probe.storage_tag: probe for probe in PROBES.values()}
    if storage_tag not in probes:
        raise InputError(
            f"A stored result has the unknown observable '{storage_tag}'. Upgrade to read it."
        )
    return probes[storage_tag]


def resolve_reference(reference: str) -> Any:
    """Import the object "module:name". A leading dot makes `module` relative to this package."""
    is_relative = reference.startswith(".")
    return pkgutil.resolve_name(f"{__package__}{reference}" if is_relative else reference)
