"""The definition of one parameter: its prior, labels, role and dependencies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from cosmotension.parameters.priors import UNBOUNDED, Distribution, Interval


class ParameterRole(Enum):
    """The part of an analysis that a parameter describes."""

    BACKGROUND = auto()  # densities, the Hubble constant, neutrinos and the BAO scale
    DARK_ENERGY = auto()  # the built-in equation of state
    PRIMORDIAL = auto()  # the primordial power spectrum
    STRUCTURE = auto()  # the late-time amplitude of matter fluctuations
    ASTROPHYSICAL = auto()  # reionization and baryonic feedback
    CUSTOM = auto()  # an argument of a model's custom function, or a model's input to CLASS
    NUISANCE = auto()  # belongs to a data set
    NOISE_MODEL = auto()  # belongs to a fit's noise model
    DERIVED = auto()  # never sampled


class Dependency(StrEnum):
    """
    A background quantity that a prediction can depend on.

    A set of dependencies holds these, parameter names, and members of `theory.products.Product`.
    """

    EXPANSION = "expansion"  # E(z)
    SOUND_HORIZON = "ruler"  # the BAO standard ruler h·r_d


@dataclass(frozen=True)
class Parameter:
    """
    A sampled parameter or a derived quantity.

    name: Its name in the config, in tables and in `universe[name]`.
    prior: The default prior. A number fixes the parameter, and a derived quantity has None.
    fiducial_value: The starting point of an optimization. For an extension, its value in flat ΛCDM.
    symbol, unit: For figures and tables. The symbol is LaTeX, and the unit is plain text.
    limits: The physical range, which every prior must lie within.
    role: The part of the analysis that it describes.
    is_extension: Whether it is sampled only in a model that frees it.
    dependencies: What a fit must sample to derive it. For a nuisance parameter, what a constraint
        on it calibrates.
    affects: The dependency whose predictions an extension changes. A fit samples the extension
        if its data have that dependency.
    affects_early_universe: Whether it changes the expansion before recombination.
    nests_exactly: Whether CLASS reproduces ΛCDM's spectra exactly at an extension's fiducial value.
    finite_difference_step: A small change whose effect is well above CLASS's numerical noise.
    to_class_inputs: Maps a value to CLASS's inputs; None if those follow from the densities.
    aliases: Its names in CAMB, CLASS and CosmoMC.
    cosmosis_aliases: Its names in CosmoSIS.
    """

    name: str
    prior: Distribution | float | None = None
    fiducial_value: float | None = None
    symbol: str = ""
    unit: str = ""
    limits: Interval = UNBOUNDED
    role: ParameterRole = ParameterRole.NUISANCE
    is_extension: bool = False
    dependencies: tuple[str, ...] = ()
    affects: str = Dependency.EXPANSION
    affects_early_universe: bool = False
    nests_exactly: bool = True
    finite_difference_step: float | None = None
    to_class_inputs: Callable[[float], dict[str, float]] | None = field(default=None, compare=False)
    aliases: tuple[str, ...] = ()
    cosmosis_aliases: tuple[str, ...] = ()

    @property
    def latex(self) -> str:
        """The symbol and the unit, for LaTeX's math mode."""
        symbol = self.symbol or _format_upright(self.name)
        unit = self.unit.replace("/s/Mpc", r"\,s^{-1}\,Mpc^{-1}")
        return rf"{symbol}\ [\mathrm{{{unit}}}]" if unit else symbol


def _format_upright(text: str) -> str:
    """Format `text` in upright type, with a space for each character that is not alphanumeric."""
    escaped = "".join(char if char.isascii() and char.isalnum() else r"\ " for char in text)
    return rf"\mathrm{{{escaped}}}"
