"""HTML pages. The front page shares `rendering`, so importing this must not import NumPy."""
