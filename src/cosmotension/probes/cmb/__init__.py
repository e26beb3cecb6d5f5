"""Band powers of the CMB."""
