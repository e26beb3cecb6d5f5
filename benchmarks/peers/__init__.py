"""The measurement of each peer, through its own interface."""
