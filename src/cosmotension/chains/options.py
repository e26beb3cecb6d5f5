"""The user's settings for reading an external chain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ChainOptions:
    """The keys of an entry under `chains` in the config, which are also those of `load_chain`.

    burn_in: The fraction of each file's rows to drop. The default depends on the sampler.
    names: The chain's column for each internal parameter. It overrides the built-in aliases.
    compare: The parameters to compare in a tension. The default is those that the chain constrains.
    ignore: The columns and settings of the run to disregard.
    temperature: The sampling temperature. The default is the one that the files record.
    """

    burn_in: float | None = None
    names: Mapping[str, str] | None = None
    compare: Sequence[str] = ()
    ignore: Sequence[str] = ()
    temperature: float | None = None


DEFAULT_OPTIONS = ChainOptions()
