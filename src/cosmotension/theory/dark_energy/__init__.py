"""Dark energy that is given as a function or in bins."""
