"""Nearest-neighbor search: exact on small tables, by inverted lists on large ones."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from fewlabel.core import Array, Matrix
from fewlabel.core.threads import map_on_threads, n_threads
from fewlabel.graph.distances import NORMS
from fewlabel.graph.inverted_lists import InvertedLists, fit_centroids, nearest_cells

EXACT_ROWS = 20_000
_QUERY_BATCH, _EXACT_BATCH = 16_384, 1_024
_FEW_QUERIES = 256  # take less time than scikit-learn's search takes to start
_ROWS_FOR_CENTER = 100
_OUTLIER_QUANTILE = 0.9
_NARROW = 4  # columns, up to which a tree beats the lists
_NARROW_IF_SMALL = 7  # and a single cell
_ORDINARY_SPREADS = 1e-15, 1e15  # whose squares single precision can hold


@dataclass(frozen=True)
class NeighborIndex:
    """Points arranged for neighbor queries. Its fields are plain arrays, so it can be stored.

    Sparse points are left to scikit-learn, and those of a few columns to SciPy's k-d tree.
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
        """Distances to the ``k`` nearest points, ascending, and their positions: (n, k) each.

        With ``n_jobs=None``, a large exact search is left to scikit-learn and its own threads.
        """
        if self.centroids is None or not X.shape[0]:
            return self._query_exactly(X, k, n_jobs)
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
            distances[short], positions[short] = self._query_exactly(X[short], k, n_jobs)
        return distances, positions

    def _query_exactly(self, X: Matrix, k: int, n_jobs: int | None) -> tuple[Array, Array]:
        is_sparse = sparse.issparse(X) or sparse.issparse(self.points)
        if not is_sparse and self.points.shape[1] <= _NARROW_IF_SMALL:
            norm, ranks = NORMS[_in_scipy(self.metric)], range(1, k + 1)
            distances, positions = self._tree.query(X, ranks, p=norm, workers=n_threads(n_jobs))
            return distances, positions
        if is_sparse or (n_jobs is None and len(X) > _FEW_QUERIES):
            distances, positions = self._library_search.kneighbors(X, k)
            return distances, positions

        def search(queries: Array) -> tuple[Array, Array]:
            return self._one_cell.search(queries, np.zeros((len(queries), 1), dtype=int), k)

        found = map_on_threads(search, np.array_split(X, len(X) // _EXACT_BATCH + 1), n_jobs)
        distances, positions = map(np.concatenate, zip(*found, strict=True))
        return distances, positions

    @property
    def order(self) -> Array | None:
        """An order of the points that keeps neighbors close in memory, if they are in cells."""
        return None if self.centroids is None else self._cells.order

    @cached_property
    def _library_search(self) -> Any:
        from sklearn.neighbors import NearestNeighbors

        return NearestNeighbors(metric=self.metric, algorithm="brute").fit(self.points)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points)

    @cached_property
    def _one_cell(self) -> InvertedLists:
        points = np.ascontiguousarray(self.points, dtype=float)
        center = np.median(points[:: len(points) // _ROWS_FOR_CENTER + 1], axis=0, keepdims=True)
        return InvertedLists.of(points, center, _in_scipy(self.metric))

    @cached_property
    def _cells(self) -> InvertedLists:
        assert self.centroids is not None
        return InvertedLists.of(self.points, self.centroids, _in_scipy(self.metric))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.points, self.metric, self.centroids, self.n_probes)


def distance_to_nearest(points: Array, is_marked: Array) -> Array:
    """Each point's distance from the nearest marked one, capped so that outliers do not lead."""
    distances, _ = NeighborIndex.build(points[is_marked]).query(points, 1)
    return np.asarray(np.minimum(distances[:, 0], np.quantile(distances, _OUTLIER_QUANTILE)))


def _in_scipy(metric: str) -> str:
    return "cityblock" if metric == "manhattan" else metric
