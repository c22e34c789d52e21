"""From rows to a sparse graph, and from new rows to their neighbors in it."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import normalize
from sklearn.utils import check_array

from fewlabel.core import Array, Data, Matrix
from fewlabel.errors import InputError, unknown
from fewlabel.graph.neighborhoods import DECAY, FAINTEST, Neighborhoods
from fewlabel.messages import N_, Message

METRICS = ("euclidean", "cosine", "manhattan", "chebyshev", "mahalanobis", "precomputed")


class GraphBuilder:
    """Builds the graph of some rows under a metric, and then places new rows in it."""

    def __init__(
        self,
        n_neighbors: int,
        metric: str,
        kernel: str | Callable[[Matrix, Matrix], Matrix],
        gamma: float | None,
        n_jobs: int | None,
    ) -> None:
        if metric not in METRICS:
            raise unknown(N_("metric"), metric, METRICS)
        if kernel not in ("knn", "rbf") and not callable(kernel):
            raise unknown(N_("kernel"), str(kernel), ("knn", "rbf"))
        if gamma is not None and gamma <= 0:
            raise InputError(Message("bad_gamma", value=gamma))
        self.n_neighbors, self.metric, self.kernel = n_neighbors, metric, kernel
        self.gamma, self.n_jobs = gamma, n_jobs
        self.order: Array | None = None

    def build(self, X: Matrix) -> Matrix:
        """The symmetric (n_rows, n_rows) graph."""
        self._rows = X if callable(self.kernel) else None
        if self.metric == "precomputed" or callable(self.kernel):
            graph = _checked_weights(self.kernel(X, X) if callable(self.kernel) else X)
            if graph.shape[0] != graph.shape[1]:
                raise InputError(Message("graph_not_square", shape=graph.shape))
            return (graph + graph.T) / 2
        if sparse.issparse(X) and self.metric in ("chebyshev", "mahalanobis"):
            raise InputError(Message("metric_needs_dense", metric=self.metric))
        if self.metric == "mahalanobis":
            self._whitening = _whitening(X)
        search_metric = self.metric if self.metric in ("manhattan", "chebyshev") else "euclidean"
        rule = Neighborhoods.build(self._place(X), self.n_neighbors, search_metric)
        distances, positions = rule.nearest_others(self.n_jobs)
        if self.kernel == "rbf":
            gamma = self._one_gamma(np.maximum(distances, rule.tolerance))
            rule = Neighborhoods(rule.index, rule.n_neighbors, rule.tolerance, gamma)
        self._neighborhoods, self.order = rule, rule.index.order
        return rule.graph(distances, positions)

    def weights(self, X: Matrix) -> Matrix:
        """Weights that sum to one from new rows to the rows of the graph."""
        if callable(self.kernel):
            return normalize(_checked_weights(self.kernel(self._rows, X).T), norm="l1")
        if self.metric == "precomputed":
            return normalize(_checked_weights(X), norm="l1")
        return self._neighborhoods(self._place(X), self.n_jobs)

    def _place(self, X: Matrix) -> Matrix:
        """Coordinates in which a plain distance is the chosen metric."""
        if self.metric == "cosine":
            return normalize(X)
        return X @ self._whitening if self.metric == "mahalanobis" else X

    def _one_gamma(self, distances: Array) -> float:
        from_data = DECAY / float(np.median(distances[:, -1])) ** 2
        if self.gamma is None:
            return from_data
        if self.gamma * np.median(distances[:, 0]) ** 2 > FAINTEST:
            warnings.warn(
                f"gamma={self.gamma:g} is too large for the scale of X, so most neighbors weigh "
                f"the same; gamma=None would choose {from_data:.3g}.",
                stacklevel=5,
            )
        return self.gamma


def _checked_weights(X: Matrix) -> Matrix:
    weights = sparse.csr_array(X, dtype=float, copy=True)
    if (weights.data < 0).any():
        raise InputError(Message("negative_similarities"))
    weights.eliminate_zeros()
    return weights


def _whitening(X: Array) -> Array:
    # Standardize first, so that a column of small numbers is not taken for a dependent one.
    scale = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    variances, directions = linalg.eigh(np.atleast_2d(np.cov(X / scale, rowvar=False, ddof=0)))
    spreads = np.sqrt(np.where(variances > 1e-9, variances, np.inf))
    return np.asarray(directions / spreads / scale[:, None])


def neighbor_graph(
    X: Data,
    n_neighbors: int = 10,
    *,
    metric: str = "euclidean",
    kernel: str = "knn",
    gamma: float | None = None,
    n_jobs: int | None = None,
) -> Matrix:
    """A sparse, symmetric similarity graph that joins each row to its nearest neighbors.

    An edge from row i weighs ``exp(-4 d² / d_k²)``, where ``d_k`` is the distance from i to its
    k-th neighbor, and the two directions are averaged. The bandwidth thus follows the local
    density (Zelnik-Manor and Perona, 2004). Memory grows as ``n_rows * n_neighbors``. Above
    20,000 dense rows the search is approximate.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_rows, n_features)
        With ``metric="precomputed"``, a matrix of similarities, which is only made symmetric.
    n_neighbors : int, default=10
    metric : {"euclidean", "cosine", "manhattan", "chebyshev", "mahalanobis", "precomputed"}
    kernel : {"knn", "rbf"}, default="knn"
        ``"rbf"`` weighs the same edges by ``exp(-gamma d²)``, with one width for all rows.
    gamma : float, default=None
        For ``"rbf"``. None takes it from the median distance to the k-th neighbor.
    n_jobs : int, default=None
        Threads for the approximate search.

    Returns
    -------
    graph : sparse array of shape (n_rows, n_rows)

    Examples
    --------
    >>> graph = neighbor_graph([[0.0], [1.0], [10.0], [11.0]], n_neighbors=1)
    >>> (graph.toarray() > 0).astype(int).tolist()
    [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]
    """
    X = check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32])
    return GraphBuilder(n_neighbors, metric, kernel, gamma, n_jobs).build(X)
