"""Predictions by a user's function."""
