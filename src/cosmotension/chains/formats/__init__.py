"""One reader for each sampler's output. To add a format, list its reader in `registry`."""
