"""Nearest-neighbor search: exact on small tables, by inverted lists on large ones."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from fewlabel.core import Array, Matrix
from fewlabel.core.threads import map_on_threads
from fewlabel.graph.inverted_lists import InvertedLists, fit_centroids, nearest_cells

EXACT_ROWS = 20_000
_FEW_QUERIES = 256  # take less time by brute force than scikit-learn's search takes to start
_LITTLE_WORK = 100_000_000  # queries times points times columns
_QUERY_BATCH = 16_384
_NARROW = 4  # columns, up to which a tree beats the lists
_NARROW_FOR_TREES = 8  # and brute force
_ORDINARY_SPREADS = 1e-15, 1e15  # whose squares single precision can hold


@dataclass(frozen=True)
class NeighborIndex:
    """Points arranged for neighbor queries. Its fields are plain arrays, so it can be stored.

    Above `EXACT_ROWS` dense rows, a query looks in ``n_probes`` of the `InvertedLists` around the
    ``centroids``: as many as it takes to find 93% of a sample's true neighbors, and at most 32.
    """

    points: Matrix
    metric: str = "euclidean"
    centroids: Array | None = None
    n_probes: int = 10

    @classmethod
    def build(cls, points: Matrix, metric: str = "euclidean") -> Self:
        """Index ``points`` under the Euclidean, Manhattan or Chebyshev distance."""
        n, width = points.shape
        if n <= EXACT_ROWS or sparse.issparse(points) or width <= _NARROW:
            return cls(points, metric)
        if not _ORDINARY_SPREADS[0] < np.ptp(points, axis=0).max() < _ORDINARY_SPREADS[1]:
            return cls(points, metric)
        cells = InvertedLists.of(points, fit_centroids(points), _in_scipy(metric))
        index = cls(points, metric, cells.centroids, cells.probes_needed())
        vars(index)["_cells"] = cells
        return index

    def query(self, X: Matrix, k: int, n_jobs: int | None = None) -> tuple[Array, Array]:
        """Distances to the ``k`` nearest points, ascending, and their positions: (n, k) each."""
        if self.centroids is None or not X.shape[0]:
            return self._query_exactly(X, k)
        cells, n_probes = self._cells, min(self.n_probes, len(self.centroids))
        # Queries from one cell look in the same others, so they share their matrix products.
        order = cells.order if X is self.points else np.arange(X.shape[0])
        X = X.toarray() if sparse.issparse(X) else X
        distances, positions = np.empty((len(X), k)), np.empty((len(X), k), dtype=np.int64)

        def search(rows: Array) -> None:
            queries = X[rows]
            probed = nearest_cells(queries, cells.centroids, n_probes)
            distances[rows], positions[rows] = cells.search(queries, probed, k)

        n_batches = ceil(len(X) / _QUERY_BATCH)
        map_on_threads(search, np.array_split(order, n_batches), n_jobs)
        if (short := (positions < 0).any(axis=1)).any():  # their cells held fewer than k points
            distances[short], positions[short] = self._query_exactly(X[short], k)
        return distances, positions

    def _query_exactly(self, X: Matrix, k: int) -> tuple[Array, Array]:
        is_dense = not (sparse.issparse(X) or sparse.issparse(self.points))
        if (
            is_dense
            and X.shape[0] <= _FEW_QUERIES
            and X.shape[0] * self.points.size <= _LITTLE_WORK
        ):
            to_all = cdist(X, self.points, _in_scipy(self.metric))
            rows, nearest = np.arange(len(X))[:, None], np.argpartition(to_all, k - 1)[:, :k]
            nearest = nearest[rows, np.argsort(to_all[rows, nearest], kind="stable")]
            return to_all[rows, nearest], nearest
        distances, positions = self._exact.kneighbors(X, k)
        return distances, positions

    @property
    def order(self) -> Array | None:
        """An order of the points that keeps neighbors close in memory, if they are in cells."""
        return None if self.centroids is None else self._cells.order

    @cached_property
    def _exact(self) -> Any:
        from sklearn.neighbors import NearestNeighbors

        suits_tree = not sparse.issparse(self.points) and self.points.shape[1] <= _NARROW_FOR_TREES
        algorithm = "kd_tree" if suits_tree else "brute"
        return NearestNeighbors(metric=self.metric, algorithm=algorithm).fit(self.points)

    @cached_property
    def _cells(self) -> InvertedLists:
        assert self.centroids is not None
        return InvertedLists.of(self.points, self.centroids, _in_scipy(self.metric))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.points, self.metric, self.centroids, self.n_probes)


def _in_scipy(metric: str) -> str:
    return "cityblock" if metric == "manhattan" else metric
