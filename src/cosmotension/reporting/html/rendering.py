"""Jinja rendering, which escapes every value other than the package's own assets."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

_DIRECTORY = Path(__file__).parent


def render_template(template: str, *directories: Path, **variables: Any) -> str:
    """Render `template` with `variables`. `directories` hold further templates and assets."""
    return _create_environment(*directories).get_template(template).render(**variables)


@cache
def _create_environment(*directories: Path) -> jinja2.Environment:
    search_path = [*directories, _DIRECTORY / "templates", _DIRECTORY / "assets"]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(search_path),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment
