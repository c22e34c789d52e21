"""The k-means loop that the constrained variants share: assign, update."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from fewlabel.cluster.base import GuidedClusterer
from fewlabel.cluster.constraints import Constraints
from fewlabel.core import Array, Data, Seed
from fewlabel.errors import InputError
from fewlabel.messages import Message

Assignment: TypeAlias = Callable[[Array, Array | None], tuple[Array, float]]
"""From the constrained rows' squared distances to the centers, and their last clusters if any,
to their clusters and the penalty for those."""

_BLOCK = 4_096  # rows whose distances fit in the processor's cache
_SEEDING_ROWS = 10_000


@dataclass(frozen=True)
class Solution:
    """The end of one start. ``transform`` maps rows to the space where distances are Euclidean."""

    clusters: Array
    centers: Array
    transform: Array | None
    objective: float
    n_iter: int


class GuidedKMeans(GuidedClusterer):
    """Lloyd's algorithm with k-means++ and restarts. A variant says how constrained rows move.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
    inertia_ : float
        The summed squared distance from each row to its center.
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 4,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.missing_label = missing_label

    @abstractmethod
    def _assignment(self, X: Array, constraints: Constraints) -> Assignment:
        """The rule that places the constrained rows."""

    def _metric(
        self, X: Array, constraints: Constraints, clusters: Array, centers: Array
    ) -> Array | None:
        """A new transform of the rows, for a variant that learns one."""
        return None

    def _cluster(self, X: Array, constraints: Constraints) -> Array:
        if self.n_init < 1 or self.max_iter < 1:
            raise InputError(Message("bad_kmeans_counts"))
        rng, origin = check_random_state(self.random_state), X.mean(axis=0)
        X = X - origin  # squared distances by dot products lose their digits far from zero
        assign = self._assignment(X, constraints)
        is_start_random = constraints.n_classes < self.n_clusters_
        n_starts = self.n_init if is_start_random else 1
        starts = (initial_centers(X, constraints, self.n_clusters_, rng) for _ in range(n_starts))
        settled = self.tol * X.var(axis=0).mean()
        solutions = (self._lloyd(X, constraints, assign, centers, settled) for centers in starts)
        best = min(solutions, key=lambda solution: solution.objective)
        self.cluster_centers_ = best.centers + origin
        self.n_iter_ = best.n_iter
        self._transform = best.transform
        self.inertia_ = float(((X - best.centers[best.clusters]) ** 2).sum())
        return best.clusters

    def _lloyd(
        self, X: Array, constraints: Constraints, assign: Assignment, centers: Array, settled: float
    ) -> Solution:
        rows, placed, transform, points, shift = constraints.rows, None, None, X, np.inf
        for n_iter in range(1, self.max_iter + 1):
            targets = centers if transform is None else centers @ transform
            clusters, penalty = nearest_center(points, targets), 0.0
            if len(rows):
                placed, penalty = assign(squared_distances(points[rows], targets), placed)
                clusters[rows] = placed
            if shift <= settled or n_iter == self.max_iter:
                break
            previous, centers = centers, _means(X, clusters, centers)
            shift = ((centers - previous) ** 2).sum()
            if (transform := self._metric(X, constraints, clusters, centers)) is not None:
                points = X @ transform
        gaps = points - targets[clusters]
        return Solution(clusters, centers, transform, float(np.vdot(gaps, gaps)) + penalty, n_iter)

    def predict(self, X: Data) -> Array:
        """The nearest center. Constraints apply only to the training rows."""
        X = self._new_rows(X) - self.cluster_centers_[0]
        centers = self.cluster_centers_ - self.cluster_centers_[0]
        if self._transform is None:
            return nearest_center(X, centers)
        return nearest_center(X @ self._transform, centers @ self._transform)


def squared_distances(X: Array, centers: Array) -> Array:
    """Shape (n_rows, n_centers)."""
    lengths = np.einsum("ij,ij->i", X, X)[:, None]
    return np.asarray(np.maximum(lengths - 2 * X @ centers.T + (centers**2).sum(axis=1), 0))


def nearest_center(X: Array, centers: Array) -> Array:
    slopes, offsets = -2 * centers.T, (centers**2).sum(axis=1)
    clusters = np.empty(len(X), dtype=np.int64)
    for start in range(0, len(X), _BLOCK):
        scores = X[start : start + _BLOCK] @ slopes
        scores += offsets
        scores.argmin(axis=1, out=clusters[start : start + _BLOCK])
    return clusters


def _means(X: Array, clusters: Array, centers: Array) -> Array:
    """Each cluster's mean. An empty cluster moves to a row that is far from its own center."""
    n, sizes = len(X), np.bincount(clusters, minlength=len(centers))
    members = sparse.csc_array((np.ones(n, X.dtype), clusters, np.arange(n + 1)), (len(centers), n))
    means = members @ X / np.maximum(sizes, 1)[:, None].astype(X.dtype)
    if not sizes.all():
        empty = np.flatnonzero(sizes == 0)
        to_own_center = ((X - means[clusters]) ** 2).sum(axis=1)
        farthest = np.argsort(-to_own_center, kind="stable")
        means[empty] = X[farthest[: len(empty)]]
    return np.asarray(means)


def initial_centers(
    X: Array, constraints: Constraints, k: int, rng: np.random.RandomState
) -> Array:
    """The classes' means, then greedy k-means++ (Arthur and Vassilvitskii, 2007) for the rest.

    The mean of a large must-linked group is a better guess than any one row, so it stands in for
    each of its rows.
    """
    sizes = constraints.members.sum(axis=1)
    means = constraints.members @ X[constraints.rows] / sizes[:, None]
    largest_classes = np.argsort(-sizes[: constraints.n_classes], kind="stable")[:k]
    centers = list(means[np.sort(largest_classes)])
    sample = rng.permutation(len(X))[:_SEEDING_ROWS]
    points, groups = X[sample], constraints.groups[sample]
    points[groups >= 0] = means[groups[groups >= 0]]
    centers = centers or [points[0]]
    nearest = squared_distances(points, np.array(centers)).min(axis=1).astype(float) + 1e-300
    while len(centers) < k:
        candidates = rng.choice(len(points), 2 + int(np.log(k)), p=nearest / nearest.sum())
        after = np.minimum(nearest[:, None], squared_distances(points, points[candidates]))
        best = after.sum(axis=0).argmin()
        centers.append(points[candidates[best]])
        nearest = after[:, best] + 1e-300
    return np.array(centers, dtype=X.dtype)
