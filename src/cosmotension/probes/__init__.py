"""One package for each observable, listed in `registry.py`.

A package has `config.py` (the keys of a user's data set), `reader.py` (keys to blocks) and
`observable.py` (the prediction). Built-in data sets have entries in `catalog.py`, loaders in
`datasets.py`, and files in `public_files.csv`. `config.py` and `catalog.py` must not import NumPy.
"""
