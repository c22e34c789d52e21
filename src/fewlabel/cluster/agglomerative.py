"""Hierarchical clustering in a space that the constraints have bent."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist, squareform

from fewlabel.cluster.base import NearestRowClusterer
from fewlabel.cluster.constraints import Constraints
from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.graph import NeighborIndex
from fewlabel.messages import Message

MAX_ROWS = 10_000


class ConstrainedAgglomerative(NearestRowClusterer):
    """Constrained complete linkage (Klein, Kamvar and Manning, 2002).

    Must-linked rows get distance zero, and shortest paths through them draw their neighbors
    together too. Cannot-linked rows get the largest distances, which complete linkage passes on to
    whatever they have merged with. Must-links are kept if there are enough groups; a cannot-link
    breaks when the greedy merging leaves no other way. One wrong must-link joins two whole
    regions. It holds all distances in memory, so it takes at most 10,000 rows, and costs
    ``n_rows²`` for each must-linked group.

    Parameters
    ----------
    n_clusters : int, default=2
    missing_label : object, default="auto"

    Attributes
    ----------
    linkage_ : array of shape (n_rows - 1, 4)
        The merges, for SciPy's ``dendrogram``.
    labels_, cluster_names_, broken_must_link_, broken_cannot_link_
        As for `COPKMeans`.

    Examples
    --------
    The link between two rows brings their neighbors along.

    >>> X = [[0.0], [1.0], [10.0], [11.0], [20.0], [21.0]]
    >>> ConstrainedAgglomerative(2).fit_predict(X, must_link=[(0, 5)]).tolist()
    [0, 0, 1, 1, 0, 0]
    """

    def __init__(self, n_clusters: int = 2, *, missing_label: object = "auto") -> None:
        self.n_clusters = n_clusters
        self.missing_label = missing_label

    def _cluster(self, X: Array, constraints: Constraints) -> Array:
        if not 2 <= len(X) <= MAX_ROWS:
            raise InputError(Message("agglomerative_size", most=MAX_ROWS, n_rows=len(X)))
        self._index = NeighborIndex.build(X)
        distances = squareform(pdist(X).astype(np.float32))
        rows, members = constraints.rows, constraints.members
        for group in np.flatnonzero(np.diff(members.indptr) > 1):
            # One step of Floyd and Warshall's algorithm, with the whole group as the waypoint.
            to_group = distances[rows[members[[group]].indices]].min(axis=0)
            for start in range(0, len(X), 64):
                block = distances[start : start + 64]
                np.minimum(block, to_group[start : start + 64, None] + to_group, out=block)
        first, second = (members.T @ constraints.apart @ members).nonzero()
        distances[rows[first], rows[second]] += distances.max() + 1
        self.linkage_ = linkage(squareform(distances, checks=False), "complete")
        return np.asarray(cut_tree(self.linkage_, self.n_clusters)[:, 0])
