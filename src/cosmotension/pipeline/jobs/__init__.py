"""
One module for each kind of job: read its inputs from disk, call the package, write its outputs.

The imports of a job's module decide which edits make its results stale (see `code_files`).
"""
