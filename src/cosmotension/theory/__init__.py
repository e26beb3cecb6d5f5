"""Cosmological models, their background and growth, and the Boltzmann solvers with emulators."""
