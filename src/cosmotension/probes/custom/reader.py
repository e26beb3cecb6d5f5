"""Reading a data set that a user's function predicts."""

from cosmotension.data.block import Block
from cosmotension.probes.custom.config import CustomConfig
from cosmotension.probes.custom.observable import CustomPrediction
from cosmotension.probes.custom.table_spec import CustomTableSpec
from cosmotension.probes.user_table import read_user_table


def read_custom_data(name: str, config: CustomConfig) -> list[Block]:
    """Read the data set `name`, without importing or calling its function."""
    observable = CustomPrediction(
        config.observable, config.serialize_priors(), tuple(config.shared)
    )
    return [read_user_table(name, config, CustomTableSpec()).to_block(observable)]
