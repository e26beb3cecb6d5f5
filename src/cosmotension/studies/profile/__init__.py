"""The `profile` study: χ² minimised over all else, along one or two parameters."""
