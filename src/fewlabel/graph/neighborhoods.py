"""Weighted edges from any row to its nearest indexed rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from fewlabel.core import Array, Matrix
from fewlabel.errors import InputError
from fewlabel.graph.neighbors import NeighborIndex
from fewlabel.messages import Message

DECAY = 4.0  # the k-th neighbor weighs exp(-4), as in Calder et al. (2020)
FAINTEST = 12.0  # no edge weighs under exp(-12), so that none underflows and cuts the graph
_SAME_POINT = 1e-4  # as a share of the typical distance from the center


@dataclass(frozen=True)
class Neighborhoods:
    """The rule that ties any row to the indexed rows around it.

    Attributes
    ----------
    index : NeighborIndex
    n_neighbors : int
    tolerance : float
        Rows closer than this are the same point.
    gamma : float or None
        The Gaussian kernel's one inverse squared width, or None for a width of each row's own.
    decay, faintest : float
        With a width of its own, a row's farthest neighbor weighs ``exp(-decay)``. No edge weighs
        under ``exp(-faintest)``.
    """

    index: NeighborIndex
    n_neighbors: int
    tolerance: float
    gamma: float | None = None
    decay: float = DECAY
    faintest: float = FAINTEST

    @classmethod
    def build(cls, points: Matrix, n_neighbors: int, metric: str = "euclidean") -> Self:
        if n_neighbors < 1:
            raise InputError(Message("bad_n_neighbors", value=n_neighbors))
        if sparse.issparse(points):
            radii = np.sqrt(sparse.csr_array(points).power(2).sum(axis=1))
        else:
            radii = np.linalg.norm(points - np.median(points[:10_000], axis=0), axis=1)
        radius = float(np.median(radii[radii > 0])) if radii.any() else 1.0
        n_neighbors = max(1, min(n_neighbors, points.shape[0] - 1))
        return cls(NeighborIndex.build(points, metric), n_neighbors, _SAME_POINT * radius)

    def nearest_others(self, n_jobs: int | None = None) -> tuple[Array, Array]:
        """The distances and positions of each indexed row's neighbors, itself left out."""
        n, k = self.index.points.shape[0], self.n_neighbors
        if n == 1:
            return np.zeros((1, 1)), np.zeros((1, 1), dtype=int)
        distances, positions = self.index.query(self.index.points, k + 1, n_jobs)
        others = positions != np.arange(n)[:, None]
        others[others.all(axis=1), -1] = False  # a row with many twins may not find itself
        return distances[others].reshape(n, k), positions[others].reshape(n, k)

    def graph(self, distances: Array, positions: Array) -> Matrix:
        """The symmetric graph of the indexed rows, from `nearest_others`."""
        directed = self._sparse(self._kernel(distances), positions)
        return (directed + directed.T) / 2

    def __call__(self, X: Matrix, n_jobs: int | None = 1) -> Matrix:
        """Weights that sum to one from each row of ``X`` to the indexed rows.

        A row that is in the index gets only itself and its twins, so that predicting a training
        row repeats what fitting found for it.
        """
        distances, positions = self.index.query(X, self.n_neighbors, n_jobs)
        same = distances <= self.tolerance
        weights = np.where(same[:, :1], same, self._kernel(distances))
        return self._sparse(weights / weights.sum(axis=1, keepdims=True), positions)

    def _kernel(self, distances: Array) -> Array:
        if self.gamma is None:
            exponent = self.decay * (distances / np.maximum(distances[:, -1:], self.tolerance)) ** 2
        else:
            exponent = self.gamma * distances**2
        return np.asarray(np.exp(-np.minimum(exponent, self.faintest)))

    def _sparse(self, weights: Array, positions: Array) -> Matrix:
        n, k = positions.shape
        starts = np.arange(0, n * k + 1, k, dtype=np.int32)
        return sparse.csr_array(
            (weights.ravel(), positions.astype(np.int32).ravel(), starts),
            shape=(n, self.index.points.shape[0]),
        )
