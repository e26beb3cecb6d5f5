"""Fits: the training of their theory, accuracy checks, diagnostics, summaries and storage."""
