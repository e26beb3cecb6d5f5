"""What a summary.json records of the data sets, models and chains behind its fits."""

from collections.abc import Iterable, Mapping
from typing import Any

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
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.planning.fit_plan import FitPlan


def build_provenance(fits: Iterable[FitPlan], registry: DatasetRegistry) -> dict[str, Any]:
    """Return the JSON keys with the settings, checksums and citations of `fits`.

    They hold no label, so that a new label reruns only the reports.
    """
    fits = list(fits)
    datasets = [spec for fit in fits for spec in registry.list_specs(fit.parts)]
    chains = {fit.data: fit.chain for fit in fits if fit.chain}
    checksums = [
        *(dataset.traits.checksums for dataset in datasets),
        *(fit.model.checksums for fit in fits),
        *(chain.file_checksums for chain in chains.values()),
    ]
    return {
        "dataset_settings": {dataset.name: _serialize_dataset(dataset) for dataset in datasets},
        "model_settings": {fit.model.name: fit.model.to_json() for fit in fits},
        "chain_settings": {name: chain.to_json() for name, chain in chains.items()},
        "checksums": {path: value for by_path in checksums for path, value in by_path.items()},
        "citations": list_citations(datasets),
    }


def list_citations(datasets: Iterable[DatasetSpec]) -> list[str]:
    return sorted({key for dataset in datasets for key in dataset.traits.citations})


def restore_mock_labels(summary: dict[str, Any], model_labels: Mapping[str, str]) -> None:
    """Replace the model's name by its label in each description of a mock in `summary`."""
    sections = [summary, *(fit.get("checks") or {} for fit in summary.get("fits", ()))]
    for section in sections:
        for mock in section.get("mocks", ()):
            name, separator, remainder = mock["how"].partition(" ")
            mock["how"] = model_labels.get(name, name) + separator + remainder


def _serialize_dataset(dataset: DatasetSpec) -> dict[str, Any]:
    steps = {"steps": [_serialize_transform(transform) for transform in dataset.transforms]}
    match dataset.origin:
        case BuiltinOrigin(name):
            return {"built_in": name, **steps}
        case FileOrigin(arguments=arguments):
            return {"own": dict(arguments), **steps}
    return steps


def _serialize_transform(transform: Transform) -> dict[str, Any]:
    match transform:
        case SelectRows(expression):
            return {"select": expression}
        case ReplaceRedshifts(columns):
            return {"columns": columns}
        case ReplaceLowEllEE(choice):
            return {"low_ell_ee": choice}
        case AddOffsets(offsets):
            return {"offsets": offsets}
        case SimulateMock(name, config, model):
            model_settings = model.to_json() | {"label": ""} if model else None
            return {"simulate": {**dict(config), "name": name, "model_settings": model_settings}}
