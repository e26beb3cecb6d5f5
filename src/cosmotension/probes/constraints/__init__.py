"""Published constraints on parameters."""
