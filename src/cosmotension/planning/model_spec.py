"""The plain description of a model, from which a job builds it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from cosmotension.storage.hashing import hash_user_files
from cosmotension.theory.boltzmann.processes import describe_build
from cosmotension.theory.class_settings import find_named_files
from cosmotension.theory.model import Model
from cosmotension.user_code.loading import list_source_files


@dataclass(frozen=True)
class ModelSpec:
    """
    arguments: Those of `Model`. The label is left out, so that a new one reruns no fit.
    file_checksums: Of the files that its functions and its input for CLASS name, by path.
    class_builds: The digest of the CLASS build of its `class_python`, by that path, if it has one.
    """

    arguments: Mapping[str, Any]
    file_checksums: Mapping[str, str]
    class_builds: Mapping[str, str]

    @classmethod
    def from_model(cls, model: Model) -> ModelSpec:
        arguments = {key: value for key, value in model.to_config().items() if key != "label"}
        functions = [arguments[key] for key in model.custom_functions]
        functions += arguments["derived"].values()
        references = [function for function in functions if isinstance(function, str)]
        paths = [path for reference in references for path in list_source_files(reference)]
        paths += find_named_files(model.class_settings)
        python = model.class_python
        class_builds = {python: describe_build("class", python)["digest"]} if python else {}
        return cls(arguments, hash_user_files(paths, f"models.{model.name}"), class_builds)

    @property
    def name(self) -> str:
        return self.arguments["name"]

    @property
    def checksums(self) -> dict[str, str]:
        return {**self.file_checksums, **self.class_builds}

    def with_name(self, name: str) -> ModelSpec:
        return replace(self, arguments={**self.arguments, "name": name})

    def build_model(self) -> Model:
        return Model(**self.arguments)

    def to_json(self) -> dict[str, Any]:
        """Return the object that a summary.json records under `model_settings`."""
        return {**self.arguments, "checksums": self.checksums}
