"""Checks that a model is compatible with a data set's assumptions, and with a solver."""

from collections.abc import Sequence

from cosmotension.exceptions import InputError
from cosmotension.parameters import EXTENSIONS
from cosmotension.theory.class_settings import find_nucleosynthesis_changes
from cosmotension.theory.model import Model


def require_standard_early_universe(
    model: Model, data_name: str, changes: Sequence[str] = ()
) -> None:
    """
    Refuse the data set `data_name` if `model` changes the physics before recombination.

    `changes` names what does so, and defaults to `model.early_universe_changes`.
    """
    if changes := changes or model.early_universe_changes:
        raise InputError(
            f"'{data_name}' holds only if the universe before recombination is the standard one, "
            f"and {model.display_name} changes it ({changes[0]}).\nReplace it with CMB spectra, "
            "such as planck, or with bbn if the model has a custom function."
        )


def require_standard_nucleosynthesis(model: Model, data_name: str, allows_n_eff: bool) -> None:
    """
    Refuse the light-element constraint `data_name` if `model` changes nucleosynthesis.

    `allows_n_eff` says whether the constraint holds for any N_eff.
    """
    if changes := find_nucleosynthesis_changes(model.class_settings, model.class_parameters):
        raise InputError(
            f"'{data_name}' holds only for standard nucleosynthesis, which {changes[0]} of "
            f"{model.display_name} changes.\nUse CMB spectra in its place, or a constraint on "
            "omega_b that was derived for this model."
        )
    if not (allows_n_eff or model.has_standard_n_eff):
        raise InputError(
            f"'{data_name}' holds only for N_eff = {EXTENSIONS['N_eff']}, which "
            f"{model.display_name} changes. Base it on bbn_neff, the joint constraint on omega_b "
            "and N_eff."
        )


def require_allowed_solver(model: Model, requested: str | None, where: str) -> None:
    """Refuse a `requested` solver of "camb", given at `where`, if only CLASS can solve `model`."""
    if requested == "camb" and model.requires_class:
        raise InputError(
            f"{where}.solver: the model '{model.name}' has input for CLASS, so CAMB cannot "
            "solve it. Remove `solver: camb`."
        )


def require_solvable_perturbations(model: Model, solver: str) -> None:
    """Refuse `model` if `solver` cannot compute its CMB spectra and matter power spectrum."""
    where = f"models.{model.name}"
    if unsupported := sorted(model.custom_functions.keys() - {"dark_energy"}):
        raise InputError(
            f"{where}: no solver can evolve a `{unsupported[0]}` function, so it cannot be fitted "
            "to CMB spectra or cosmic shear. Use cmb_compressed in their place, or "
            "`class_parameters`."
        )
    if model.dark_energy and solver == "class":
        key = "`w_bins`" if model.w_bins else "a `dark_energy` function"
        raise InputError(
            f"{where}: only CAMB can evolve {key} for CMB spectra or cosmic shear, and this "
            "study runs on CLASS. Give the model a study without `solver: class`, CLASS models "
            "and MontePython."
        )
