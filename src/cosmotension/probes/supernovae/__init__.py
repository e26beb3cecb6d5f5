"""Supernova distances."""
