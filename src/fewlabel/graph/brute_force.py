"""Exact neighbor search that compares each query with every point."""

from dataclasses import dataclass
from math import ceil, isqrt
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from fewlabel.core import Array
from fewlabel.graph.distances import (
    as_targets,
    block_rows,
    distances_to,
    nearest_first,
    squared_distances,
)

_FEWEST_QUERIES = 64  # in one product, for it to run at full speed
_ROWS_FOR_CENTER = 100


@dataclass(frozen=True)
class BruteForce:
    """Dense points. ``targets`` are those less their ``center``, as `as_targets` gives them."""

    points: Array
    metric: str
    center: Array
    targets: Array

    @classmethod
    def of(cls, points: Array, metric: str) -> Self:
        """``metric`` is named as in SciPy."""
        points = np.ascontiguousarray(points, dtype=float)
        center = np.median(points[:: len(points) // _ROWS_FOR_CENTER + 1], axis=0)
        return cls(points, metric, center, as_targets(points - center, np.float64))

    def search(self, X: Array, k: int) -> tuple[Array, Array]:
        """Distances to the ``k`` nearest points, ascending, and their positions."""
        n_points = len(self.points)
        group_size = isqrt(n_points // k)
        n_groups = ceil(n_points / group_size)
        size = max(block_rows(n_points), _FEWEST_QUERIES)
        padded = np.full((min(size, len(X)), group_size * n_groups), np.inf)
        positions = np.empty((len(X), k), dtype=np.int64)
        for start in range(0, len(X), size):
            queries = X[start : start + size]
            gaps = padded[: len(queries)]
            if self.metric == "euclidean":
                squared_distances(queries - self.center, self.targets, out=gaps[:, :n_points])
            else:
                gaps[:, :n_points] = cdist(queries, self.points, self.metric)
            positions[start : start + size] = _least_columns(gaps, n_groups, k)
        return nearest_first(distances_to(X, self.points, positions, self.metric), positions)


def _least_columns(gaps: Array, n_groups: int, k: int) -> Array:
    """The columns of each row's ``k`` least values. Column ``j`` is in group ``j % n_groups``.

    They lie in the ``k`` groups with the least minima, which are far faster to find.
    """
    n_rows, width = gaps.shape
    minima = gaps.reshape(n_rows, -1, n_groups).min(axis=1)
    groups = np.argpartition(minima, k - 1)[:, :k]
    columns_of_groups = groups[:, :, None] + np.arange(0, width, n_groups)
    candidates = columns_of_groups.reshape(n_rows, -1)
    every_row = np.arange(n_rows)[:, None]
    their_gaps = gaps.take(every_row * width + candidates)
    least = np.argpartition(their_gaps, k - 1)[:, :k]
    return np.asarray(candidates[every_row, least])
