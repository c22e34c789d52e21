"""Distances by matrix products, in blocks that stay in the processor's cache."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fewlabel.core import Array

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
