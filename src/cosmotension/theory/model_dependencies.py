"""The parameters that data depend on in a model. This module does not import NumPy."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cosmotension.parameters import EXTENSIONS, PARAMETERS, Dependency, Uniform, get_dependencies
from cosmotension.theory.products import CMB_PRODUCTS, PRODUCT_DEPENDENCIES, Product

if TYPE_CHECKING:
    from cosmotension.theory.model import Model


def find_quantity_dependencies(model: Model, quantity: str) -> frozenset[str]:
    """Return the dependencies of a `quantity` that `model` derives, or else `quantity` itself."""
    if quantity in model.derived:
        from cosmotension.theory.dependency_tracer import DependencyTracer

        tracer = DependencyTracer(
            {name: model.get_parameter(name) for name in model.custom_parameters}
        )
        model.derived[quantity](tracer)
        return frozenset(tracer.dependencies)
    if quantity == "N_eff" and model.changes_radiation:
        return frozenset([Dependency.EXPANSION, "N_eff"])
    return frozenset([Product.SPECTRA if quantity in model.class_derived else quantity])


def can_derive(model: Model, dependencies: set[str], quantity: str) -> bool:
    """Return whether a fit of `model` to data with `dependencies` determines `quantity`."""
    extra = _expand_derived_quantities(find_quantity_dependencies(model, quantity))
    required = list_required_parameters(model, dependencies)
    has_parameters = list_required_parameters(model, dependencies | extra) == required
    return has_parameters and Product.SPECTRA not in extra - dependencies


def list_required_parameters(model: Model, dependencies: Iterable[str]) -> list[str]:
    """List the cosmological parameters of `model`, free or fixed, that `dependencies` involve."""
    required = {name for item in dependencies for name in find_quantity_dependencies(model, item)}
    required |= _expand_products(required - {Product.SPECTRA})
    if required.intersection(Dependency):
        arguments = {name for names in model.function_arguments.values() for name in names}
        required |= _expand_derived_quantities(arguments - set(model.custom_parameters))
    required |= _expand_products(required & {Product.SPECTRA})
    if required & CMB_PRODUCTS:
        required.discard("S8")
        if model.has_feedback_in_spectra:
            required.add("log10_T_AGN")
    if not model.has_feedback:
        required.discard("log10_T_AGN")

    if Dependency.EXPANSION in required:
        required.add("Omega_m")
    if Dependency.SOUND_HORIZON in required:
        # A prior on ω_b that is not uniform stands for a measurement, as BBN's does.
        if "omega_b" in required or not isinstance(model.get_parameter("omega_b").prior, Uniform):
            required |= {"Omega_m", "h", "omega_b"}
        else:  # h r_d is a free parameter, which absorbs whatever changes the sound horizon
            required.remove(Dependency.SOUND_HORIZON)
            required.add("h_rd")
    required |= {
        name for name in model.parameters if _get_affected_dependency(model, name) in required
    }

    unused = set(EXTENSIONS) - {*model.parameters, *model.fixed_values}
    built_in = [name for name in PARAMETERS if PARAMETERS[name].prior and name not in unused]
    return [name for name in (*built_in, *model.custom_parameters) if name in required]


def _expand_products(dependencies: Iterable[str]) -> set[str]:
    """Return the dependencies of the solver products among `dependencies`."""
    return {name for item in dependencies for name in PRODUCT_DEPENDENCIES.get(item, ())}


def _expand_derived_quantities(names: Iterable[str]) -> set[str]:
    """Return `names` with each built-in derived quantity replaced by its dependencies."""
    return {dependency for name in names for dependency in get_dependencies(name)}


def _get_affected_dependency(model: Model, name: str) -> str:
    """Return the dependency whose predictions the parameter `name` of `model` changes."""
    keys = [key for key, arguments in model.function_arguments.items() if name in arguments]
    if keys == ["sound_horizon"]:
        return Dependency.SOUND_HORIZON
    return model.get_parameter(name).affects
