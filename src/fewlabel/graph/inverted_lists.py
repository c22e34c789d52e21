"""Neighbor search by inverted lists (Jégou, Douze and Schmid, 2011).

The points are split into k-means cells, and a query looks only in the nearest few. All queries that
look in one cell do so in one matrix product, which is what makes this fast. With a single
cell, the search is exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from fewlabel.core import Array
from fewlabel.graph.distances import (
    as_targets,
    blocks,
    distances_to,
    nearest_first,
    squared_distances,
)

# Set on 50 principal components of Fashion-MNIST, and on normal clumps in 32 dimensions.
_LARGEST_CELL = 400  # rows on average, which keeps the search linear in the rows
_KMEANS_STEPS = 6
_ROWS_PER_CENTROID = 64
_TEST_QUERIES = 300
_TEST_NEIGHBORS = 10
_WANTED_RECALL = 0.93
_FEWEST_PROBES = 8
_MOST_PROBES = 32
_WIDEST_BLOCK = 4_000  # so that a product has enough queries to run at full speed
_WIDEST_IN_SINGLE_PRECISION = 1e4  # a cell's squared radius over the squared gap between neighbors


def fit_centroids(points: Array) -> Array:
    """A few steps of k-means on a sample, with about as many cells as rows in each."""
    from scipy.cluster.hierarchy import leaves_list, ward

    n_cells = max(int(len(points) ** 0.5), len(points) // _LARGEST_CELL)
    sample = points[
        np.random.default_rng(0).permutation(len(points))[: n_cells * _ROWS_PER_CENTROID]
    ]
    centroids = sample[:n_cells].astype(float)
    for _ in range(_KMEANS_STEPS):
        cells = nearest_cells(sample, centroids, 1)[:, 0]
        members = sparse.csr_array((np.ones(len(cells)), (cells, np.arange(len(cells)))))
        sizes = members.sum(axis=1)
        centroids = (members @ sample)[sizes > 0] / sizes[sizes > 0, None]
    # Near cells get near numbers, so that sorting by cell keeps neighbors close in memory.
    return centroids[leaves_list(ward(centroids))] if len(centroids) > 1 else centroids


def nearest_cells(X: Array, centroids: Array, count: int) -> Array:
    """For each row, so many cells, of which the first is the nearest: (n_rows, count)."""
    center = np.median(centroids, axis=0).astype(float)
    targets = as_targets(centroids - center, np.float64)
    cells = np.empty((len(X), count), dtype=np.int32)
    for rows in blocks(len(X), len(centroids)):
        gaps = squared_distances(X[rows] - center, targets)
        every_row = np.arange(len(gaps))
        for rank in range(count):  # for a few, this beats partitioning
            cells[rows, rank] = nearest = gaps.argmin(axis=1)
            gaps[every_row, nearest] = np.inf
    return cells


@dataclass(frozen=True)
class InvertedLists:
    """The points, cell by cell.

    Attributes
    ----------
    order : the points' positions, one cell after another
    bounds : where each cell begins in ``order``, and where the last one ends
    targets : for each cell, its points less its centroid, as `as_targets` gives them
    """

    points: Array
    centroids: Array
    metric: str
    order: Array
    bounds: Array
    targets: list[Array]

    @classmethod
    def of(cls, points: Array, centroids: Array, metric: str) -> Self:
        """``metric`` is named as in SciPy."""
        cells = nearest_cells(points, centroids, 1)[:, 0]
        order = np.argsort(cells, kind="stable")
        bounds = np.searchsorted(cells[order], np.arange(len(centroids) + 1))
        targets = []
        for rows, centroid in zip(np.split(order, bounds[1:-1]), centroids, strict=True):
            offsets = points[rows] - centroid
            precision = _precision_for(offsets) if len(centroids) > 1 else np.float64
            targets.append(as_targets(offsets, precision))
        return cls(points, centroids, metric, order, bounds, targets)

    def probes_needed(self) -> int:
        """How many cells a query must look in to find most true neighbors, by a sample's."""
        queries = self.points[:: max(len(self.points) // _TEST_QUERIES, 1)]
        every_cell = np.argsort(cdist(queries, self.centroids), axis=1)
        n_cells = min(len(self.centroids), _MOST_PROBES)
        probed = every_cell[:, :n_cells]
        _, neighbors = self.search(queries, every_cell, _TEST_NEIGHBORS + 1)
        places = np.argsort(self.order)[neighbors[:, 1:]]
        their_cells = np.searchsorted(self.bounds, places, side="right") - 1
        recall = (their_cells[:, :, None] == probed[:, None]).mean(axis=(0, 1)).cumsum()
        n_enough = int(np.searchsorted(recall, _WANTED_RECALL)) + 1
        return min(max(n_enough, _FEWEST_PROBES), n_cells)

    def search(self, X: Array, probed: Array, k: int) -> tuple[Array, Array]:
        """The ``k`` nearest points in each row's ``probed`` cells; -1 where those hold fewer."""
        rows, places, gaps = self._candidates(X, probed, k)
        nearest, is_found = _least_of_each_row(rows, gaps, len(X), k)
        positions = self.order[places[nearest]]
        distances = distances_to(X, self.points, positions, self.metric)
        positions[~is_found] = -1
        return nearest_first(distances, positions)

    def _candidates(self, X: Array, probed: Array, k: int) -> list[Array]:
        """The k-th nearest in a row's first cell rules out nearly all points of the others."""
        radii = np.full(len(X), np.inf)
        found = []
        for rows, cell, gaps in self._gaps(X, probed[:, :1]):
            if gaps.shape[1] >= k:
                radii[rows] = _radius_holding(gaps, k)
            found.append(self._within(radii, rows, cell, gaps, np.less_equal, k))
        for rows, cell, gaps in self._gaps(X, probed[:, 1:]):
            found.append(self._within(radii, rows, cell, gaps, np.less, k))
        return [np.concatenate(parts) for parts in zip(*found, strict=True)]

    def _gaps(self, X: Array, probed: Array) -> Iterator[tuple[Array, int, Array]]:
        """For each cell, some rows that look in it, and what ranks its points for each of them."""
        by_cell = np.argsort(probed.ravel(), kind="stable")
        cells, starts = np.unique(probed.ravel()[by_cell], return_index=True)
        lookers = np.split(by_cell // max(probed.shape[1], 1), starts[1:])
        for cell, all_rows in zip(cells.tolist(), lookers, strict=False):
            targets = self.targets[cell]
            for block in blocks(len(all_rows), min(targets.shape[1], _WIDEST_BLOCK)):
                rows = all_rows[block]
                queries = X.take(rows, axis=0)
                if self.metric == "euclidean":
                    gaps = squared_distances(queries - self.centroids[cell], targets)
                else:
                    members = self.order[self.bounds[cell] : self.bounds[cell + 1]]
                    gaps = cdist(queries, self.points[members], self.metric)
                yield rows, cell, gaps

    def _within(
        self, radii: Array, rows: Array, cell: int, gaps: Array, is_inside: np.ufunc, k: int
    ) -> tuple[Array, Array, Array]:
        """The row, the place in ``order`` and the gap of each pair inside that row's radius."""
        pairs = np.flatnonzero(is_inside(gaps, radii[rows, None].astype(gaps.dtype)))
        if len(pairs) > 2 * k * len(rows):  # a loose radius, or many equal points
            nearest = np.argpartition(gaps, k - 1, axis=1)[:, :k]
            pairs = (nearest + np.arange(len(rows))[:, None] * gaps.shape[1]).ravel()
        at, columns = np.divmod(pairs, max(gaps.shape[1], 1))
        return rows[at], self.bounds[cell] + columns, gaps.take(pairs)


def _radius_holding(gaps: Array, k: int) -> Array:
    """For each row, a gap that ``k`` of its columns are within, and seldom many more.

    It is the k-th least among the minima of groups of columns, which is far faster to find.
    """
    group_size = isqrt(gaps.shape[1] // k)
    n_groups = gaps.shape[1] // group_size
    grouped = gaps[:, : group_size * n_groups].reshape(len(gaps), group_size, n_groups)
    return np.asarray(np.partition(grouped.min(axis=1), k - 1, axis=1)[:, k - 1])


def _least_of_each_row(rows: Array, gaps: Array, n_rows: int, k: int) -> tuple[Array, Array]:
    """Where in a list of pairs each row's ``k`` least gaps are, and whether it has so many."""
    by_gap = np.argsort(gaps)
    short_rows = rows[by_gap].astype(np.min_scalar_type(n_rows))  # which NumPy sorts by radix
    ranked = by_gap[np.argsort(short_rows, kind="stable")]
    firsts = np.searchsorted(rows[ranked], np.arange(n_rows + 1))
    wanted = firsts[:-1, None] + np.arange(k)
    return ranked.take(wanted, mode="clip"), wanted < firsts[1:, None]


def _precision_for(offsets: Array) -> type[np.floating[Any]]:
    """Single, unless the cell is so drawn out that rounding would hide which neighbor is nearer."""
    if len(offsets) < 2:
        return np.float64
    some_gaps = cdist(offsets[:: len(offsets) // 4 + 1], offsets, "sqeuclidean")
    usual_gap = np.median(np.partition(some_gaps, 1)[:, 1])
    return np.float32 if some_gaps.max() < _WIDEST_IN_SINGLE_PRECISION * usual_gap else np.float64
