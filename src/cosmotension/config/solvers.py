"""The names of the Boltzmann solvers and halo models. It imports neither NumPy nor pydantic."""

from typing import Final, Literal, get_args

type SolverName = Literal["camb", "class"]
type HaloModelName = Literal["hmcode", "hmcode_feedback", "halofit"]

SOLVERS: Final[tuple[SolverName, ...]] = get_args(SolverName.__value__)
DEFAULT_SOLVER: Final = "camb"
HALO_MODELS: Final[tuple[HaloModelName, ...]] = get_args(HaloModelName.__value__)
