"""Validation against reference values, and on simulated data with the real covariances."""
