"""A likelihood with the interface that MontePython calls. It runs inside MontePython's process."""

import pickle
from pathlib import Path
from typing import Any

import classy
import numpy as np

from cosmotension.chains.montepython_sampler.class_theory import (
    convert_to_class_inputs,
    select_last_class_module,
    with_class_theory,
)
from cosmotension.likelihoods.joint import Likelihood

PLUGIN_NAME = "cosmotension_fit"
OUTSIDE_PRIOR_MESSAGE = "The proposed point is outside the prior."


class PartialClassSolver(classy.Class):
    """CLASS, run only up to `last_module`, and not at all at a point outside the prior."""

    last_module = "lensing"
    is_inside_prior = True

    def compute(self, level: list[str] | None = None) -> None:
        if not self.is_inside_prior:
            raise classy.CosmoComputationError(OUTSIDE_PRIOR_MESSAGE)
        try:
            super().compute(level or [self.last_module])
        except classy.CosmoError:
            self.struct_cleanup()
            raise


class LikelihoodPlugin:
    """A MontePython likelihood. MontePython defines `name`, `need_update`, `nuisance` and `loglkl`.

    path: The likelihood's .data file, which `install_plugin` wrote.
    data, command_line: MontePython's state and arguments.
    """

    name = PLUGIN_NAME
    need_update = True

    def __init__(self, path: str, data: Any, command_line: Any) -> None:
        self.likelihood: Likelihood = pickle.loads(Path(path).read_bytes())
        self.nuisance = data.get_mcmc_parameters(["nuisance"])
        self.solver = PartialClassSolver()
        self.solver.last_module = select_last_class_module(self.likelihood)
        # The chain is in the internal parameters, which must be converted for CLASS.
        data.update_cosmo_arguments = lambda: self._update_class_inputs(data)

    def loglkl(self, class_instance: Any, data: Any) -> float:
        """Return ln L at the current point, for which `class_instance` has been computed."""
        likelihood = with_class_theory(self.likelihood, class_instance)
        return max(float(likelihood.log_likelihood(self.point[None])[0]), data.boundary_loglike)

    def _update_class_inputs(self, data: Any) -> None:
        names = self.likelihood.prior.names
        self.point = np.array([data.mcmc_parameters[name]["current"] for name in names])
        inputs = convert_to_class_inputs(self.likelihood, self.point)
        self.solver.is_inside_prior = inputs is not None
        data.cosmo_arguments = inputs or {}
        if data.need_cosmo_update:
            self.solver.struct_cleanup()
            self.solver.empty()  # or it would keep settings that only the previous point needed


def install_plugin(likelihood: Likelihood, working_copy: Path) -> None:
    """Add `likelihood` to the likelihood packages of `working_copy`, where MontePython looks."""
    directory = working_copy / "montepython" / "likelihoods" / PLUGIN_NAME
    directory.mkdir()
    import_line = f"from {__name__} import {LikelihoodPlugin.__name__} as {PLUGIN_NAME}\n"
    (directory / "__init__.py").write_text(import_line)
    (directory / f"{PLUGIN_NAME}.data").write_bytes(pickle.dumps(likelihood))
