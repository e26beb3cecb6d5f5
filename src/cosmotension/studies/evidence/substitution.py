"""An axis's `data`: other treatments of the same points, in place of some of the study's."""

from collections.abc import Sequence

from cosmotension.exceptions import InputError
from cosmotension.planning.dataset_spec import BuiltinOrigin, DatasetSpec, FileOrigin, MemoryOrigin
from cosmotension.planning.studies import StudyPlanner


def substitute_datasets(
    option_data: Sequence[str], members: Sequence[str], planner: StudyPlanner
) -> tuple[list[str], dict[str, str]]:
    """Apply the `data` of each chosen option, `option_data`, to the `members` of `planner`'s study.

    Each new data set replaces the member that measures the same objects. A single option whose
    user-defined data match no one member replaces them all. Return the new members, and the
    replacement of each old one that was matched.
    """
    specs, where = planner.fits.datasets.specs, f"{planner.where}.axes"
    new_names = [name for data in option_data for name in planner.resolve_members(data, "axes")]
    is_single_option = len(option_data) == 1
    replacements: dict[str, str] = {}
    for new in new_names:
        matches = _find_matches(specs[new], [specs[name] for name in members], new_names)
        has_user_data = not all(specs[name].is_builtin for name in (new, *members))
        if len(matches) != 1:
            if has_user_data and is_single_option:
                return new_names, {}
            raise create_different_points_error("+".join(members), new, where)
        (old,) = matches
        if _is_strict_subset(old, specs[new]):
            raise create_different_points_error(old.name, new, where)
        if replacements.setdefault(old.name, new) != new:
            if is_single_option:
                return new_names, {}
            raise InputError(f"{where}: two axes replace '{old.name}'. Merge them into one.")
    return [replacements.get(member, member) for member in members], replacements


def have_same_rows(old: Sequence[str], new: Sequence[str], planner: StudyPlanner) -> bool:
    """Return whether `old` and `new` are each one uncut data set of `planner`, of equal origin."""
    if len(old) != 1 or len(new) != 1:
        return False
    first, second = (planner.fits.datasets.specs[names[0]] for names in (old, new))
    return _have_same_origin(first, second) and not (first.row_filters or second.row_filters)


def create_different_points_error(old: str, new: str, where: str) -> InputError:
    """Return the error for an axis at `where` that replaces `old` by other points, `new`."""
    return InputError(
        f"{where}: '{old}' and '{new}' are not the same data points, so their evidences cannot be "
        "compared. An axis may change redshifts, errors or priors, never the values or the cuts."
    )


def _find_matches(
    new: DatasetSpec, members: Sequence[DatasetSpec], new_names: Sequence[str]
) -> list[DatasetSpec]:
    """List the `members` that `new` may replace. Another of `new_names` is never replaced."""
    if any(member.name == new.name for member in members):
        return [new]
    matches = [member for member in members if member.claims.source == new.claims.source]
    if not matches:
        matches = [member for member in members if _get_sample_key(member) == _get_sample_key(new)]
    matches = [member for member in matches if member.name not in new_names]
    if len(matches) > 1:
        matches = [member for member in matches if member.row_filters == new.row_filters]
    return matches


def _is_strict_subset(first: DatasetSpec, second: DatasetSpec) -> bool:
    """Return whether either data set is a further cut of the other."""
    shorter, longer = sorted((first.row_filters, second.row_filters), key=len)
    is_prefix = shorter != longer and longer[: len(shorter)] == shorter
    return is_prefix and _have_same_origin(first, second)


def _have_same_origin(first: DatasetSpec, second: DatasetSpec) -> bool:
    match first.origin, second.origin:
        case BuiltinOrigin(first_name), BuiltinOrigin(second_name):
            return first_name == second_name
        case FileOrigin(arguments=first_arguments), FileOrigin(arguments=second_arguments):
            return first_arguments == second_arguments
    return False


def _get_sample_key(spec: DatasetSpec) -> str:
    """Return a key that is equal for data sets of different sources that may hold equal values."""
    match spec.origin:
        case FileOrigin(arguments=arguments):
            return arguments["observable"]
        case MemoryOrigin(dataset=dataset):
            return dataset.blocks[0].observable.tag
    return spec.claims.source.removesuffix("_sys")
