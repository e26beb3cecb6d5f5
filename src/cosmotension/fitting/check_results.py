"""The records under `checks` in a fit's summary. Each field's name is its JSON key."""

from dataclasses import dataclass, field

from cosmotension.storage.records import Number, optional_field


@dataclass(frozen=True, kw_only=True)
class SearchCheck:
    """
    The search for the posterior's modes, and the importance sampling that followed it.

    draws, starts: The numbers of prior samples screened and of local minimizations.
    optima, modes: The numbers of distinct optima, and of those with over 0.1% of the mass.
    unseen_mass: The fraction of the mass in modes that at most one start reached.
    tempered_ln_z: The independent estimate by sequential Monte Carlo, if one was made.
    efficiency: The effective sample size per proposal sample.
    """

    draws: int
    starts: int
    optima: int
    modes: int
    unseen_mass: Number
    tempered_ln_z: Number | None = optional_field()
    tempered_ln_z_error: Number | None = optional_field()
    efficiency: Number


@dataclass(frozen=True, kw_only=True)
class EmulatorCheck:
    """
    The emulators against solver runs at posterior samples, the first from the posterior's edge.

    median, worst: Of the whitened squared errors, with `precision` added in the worst case.
    precision: The error of the runs themselves against high-precision ones, if it was measured.
    errors, ln_l_errors: The whitened squared error, and the error of ln L, at each run.
    class_runs: The number of training runs, of either solver.
    """

    median: Number
    worst: Number
    precision: Number | None = optional_field()
    errors: list[Number]
    ln_l_errors: list[Number]
    class_runs: int


@dataclass(frozen=True, kw_only=True)
class ChainCheck:
    """
    An imported chain against the model and, if its data are given, against their posterior.

    mean_shift: The largest shift of a parameter's mean, in standard deviations.
    ln_width_ratio: The largest |ln| of the ratio of a parameter's standard deviations.
    chi2_excess: The chain's mean χ², less that of the internal posterior.
    unused: The sampled columns that map to no parameter.
    neutrino_mass: The chain's fixed mass in eV, if it differs from the model's.
    """

    mean_shift: Number | None = optional_field()
    ln_width_ratio: Number | None = optional_field()
    chi2_excess: Number | None = optional_field()
    unused: list[str] = field(default_factory=list)
    neutrino_mass: Number | None = optional_field()


@dataclass(frozen=True, kw_only=True)
class StandaloneFit:
    """The minimum χ² of a user-defined data set alone. The noise model acts on it if `rescaled`."""

    data: str
    points: int
    chi2: Number
    dof: int
    rescaled: bool


@dataclass(frozen=True, kw_only=True)
class TableBounds:
    """A tabulated likelihood's range, and the `share` of the samples at or beyond its bounds."""

    data: str
    name: str
    low: Number
    high: Number
    share: Number


@dataclass(frozen=True, kw_only=True)
class FixedOffset:
    """A named offset that the model fixes at `value`."""

    name: str
    data: str
    unit: str
    value: float


@dataclass(frozen=True, kw_only=True)
class FreeOffset:
    """
    A sampled named offset, with its posterior's `mean` and `std`.

    `sigma` is the significance of the data's preference for it, without its prior, and `p` has
    Šidák's correction for the `named` free offsets. All three are None if the refit failed.
    """

    name: str
    data: str
    unit: str
    mean: Number
    std: Number
    sigma: float | None
    p: float | None
    named: int | None = optional_field()


type NamedOffset = FixedOffset | FreeOffset


@dataclass(frozen=True, kw_only=True)
class NestingCheck:
    """
    A model's predictions at its `nested_at` against those of ΛCDM.

    values: The model's `nested_at`.
    idle: The sampled parameters that are unidentified there.
    keeps_settings: Whether it passed only with its `class_settings` and `class_python` in ΛCDM too.
    chi2: The largest whitened squared difference, or None if there is no finite prediction.
    """

    values: dict[str, int | float]
    idle: list[str]
    keeps_settings: bool
    chi2: float | None
    passed: bool


@dataclass(frozen=True, kw_only=True)
class MockDescription:
    """A simulated data set, and a phrase that says `how` it was simulated."""

    data: str
    how: str


@dataclass(frozen=True, kw_only=True)
class DataPriors:
    """The ranges of cosmological parameters that a data set supplies, and that the fit used."""

    data: str
    ranges: dict[str, tuple[int | float, int | float]]


@dataclass(frozen=True, kw_only=True)
class FitChecks:
    """
    All checks of one fit. One that does not apply, or has no entries, is None.

    quadrature: The largest whitened squared error against a dense redshift grid.
    density_tables: The number of interpolation tables of each slow density function.
    assumptions: Sentences on what the result assumes beyond the model and the data.
    model_checksums: The checksum of each file that defines the model, by path.
    table_ends: The tabulated likelihoods whose bounds truncate the posterior.
    """

    search: SearchCheck | None = optional_field()
    quadrature: Number | None = optional_field()
    density_tables: dict[str, int] | None = optional_field()
    assumptions: list[str] | None = optional_field()
    emulator: EmulatorCheck | None = optional_field()
    solver_warnings: list[str] | None = optional_field()
    chain: ChainCheck | None = optional_field()
    model_checksums: dict[str, str] | None = optional_field()
    own_data: list[StandaloneFit] | None = optional_field()
    table_ends: list[TableBounds] | None = optional_field()
    named_offsets: list[NamedOffset] | None = optional_field()
    nested_at: NestingCheck | None = optional_field()
    mocks: list[MockDescription] | None = optional_field()
    data_priors: list[DataPriors] | None = optional_field()
