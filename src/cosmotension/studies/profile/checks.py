"""The parameters that can be profiled."""

from collections.abc import Sequence

from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError
from cosmotension.likelihoods.prior_selection import build_prior
from cosmotension.theory.model import Model
from cosmotension.theory.theory import Theory


def get_sampled_parameter(name: str) -> tuple[str, float]:
    """Return the sampled parameter that is proportional to `name`, and `name`'s ratio to it."""
    return ("h", 100.0) if name == "H0" else (name, 1.0)


def require_sampled_parameters(
    dataset: Dataset, model: Model, names: Sequence[str], where: str
) -> None:
    """
    Raise InputError unless a fit of `model` to `dataset` samples each parameter in `names`.
    `where` is the config key that the error names.
    """
    sampled = build_prior(dataset, Theory(model)).names
    if unsampled := [name for name in names if get_sampled_parameter(name)[0] not in sampled]:
        choices = [*sampled, "H0"] if "h" in sampled else sampled
        raise InputError(
            f"{where}: a fit of {model.display_name} to '{dataset.name}' does not sample "
            f"{unsampled[0]}. Choose from {', '.join(choices)}."
        )
