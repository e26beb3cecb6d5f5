"""The description of another sampler's chain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cosmotension.chains.files import list_chain_files
from cosmotension.chains.options import DEFAULT_OPTIONS, ChainOptions
from cosmotension.storage.hashing import hash_user_files

if TYPE_CHECKING:  # every job imports this module
    from cosmotension.config.chains import ChainConfig


@dataclass(frozen=True)
class ChainSpec:
    """
    model, data: The names of what it was fitted with. `data` is None for samples alone.
    path: Where its files are. It is empty if the library has loaded it already.
    options: How to read it, such as `burn_in`.
    file_checksums: Of its files, by path.
    """

    model: str
    data: str | None = None
    path: str = ""
    options: ChainOptions = DEFAULT_OPTIONS
    file_checksums: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_config(cls, config: ChainConfig, where: str) -> ChainSpec:
        """Describe the chain of `config`, and hash its files. `where` is the entry's key path."""
        path = Path(config.path).expanduser()
        entry = config.to_entry()
        options = {key: entry[key] for key in entry if key not in ("path", "model", "data")}
        checksums = hash_user_files(list_chain_files(path), where)
        return cls(config.model, config.data, str(path), ChainOptions(**options), checksums)

    def to_json(self) -> dict[str, Any]:
        """Return the object that a summary.json records under `chain_settings`."""
        keys: dict[str, Any] = {"path": self.path, "model": self.model, "data": self.data}
        keys |= vars(self.options)
        given_keys = {key: value for key, value in keys.items() if value not in (None, "", ())}
        return {**given_keys, "checksums": dict(self.file_checksums)}
