"""Run MontePython's sampler with a fixed seed: `launch WORKING_COPY SEED ARGUMENTS...`."""

import random
import sys
from importlib import import_module
from pathlib import Path

from cosmotension.chains.montepython_sampler.plugin import PLUGIN_NAME, LikelihoodPlugin


def main() -> None:
    _, working_copy, seed, *arguments = sys.argv
    sys.argv = ["MontePython.py", *arguments]
    sys.path.insert(0, str(Path(working_copy) / "montepython"))

    # MontePython has no seed, and reseeds from the system at every step.
    random.seed(int(seed))
    random.seed = lambda: None  # type: ignore[assignment, misc]
    # It imports a likelihood by exec(), which from Python 3.13 on does not bind the name.
    setattr(import_module("data"), PLUGIN_NAME, LikelihoodPlugin)

    _, data, command_line, _ = import_module("initialise").initialise()
    import_module("sampler").run(data.lkl[PLUGIN_NAME].solver, data, command_line)


if __name__ == "__main__":
    main()
