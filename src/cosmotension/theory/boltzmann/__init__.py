"""CAMB and CLASS: their inputs, the processes that run them, and the cache of their runs."""
