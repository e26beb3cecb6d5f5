"""Warnings that the verdicts of several kinds of study share."""

# Replaces a verdict's findings if a data set's χ² is implausible.
MISFIT_WARNING = "The tables and figures take its errors at face value."
