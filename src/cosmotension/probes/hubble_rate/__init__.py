"""Direct measurements of H(z)."""
