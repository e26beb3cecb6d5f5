"""MontePython (Brinckmann & Lesgourgues, arXiv:1804.07261) as the sampler of a fit."""
