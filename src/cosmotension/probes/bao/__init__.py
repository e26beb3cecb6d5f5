"""Baryon acoustic oscillations."""
