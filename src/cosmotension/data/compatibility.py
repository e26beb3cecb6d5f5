"""Checks that data sets can be joined with each other and with a model.

They need no data points, so a config is checked before any file is read. This module does not
import NumPy.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from cosmotension.exceptions import InputError
from cosmotension.parameters import serialize_prior


@dataclass(frozen=True)
class DatasetClaims:
    """The objects and parameter names that one member of a join occupies.

    source: Subsets of one source are rows of one covariance, and share their nuisance parameters.
    objects: Different sources that list the same objects have an unknown correlation.
    priors: The priors of its nuisance parameters, by name. None if it depends on the data points.
    function: The identity of the user's function that predicts it, if any.
    shared: The parameters of that function which the user declares to be shared.
    uses: The parameters that it constrains or depends on, without owning them.
    is_supernovae, zero_point: Whether it holds distance moduli, and the name of their free offset.
    offsets: The names of its parameters that shift some rows.
    """

    name: str
    source: str
    objects: Collection[str] = ()
    priors: Mapping[str, Any] = field(default_factory=dict)
    is_user_defined: bool = False
    function: object = None
    shared: Collection[str] = ()
    uses: Collection[str] = ()
    is_supernovae: bool = False
    zero_point: str | None = None
    offsets: Collection[str] = ()
    is_mock: bool = False


def is_zero_point(parameter: str) -> bool:
    return parameter == "M" or parameter.startswith("offset_")


def format_mock_label(label: str) -> str:
    return label if "(mock)" in label else f"{label} (mock)"


def describe_double_counting(parameter: str, source: str, dataset: str, subject: str) -> str:
    """Return the message for a `source` that constrains a `parameter` as `dataset` already does.

    `subject` is what the user could remove.
    """
    alternative = ""
    if parameter == "tau":
        alternative = f"give '{dataset}' the key `low_ell_ee: none` to replace its own, or "
    return (
        f"{source} constrains {parameter}, and '{dataset}' comes with a constraint on it, so the "
        f"same data could count twice. Either {alternative}remove {subject}.\nA separate "
        "measurement is a data set with `independent: true`."
    )


def check_compatibility(members: Sequence[DatasetClaims]) -> None:
    """Raise an InputError if any `members` share objects or have conflicting parameters."""
    for first, second in combinations(members, 2):
        _check_shared_offsets(first, second)
        if first.source != second.source:
            _check_shared_objects(first, second)
            for name in sorted(first.priors.keys() & second.priors.keys()):
                _check_shared_parameter(name, first, second)
    _check_zero_point_constraints(members)


def check_model_parameter_names(
    members: Iterable[DatasetClaims], model: str, names: Collection[str]
) -> None:
    """Raise an InputError if one of `members` has an unshared parameter that is in `names`.

    `names` are the parameters of the cosmological model or noise model called `model`.
    """
    for member in members:
        if conflicts := (member.priors.keys() & set(names)) - set(member.shared):
            name = min(conflicts)
            alternative = f", or give '{member.name}' the key `shared: [{name}]` if they are one"
            raise InputError(
                f"The data set '{member.name}' and the model '{model}' each have a parameter "
                f"'{name}'. Rename one{alternative if member.function else ''}."
            )


def _format_names(first: DatasetClaims, second: DatasetClaims) -> str:
    return f"'{first.name}' and '{second.name}'"


def _check_shared_objects(first: DatasetClaims, second: DatasetClaims) -> None:
    if objects := set(first.objects) & set(second.objects):
        raise InputError(
            f"{_format_names(first, second)} share {min(objects)}, and their cross-covariance is "
            "not known, so together they would count the same data twice. Use one of them."
        )


def _check_shared_offsets(first: DatasetClaims, second: DatasetClaims) -> None:
    """Allow a shared offset, or a mock's shared zero point, only for subsets of one source."""
    names, is_same_source = _format_names(first, second), first.source == second.source
    offsets = {*first.offsets, *second.offsets}
    for name in sorted(offsets & first.priors.keys() & second.priors.keys()):
        is_same_prior = serialize_prior(first.priors[name]) == serialize_prior(second.priors[name])
        if not (is_same_prior and (is_same_source or first.name == second.name)):
            raise InputError(f"{names} each have a parameter '{name}'. Rename one of the offsets.")
    is_same_zero_point = first.zero_point and first.zero_point == second.zero_point
    if is_same_zero_point and not is_same_source and (first.is_mock or second.is_mock):
        raise InputError(
            f"{names} would share the zero point {first.zero_point}, which a mock sets for itself. "
            "Simulate another sample for one of them, or cut one mock in two."
        )


def _check_shared_parameter(name: str, first: DatasetClaims, second: DatasetClaims) -> None:
    """Raise an InputError unless `first` and `second` mean the same parameter by `name`.

    They do if both are built in, if both use one function, or if the key `shared` says so.
    """
    if not (first.is_user_defined or second.is_user_defined):
        return
    names = _format_names(first, second)
    with_functions = [member for member in (first, second) if member.function]
    if not with_functions:
        raise InputError(f"{names} each have a parameter '{name}'. Rename your data set.")
    undeclared = [f"'{member.name}'" for member in with_functions if name not in member.shared]
    priors = [serialize_prior(member.priors[name]) for member in (first, second)]
    is_same_prior = None in priors or priors[0] == priors[1]
    if undeclared and not (first.function == second.function and is_same_prior):
        raise InputError(
            f"{names} each have a parameter '{name}'. Rename one, or give "
            f"{' and '.join(undeclared)} the key `shared: [{name}]` if they are one."
        )
    if not is_same_prior:
        raise InputError(
            f"{names} share the parameter '{name}', but give it the priors {priors[0]} and "
            f"{priors[1]}. Make them equal."
        )


def _check_zero_point_constraints(members: Sequence[DatasetClaims]) -> None:
    """Raise an InputError if a member constrains the zero point of an absent supernova sample.

    Each sample has its own convention, so such a constraint calibrates no other sample.
    """
    sample = next((member for member in members if member.is_supernovae), None)
    if sample is None:
        return
    owned = {name for member in members for name in member.priors if name not in member.uses}
    for member in members:
        if zero_points := list(filter(is_zero_point, set(member.uses) - owned)):
            name = min(zero_points)
            owner = "Pantheon+'s magnitudes" if name == "M" else "other supernovae"
            fix = (
                f"Constrain {sample.zero_point} in that sample's own convention, or H0."
                if sample.zero_point
                else "That sample is calibrated already: remove the constraint."
            )
            raise InputError(
                f"'{member.name}' constrains {name}, the zero point of {owner}, which does not "
                f"calibrate '{sample.name}'. {fix}"
            )
