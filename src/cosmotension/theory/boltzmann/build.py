"""Identification of a solver's build by its content. As a script, it describes `classy`."""

from __future__ import annotations

import hashlib
import json
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path


def describe_build(package: str) -> dict[str, str]:
    """Return the `version` and the `digest` of `package`; {} if this interpreter lacks it."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        return {}
    module, digest = Path(spec.origin), hashlib.sha256()
    files = sorted(module.parent.rglob("*")) if spec.submodule_search_locations else [module]
    for file in files:
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(file.read_bytes())
    try:
        release = version(package)
    except PackageNotFoundError:  # built in place
        release = "unknown"
    return {"version": release, "digest": digest.hexdigest()[:32]}


if __name__ == "__main__":
    print(json.dumps(describe_build("classy")))
