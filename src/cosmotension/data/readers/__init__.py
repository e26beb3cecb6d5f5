"""Readers of tables and covariances, in the formats that docs/file-formats.md describes."""

from cosmotension.data.readers.covariance import read_covariance
from cosmotension.data.readers.measurements import read_measurements
from cosmotension.data.readers.table import read_table

__all__ = ["read_covariance", "read_measurements", "read_table"]
