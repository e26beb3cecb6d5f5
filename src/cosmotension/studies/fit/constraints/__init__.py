"""A `fit` over lists of data and models: one table of constraints, and one triangle."""
