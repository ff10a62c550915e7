"""Node positions by stress majorisation, spread out to leave room for labels. Nothing in it is random."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching, shortest_path

Points = NDArray[np.complex128]

ROUNDS = 40
# An edge between communities is drawn this many times longer than one inside a community.
BRIDGE_LENGTH = 2.2
# Labels are wide, so nodes sit in cells of this shape on a canvas of this one (width over height).
CELL_ASPECT = 2.2
CANVAS_ASPECT = 1.7
CELLS_PER_NODE = 1.6


def layout(adjacent: NDArray[np.bool_], communities: NDArray[np.int64]) -> NDArray[np.float64]:
    """One row of x and y in 0..1 for each node."""
    distances = _distances(adjacent, communities)
    points = _relax(_principal_plane(distances), distances)
    return _spread(_levelled(points))


def _distances(adjacent: NDArray[np.bool_], communities: NDArray[np.int64]) -> NDArray[np.float64]:
    """Shortest paths. Parts that are not joined are set just beyond the furthest that are."""
    lengths = np.where(communities[:, None] == communities, 1.0, BRIDGE_LENGTH)
    # A hub's neighbours need a wider ring than a chain's.
    degrees = adjacent.sum(axis=1)
    lengths *= np.maximum(degrees[:, None], degrees) ** 0.25
    distances = shortest_path(csr_array(lengths * adjacent), directed=False)
    joined = np.isfinite(distances)
    apart = max(float(np.percentile(distances[joined], 90)) + 1, len(distances) ** 0.5 * 0.7)
    return np.where(joined, distances, apart)


def _principal_plane(distances: NDArray[np.float64]) -> Points:
    """Classical scaling, by power iteration from a spiral, which also parts nodes that have the same neighbours."""
    squares = distances**2
    inner = squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares.mean() - squares
    order = np.arange(len(distances))
    points = spiral = np.sqrt((order + 0.5) / len(order)) * np.exp(2.399963j * order)
    for _ in range(12):
        x, y = (inner * points.real).sum(axis=1), (inner * points.imag).sum(axis=1)
        x /= np.linalg.norm(x) + 1e-12
        y -= x * (x * y).sum()
        points = x + 1j * y / (np.linalg.norm(y) + 1e-12)
    return (points * len(order) ** 0.5 + 0.3 * spiral) * distances.mean() / 2


def _relax(points: Points, distances: NDArray[np.float64]) -> Points:
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0).astype(np.float32)
    pushes, totals = (weights * distances).astype(np.float32), weights.sum(axis=1)
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    for _ in range(ROUNDS):
        dx, dy = x[:, None] - x, y[:, None] - y
        scale = pushes / np.sqrt(dx * dx + dy * dy + 1e-9)
        # Half steps: with full ones, the two ends of a lone edge swap places for ever.
        x = (x + (weights * x + scale * dx).sum(axis=1) / totals) / 2
        y = (y + (weights * y + scale * dy).sum(axis=1) / totals) / 2
    return (x + 1j * y).astype(np.complex128)


def _levelled(points: Points) -> Points:
    """Turned so that the long axis is horizontal."""
    centred = points - points.mean()
    return centred * np.exp(-0.5j * np.angle((centred**2).sum()))


def _spread(points: Points) -> NDArray[np.float64]:
    """Gives each node a cell of its own in a brick pattern, moving them as little as it can."""
    rows = max(2, round((len(points) * CELLS_PER_NODE * CELL_ASPECT / CANVAS_ASPECT) ** 0.5))
    columns = int(np.ceil(len(points) * CELLS_PER_NODE / rows))
    row, column = np.divmod(np.arange(rows * columns), columns)
    cells = np.column_stack([(column + 0.25 + row % 2 / 2) / columns, (row + 0.5) / rows])
    wanted = np.column_stack([_evened(points.real), _evened(points.imag)])
    costs = (((wanted[:, None] - cells) * [CANVAS_ASPECT, 1]) ** 2).sum(axis=2)
    _, chosen = min_weight_full_bipartite_matching(csr_array(np.rint(costs * 10_000) + 1))
    # A slight scatter keeps an edge from running through the nodes that line up with it.
    scatter = np.column_stack([np.sin(chosen * 12.9898) / columns, np.sin(chosen * 78.233) / rows]) * 0.14
    return cells[chosen] + scatter


def _evened(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scaled to 0..1 and moved halfway to their ranks, so that an outlier does not squeeze the rest."""
    ranks = values.argsort(kind="stable").argsort() / (len(values) - 1)
    return ((values - values.min()) / (np.ptp(values) or 1) + ranks) / 2
