"""Quadrature with fixed nodes and weights, so that an integral over a batch is a matrix product."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from numpy.polynomial import chebyshev, legendre

from cosmotension.arrays import Array

type Integrand = Callable[[Array], Array]  # from (1 or point, node) to (point, node)

_MAX_BREAKS_AT_FULL_ORDER = 4
_MAX_WEIGHT_MATRIX_SIZE = 10_000  # panel edges times redshifts


def integrate_gauss_legendre(
    integrand: Integrand, edges: Array, upper_limits: Array, node_count: int
) -> Array:
    """
    Return the integral of `integrand` from the first of `edges` to `upper_limits`, as a column.

    Each panel between `edges` has `node_count` nodes. A short last panel continues to the column
    `upper_limits`, which must be near the last edge. If `edges` has one row for the whole batch,
    what depends only on the nodes is computed once.
    """

    def integrate_panels(low: Array, high: Array, count: int) -> Array:
        """Sum the panels from `low` to `high`, with `count` nodes on each."""
        nodes, weights = _compute_legendre_rule(count)
        width = (high - low).T[:, None]  # (panel, node, point): the longest axis is the last
        x = low.T[:, None] + width * nodes[:, None]
        values = integrand(x.reshape(-1, x.shape[2]).T).T
        return (values * (width * weights[:, None]).reshape(len(values), -1)).sum(axis=0)[:, None]

    remainder = integrate_panels(edges[:, -1:], upper_limits, max(2, node_count // 12))
    return integrate_panels(edges[:, :-1], edges[:, 1:], node_count) + remainder


def sum_products(*pairs: tuple[Array, Array]) -> Array:
    """
    Return Σ column · row over `pairs`, where a column is (point, 1) and a row is (1 or point, z).

    The result is in Fortran order, since NumPy is slow along a short axis of redshifts. If all
    points share the rows, this is one matrix product.
    """
    columns, rows = zip(*pairs, strict=True)
    if any(len(row) > 1 for row in rows):
        return sum(np.multiply(column, row, order="F") for column, row in pairs)  # type: ignore[return-value]
    factors = np.empty((len(columns), max(map(len, columns))))
    for factor, column in zip(factors, columns, strict=True):
        factor[:] = column[:, 0]
    return (np.concatenate(rows).T @ factors).T


def compute_panel_edges(start: float, end: float, panel_count: int, breaks: Array) -> Array:
    """
    Return the edges of `panel_count` equal panels from `start` to `end`, split again at `breaks`.

    `breaks` and the result have a row for each point, or one row for all.
    """
    if not breaks.size:
        return start + (end - start) / panel_count * np.arange(panel_count + 1.0)[None]
    low, high = sorted([start, end])
    shape = len(breaks), panel_count + 1
    uniform = np.broadcast_to(np.linspace(low, high, panel_count + 1), shape)
    edges = np.sort(np.hstack([uniform, np.clip(breaks, low, high)]), axis=1)
    return edges if start < end else edges[:, ::-1]


def compute_redshift_nodes(z: Array, node_count: int) -> tuple[Array, Array]:
    """
    Return Chebyshev nodes in ln(1 + z) up to max(z), and the (z, node) interpolation matrix.

    If `z` has at most `node_count` distinct values, those are the nodes.
    """
    distinct = np.unique(z)
    if len(distinct) <= node_count:
        return distinct, (z[:, None] == distinct).astype(float)
    half_span = np.log1p(z.max()) / 2
    nodes, to_series = compute_chebyshev_nodes(node_count)
    interpolation = chebyshev.chebvander(np.log1p(z) / half_span - 1, node_count - 1) @ to_series
    return np.expm1(half_span * (nodes + 1)), interpolation


def integrate_to_redshifts(
    integrand: Integrand, z: Array, node_count: int, panel_count: int, breaks: Array
) -> Array:
    """
    Return the integral of `integrand` from 0 to each `z`, as (point, z).

    It is a Chebyshev series of `node_count` terms on each of `panel_count` panels of ln(1 + z),
    which are split again at the redshifts `breaks`.
    """
    x = np.log1p(np.asarray(z, dtype=float).ravel())
    break_count = breaks.shape[1]
    if panel_count == 1 and break_count > _MAX_BREAKS_AT_FULL_ORDER:  # the panels are narrow
        node_count = max(node_count // 4, node_count * _MAX_BREAKS_AT_FULL_ORDER // break_count)
    edges = compute_panel_edges(0, x.max(), panel_count, np.log1p(breaks))
    has_shared_panels = len(edges) == 1
    if has_shared_panels and (edges.size == 2 or edges.size * len(x) <= _MAX_WEIGHT_MATRIX_SIZE):
        nodes, weights = _compute_weight_matrix(x.tobytes(), edges.tobytes(), node_count)
        return integrand(nodes) @ weights
    nodes, jacobians, panel_indices, basis = _locate_on_panels(x, edges, node_count)
    values = integrand(nodes.reshape(len(nodes), -1)).reshape(-1, *nodes.shape[1:])
    series = (values * jacobians) @ _compute_antiderivative_matrix(node_count).T
    totals = series.sum(axis=2)
    series[..., 0] += totals.cumsum(axis=1) - totals
    series_at_z = series[np.arange(len(series))[:, None], panel_indices]
    return np.einsum("...k,...k->...", series_at_z, basis)


@cache
def compute_chebyshev_nodes(node_count: int) -> tuple[Array, Array]:
    """Return the nodes in [-1, 1], and the matrix from values there to a Chebyshev series."""
    nodes = chebyshev.chebpts1(node_count)
    return nodes, np.linalg.inv(chebyshev.chebvander(nodes, node_count - 1))


def _locate_on_panels(x: Array, edges: Array, node_count: int) -> tuple[Array, Array, Array, Array]:
    """
    Place `node_count` nodes on each panel between `edges`, and locate each `x` = ln(1 + z).

    Return the nodes in z, dz per unit Chebyshev coordinate there, the panel index of each `x`, and
    the Chebyshev basis at each `x` in its panel.
    """
    half_widths = np.diff(edges) / 2
    unit_nodes, _ = compute_chebyshev_nodes(node_count)
    nodes = np.expm1(edges[:, :-1, None] + half_widths[..., None] * (unit_nodes + 1))
    panel_indices = (x[:, None] > edges[:, None, 1:-1]).sum(axis=2)
    start = np.take_along_axis(edges, panel_indices, axis=1)
    half_width = np.take_along_axis(half_widths, panel_indices, axis=1)
    basis = chebyshev.chebvander((x - start) / np.maximum(half_width, 1e-300) - 1, node_count)
    return nodes, (1 + nodes) * half_widths[..., None], panel_indices, basis


@lru_cache(maxsize=32)
def _compute_weight_matrix(x: bytes, edges: bytes, node_count: int) -> tuple[Array, Array]:
    """
    Return the nodes in z and the (node, z) weights, for panels that a whole batch shares.

    `x`, `edges` and `node_count` are as in `_locate_on_panels`, with arrays as hashable buffers.
    """
    located = _locate_on_panels(np.frombuffer(x), np.frombuffer(edges)[None], node_count)
    nodes, jacobians, panel_indices, basis = (array[0] for array in located)
    panels = np.arange(len(nodes))[:, None, None]
    series = _compute_antiderivative_matrix(node_count).T
    complete, partial = series.sum(axis=1, keepdims=True), series @ basis.T
    weights = (panels < panel_indices) * complete + (panels == panel_indices) * partial
    return nodes.ravel(), (weights * jacobians[..., None]).reshape(nodes.size, -1)


@cache
def _compute_antiderivative_matrix(node_count: int) -> Array:
    """Return the matrix from values at the Chebyshev nodes to the series of their integral."""
    return chebyshev.chebint(compute_chebyshev_nodes(node_count)[1], lbnd=-1)


@cache
def _compute_legendre_rule(node_count: int) -> tuple[Array, Array]:
    """Return the Gauss-Legendre nodes and weights on [0, 1]."""
    nodes, weights = legendre.leggauss(node_count)
    return (nodes + 1) / 2, weights / 2
