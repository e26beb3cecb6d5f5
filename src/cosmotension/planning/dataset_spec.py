"""The description of a named data set, for the config and the library alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from cosmotension.planning.model_spec import ModelSpec
from cosmotension.storage.hashing import compute_digest

if TYPE_CHECKING:  # every job imports this module
    from cosmotension.config.mocks import MockConfig
    from cosmotension.data.compatibility import DatasetClaims
    from cosmotension.data.dataset import Dataset
    from cosmotension.probes.traits import DatasetTraits


@dataclass(frozen=True)
class BuiltinOrigin:
    """The built-in data set `name`."""

    name: str


@dataclass(frozen=True)
class FileOrigin:
    """A user's files: `own_data(name, **arguments)`."""

    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class MemoryOrigin:
    """A `dataset` given to the library. Within one call, its `name` identifies its content."""

    name: str
    dataset: Dataset = field(repr=False, compare=False)


@dataclass(frozen=True)
class SelectRows:
    expression: str


@dataclass(frozen=True)
class ReplaceRedshifts:
    columns: Mapping[str, Any]


@dataclass(frozen=True)
class ReplaceLowEllEE:
    choice: str


@dataclass(frozen=True)
class AddOffsets:
    offsets: Mapping[str, Any]


@dataclass(frozen=True)
class SimulateMock:
    """
    Replace the values by a model's prediction.

    name: That of the entry with the key `simulate`. It names the random stream.
    config: The keys of `simulate`.
    model: That of `config.model`. It is None until `DatasetRegistry.resolve_mock_models`, which
        also sets `config.solver`.
    """

    name: str
    config: MockConfig
    model: ModelSpec | None = None


type Origin = BuiltinOrigin | FileOrigin | MemoryOrigin
type Transform = SelectRows | ReplaceRedshifts | ReplaceLowEllEE | AddOffsets | SimulateMock


@dataclass(frozen=True)
class DatasetSpec:
    """An `origin`, the `transforms` that are applied to it in order, and the result's `traits`."""

    origin: Origin
    traits: DatasetTraits
    transforms: tuple[Transform, ...] = ()

    @property
    def name(self) -> str:
        return self.claims.name

    @property
    def label(self) -> str:
        return self.traits.label

    @property
    def claims(self) -> DatasetClaims:
        return self.traits.claims

    @property
    def emulator(self) -> str | None:
        return self.traits.emulator

    @property
    def digest(self) -> str:
        """A hash of its content, which does not cover its label."""
        content = [repr(self.origin), dict(self.traits.checksums), repr(self.transforms)]
        return compute_digest([self.name, *content])

    @property
    def is_builtin(self) -> bool:
        """Whether it starts from a built-in data set."""
        return isinstance(self.origin, BuiltinOrigin)

    @property
    def public_checksums(self) -> Mapping[str, str]:
        """The checksums of the public files that it reads, by name."""
        return self.traits.checksums if self.is_builtin else {}

    @property
    def file_checksums(self) -> Mapping[str, str]:
        """The checksums of the user's files that it reads, by path."""
        return {} if self.is_builtin else self.traits.checksums

    @property
    def covariance_path(self) -> str | None:
        """The user's covariance file, if it has one."""
        origin = self.origin
        return origin.arguments.get("covariance") if isinstance(origin, FileOrigin) else None

    @property
    def mocks(self) -> list[SimulateMock]:
        return [transform for transform in self.transforms if isinstance(transform, SimulateMock)]

    @property
    def row_filters(self) -> list[str]:
        """The expressions that select its rows. Those of a loaded data set are unknown."""
        if isinstance(self.origin, MemoryOrigin):
            return [self.name]  # equal only to its own
        return [step.expression for step in self.transforms if isinstance(step, SelectRows)]

    def with_transform(self, transform: Transform) -> DatasetSpec:
        return replace(self, transforms=(*self.transforms, transform))

    def with_claims(self, **changes: Any) -> DatasetSpec:
        return replace(self, traits=replace(self.traits, claims=replace(self.claims, **changes)))

    def with_label(self, label: str) -> DatasetSpec:
        return replace(self, traits=replace(self.traits, label=label))

    def without_label(self) -> DatasetSpec:
        """Return a copy whose label is its name. Jobs store that, so a new label reruns none."""
        return self.with_label(self.name)
