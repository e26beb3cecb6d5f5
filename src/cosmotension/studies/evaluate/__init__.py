"""The `evaluate` study: the prediction and χ² at one point, from the solver without an emulator."""
