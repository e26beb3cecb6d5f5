"""Chains that other samplers wrote.

An external name is the sampler's own, and an internal name is this package's. The planner imports
`aliases`, `files`, `options` and `formats.registry`, so these must not import NumPy.
"""
