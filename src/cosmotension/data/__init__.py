"""Data sets, covariances and the readers of their files, independent of any probe."""
