"""
The library. Each call takes the keys of its kind of study in the config, is checked by the same
code before any fit runs, and gives the same numbers. Emulators are trained on first use.

Wherever the config has a name, a call also takes the object: a `Dataset`, a `Model`, a `Grouping`,
or a `Fit`, which gives its data and is not computed again. `seed`, `effective_samples`,
`simulations` and `solver` are the config's too, with the same defaults.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from cosmotension.chains.options import ChainOptions
from cosmotension.data.dataset import Dataset
from cosmotension.data.grouping import Grouping
from cosmotension.exceptions import ConvergenceError as ConvergenceError
from cosmotension.exceptions import InputError
from cosmotension.exceptions import TheoryError as TheoryError
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.pipeline.library import defaults
from cosmotension.pipeline.library.arguments import Data, resolve_dataset, resolve_model
from cosmotension.pipeline.library.executor import LibraryExecutor, limit_blas_threads
from cosmotension.pipeline.library.mocks import create_mock
from cosmotension.pipeline.library.storage import load_library_fit, save_library_fit
from cosmotension.probes.loading import load as load
from cosmotension.probes.loading import own_data as own_data
from cosmotension.studies.report.output import format_verdict, write_report
from cosmotension.studies.result import Result
from cosmotension.theory.model import Model

type Models = Sequence[Model | str]
type GroupingArgument = Grouping | Mapping[str, Any] | str


def study(kind: str, **keys: Any) -> Result:
    """Run a study of any `kind` from the `keys` of its config entry, as in `study(**entry)`."""
    return LibraryExecutor(kind, keys).run_study()


@overload
def fit(
    data: Dataset | str,
    model: Model | str | None = None,
    scatter: str = "gaussian",
    scatter_on: str | None = None,
    **keys: int | str,
) -> Fit: ...
@overload
def fit(
    data: Sequence[Data | PosteriorSamples] | Data,
    model: Models | Model | str | None = None,
    scatter: str = "gaussian",
    scatter_on: str | None = None,
    **keys: Any,
) -> Fit | Result: ...
def fit(
    data: Any,
    model: Any = None,
    scatter: str = "gaussian",
    scatter_on: str | None = None,
    **keys: Any,
) -> Fit | Result:
    """
    Compute the best fit, the posterior p(θ | y) ∝ L(θ) π(θ), and the evidence Z = ∫ L π dθ.

    data: A data set, or built-in names joined by "+" in any order.
    model: A built-in name or a `Model`; by default ΛCDM. Only what the data depend on is sampled.
    scatter: "gaussian"; "scaled", with covariance A·C and A free; or "student_t", one
        multivariate t with covariance C and ν free.
    scatter_on: Which of the joined data sets a scatter model acts on.
    keys: `seed`, and `effective_samples`, the chain's least effective sample size.

    The `Fit` has `samples` (one row per draw, one column per sampled or derived parameter),
    `parameters` (one row per parameter), `best`, `chi2`, `ln_z`, `ln_z_error` and `summary()`.

    With a list as `data`, or a list of `models`, each data set is fitted in each model, and this
    gives a `Result` whose table `constraints` has a row for each parameter of each fit.
    `parameters` then lists those that its triangle and its LaTeX table show.
    """
    keys |= {"data": data, "model": model, "scatter": scatter, "scatter_on": scatter_on}
    executor = LibraryExecutor("fit", keys)
    is_single_fit = executor.plan.result_kind == "fit"
    return executor.get_fit(executor.plan.fits[0]) if is_single_fit else executor.run_study()


def profile(
    data: Data,
    model: Model | str | None = None,
    parameter: Sequence[str] | str | None = None,
    **sampling: int | str,
) -> Result:
    """
    Compute Δχ²(v): χ² minimised with one parameter fixed at v, minus the global minimum. Normal
    priors count in χ². The intervals end at Δχ² = 1 and 3.84.

    data: A data set, built-in names joined by "+", or a `Fit`.
    model: By default that of a `Fit` given as `data`, or else ΛCDM.
    parameter: A sampled parameter or "H0", or a list of two.
    sampling: `seed` and `effective_samples`, for the marginal posterior that it is compared with.

    The summary has `best`, `lower_68`, `upper_68`, `lower_95`, `upper_95` and `feldman_cousins`,
    under `parameters` for each of two. The tables are `profile` (one row per value) and
    `intervals`.
    """
    if isinstance(data, Fit) and (noise_model := data.likelihood.noise_model) != "gaussian":
        raise InputError(
            f"profile: it assumes Gaussian scatter, and the fit has scatter='{noise_model}'."
        )
    model = model or defaults.get_fit_model(data)
    return study("profile", data=data, model=model, parameter=parameter, **sampling)


def load_chain(
    path: Path | str | Any,
    model: Model | str = "lcdm",
    data: Data | None = None,
    *,
    burn_in: float | None = None,
    names: Mapping[str, str] | None = None,
    compare: Sequence[str] = (),
    ignore: Sequence[str] = (),
    temperature: float | None = None,
    solver: str = "camb",
) -> Fit | PosteriorSamples:
    """
    Load another sampler's chain. With its `data` it is checked against them, and is a whole `Fit`.
    Without, it is `PosteriorSamples`, which can be described or be one side of a tension.

    path: A chain file, the common root of a run's files, or a directory with one run. Or a
        `getdist.MCSamples`, from which no burn-in is dropped by default.
    model: The model that it was run with.
    data: The data that it was fitted to.
    burn_in: The fraction of each file's rows to drop.
    names: The names of this package's parameters, mapped to its columns.
    compare: The parameters to compare in a tension, in place of those that it constrains.
    ignore: Columns and settings to ignore.
    temperature: The sampling temperature, if its files do not record it.
    solver: "camb" or "class", which computes the likelihood of `data`.
    """
    from cosmotension.pipeline.library.chains import load_external_chain

    options = ChainOptions(
        burn_in=burn_in,
        names=names,
        compare=[compare] if isinstance(compare, str) else compare,
        ignore=[ignore] if isinstance(ignore, str) else ignore,
        temperature=temperature,
    )
    return load_external_chain(path, model, data, solver, options)


def tension(
    a: Data | PosteriorSamples | None = None,
    b: Data | PosteriorSamples | None = None,
    model: Model | str | None = None,
    *,
    models: Models | None = None,
    pairs_of: Sequence[Data | PosteriorSamples] | None = None,
    groups: Mapping[str, GroupingArgument] | None = None,
    hypothetical: str | None = None,
    pinned: bool = False,
    **keys: Any,
) -> Result:
    """
    Test whether two data sets agree. Q = χ²_min(shared parameters) - χ²_min(separate parameters),
    and its p-value comes from refitting simulated pairs that do agree.

    a, b: The two sides. With a chain that has no data, only their posteriors are compared.
    model: By default that of any fit or chain among the sides, or else ΛCDM.
    models: Several, in place of `model`. Each gets its Q, and its Δχ² against the first.
    pairs_of: In place of `a` and `b`, a list, of which every pair is compared.
    groups: By data set, how to split it: a column, or {"by": "z", "bins": [0, 0.1, 2]}. Such a
        split is reported first, and its p allows only for the number of its groups.
    hypothetical: For the data-space distance, whether what one side leaves free is "refitted" to
        the other's data, or "pinned" at their best fit. `pinned=True` is equivalent to the latter.
    keys: `seed`, `effective_samples`, and `simulations`, the number of simulated pairs.

    The summary has `q`, `dof`, `p` and the two-sided `sigma`. The tables are `groups` (one row per
    group), `offsets`, `points` (one row per point), `distance` and `cross_checks`. With `models` or
    `pairs_of` they are `matrix` (one row per pair and model) and `cross_checks`.
    """
    keys |= {"model": model, "models": models, "pairs_of": pairs_of, "groups": groups}
    keys |= defaults.infer_tension_keys([a, b, *(pairs_of or ())], bool(model or models))
    return study("tension", a=a, b=b, hypothetical="pinned" if pinned else hypothetical, **keys)


def evidence(
    data: Dataset | str,
    models: Models,
    scatter: Sequence[str] | str = "gaussian",
    scatter_on: str | None = None,
    *,
    axes: Mapping[str, Mapping[str, Any]] | None = None,
    weights: Mapping[str, Mapping[str, float]] | None = None,
    **sampling: int | str,
) -> Result:
    """
    Compare models by their evidence, Z(model) = Σ w Z(model, choices) over a grid of choices. The
    models' probabilities follow, and parameters are averaged over them.

    data: A data set, or built-in names joined by "+".
    models: The others are compared with the first: ln B = ln Z - ln Z(first).
    scatter, scatter_on: As for `fit`. A list of scatter models is an axis of the grid.
    axes: Further axes, as {"prior": {"wide": {}, "narrow": {"priors": {"w0": (-2, 0)}}}}. An
        option's `data` is another treatment of the same points: of one joined set, or of all.
    weights: The prior weights w of an axis's options, or of the "models". They default to equal.
    sampling: `seed`, `effective_samples`, and `simulations`, the most that calibrate a Δχ².

    The summary has `models` and `averaged`. The tables are `models`, `grid` (one row per fit),
    `comparisons`, `averaged` and `prior_width`.
    """
    keys = {"scatter": scatter, "scatter_on": scatter_on, "axes": axes, "weights": weights}
    return study("evidence", data=data, models=models, **keys, **sampling)


def leave_out(
    fits: Sequence[Data] | Data | None = None,
    member: str | None = None,
    by: GroupingArgument | None = None,
    *,
    explorer: bool | None = None,
    **keys: Any,
) -> Result:
    """
    Score each model's prediction of each group g from all other data: elpd = ln p(y_g | y_-g).
    ΔELPD is the first model's sum minus another's, so a negative value favours the other.

    fits: Fits of one or more data sets under each model. Or give `data`, one or a list, and
        `models`, with `scatter` and `scatter_on` as for `fit`.
    member: Which of the joined data sets is left out. The config calls it `leave_out`, which
        works here too.
    by: A column, "point", or a `Grouping`. `bins` and `within` may accompany a column.
    explorer: Whether to withhold every subset of groups too, for the page that `save` writes. That
        takes longer, so here it is done only if asked for, or if `presets` names lists of groups.
    keys: Those above, `seed` and `effective_samples`.

    The summary has `delta_elpd`, and from five groups up `delta_elpd_error`. The tables are `loo`
    (one row per group and model), `delta_elpd`, `scores`, and `without`, with Δχ² and ln B
    of the data minus each group.
    """
    data = [fits] if isinstance(fits, Data) else list(fits or ())
    default_keys = {"data": data or None, "leave_out": member}
    keys = default_keys | defaults.infer_leave_out_keys(data, keys) | keys
    explorer = bool(keys.get("presets")) if explorer is None else explorer
    return study("loo", by=by, explorer=explorer, **keys)


def evaluate(
    data: Data,
    model: Model | str | None = None,
    values: Mapping[str, float] | None = None,
    *,
    solver: str | None = None,
) -> Result:
    """
    Compute the prediction and χ² at one point with the Boltzmann solver itself, without a fit.

    data: A data set, built-in names joined by "+", or a `Fit`.
    model: By default that of a `Fit` given as `data`, or else ΛCDM.
    values: Each parameter that the data depend on. `omega_c` may replace `Omega_m`, `H0` for
        `h`, and `S8` or `sigma8` for `ln10As`. A nuisance parameter that is left out takes its
        prior's mean.
    solver: "camb" or "class". The default is CAMB, unless the model needs CLASS.

    The summary has `chi2`, `chi2_by_data`, the normalised `ln_l`, and all the `values` used. The
    tables are `points` (one row per point, with its `prediction`), `chi2` and `values`.
    """
    model = model or defaults.get_fit_model(data)
    return study("evaluate", data=data, model=model, values=values, solver=solver)


def simulate(
    data: Dataset | str,
    model: Model | str | None = None,
    at: Mapping[str, float] | None = None,
    *,
    name: str | None = None,
    label: str = "",
    **keys: Any,
) -> Dataset:
    """
    Create a mock of `data`: the same points and errors, with the values that a model predicts.

    model, at: The cosmology, by default ΛCDM, with parameters named as for `evaluate`. Those that
        are left out take their fiducial values, which docs/own-data.md lists.
    name, label: Of the mock. Its label always says that it is one.
    keys: `error_scale`, which multiplies the errors; `noise=True`, which adds a draw of them;
        `seed`, which with the name sets that draw; and `solver`.
    """
    return create_mock(resolve_dataset(data), model, name, label, keys | {"at": at or {}})


def verdict(result: Result | Fit | PosteriorSamples) -> str:
    """Summarise a study's `result`, a fit or a chain in a few sentences."""
    return format_verdict(defaults.convert_to_result(result))


def save(result: Result | Fit | PosteriorSamples, folder: Path | str) -> None:
    """
    Write the summary.json, tables, figures and pages of `result` to `folder`, as the workflow does.

    A `Fit` also gets its chain, data and model, in the subdirectory `fit`, which `load_fit` reads.
    """
    if isinstance(result, Fit):
        save_library_fit(result, Path(folder) / "fit")
    result = defaults.convert_to_result(result)
    result.summary["name"] = Path(folder).name
    write_report(result, Path(folder))


def load_fit(
    directory: Path | str, model: Model | str | None = None, data: Dataset | str | None = None
) -> Fit:
    """
    Read a `Fit` from the `directory` to which `save` wrote it.

    model, data: Needed only if they hold a Python function, which cannot be stored.
    """
    resolved_model = resolve_model(model) if model else None
    dataset = None if data is None else resolve_dataset(data)
    with limit_blas_threads():
        return load_library_fit(Path(directory).expanduser() / "fit", resolved_model, dataset)
