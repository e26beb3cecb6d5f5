"""A model together with the approximations that make it fast. Nothing here runs a solver."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from cosmotension.arrays import Array
from cosmotension.theory.boltzmann.processes import describe_build
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.cosmology import CosmologyBatch, LinearForm
from cosmotension.theory.dark_energy.density_table import DensityTable
from cosmotension.theory.emulation.background import EmulatedBackground
from cosmotension.theory.emulation.emulator import Emulator
from cosmotension.theory.model import Model
from cosmotension.theory.precision import STANDARD_PRECISION, PrecisionPreset
from cosmotension.theory.products import EMULATED_PRODUCTS, EXPENSIVE_PRODUCTS, Product


@dataclass(frozen=True)
class Theory:
    """
    A model, and the numerical state that its predictions use.

    model: The cosmological model.
    solver: Runs the Boltzmann code. It is set to CLASS if the model requires that.
    node_count, panel_count: Each integral has `node_count` nodes on each of `panel_count` panels.
    products: For each `Product` that it has, the emulator or the solver's exact outputs.
    precision: The preset of its CMB spectra.
    density_tables: Replace the model's slow custom functions; by function key, the finest first.
    """

    model: Model
    solver: BoltzmannSolver = field(default_factory=BoltzmannSolver)
    node_count: int = 16
    panel_count: int = 1
    products: Mapping[str, LinearForm] = field(default_factory=dict, repr=False)
    precision: PrecisionPreset = STANDARD_PRECISION
    density_tables: Mapping[str, Sequence[DensityTable]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if self.model.requires_class and self.solver.code != "class":
            object.__setattr__(self, "solver", replace(self.solver, code="class"))

    @property
    def emulators(self) -> dict[Product, Emulator]:
        """The products that are valid only near their training sets, in training order."""
        forms = ((product, self.products.get(product)) for product in EMULATED_PRODUCTS)
        return {product: form for product, form in forms if isinstance(form, Emulator)}

    def describe_solver(self) -> dict[str, str] | None:
        """Return the `name` and the `version` of its Boltzmann solver; None if it used none."""
        if not self.products:
            return None
        build = describe_build(self.solver.code, self.model.class_python)
        return {"name": self.solver.code, "version": build["version"]}

    def create_cosmology(self, values: Mapping[str, Array | float]) -> CosmologyBatch:
        """Return the batch with these parameter `values`, and with the model's fixed values."""
        is_emulated = self.model.has_class_background or self.has_product(Product.BACKGROUND)
        batch_type = EmulatedBackground if is_emulated else CosmologyBatch
        return batch_type(self, {**self.model.fixed_values, **values})

    def has_product(self, product: str) -> bool:
        return product in self.products

    def get_product(self, product: str) -> LinearForm:
        """Return the emulator or the exact outputs of `product`, or raise `LookupError`."""
        if product not in self.products:
            raise LookupError(f"the theory of model '{self.model.name}' has no product '{product}'")
        return self.products[product]

    def predict_output(self, product: str, output: str, cosmology: CosmologyBatch) -> Array:
        """Return the named `output` of `product`, with a row for each point of `cosmology`."""
        form = self.get_product(product)
        return form.compute_features(cosmology) @ form.coefficients[output]

    def with_precision(self, precision: PrecisionPreset | None) -> Theory:
        """Return a copy with the preset `precision`, if any. Spectra of another are dropped."""
        if precision is None or precision == self.precision:
            return self
        products = {name: form for name, form in self.products.items() if name != Product.SPECTRA}
        return replace(self, precision=precision, products=products)

    def with_product(self, product: str, form: LinearForm) -> Theory:
        """Return a copy that takes `product` from `form`."""
        return replace(self, products={**self.products, product: form})

    def with_products(self, **forms: LinearForm) -> Theory:
        """Return a copy that takes the product of each keyword from its value."""
        return replace(self, products={**self.products, **forms})


def select_largest_emulators(joint: Theory, sides: Iterable[Theory]) -> Theory:
    """Return `joint` with, for each expensive product, the emulator with the most training runs."""
    theories = (*sides, joint)
    for product in EXPENSIVE_PRODUCTS:
        candidates = [
            theory.emulators[product]
            for theory in theories
            if product in theory.emulators
            and (product != Product.SPECTRA or theory.precision == joint.precision)
        ]
        if candidates:
            largest = max(candidates, key=_rank_emulator)
            leverage = max(
                emulator.max_validated_leverage
                for emulator in candidates
                if emulator.run_count == largest.run_count
            )
            joint = joint.with_product(product, replace(largest, max_validated_leverage=leverage))
    return joint


def _rank_emulator(emulator: Emulator) -> tuple[int, bytes]:
    """Return a sort key. The coefficients break ties, so that the order of the sides does not."""
    return emulator.run_count, emulator.polynomial.coefficients[0].tobytes()
