"""Spectral clustering on a graph that the constraints have edited."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh
from sklearn.preprocessing import normalize

from fewlabel.cluster.base import NearestRowClusterer
from fewlabel.cluster.constraints import Constraints
from fewlabel.cluster.metric import MetricLearner
from fewlabel.cluster.pck import PCKMeans
from fewlabel.core import Array, Matrix, Seed
from fewlabel.graph.base import degrees
from fewlabel.graph.neighborhoods import Neighborhoods

# As multiples of a typical degree, tuned on the benchmark's five clustering tables.
_SLACK, _LINK = 0.003, 4


class ConstrainedSpectral(NearestRowClusterer):
    """Spectral learning (Kamvar, Klein and Manning, 2003).

    In the graph of nearest neighbors, must-linked rows are joined and edges between cannot-linked
    groups are cut. The leading eigenvectors of ``D^-½ W D^-½``, with rows scaled to length one,
    are then clustered by `PCKMeans` under the same constraints. It follows clusters of any shape,
    and fails where near rows do not share one. It costs a neighbor search and a sparse
    eigenproblem.

    Parameters
    ----------
    n_clusters : int, default=8
    n_neighbors : int, default=15
    learn_metric : bool, default=False
        Find neighbors under a `MetricLearner` fitted to the same constraints.
    n_init : int, default=10
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
    missing_label : object, default="auto"

    Attributes
    ----------
    affinity_matrix_ : sparse array of shape (n_rows, n_rows)
    embedding_ : array of shape (n_rows, n_clusters)
    labels_, cluster_names_, broken_must_link_, broken_cannot_link_
        As for `COPKMeans`.

    Examples
    --------
    >>> X = [[0.0], [1.0], [10.0], [11.0], [20.0], [21.0]]
    >>> labels = ConstrainedSpectral(2, n_neighbors=1).fit_predict(X, must_link=[(0, 5)])
    >>> bool(labels[1] == labels[4] != labels[2])
    True
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_neighbors: int = 15,
        learn_metric: bool = False,
        n_init: int = 10,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        missing_label: object = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.learn_metric = learn_metric
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.missing_label = missing_label

    def _place(self, X: Array) -> Array:
        return X if self._transform is None else X @ self._transform

    def _cluster(self, X: Array, constraints: Constraints) -> Array:
        learner = MetricLearner(random_state=self.random_state)
        self._transform = learner.learn(X, constraints) if self.learn_metric else None
        rule = Neighborhoods.build(self._place(X), self.n_neighbors)
        self._index = rule.index
        self.affinity_matrix_ = _edited(rule.graph(*rule.nearest_others(self.n_jobs)), constraints)
        self.embedding_ = normalize(_leading_vectors(self.affinity_matrix_, self.n_clusters))
        k_means = PCKMeans(
            self.n_clusters,
            weight=3.0,
            n_init=self.n_init,
            random_state=self.random_state,
            missing_label=None,
        )
        y = constraints.labels.settled() if constraints.n_classes else None
        return k_means.fit_predict(
            self.embedding_, y, constraints.must_link, constraints.cannot_link
        )


def _edited(graph: Matrix, constraints: Constraints) -> Matrix:
    groups, edges = constraints.groups, graph.tocoo()
    if not len(constraints.rows):
        return graph
    first, second = groups[edges.row], groups[edges.col]
    both = np.flatnonzero((first >= 0) & (second >= 0))
    if len(both):
        edges.data[both] *= 1 - constraints.apart[first[both], second[both]]
    # Each row is joined to the next few of its group, which binds it without listing all pairs.
    rows = constraints.rows[constraints.members.indices]
    pairs = np.vstack([np.column_stack([rows[:-step], rows[step:]]) for step in (1, 2, 3)])
    links = pairs[groups[pairs[:, 0]] == groups[pairs[:, 1]]]
    strength = np.full(len(links), _LINK * degrees(graph).mean())
    joined = sparse.csr_array((strength, tuple(links.T)), graph.shape)
    return edges.tocsr() + joined + joined.T


def _leading_vectors(graph: Matrix, count: int) -> Array:
    # A little added to every degree keeps a few stray rows from claiming an eigenvector
    # (Qin and Rohe, 2013), and parts the equal eigenvalues of a graph in several pieces.
    totals = degrees(graph)
    scaling = sparse.diags_array((totals + _SLACK * np.median(totals)) ** -0.5)
    matrix, n = scaling @ graph @ scaling, graph.shape[0]
    if n <= max(500, 5 * count):
        return np.asarray(linalg.eigh(matrix.toarray(), subset_by_index=(n - count, n - 1))[1])
    start = np.random.default_rng(0).random(n)
    return np.asarray(
        eigsh(matrix, count, which="LA", v0=start, tol=1e-5, ncv=min(n, 3 * count + 20))[1]
    )
