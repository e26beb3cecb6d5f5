"""The base class of the probes' observables."""

from dataclasses import dataclass, fields

from cosmotension.arrays import Array
from cosmotension.data.observable import Observable, OffsetTemplate
from cosmotension.probes.catalog import NUISANCES
from cosmotension.probes.registry import get_probe_by_tag, resolve_reference


@dataclass(frozen=True, eq=False)
class ProbeObservable(Observable):
    """An observable that can be stored, and can refer to the built-in data sets' nuisances.

    Each field of a subclass is an array or has JSON's types, and calls `declare_storage_key`.
    """

    builtin_nuisances = NUISANCES

    @classmethod
    def get_stored_fields(cls) -> dict[str, str]:
        """Return the name of each field, by its key in stored files."""
        return {field.metadata["storage_key"]: field.name for field in fields(cls)}


def get_observable_type(storage_tag: str) -> type[ProbeObservable]:
    """Import and return the observable class that is stored as `storage_tag`."""
    return resolve_reference(get_probe_by_tag(storage_tag).observable_type)


def declare_storage_key(key: str) -> dict[str, str]:
    """Return the metadata of a field that stored files call `key`, which must never change."""
    return {"storage_key": key}


def create_fractional_template(prediction: Array) -> OffsetTemplate:
    """Return the systematic offset that rescales `prediction`, in percent."""
    return OffsetTemplate("fractional", "%", prediction / 100)
