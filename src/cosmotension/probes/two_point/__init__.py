"""Cosmic shear: its statistics, its files, its nuisance parameters and the built-in surveys."""
