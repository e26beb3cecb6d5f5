"""Emulators of a Boltzmann solver's products."""
