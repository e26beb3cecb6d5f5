"""The data sets of one library call: the built-in ones by name, and those given as objects."""

from dataclasses import replace

from cosmotension.data.block import Block
from cosmotension.data.dataset import Dataset, join_datasets
from cosmotension.exceptions import InputError
from cosmotension.planning.dataset_spec import DatasetSpec, MemoryOrigin
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.probes.loading import load
from cosmotension.probes.traits import describe_loaded_dataset


class LibraryDatasetRegistry(DatasetRegistry):
    """A registered object replaces the built-in data set of its name, as a config entry does."""

    def __init__(self) -> None:
        super().__init__({})
        self._datasets_by_members: dict[tuple[str, ...], Dataset] = {}

    @property
    def nuisance_names(self) -> list[str]:
        names = {name for dataset in self._objects.values() for name in dataset.nuisances}
        return sorted({*super().nuisance_names, *names})

    def register_dataset(self, dataset: Dataset) -> str:
        """Register each member of `dataset`, and return their names as "a+b"."""
        return "+".join(map(self._register_member, _split_dataset(dataset)))

    def resolve_members(self, data: str, where: str) -> list[str]:
        names = super().resolve_members(data, where)
        if self._objects.keys() & set(
            names
        ):  # only their rows show what objects may be joined with
            try:
                join_datasets(self.get_dataset((name,)) for name in names)
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
        return names

    def get_dataset(self, members: tuple[str, ...]) -> Dataset:
        """Return the data set that joins `members`. Each is loaded and joined only once."""
        if members not in self._datasets_by_members:
            self._datasets_by_members[members] = (
                join_datasets(self.get_dataset((name,)) for name in members)
                if len(members) > 1
                else self._objects.get(members[0]) or load(members[0])
            )
        return self._datasets_by_members[members]

    @property
    def _objects(self) -> dict[str, Dataset]:
        origins = (spec.origin for spec in self.specs.values())
        return {
            origin.name: origin.dataset for origin in origins if isinstance(origin, MemoryOrigin)
        }

    def _register_member(self, member: Dataset) -> str:
        """Register `member` and return its name, with a number if other content has that name."""
        objects = self._objects
        name = base_name = escape_join_operator(member.name).strip()
        while name in objects and not _has_same_content(objects[name], member):
            name = base_name = f"{base_name} ({len(objects) + 1})"
        if name not in objects:
            renamed = member if name == member.name else member.with_name(name, member.label)
            traits = describe_loaded_dataset(name, renamed)
            self.specs[name] = DatasetSpec(MemoryOrigin(name, renamed), traits)
        return name


def escape_join_operator(name: str) -> str:
    """Replace each "+" in `name` by a full-width one, so that it is read as one data set."""
    return name.replace("+", "＋")


def _split_dataset(dataset: Dataset) -> list[Dataset]:
    """Split `dataset` into its members. Each keeps its auxiliary constraints, as after `select`."""
    measured_blocks = [block for block in dataset.blocks if not block.auxiliary]
    names = (name for block in measured_blocks for name in block.table["dataset"].unique())
    members = []
    for name in dict.fromkeys(names):
        blocks = [block for block in dataset.blocks if (block.table["dataset"] == name).any()]
        member_blocks = tuple(_select_member_rows(block, name) for block in blocks)
        labels = {name: dataset.labels.get(name, name)}
        members.append(replace(dataset, name=name, blocks=member_blocks, labels=labels))
    return members


def _select_member_rows(block: Block, member: str) -> Block:
    mask = block.table["dataset"] == member
    return block if mask.all() else block.with_rows(block.table[mask])


def _has_same_content(first: Dataset, second: Dataset) -> bool:
    matches = map(Block.has_same_content, first.blocks, second.blocks, strict=True)
    return len(first.blocks) == len(second.blocks) and all(matches)
