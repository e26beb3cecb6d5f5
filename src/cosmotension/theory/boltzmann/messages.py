"""The JSON messages between the package and a worker. A request is also its run's cache key."""

from typing import NotRequired, TypedDict

from cosmotension.theory.class_settings import ClassInputs


class CambInputs(TypedDict):
    """
    CAMB's parameters at one point.

    cosmology, primordial, halo_model: The keyword arguments of CAMB's `set_cosmology`,
        `InitPower.set_params` and `NonLinearModel.set_params`.
    neutrinos: Ω_ν h² as `omega`, and the `massive` and `massless` parts of N_eff.
    dark_energy: `w` and `wa`.
    w_table: Encoded arrays: `w` at the scale factors `a`, and the expected `hubble_rate` at `z`.
    """

    cosmology: dict[str, float]
    neutrinos: dict[str, float]
    dark_energy: dict[str, float]
    primordial: dict[str, float]
    halo_model: dict[str, str | float]
    w_table: NotRequired[dict[str, str]]


class TaskArguments(TypedDict, total=False):
    """The arguments of a worker's task that are the same at every point of a batch."""

    z: list[float]
    ell: list[float]
    l_max: int
    derived: list[str]


class SolverRequest(TaskArguments):
    """
    One run: the name of a worker's `task`, and that function's keyword arguments.

    `files` is not passed on. It holds the checksum of each file that the inputs name, so that the
    cache key changes with the file.
    """

    task: str
    inputs: NotRequired[CambInputs | ClassInputs]
    targets: NotRequired[dict[str, float]]
    sigma8: NotRequired[float]
    standard_inputs: NotRequired[ClassInputs]
    unlensed: NotRequired[dict[str, str]]
    files: NotRequired[dict[str, str]]


class WorkerResponse(TypedDict, total=False):
    """
    The response to one request, with exactly one of the first three keys.

    outputs: Encoded arrays by name.
    failure: Why the solver failed at this point.
    refusal: Why the solver cannot compute this model at any point.
    warnings: The warnings that the solver printed.
    """

    outputs: dict[str, str]
    failure: str
    refusal: str
    warnings: list[str]
