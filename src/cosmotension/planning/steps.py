"""
A study's work as a graph of deferred calls. The workflow runs each step as a job, and the library
runs it in memory. They differ only in their `Executor`, which supplies fits and data sets.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from cosmotension.planning.fit_plan import FitPlan
from cosmotension.planning.lazy_module import FunctionRef
from cosmotension.planning.model_spec import ModelSpec
from cosmotension.theory.model import Model

if TYPE_CHECKING:
    from cosmotension.data.dataset import Dataset
    from cosmotension.fitting.fit import Fit
    from cosmotension.fitting.samples import PosteriorSamples
    from cosmotension.theory.boltzmann.runner import BoltzmannSolver


class Executor:
    """Supplies the values of references. A subclass overrides the methods that its calls need."""

    def get_fit(self, plan: FitPlan) -> Fit:
        raise NotImplementedError

    def get_samples(self, plan: FitPlan) -> PosteriorSamples:
        raise NotImplementedError

    def get_dataset(self, members: tuple[str, ...]) -> Dataset:
        raise NotImplementedError

    def get_solver(self, code: str) -> BoltzmannSolver:
        raise NotImplementedError

    def get_result(self, step: Step[Any]) -> Any:
        return step.call.resolve(self)


class Deferred[T](ABC):
    """A value of type `T` that is computed when a step runs."""

    @abstractmethod
    def resolve(self, executor: Executor) -> T:
        """Compute the value, with the fits and data sets of `executor`."""

    @property
    def placeholder(self) -> T:
        """This object, typed as its value. It is valid only as an argument of a deferred call."""
        return cast(T, self)


@dataclass(frozen=True)
class FitRef(Deferred["Fit"]):
    """A fit with its data and theory."""

    plan: FitPlan

    def resolve(self, executor: Executor) -> Fit:
        return executor.get_fit(self.plan)


@dataclass(frozen=True)
class SamplesRef(Deferred["PosteriorSamples"]):
    """The posterior samples and summary of a fit, which load without its data."""

    plan: FitPlan

    def resolve(self, executor: Executor) -> PosteriorSamples:
        return executor.get_samples(self.plan)


@dataclass(frozen=True)
class DatasetRef(Deferred["Dataset"]):
    """The data set that joins `members`."""

    members: tuple[str, ...]

    def resolve(self, executor: Executor) -> Dataset:
        return executor.get_dataset(self.members)


@dataclass(frozen=True)
class ModelRef(Deferred[Model]):
    """A model, without its label."""

    spec: ModelSpec

    def resolve(self, executor: Executor) -> Model:
        return self.spec.build_model()


@dataclass(frozen=True)
class SolverRef(Deferred["BoltzmannSolver"]):
    """The Boltzmann solver `code`, with the user's cache."""

    code: str

    def resolve(self, executor: Executor) -> BoltzmannSolver:
        return executor.get_solver(self.code)


@dataclass(frozen=True)
class DeferredCall[T](Deferred[T]):
    """A call of `function`. Its `arguments` may hold placeholders, in lists and dicts too."""

    function: FunctionRef
    arguments: Mapping[str, Any]

    def resolve(self, executor: Executor) -> T:
        return self.function.load()(**_resolve_placeholders(dict(self.arguments), executor))

    def find_references[R](self, reference_type: type[R]) -> list[R]:
        """List the arguments of `reference_type`, in nested calls too but not in earlier steps."""
        return [leaf for leaf in _iterate_leaves(self) if isinstance(leaf, reference_type)]


def defer[**P, T](function: Callable[P, T]) -> Callable[P, DeferredCall[T]]:
    """Wrap `function`, an attribute of a `LazyModule`, so that a call is recorded and not made.

    The wrapper takes keyword arguments only.
    """

    def record_call(**arguments: Any) -> DeferredCall[T]:
        return DeferredCall(cast(FunctionRef, function), arguments)

    return cast("Callable[P, DeferredCall[T]]", record_call)


@dataclass(frozen=True)
class RuleSpec:
    """
    A rule of the workflow.

    output, log: Patterns of paths, under results/ and results/logs/.
    megabytes, minutes: The base request to a cluster. It grows with the data and the sampling.
    priority: Jobs with a higher one start first.
    """

    name: str
    output: str = "numbers/{study}/result.npz"
    log: str = "studies/{study}/numbers.log"
    megabytes: int = 1000
    minutes: int = 5
    priority: int = 0


@dataclass(frozen=True)
class Step[T](Deferred[T]):
    """One job of a rule, whose result is stored. Studies share steps with the same `output`."""

    rule_spec: RuleSpec
    call: DeferredCall[T]
    wildcards: Mapping[str, str] = field(default_factory=dict)

    def resolve(self, executor: Executor) -> T:
        return executor.get_result(self)

    @property
    def output(self) -> str:
        return self.rule_spec.output.format(**self.wildcards)

    @property
    def name(self) -> str:
        return self.output.removesuffix(".npz")

    @property
    def fits(self) -> list[FitPlan]:
        """The fits that its own call takes, whole or as samples."""
        fits = [reference.plan for reference in self.call.find_references(FitRef)]
        return fits + [reference.plan for reference in self.call.find_references(SamplesRef)]

    def list_steps(self) -> list[Step[Any]]:
        """List the steps that this one depends on, in dependency order, and then this one."""
        dependencies = self.call.find_references(Step)
        return [*(step for dependency in dependencies for step in dependency.list_steps()), self]


def _resolve_placeholders(value: Any, executor: Executor) -> Any:
    match value:
        case Deferred():
            return value.resolve(executor)
        case dict():
            return {key: _resolve_placeholders(item, executor) for key, item in value.items()}
        case list():
            return [_resolve_placeholders(item, executor) for item in value]
    return value


def _iterate_leaves(value: Any) -> Iterator[Any]:
    """Yield everything in `value` that is not a deferred call, a dict or a list."""
    match value:
        case DeferredCall(arguments=items) | (dict() as items):
            yield from _iterate_leaves(list(items.values()))
        case list():
            for item in value:
                yield from _iterate_leaves(item)
        case _:
            yield value
