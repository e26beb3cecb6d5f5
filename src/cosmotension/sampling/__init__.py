"""Samplers and estimators of the evidence. They know their target only through `protocols`."""
