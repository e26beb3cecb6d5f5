"""The plan of one fit, and the key that identifies it by content."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cosmotension.planning.chain_spec import ChainSpec
from cosmotension.planning.model_spec import ModelSpec
from cosmotension.storage.hashing import compute_digest

if TYPE_CHECKING:  # every job imports this module
    from cosmotension.planning.dataset_spec import DatasetSpec


@dataclass(frozen=True, kw_only=True)
class FitPlan:
    """
    key: The digest of its data, model, noise model and solver. Fits with equal keys are the same.
    directory: Its path under results/fits, as data/model/noise model.
    data: The name of its joint data set, or of its chain.
    members: The data sets that it joins. There are none for a chain without data.
    parts: The `members`, joined with "+" where they share a covariance.
    noise_model_target: The part on which a non-Gaussian `noise_model` acts, if it joins several.
    emulators: The emulators that it waits for. It loads the first.
    uses_matter_power: Whether its data need the matter power spectrum.
    chain: The chain that is imported in place of sampling, if any.
    """

    key: str
    directory: str
    data: str
    members: tuple[str, ...]
    parts: tuple[str, ...]
    model: ModelSpec
    noise_model: str
    noise_model_target: str | None
    solver: str
    emulators: tuple[str, ...]
    uses_matter_power: bool
    chain: ChainSpec | None


def compute_fit_key(
    datasets: Iterable[DatasetSpec],
    model: ModelSpec,
    noise_model: str,
    noise_model_target: str | None,
    solver: str,
    chain: tuple[str, ChainSpec] | None = None,
) -> str:
    """Hash the content of a fit, which depends on no label and not on the order of `datasets`.

    `model`, `noise_model`, `noise_model_target` and `solver` are as in `FitPlan`. `chain` is the
    name and the description of an imported chain.
    """
    data_digests = sorted(dataset.digest for dataset in datasets)
    model_content = [repr(model.arguments), model.checksums]
    noise = [noise_model, noise_model_target]
    return compute_digest([data_digests, model_content, noise, solver, repr(chain)])
