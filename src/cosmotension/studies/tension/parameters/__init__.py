"""A tension between posteriors alone, for a chain that comes without its data."""
