"""The `fit` study: parameters, and the data with their residuals."""
