"""The library's implementation: it plans a study as the workflow does, and runs it in memory."""
