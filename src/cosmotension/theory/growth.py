"""The linear growth of matter under General Relativity, where dark energy does not cluster."""

from collections.abc import Callable

import numpy as np

from cosmotension.arrays import Array

_INITIAL_ONE_PLUS_Z = 50.0


def solve_linear_growth(
    z: Array,
    expansion_rate: Callable[[Array], Array],
    clustering_density: Callable[[Array], Array],
    step_count: int,
) -> tuple[Array, Array]:
    """
    Return D(z), with D(0) = 1, and f = dln D / dln a, each as (point, z); NaN from z = 49.

    With x = ln a and p = a² E dD/dx, the growth equation is dp/dx = 3/2 a² (ρ / E) D, where E is
    `expansion_rate`, and ρ is `clustering_density` over today's critical density. It is solved in
    `step_count` fourth-order Runge-Kutta steps, and interpolated to `z` by cubic Hermite splines.
    """
    span = np.log(_INITIAL_ONE_PLUS_Z)
    x, step = np.linspace(-span, 0, 2 * step_count + 1), span / step_count
    nodes = np.expm1(-x)
    a_squared, e, density = np.broadcast_arrays(
        np.exp(2 * x), expansion_rate(nodes), clustering_density(nodes)
    )
    # d(D, p)/dx = coupling · (p, D), with axes (node, equation, point).
    coupling = np.stack([1 / (a_squared * e), 1.5 * a_squared * density / e]).transpose(2, 0, 1)
    initial_rate = (np.sqrt(1 + 24 * density[:, 0] / e[:, 0] ** 2) - 1) / 4
    states = [np.stack([np.ones(len(e)), initial_rate / coupling[0, 0]])]
    for start, middle, end in zip(coupling[:-1:2], coupling[1::2], coupling[2::2], strict=True):
        state = states[-1]
        k1 = start * state[::-1]
        k2 = middle * (state + step / 2 * k1)[::-1]
        k3 = middle * (state + step / 2 * k2)[::-1]
        k4 = end * (state + step * k3)[::-1]
        states.append(state + step / 6 * (k1 + 2 * (k2 + k3) + k4))

    values = np.array(states)
    slopes = step * coupling[::2] * values[:, ::-1]
    z = np.ravel(z).astype(float)
    position = np.where(z < _INITIAL_ONE_PLUS_Z - 1, step_count - np.log1p(z) / step, np.nan)
    left = np.nan_to_num(position).astype(int).clip(0, step_count - 1)
    t = (position - left)[:, None, None]
    factor, momentum = (
        (1 - t) ** 2 * ((1 + 2 * t) * values[left] + t * slopes[left])
        + t**2 * ((3 - 2 * t) * values[left + 1] - (1 - t) * slopes[left + 1])
    ).transpose(1, 2, 0)
    rate = momentum * (1 + z) ** 2 / (expansion_rate(z) * factor)
    return factor / values[-1, 0, :, None], rate
