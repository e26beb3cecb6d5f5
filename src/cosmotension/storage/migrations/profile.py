"""Migration of the results of profile studies, which format 1 did not have."""

from cosmotension.storage.records import JsonObject


def migrate_profile_result(summary: JsonObject) -> None:
    """Add what format 2 lacks to a result's `summary`, if it is a profile."""
    if summary.get("kind") != "profile":
        return
    profiles = list(summary["parameters"].items())
    if "parameter" in summary:  # an only parameter's profile is repeated at the top level
        profiles.append((summary["parameter"], summary))
    for name, profile in profiles:
        if intervals := profile["feldman_cousins"]:
            ends = {
                key: [intervals[f"lower_{key}"], intervals[f"upper_{key}"]] for key in ("68", "95")
            }
            intervals.setdefault("pieces", {key: [ends[key]] for key in ends})
        profile.setdefault("uncalibrated", _find_coverage_failure(summary, name))


def _find_coverage_failure(summary: JsonObject, name: str) -> JsonObject | None:
    """Format 2 had the model's `nested_at` and its `idle` parameters in place of `uncalibrated`."""
    if name in summary.get("nested_at", {}) and summary["idle"]:
        return {"at": summary["nested_at"][name], "unidentified": summary["idle"]}
    return None
