"""
The kinds of study, each in its own package and listed in registry.py.

config.py     its keys, their validation, and its fits and steps; it must not import NumPy
summary.py    the dataclass of its summary.json
compute.py    the functions that those steps call, from fits to a `Result`
report/       its `REPORT`, with the verdict, figures and tables, and contents.yaml with captions
"""
