"""Pickling of frozen dataclasses whose cached properties hold closures."""

from dataclasses import fields
from typing import Any


def get_field_state(instance: Any) -> dict[str, Any]:
    """Serve as `__getstate__`: return the fields alone, so that cached values are recomputed."""
    return {field.name: getattr(instance, field.name) for field in fields(instance)}
