"""Approximate neighbor search by inverted lists (Jégou, Douze and Schmid, 2011).

The points are split into k-means cells, and a query looks only in the nearest few. All queries that
look in one cell do so in one matrix product, which is what makes this fast.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from fewlabel.core import Array

_LARGEST_CELL = 400  # rows on average, which keeps the search linear in the rows
_KMEANS_STEPS, _ROWS_PER_CENTROID = 6, 64
_BLOCK_CELLS = 250_000  # of a matrix of distances that stays in the processor's cache
_TEST_QUERIES, _TEST_NEIGHBORS = 300, 10
_WANTED_RECALL, _FEWEST_PROBES, _MOST_PROBES = 0.93, 8, 32
_NORMS = {"cityblock": 1, "chebyshev": np.inf}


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
    center = centroids.mean(axis=0)
    targets = _as_targets(centroids - center)
    cells = np.empty((len(X), count), dtype=np.int32)
    for rows in _blocks(len(X), len(centroids)):
        gaps = _as_queries(X[rows] - center) @ targets
        every_row = np.arange(len(gaps))
        for rank in range(count):  # for a few, this beats partitioning
            cells[rows, rank] = nearest = gaps.argmin(axis=1)
            gaps[every_row, nearest] = np.inf
    return cells


@dataclass(frozen=True)
class Cells:
    """The points, cell by cell.

    Attributes
    ----------
    order : the points' positions, one cell after another
    bounds : where each cell begins in ``order``, and where the last one ends
    targets : for each cell, its points less its centroid, as `_as_targets` gives them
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
        members = np.split(order, bounds[1:-1])
        targets = [
            _as_targets(points[rows] - c) for rows, c in zip(members, centroids, strict=True)
        ]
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
        return min(max(int((recall < _WANTED_RECALL).sum()) + 1, _FEWEST_PROBES), n_cells)

    def search(self, X: Array, probed: Array, k: int) -> tuple[Array, Array]:
        """The ``k`` nearest points in each row's ``probed`` cells; -1 where those hold fewer."""
        # The k-th nearest in a row's first cell rules out nearly all points of the others.
        radii = np.full(len(X), np.inf, dtype=np.float32)
        found = [(np.empty(0, dtype=int), np.empty(0, dtype=int), radii[:0])]
        for rows, cell, gaps in self._gaps(X, probed[:, :1]):
            if gaps.shape[1] >= k:
                radii[rows] = np.partition(gaps, k - 1, axis=1)[:, k - 1]
            found.append(self._within(radii, rows, cell, gaps, np.less_equal, k))
        for rows, cell, gaps in self._gaps(X, probed[:, 1:]):
            found.append(self._within(radii, rows, cell, gaps, np.less, k))

        rows, places, gaps = map(np.concatenate, zip(*found, strict=True))
        # The bits of a positive float sort as it does, so one key orders by row and then by gap.
        ranked = np.argsort(rows << 32 | np.maximum(gaps, 0).view(np.uint32))
        firsts = np.searchsorted(rows[ranked], np.arange(len(X) + 1))
        wanted = firsts[:-1, None] + np.arange(k)
        positions = self.order[places[ranked.take(wanted, mode="clip")]]
        distances = self._distances(X, positions)
        positions[wanted >= firsts[1:, None]] = -1
        nearest_first = np.argsort(distances, axis=1, kind="stable")
        every_row = np.arange(len(X))[:, None]
        return distances[every_row, nearest_first], positions[every_row, nearest_first]

    def _gaps(self, X: Array, probed: Array) -> Iterator[tuple[Array, int, Array]]:
        """For each cell, some rows that look in it, and what ranks its points for each of them."""
        by_cell = np.argsort(probed.ravel(), kind="stable")
        cells, starts = np.unique(probed.ravel()[by_cell], return_index=True)
        lookers = np.split(by_cell // max(probed.shape[1], 1), starts[1:])
        for cell, all_rows in zip(cells.tolist(), lookers, strict=False):
            targets = self.targets[cell]
            for block in _blocks(len(all_rows), targets.shape[1]):
                rows = all_rows[block]
                offsets = X.take(rows, axis=0) - self.centroids[cell]
                if self.metric == "euclidean":
                    yield rows, cell, _as_queries(offsets) @ targets
                else:
                    yield rows, cell, cdist(offsets, targets[:-2].T / -2, self.metric).astype("f4")

    def _within(
        self, radii: Array, rows: Array, cell: int, gaps: Array, is_inside: np.ufunc, k: int
    ) -> tuple[Array, Array, Array]:
        """The row, the place in ``order`` and the gap of each pair inside that row's radius."""
        pairs = np.flatnonzero(is_inside(gaps, radii[rows, None]))
        if len(pairs) > 2 * k * len(rows):  # a loose radius, or many equal points
            nearest = np.argpartition(gaps, k - 1, axis=1)[:, :k]
            pairs = (nearest + np.arange(len(rows))[:, None] * gaps.shape[1]).ravel()
        at, columns = np.divmod(pairs, max(gaps.shape[1], 1))
        return rows[at], self.bounds[cell] + columns, gaps.take(pairs)

    def _distances(self, X: Array, positions: Array) -> Array:
        """Exactly, since a product of single precision cannot tell a twin from a near point."""
        distances = np.empty(positions.shape)
        for rows in _blocks(len(X), positions.shape[1] * X.shape[1]):
            offsets = self.points.take(positions[rows], axis=0) - X[rows, None]
            if self.metric == "euclidean":
                distances[rows] = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))
            else:
                distances[rows] = np.linalg.norm(offsets, _NORMS[self.metric], axis=2)
        return distances


def _as_queries(X: Array) -> Array:
    """Rows whose product with `_as_targets` is the squared Euclidean distance."""
    queries = np.ones((len(X), X.shape[1] + 2), dtype=np.float32)
    queries[:, :-2], queries[:, -2] = X, np.einsum("ij,ij->i", X, X)
    return queries


def _as_targets(points: Array) -> Array:
    lengths = np.einsum("ij,ij->i", points, points)
    return np.vstack([-2 * points.T, np.ones(len(points)), lengths], dtype=np.float32)


def _blocks(n_rows: int, width: int) -> Iterator[slice]:
    size = max(_BLOCK_CELLS // max(width, 1), 1)
    return (slice(start, start + size) for start in range(0, n_rows, size))
