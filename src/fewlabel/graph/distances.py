"""Distances by matrix products, in blocks that stay in the processor's cache."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from fewlabel.core import Array, Matrix

_BLOCK_SIZE = 250_000  # distances
NORMS = {"euclidean": 2, "cityblock": 1, "chebyshev": np.inf}
"""The order of the norm for each metric, by its name in SciPy."""


def as_targets(points: Array, dtype: type[np.floating[Any]]) -> Array:
    """With their squared lengths, so that one product gives `squared_distances`."""
    lengths = np.einsum("ij,ij->i", points, points)
    return np.vstack([-2 * points.T, np.ones(len(points)), lengths], dtype=dtype)


def squared_distances(X: Array, targets: Array, out: Array | None = None) -> Array:
    queries = np.ones((len(X), X.shape[1] + 2), dtype=targets.dtype)
    queries[:, :-2], queries[:, -2] = X, np.einsum("ij,ij->i", X, X)
    return np.asarray(np.matmul(queries, targets, out=out))


def distances_to(X: Array, points: Array, positions: Array, metric: str) -> Array:
    """From each row to the points at its positions. A product cannot tell twins from near ones."""
    distances = np.empty(positions.shape)
    for rows in blocks(len(X), positions.shape[1] * X.shape[1]):
        offsets = points.take(positions[rows], axis=0) - X[rows, None]
        if metric == "euclidean":
            distances[rows] = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))
        else:
            distances[rows] = np.linalg.norm(offsets, NORMS[metric], axis=2)
    return distances


def nearest_first(distances: Array, positions: Array) -> tuple[Array, Array]:
    every_row, order = np.arange(len(distances))[:, None], np.argsort(distances, kind="stable")
    return distances[every_row, order], positions[every_row, order]


def block_rows(width: int) -> int:
    return max(_BLOCK_SIZE // max(width, 1), 1)


def blocks(n_rows: int, width: int) -> Iterator[slice]:
    size = block_rows(width)
    return (slice(start, start + size) for start in range(0, n_rows, size))


def pairwise_distances(X: Matrix, centers: Matrix, *, manhattan: bool = False) -> Array:
    """Squared Euclidean or else Manhattan distances, shape (n_rows, n_centers)."""
    if manhattan:
        return _manhattan_distances(X, centers)
    if not sparse.issparse(X):
        return squared_distances(X, as_targets(centers, np.float64))
    row_norms, center_norms = (X**2).sum(axis=1), (centers**2).sum(axis=1)
    return np.asarray(row_norms[:, None] - 2 * (X @ centers.T).toarray() + center_norms)


def _manhattan_distances(X: Array, centers: Array) -> Array:
    """On a column in which the centers take only two values, a matrix product is far faster."""
    low, high = centers.min(axis=0), centers.max(axis=0)
    is_high = centers == high
    is_binary = (is_high | (centers == low)).all(axis=0)
    result = cdist(_columns(X, ~is_binary), _columns(centers, ~is_binary), "cityblock")
    if is_binary.any():
        binary, is_high = X[:, is_binary], is_high[:, is_binary]
        gaps = np.abs(np.hstack([binary - high[is_binary], binary - low[is_binary]]))
        result += gaps @ np.hstack([is_high, ~is_high]).T.astype(float)
    return np.asarray(result)


def _columns(X: Array, mask: Array) -> Array:
    """Some columns, stored row by row as ``cdist`` wants them."""
    return np.ascontiguousarray(X[:, mask])
