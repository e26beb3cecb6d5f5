"""The size limits of users' data. This module does not import NumPy."""

MAX_ROWS = 2_000_000  # of a table
MAX_COVARIANCE_SIZE = 50_000  # rows of a dense covariance
MAX_BINS = 10_000  # of a grouping
