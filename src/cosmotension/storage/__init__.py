"""File formats, hashes and migrations of stored results."""
