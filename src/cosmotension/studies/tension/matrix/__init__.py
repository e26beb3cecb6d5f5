"""A tension over several pairs, or over several models."""
