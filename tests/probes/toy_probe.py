"""An observable that the package does not have: E(z) = H(z) / H0, divided by a known `scale`."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cosmotension.config.fields import FiniteNumber
from cosmotension.data.block import Block
from cosmotension.data.observable import LinearPrediction
from cosmotension.parameters import Dependency
from cosmotension.probes.catalog_entry import CatalogEntry
from cosmotension.probes.config import TableDatasetConfig
from cosmotension.probes.observable import ProbeObservable, declare_storage_key
from cosmotension.probes.registry import Probe
from cosmotension.probes.table_spec import ProbeTableSpec
from cosmotension.probes.user_table import read_user_table


class ToyConfig(TableDatasetConfig):
    scale: FiniteNumber = 1.0


class ToyTableSpec(ProbeTableSpec):
    required = ("z",)


@dataclass(frozen=True)
class ToyObservable(ProbeObservable):
    scale: float = field(metadata=declare_storage_key("scale"))

    tag = "Toy"

    def get_dependencies(self, table):
        return {Dependency.EXPANSION}

    def build_linear_model(self, table, prior_samples):
        z = table["z"].to_numpy()
        return LinearPrediction.from_function(
            len(z), lambda cosmology: cosmology.expansion_rate(z) / self.scale
        )


def read_toy_data(name, config):
    return [read_user_table(name, config, ToyTableSpec()).to_block(ToyObservable(config.scale))]


def load_toy_survey(entry, locate_file):
    table = pd.DataFrame({"name": ["far"], "z": 2.0, "value": 3.0})
    return [Block.from_source(entry.source, ToyObservable(1.0), table, np.array([0.01]))]


PROBE = Probe(
    name="toy",
    storage_tag="Toy",
    config_type=ToyConfig,
    observable_type=f"{__name__}:ToyObservable",
    reader=f"{__name__}:read_toy_data",
    catalog={
        "toy_survey": CatalogEntry(
            source="toy_survey", label="Toy", loader=f"{__name__}:load_toy_survey", citations=()
        )
    },
)
