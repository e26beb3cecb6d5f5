"""The solver products that data require. This module does not import NumPy."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from cosmotension.theory.precision import PRECISION_PRESETS, PrecisionPreset
from cosmotension.theory.products import BACKGROUND_PRODUCTS, Product

# The number of runs of ΛCDM in each initial design, by the design's name. The spectra have
# one design for each precision preset.
INITIAL_DESIGN_SIZES = {
    **dict.fromkeys(PRECISION_PRESETS, 30),
    Product.LENSING.value: 48,
    Product.POWER.value: 88,
}


@dataclass(frozen=True)
class Requirements:
    """
    The expensive products that an observable requires, beyond the background of every theory.

    l_max: The highest multipole of the CMB spectra; 0 if it needs none.
    power: Whether it needs the nonlinear matter power spectrum.
    lensing: Whether it needs the CMB lensing potential without the primary spectra.
    """

    l_max: int = 0
    power: bool = False
    lensing: bool = False

    @classmethod
    def combine(cls, requirements: Iterable[Requirements]) -> Requirements:
        """Return the union of `requirements`."""
        parts = list(requirements)
        return cls(
            l_max=max((part.l_max for part in parts), default=0),
            power=any(part.power for part in parts),
            lensing=any(part.lensing for part in parts),
        )

    @property
    def is_emulated(self) -> bool:
        """Whether predictions use an emulator, and so are valid only near its training set."""
        return bool(self.products)

    @property
    def products(self) -> list[Product]:
        """The required products, in training order."""
        is_required = {
            Product.SPECTRA: self.l_max > 0,
            Product.LENSING: self.lensing,
            Product.POWER: self.power,
        }
        return [product for product in is_required if is_required[product]]

    @property
    def precision(self) -> PrecisionPreset | None:
        """The cheapest preset that reaches `l_max`; None if no spectra are required."""
        presets = (preset for preset in PRECISION_PRESETS.values() if preset.l_max >= self.l_max)
        return next(presets) if self.l_max else None

    def may_use(self, product: str) -> bool:
        """Return whether a prediction with these requirements may depend on `product`."""
        return product in BACKGROUND_PRODUCTS or product in self.products


# The planner has not read the data yet. It knows each data set's requirement only by a name: that
# of a product, or that of a precision preset for spectra whose range is known.


def is_spectra_requirement(requirement: str | None) -> bool:
    """Return whether the requirement name stands for CMB spectra."""
    return requirement == Product.SPECTRA or requirement in PRECISION_PRESETS


def select_precision_name(requirements: Collection[str | None]) -> str | None:
    """
    Return the name of the preset for data with these requirement names.

    The result is None if they need no spectra, or if only their window functions can tell.
    """
    if not any(map(is_spectra_requirement, requirements)):
        return None
    *cheaper, highest = PRECISION_PRESETS
    if highest in requirements or Product.LENSING in requirements:
        return highest
    if Product.SPECTRA in requirements:
        return None
    return next(name for name in reversed(cheaper) if name in requirements)


def list_initial_designs(requirements: Collection[str | None]) -> list[str]:
    """List the keys of `INITIAL_DESIGN_SIZES` that data with these requirement names start from."""
    names = {select_precision_name(requirements), *set(requirements) - PRECISION_PRESETS.keys()}
    if any(map(is_spectra_requirement, requirements)):
        names.discard(Product.LENSING)  # the spectra include the lensing potential
    return [design for design in INITIAL_DESIGN_SIZES if design in names]


def get_design_product(design: str) -> Product:
    """Return the product whose emulator starts from the initial design named `design`."""
    return Product.SPECTRA if design in PRECISION_PRESETS else Product(design)


def select_design_solver(product: str, solver: str) -> str:
    """
    Return the solver that runs the initial design of `product`, for a theory on `solver`.

    CAMB's spectra give a CLASS model's emulator its curvature in the standard parameters, and
    CLASS's runs supply a linear difference. The power ranges too widely for that.
    """
    return solver if product == Product.POWER else "camb"
