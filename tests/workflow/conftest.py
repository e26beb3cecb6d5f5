from workflow.fixtures import baseline_project, class_cache, completed_project, new_project  # noqa: F401
