"""The names by which a config refers to data sets, models and parameters."""

from collections.abc import Collection, Iterable

from cosmotension.exceptions import build_unknown_name_error


def split_members(data: str) -> list[str]:
    """Return the names that `data` joins, as in "a + b"."""
    return [name.strip() for name in data.split("+")]


def require_known_names(
    kind: str, names: Iterable[str], valid_names: Collection[str], where: str
) -> None:
    """Refuse the first of `names` that is not in `valid_names`.

    `kind` says what they name, such as "parameter", and `where` is their key path.
    """
    if unknown_names := [name for name in names if name not in valid_names]:
        raise build_unknown_name_error(kind, unknown_names[0], valid_names, where)
