"""The data sets that studies may name: the built-in ones, and the config's entries."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

from cosmotension.config.solvers import SolverName
from cosmotension.data.compatibility import check_compatibility, format_mock_label
from cosmotension.data.offsets import parse_offsets
from cosmotension.exceptions import InputError
from cosmotension.planning.dataset_spec import (
    AddOffsets,
    BuiltinOrigin,
    DatasetSpec,
    FileOrigin,
    ReplaceLowEllEE,
    ReplaceRedshifts,
    SelectRows,
    SimulateMock,
    Transform,
)
from cosmotension.planning.models import ModelRegistry
from cosmotension.planning.names import require_known_names, split_members
from cosmotension.probes.catalog import CATALOG, NUISANCES, get_mock_source
from cosmotension.probes.config import DatasetConfig, DerivedDatasetConfig
from cosmotension.probes.traits import describe_builtin_dataset, describe_user_dataset
from cosmotension.probes.validation import parse_dataset_config
from cosmotension.theory.model_compatibility import require_allowed_solver


class DatasetRegistry:
    """
    `specs` holds the built-in data sets and the config's `entries`, by name.

    An entry replaces the built-in data set of its name, which it may have as its `base`.
    """

    def __init__(self, entries: Mapping[str, Mapping[str, Any]]) -> None:
        self._entries = entries
        self.specs = {name: self._resolve_spec(name, ()) for name in {**CATALOG, **entries}}

    @property
    def nuisance_names(self) -> list[str]:
        """The names of the nuisance parameters of all data sets."""
        return sorted({name for spec in self.specs.values() for name in spec.claims.priors})

    def resolve_members(self, data: str, where: str) -> list[str]:
        """Return the names in `data`, as "a+b", or refuse at `where` a join that is not allowed."""
        names = split_members(data)
        require_known_names("data set", names, self.specs, where)
        specs = [self.specs[name] for name in names]
        try:
            check_compatibility([spec.claims for spec in specs])
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        for first, second in combinations(specs, 2):
            if _is_certain_overlap(first, second):
                raise InputError(
                    f"{where}: '{first.name}' and '{second.name}' have points in common, which "
                    "would count twice. Use one, or cut them apart with `select`."
                )
        return names

    def group_by_source(self, members: Iterable[str]) -> tuple[str, ...]:
        """Join `members` with "+" into parts that each have one covariance, factored once."""
        members_by_source: dict[str, list[str]] = {}
        for name in sorted(members):
            members_by_source.setdefault(self.specs[name].claims.source, []).append(name)
        return tuple("+".join(names) for names in members_by_source.values())

    def list_part_specs(self, part: str) -> list[DatasetSpec]:
        return [self.specs[name] for name in part.split("+")]

    def list_specs(self, parts: Iterable[str]) -> list[DatasetSpec]:
        return [spec for part in parts for spec in self.list_part_specs(part)]

    def resolve_mock_models(self, models: ModelRegistry, default_solver: SolverName) -> None:
        """Give each mock its model from `models`, and `default_solver` unless it names one.

        This is a second pass, since a model may set the priors of the data sets' parameters.
        """

        def resolve_transform(transform: Transform) -> Transform:
            if not isinstance(transform, SimulateMock):
                return transform
            config, where = transform.config, f"config.datasets.{transform.name}.simulate"
            model = models.get_model(config.model, f"{where}.model")
            require_allowed_solver(model, config.solver, where)
            config = config.model_copy(update={"solver": config.solver or default_solver})
            return SimulateMock(transform.name, config, models.specs[config.model])

        for name, spec in self.specs.items():
            if spec.mocks:
                transforms = tuple(map(resolve_transform, spec.transforms))
                self.specs[name] = replace(spec, transforms=transforms)

    def _resolve_spec(self, name: str, descendants: tuple[str, ...]) -> DatasetSpec:
        """Describe the data set `name`. `descendants` are the entries whose `base` led to it."""
        if name not in self._entries:
            return _create_builtin_spec(name)
        where = f"config.datasets.{name}"
        config = parse_dataset_config(self._entries[name], where)
        if not isinstance(config, DerivedDatasetConfig):
            origin = FileOrigin(name, config.to_source_keys())
            spec = DatasetSpec(origin, describe_user_dataset(name, config, where))
        elif config.base == name and name in CATALOG:
            spec = _create_builtin_spec(name)
        elif config.base in (name, *descendants):
            raise InputError(f"{where}: its `base` leads back to itself.")
        else:
            valid_names = (*CATALOG, *self._entries)
            require_known_names("data set", [config.base], valid_names, f"{where}.base")
            spec = self._resolve_spec(config.base, (*descendants, name)).with_claims(name=name)
        return _apply_entry_keys(spec, config, where)


def _create_builtin_spec(name: str) -> DatasetSpec:
    return DatasetSpec(BuiltinOrigin(name), describe_builtin_dataset(name))


def _apply_entry_keys(spec: DatasetSpec, config: DatasetConfig, where: str) -> DatasetSpec:
    """Return `spec` with the transforms, objects and label of the entry `config` at `where`."""
    if config.select:
        spec = spec.with_transform(SelectRows(config.select))
    if isinstance(config, DerivedDatasetConfig):
        if config.columns is not None:
            spec = spec.with_transform(ReplaceRedshifts(config.columns))
        if config.low_ell_ee:
            spec = spec.with_transform(ReplaceLowEllEE(config.low_ell_ee))
    if config.offsets is not None:
        spec = _add_offsets(spec, config.offsets, f"{where}.offsets")
    if config.simulate:
        spec = spec.with_transform(SimulateMock(spec.name, config.simulate))
        spec = spec.with_claims(source=get_mock_source(spec.name), objects=(), is_mock=True)
    if config.shares_objects is not None:
        spec = spec.with_claims(objects=tuple(config.shares_objects))
    label = config.label or spec.name
    return spec.with_label(format_mock_label(label) if spec.claims.is_mock else label)


def _add_offsets(spec: DatasetSpec, offsets: Mapping[str, Any], where: str) -> DatasetSpec:
    """Return `spec` with the `offsets` of the key `where` among its transforms and parameters."""
    parsed = parse_offsets(offsets, {*NUISANCES, *spec.claims.priors}, where)
    return spec.with_transform(AddOffsets(offsets)).with_claims(
        priors={**spec.claims.priors, **{name: offset.prior for name, offset in parsed.items()}},
        offsets=(*spec.claims.offsets, *parsed),
    )


def _is_certain_overlap(first: DatasetSpec, second: DatasetSpec) -> bool:
    """Return whether both have one source and are whole, or one is a cut of the other.

    Other overlaps are found once the rows are read.
    """
    if first.claims.source != second.claims.source:
        return False
    shorter, longer = sorted((first.row_filters, second.row_filters), key=len)
    return not longer or (first.origin == second.origin and longer[: len(shorter)] == shorter)
