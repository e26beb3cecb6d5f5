"""The fits that studies request. One that several studies need is planned once."""

from collections.abc import Mapping, Sequence
from typing import Any

from cosmotension.chains.aliases import INTERMEDIATE_PARAMETERS
from cosmotension.config.chains import ChainConfig
from cosmotension.config.fields import NOISE_MODEL_PARAMETERS
from cosmotension.config.models import ModelConfig
from cosmotension.config.solvers import DEFAULT_SOLVER, SolverName
from cosmotension.exceptions import InputError
from cosmotension.parameters import PARAMETERS
from cosmotension.planning.chain_spec import ChainSpec
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.planning.emulators import EmulatorPlanner
from cosmotension.planning.fit_plan import FitPlan, compute_fit_key
from cosmotension.planning.models import ModelRegistry
from cosmotension.planning.names import require_known_names, split_members
from cosmotension.probes.catalog import CATALOG
from cosmotension.theory.model import Model
from cosmotension.theory.model_compatibility import require_standard_early_universe
from cosmotension.theory.products import Product


class FitPlanner:
    """
    Collects in `planned` the plan of each fit, by its directory.

    datasets, models, chains: What studies may name. A `ChainSpec` is a chain that is in memory.
    default_solver: That of a study that names none and has no model that needs CLASS.
    requires_class: Whether the sampler runs CLASS itself.
    """

    def __init__(
        self,
        datasets: DatasetRegistry,
        models: Mapping[str, Model | ModelConfig | Mapping[str, Any]],
        chains: Mapping[str, ChainConfig | ChainSpec],
        default_solver: SolverName = DEFAULT_SOLVER,
        requires_class: bool = False,
    ) -> None:
        self.datasets = datasets
        self.default_solver, self.requires_class = default_solver, requires_class
        nuisance_names = datasets.nuisance_names
        self.models = ModelRegistry(models, [*nuisance_names, *NOISE_MODEL_PARAMETERS])
        datasets.resolve_mock_models(self.models, default_solver)
        model_parameters = [
            name
            for model in self.models.by_name.values()
            for name in (*model.parameters, *model.derived)
        ]
        self.parameter_names = sorted({*PARAMETERS, *nuisance_names, *model_parameters})
        self.chains = {name: self._resolve_chain(name, chain) for name, chain in chains.items()}
        self.planned: dict[str, FitPlan] = {}
        self.emulators = EmulatorPlanner()

    def has_data(self, name: str) -> bool:
        """Return False if `name` is a chain without `data`."""
        return name not in self.chains or self.chains[name].data is not None

    def resolve_members(self, data: str, where: str) -> tuple[str, ...]:
        """Return the data sets in `data`, as "a+b", in canonical order. A chain gives its data."""
        names = split_members(data)
        require_known_names("data set", names, [*self.datasets.specs, *self.chains], where)
        if chain_name := next((name for name in names if not self.has_data(name)), None):
            raise InputError(
                f"{where}: this needs the data of chain '{chain_name}'. Add its `data`."
            )
        data_by_chain = {name: chain.data for name, chain in self.chains.items()}
        expanded = "+".join(data_by_chain.get(name) or name for name in names)
        members = self.datasets.resolve_members(expanded, where)
        specs = self.datasets.specs
        return tuple(sorted(members, key=lambda name: (specs[name].traits.join_rank, name)))

    def get_data_label(self, data: str) -> str:
        specs = self.datasets.specs
        labels = (
            name if name in self.chains else specs[name].label for name in split_members(data)
        )
        return " + ".join(labels)

    def get_default_model(self, *data: str) -> str:
        """Return the model of the first chain among `data`, or else ΛCDM."""
        return next((self.chains[name].model for name in data if name in self.chains), "lcdm")

    def plan_fit(
        self,
        data: str,
        model_name: str,
        solver: str,
        where: str,
        noise_model: str,
        noise_model_target: str | None,
    ) -> FitPlan:
        """Plan the fit of `data` under `model_name` on `solver`. Errors start with `where`.

        `noise_model` and `noise_model_target` are a study's `scatter` and `scatter_on`. If the
        directory belongs to the same fit on the other solver, "@" and `solver` follow the model.
        """
        model = self.models.get_model(model_name, where)
        chain = self._select_chain(data, model_name, noise_model, where)
        members = self.resolve_members(data, where) if self.has_data(data) else ()
        parts = self.datasets.group_by_source(members)
        target = _resolve_noise_model_target(noise_model, noise_model_target, members, parts, where)
        first_members = {part: self.datasets.list_part_specs(part)[0] for part in parts}
        for dataset in first_members.values():
            if dataset.traits.assumes_standard_early_universe:
                require_standard_early_universe(model, dataset.name)
        emulators = self.emulators.plan_emulators(first_members, model, solver)
        if not (emulators or model.requires_class):
            solver = self.default_solver  # so that studies on either solver share the fit

        datasets, spec = (
            [self.datasets.specs[name] for name in members],
            self.models.specs[model_name],
        )
        named_chain = (data, chain) if chain else None
        key = compute_fit_key(datasets, spec, noise_model, target, solver, named_chain)
        data_name = data if chain else "+".join(members)
        noise_name = f"{noise_model}@{target}" if target else noise_model
        directory = f"{data_name}/{model_name}/{noise_name}"
        if directory in self.planned and self.planned[directory].key != key:
            directory = f"{data_name}/{model_name}@{solver}/{noise_name}"
        self.planned[directory] = FitPlan(
            key=key,
            directory=directory,
            data=data_name,
            members=members,
            parts=parts,
            model=spec,
            noise_model=noise_model,
            noise_model_target=target,
            solver=solver,
            emulators=tuple(emulators),
            uses_matter_power=any(dataset.emulator == Product.POWER for dataset in datasets),
            chain=chain,
        )
        return self.planned[directory]

    def _select_chain(
        self, data: str, model_name: str, noise_model: str, where: str
    ) -> ChainSpec | None:
        """Return the chain `data` if it is the fit under `model_name` and `noise_model`.

        Otherwise its data are fitted again, so one without data is an error at `where`.
        """
        chain = self.chains.get(data)
        if chain is None or (chain.model, "gaussian") == (model_name, noise_model):
            return chain
        if chain.data is None:
            raise InputError(f"{where}: chain '{data}' is a Gaussian fit of {chain.model} only.")
        return None

    def _resolve_chain(self, name: str, chain: ChainConfig | ChainSpec) -> ChainSpec:
        """Validate the names to which the chain `name` refers, and describe it."""
        where = f"config.chains.{name}"
        if name in self.datasets.specs and name not in CATALOG:
            raise InputError(f"{where}: a data set has that name. Choose another.")
        self.models.get_model(chain.model, f"{where}.model")
        if isinstance(chain, ChainSpec):
            return chain
        if chain.data:
            self.datasets.resolve_members(chain.data, f"{where}.data")
        parameter_names = [*self.parameter_names, *INTERMEDIATE_PARAMETERS]
        require_known_names("parameter", chain.names or (), parameter_names, f"{where}.names")
        return ChainSpec.from_config(chain, where)


def normalize_noise_model_target(
    noise_model: str, target: str | None, members: Sequence[str]
) -> str | None:
    """Return `target`, or None if `noise_model` is Gaussian or `members` leave no choice."""
    return None if noise_model == "gaussian" or len(members) == 1 else target


def _resolve_noise_model_target(
    noise_model: str, target: str | None, members: Sequence[str], parts: Sequence[str], where: str
) -> str | None:
    """Validate and normalize the `target` of `noise_model`, which must be one of `parts`.

    `members` are the data sets in those parts, and `where` is the study's key path.
    """
    if target is not None and target not in parts:
        require_known_names("data set", [target], members, f"{where}.scatter_on")
    if noise_model != "gaussian" and len(members) != 1 and target is None:
        raise InputError(f"{where}: '{noise_model}' acts on one data set. Name it in `scatter_on`.")
    target = normalize_noise_model_target(noise_model, target, members)
    if target is not None and target not in parts:
        raise InputError(f"{where}.scatter_on: '{target}' is correlated with another cut here.")
    return target
