"""The registry of observables: its references, and an observable that is added only to it."""

import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cosmotension as ct
from cosmotension.exceptions import InputError
from cosmotension.planning.dataset_builder import build_part
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.probes.catalog import CATALOG
from cosmotension.probes.loading import locate_public_file
from cosmotension.probes.observable import get_observable_type
from cosmotension.probes.public_files import list_public_files
from cosmotension.probes.registry import PROBES, resolve_reference
from cosmotension.probes.storage import load_dataset, save_dataset
from probes import toy_probe

Z = np.linspace(0.2, 2, 10)
TOY_TABLE = pd.DataFrame({"z": Z, "value": np.sqrt(0.3 * (1 + Z) ** 3 + 0.7) / 2, "error": 0.02})


@pytest.mark.parametrize("probe", PROBES.values(), ids=PROBES)
def test_every_reference_of_a_probe_resolves_and_agrees_with_it(probe):
    observable_type = get_observable_type(probe.storage_tag)
    assert observable_type.tag == probe.storage_tag
    assert observable_type.is_standard_ruler == probe.is_standard_ruler
    assert inspect.get_annotations(resolve_reference(probe.reader))["config"] is probe.config_type
    for entry in probe.catalog.values():
        assert len(inspect.signature(resolve_reference(entry.loader)).parameters) == 2
        assert all(map(list_public_files, entry.file_prefixes))


def test_storage_tags_and_dataset_names_are_unique():
    assert len({probe.storage_tag for probe in PROBES.values()}) == len(PROBES)
    assert sum(len(probe.catalog) for probe in PROBES.values()) == len(CATALOG)


def test_no_other_package_names_an_observable():
    # The other two names are also a config key and a method of the theory.
    names = set(PROBES) - {"parameters", "hubble_rate", "file.py:function"}
    names |= {probe.storage_tag for probe in PROBES.values()}
    pattern = re.compile(rf'"({"|".join(names)})"|probes\.\w+\.(observable|reader|config) import')
    package = Path(ct.__file__).parent
    offenders = [
        str(path.relative_to(package))
        for path in package.rglob("*.py")
        if not {"probes", "migrations"} & set(path.relative_to(package).parts)
        and pattern.search(path.read_text(encoding="utf-8"))
    ]
    assert offenders == []


@pytest.fixture
def registered_toy_probe(monkeypatch):
    monkeypatch.setitem(PROBES, "toy", toy_probe.PROBE)
    monkeypatch.setitem(CATALOG, "toy_survey", toy_probe.PROBE.catalog["toy_survey"])


def test_a_registered_observable_is_planned_read_and_stored(registered_toy_probe, tmp_path):
    TOY_TABLE.to_csv(tmp_path / "toy.csv", index=False)
    entry = {"observable": "toy", "table": str(tmp_path / "toy.csv"), "scale": 2}
    datasets = DatasetRegistry({"mine": entry | {"select": "z < 1.1"}})
    assert datasets.resolve_members("mine+toy_survey", "data") == ["mine", "toy_survey"]
    save_dataset(build_part([datasets.specs["mine"]], locate_public_file, ()), tmp_path)
    dataset = load_dataset(tmp_path)
    assert (len(dataset), dataset.blocks[0].observable) == (5, toy_probe.ToyObservable(2))
    assert (dataset + ct.load("toy_survey")).label == "mine + Toy"


def test_the_keys_of_a_registered_observable_are_validated(registered_toy_probe):
    with pytest.raises(InputError, match="scale: 'a' is invalid"):
        ct.own_data("mine", "toy", TOY_TABLE, scale="a")
    with pytest.raises(InputError, match="`scale` belongs to toy"):
        ct.own_data("mine", "hubble_rate", TOY_TABLE, scale=2)


@pytest.mark.integration
def test_a_registered_observable_is_fitted_and_reported(registered_toy_probe, tmp_path):
    result = ct.fit(ct.own_data("mine", "toy", TOY_TABLE, scale=2), effective_samples=300)
    # The table neglects radiation, which is a thousandth of the matter density at z = 2.
    assert result.parameters["best"]["Omega_m"] == pytest.approx(0.3, abs=2e-3)
    ct.save(result, tmp_path / "fit")
    assert ct.load_fit(tmp_path / "fit").chi2 == result.chi2
