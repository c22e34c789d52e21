"""Nearest-neighbor search: exact on small tables, by inverted lists on large ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list, ward
from sklearn.neighbors import NearestNeighbors

from fewlabel.core import Array, Matrix

EXACT_ROWS = 20_000
_PROBES = 10
_LARGEST_CELL = 400  # rows on average, which keeps the search linear in the rows
_QUERY_BATCH = 8_192
_FAISS_METRICS = {"euclidean": "METRIC_L2", "manhattan": "METRIC_L1", "chebyshev": "METRIC_Linf"}


@dataclass(frozen=True)
class NeighborIndex:
    """Points arranged for neighbor queries. Its fields are plain arrays, so it can be stored.

    Above `EXACT_ROWS` dense rows, the points are split into k-means cells and a query searches
    only the nearest few (Jégou, Douze and Schmid, 2011), which finds about 99% of true neighbors
    in 70,000 images, and fewer in larger tables or where the columns are independent noise.
    """

    points: Matrix
    metric: str = "euclidean"
    centroids: Array | None = None

    @classmethod
    def build(cls, points: Matrix, metric: str = "euclidean") -> Self:
        """Index ``points`` under the Euclidean, Manhattan or Chebyshev distance."""
        n, width = points.shape
        # Trees are exact and faster than cells in a few dimensions.
        if n <= EXACT_ROWS or sparse.issparse(points) or width <= 4:
            return cls(points, metric)
        n_cells = max(int(n**0.5), n // _LARGEST_CELL)
        kmeans = _faiss().Kmeans(
            width, n_cells, niter=6, min_points_per_centroid=1, max_points_per_centroid=64
        )
        kmeans.train(np.ascontiguousarray(points, dtype=np.float32))
        # Near cells get near numbers, so that sorting by cell keeps neighbors close in memory.
        return cls(points, metric, kmeans.centroids[leaves_list(ward(kmeans.centroids))])

    def query(self, X: Matrix, k: int, n_jobs: int | None = None) -> tuple[Array, Array]:
        """Distances to the ``k`` nearest points, ascending, and their positions: (n, k) each."""
        if self.centroids is None:
            distances, positions = self._exact.kneighbors(X, k)
            return distances, positions
        cells = self._cells
        # Queries from one cell scan the same lists, which then stay in the processor's cache.
        order = self.order if X is self.points else self._by_cell(X)
        assert order is not None
        batches = np.array_split(order, -(-len(X) // _QUERY_BATCH))
        distances, positions = np.empty((len(X), k)), np.empty((len(X), k), dtype=np.int64)

        def search(rows: Array) -> None:
            _faiss()
            distances[rows], positions[rows] = cells.search(X[rows].astype(np.float32), k)

        Parallel(n_jobs, require="sharedmem")(delayed(search)(rows) for rows in batches)
        if self.metric == "euclidean":
            np.sqrt(np.maximum(distances, 0), out=distances)
        if (short := positions[:, -1] < 0).any():  # their cells held fewer than k points
            distances[short], positions[short] = self._exact.kneighbors(X[short], k)
        return distances, positions

    @cached_property
    def order(self) -> Array | None:
        """An order of the points that keeps neighbors close in memory, if they are in cells."""
        return None if self.centroids is None else self._by_cell(self.points)

    def _by_cell(self, X: Array) -> Array:
        _faiss()
        cells = self._cells.quantizer.assign(np.ascontiguousarray(X, dtype=np.float32), 1)
        return np.argsort(cells.ravel(), kind="stable")

    @cached_property
    def _exact(self) -> NearestNeighbors:
        dense_and_narrow = not sparse.issparse(self.points) and self.points.shape[1] <= 8
        algorithm = "kd_tree" if dense_and_narrow else "brute"
        return NearestNeighbors(metric=self.metric, algorithm=algorithm).fit(self.points)

    @cached_property
    def _cells(self) -> Any:
        faiss = _faiss()
        assert self.centroids is not None
        n_cells, width = self.centroids.shape
        quantizer = faiss.IndexFlatL2(width)
        quantizer.add(self.centroids)
        cells = faiss.IndexIVFFlat(
            quantizer, width, n_cells, getattr(faiss, _FAISS_METRICS[self.metric])
        )
        cells.add(np.ascontiguousarray(self.points, dtype=np.float32))
        cells.nprobe = _PROBES
        return cells

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.points, self.metric, self.centroids)


def _faiss() -> Any:
    """faiss, held to the calling thread: its OpenMP runtime clashes with others on some systems."""
    import faiss

    faiss.omp_set_num_threads(1)
    return faiss
