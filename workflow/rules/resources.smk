# What each job asks of a cluster. No number depends on the cores that a job gets.
import math

from cosmotension.planning.fit_plan import FitPlan
from cosmotension.storage.hashing import compute_digest
from cosmotension.theory.products import Product

# Megabytes and minutes on the built-in data: the measurements in docs/running.md, with room.
RESOURCES = {
    "prepare_data": (1000, 5),
    "train_recombination": (1000, 5),
    "train_emulator": (4000, 120),
    "run_fit": (1500, 15),
    "import_chain": (1500, 15),
    "present": (1500, 10),
} | {name: (rule_spec.megabytes, rule_spec.minutes) for name, rule_spec in RULE_SPECS.items()}
COPIES_OF_COVARIANCE = 6
EXPANSION_BY_SUFFIX = {".gz": 4, ".npz": 2}
MINUTES_PER_GIGABYTE = 20
MINUTES_OF_SOLVER = {"camb": 10, "class": 45}  # to check an emulator, and grow it if need be
MEGABYTES_AT_HIGH_ELL = 1000  # more for each run of CLASS at a time
MINUTES_OF_MONTEPYTHON = 1440  # it runs CLASS at every step


def create_resources(rule_name: str) -> dict:
    """Return resources that grow with users' covariances, the sample count and each retry."""
    megabytes, minutes = RESOURCES[rule_name]
    sampling_factor = max(10_000, plan.config.effective_samples, plan.config.simulations) / 10_000

    def mem_mb(wildcards, attempt):
        covariances = COPIES_OF_COVARIANCE * estimate_covariance_megabytes(rule_name, wildcards)
        spectra = MEGABYTES_AT_HIGH_ELL * count_high_ell_workers(rule_name, wildcards)
        return math.ceil(attempt * (megabytes * math.sqrt(sampling_factor) + covariances + spectra))

    def runtime(wildcards, attempt):
        covariances = (
            MINUTES_PER_GIGABYTE * estimate_covariance_megabytes(rule_name, wildcards) / 1000
        )
        solvers = [fit.solver for fit in list_job_fits(rule_name, wildcards) if uses_emulator(fit)]
        solvers += ["class"] if simulates_with_solver(wildcards.get("part")) else []
        spectra = max((MINUTES_OF_SOLVER[solver] for solver in solvers), default=0)
        if rule_name == "run_fit" and plan.config.sampler == "montepython":
            return attempt * MINUTES_OF_MONTEPYTHON
        return math.ceil(attempt * (sampling_factor * (minutes + covariances) + spectra))

    # The SLURM profile limits `group_slots`, since a limit on cores would also cap `threads`.
    return {"mem_mb": mem_mb, "runtime": runtime, "group_slots": 1}


def get_fit_group(wildcards) -> str:
    """Group quick fits into shared cluster jobs, and give one that may run a solver its own."""
    is_slow = uses_emulator(plan.fits.planned[wildcards.fit]) or plan.config.sampler != "emcee"
    return f"fit_{compute_digest(wildcards.fit)}" if is_slow else "fits"


def uses_emulator(fit: FitPlan) -> bool:
    return any(name in plan.fits.emulators.planned for name in fit.emulators)


def simulates_with_solver(part: str | None) -> bool:
    specs = plan.fits.datasets.list_part_specs(part) if part else []
    return any(spec.mocks and spec.emulator not in (None, Product.RECOMBINATION) for spec in specs)


def count_high_ell_workers(rule_name: str, wildcards) -> int:
    """Return how many runs of CLASS beyond the standard precision a job may have at a time."""
    planned = plan.fits.emulators.planned
    names = [name for fit in list_job_fits(rule_name, wildcards) for name in fit.emulators]
    worker_count = 1
    if rule_name == "train_emulator":
        names, worker_count = [wildcards.emulator], SOLVER_WORKERS
    emulators = [planned[name] for name in names if name in planned]
    is_large = any(entry.solver == "class" and entry.precision != "standard" for entry in emulators)
    return worker_count if is_large else 0


def list_job_fits(rule_name: str, wildcards) -> list[FitPlan]:
    if rule_name in RULE_SPECS:
        return get_step(rule_name, wildcards).fits
    return [plan.fits.planned[wildcards.fit]] if wildcards.get("fit") else []


def estimate_covariance_megabytes(rule_name: str, wildcards) -> float:
    parts = {part for fit in list_job_fits(rule_name, wildcards) for part in fit.parts}
    if wildcards.get("part"):
        parts.add(wildcards.part)
    paths = {spec.covariance_path for spec in plan.fits.datasets.list_specs(parts)} - {None}
    return sum(estimate_megabytes(Path(path)) for path in paths)


def estimate_megabytes(covariance: Path) -> float:
    """Estimate the matrix's size in memory from that of its file."""
    return covariance.stat().st_size / 1e6 * EXPANSION_BY_SUFFIX.get(covariance.suffix, 1)
