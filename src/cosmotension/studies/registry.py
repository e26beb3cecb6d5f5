"""Every kind of study. Snakemake reads this while planning, so it does not import NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cosmotension.config.base import parse_config
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.planning.studies import StudyConfig
from cosmotension.studies.evaluate.config import EvaluateConfig
from cosmotension.studies.evidence.config import EvidenceConfig
from cosmotension.studies.fit.config import FitConfig
from cosmotension.studies.loo.config import LeaveOutConfig
from cosmotension.studies.profile.config import ProfileConfig
from cosmotension.studies.tension.config import TensionConfig


@dataclass(frozen=True)
class StudyKind:
    """
    config_type: Its keys, and the planning of its fits and steps.
    reports: For each kind of result that it can give, its `Report` as "module:name". That module
        needs NumPy, so it is imported on first use.
    """

    config_type: type[StudyConfig]
    reports: Mapping[str, str]


STUDY_KINDS = {
    "evaluate": StudyKind(
        EvaluateConfig, {"evaluate": "cosmotension.studies.evaluate.report:REPORT"}
    ),
    "evidence": StudyKind(
        EvidenceConfig, {"evidence": "cosmotension.studies.evidence.report:REPORT"}
    ),
    "fit": StudyKind(
        FitConfig,
        {
            "fit": "cosmotension.studies.fit.report:REPORT",
            "constraints": "cosmotension.studies.fit.constraints.report:REPORT",
        },
    ),
    "loo": StudyKind(LeaveOutConfig, {"loo": "cosmotension.studies.loo.report:REPORT"}),
    "profile": StudyKind(ProfileConfig, {"profile": "cosmotension.studies.profile.report:REPORT"}),
    "tension": StudyKind(
        TensionConfig,
        {
            "tension": "cosmotension.studies.tension.report:REPORT",
            "matrix": "cosmotension.studies.tension.matrix.report:REPORT",
            "parameters": "cosmotension.studies.tension.parameters.report:REPORT",
        },
    ),
}
REPORT_REFERENCES = {
    result_kind: reference
    for study_kind in STUDY_KINDS.values()
    for result_kind, reference in study_kind.reports.items()
}


def parse_study_config(entry: Mapping[str, Any], where: str) -> StudyConfig:
    """Validate the study `entry` against the model of its `kind`. `where` is its key path."""
    keys = dict(entry)
    if "kind" not in keys:
        raise InputError(f"{where}: add the key 'kind'.")
    kind = keys.pop("kind")
    if not (isinstance(kind, str) and kind in STUDY_KINDS):
        raise build_unknown_name_error("value", kind, STUDY_KINDS, f"{where}.kind")
    return parse_config(STUDY_KINDS[kind].config_type, keys, where)
