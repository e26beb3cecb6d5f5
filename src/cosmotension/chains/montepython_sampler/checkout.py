"""The user's checkout of MontePython, which is never written to. This must not import NumPy."""

import shutil
from importlib.metadata import version
from pathlib import Path

from cosmotension.exceptions import InputError
from cosmotension.theory.model import Model


def require_builtin_model(model: Model) -> None:
    if model.custom_functions or model.has_class_background:
        raise InputError(
            f"config.models.{model.name}: MontePython samples only built-in parameters here, not "
            "a model's custom functions or CLASS inputs. Use `sampler: emcee` for this model."
        )


def read_montepython_version(checkout: Path, where: str = "config.montepython.path") -> str:
    """Return the version of `checkout`, which must be MontePython 3. `where` starts each error."""
    required_files = ("montepython/MontePython.py", "VERSION")
    if missing := [name for name in required_files if not (checkout / name).is_file()]:
        raise InputError(
            f"{where}: {checkout} has no {missing[0]}. Give the root directory of a MontePython "
            "checkout."
        )
    release = (checkout / "VERSION").read_text(encoding="utf-8").strip()
    if not release.startswith("3."):
        raise InputError(f"{where}: {checkout} is MontePython {release}. Give one of version 3.")
    return release


def create_working_copy(checkout: Path, directory: Path) -> list[str]:
    """Copy the code of `checkout` to `directory`, and configure it for the installed classy.

    Its likelihoods and data are omitted. Return the arguments of MontePython.py that start a run.
    """
    likelihoods_directory = directory / "montepython" / "likelihoods"
    likelihoods_directory.mkdir(parents=True)
    (likelihoods_directory / "__init__.py").touch()
    for file in (checkout / "VERSION", *checkout.glob("montepython/*.py")):
        shutil.copyfile(file, directory / file.relative_to(checkout))

    # MontePython recognizes CLASS by these parts of its source tree, and then imports classy.
    class_directory = directory / "class"
    for subdirectory in ("main", "include", "python/build"):
        (class_directory / subdirectory).mkdir(parents=True)
    (class_directory / "main" / "class.c").touch()
    version_header = f'#define _VERSION_ "v{version("classy")}"\n'
    (class_directory / "include" / "common.h").write_text(version_header)
    config_file = directory / "default.conf"
    config_file.write_text(f"path['cosmo'] = {str(class_directory)!a}\n")
    return ["run", "--conf", str(config_file)]
