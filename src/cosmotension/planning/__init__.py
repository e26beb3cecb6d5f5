"""
From a validated config to frozen plans of its data sets, emulators, fits and studies.

Snakemake plans wherever it parses the workflow, so these modules do not import NumPy. The
exceptions are `checks`, `dataset_builder` and `mocks`, which carry a plan out.
"""
