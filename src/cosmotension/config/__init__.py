"""Validated configuration. It does not import NumPy."""
