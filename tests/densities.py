"""w0waCDM as a user's `dark_energy` function."""

import numpy as np

from cosmotension import Model

# The built-in prior excludes the region w0 + wa > 0, which is 4.5 of this model's area of 20.
LN_PRIOR_RATIO = np.log(15.5 / 20)


def compute_w0wa_density(z, w_today, w_slope):
    return (1 + z) ** (3 * (1 + w_today + w_slope)) * np.exp(-3 * w_slope * z / (1 + z))


def convert_to_w0wa(summary):
    """Return a fit's summary with the function's parameters under the built-in names."""
    rows = summary["parameters"]
    return summary | {"parameters": rows | {"w0": rows["w_today"], "wa": rows["w_slope"]}}


W0WA_FUNCTION = Model(
    "w0wa_function", {"w_today": (-3, 1), "w_slope": (-3, 2)}, dark_energy=compute_w0wa_density
)
