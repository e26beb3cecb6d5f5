"""The `evidence` study: a grid of models and auxiliary choices, marginalized and averaged."""
