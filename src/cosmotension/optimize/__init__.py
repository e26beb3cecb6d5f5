"""Batched least squares, the multistart search for modes, and best fits."""
