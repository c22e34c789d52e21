"""What the graph estimators share: building the graph, solving on it and placing new rows."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.core import Array, Data, Matrix
from fewlabel.graph.weights import GraphBuilder

# Pixels and principal components stay under 20; columns in different units pass 100.
_UNLIKE_UNITS = 50


@dataclass(frozen=True)
class LinearSystem:
    """``(diag(diagonal) - weights) @ solution = sources``, symmetric and positive definite."""

    diagonal: Array
    weights: Matrix
    sources: Array

    def solve(self, tol: float, max_iter: int, order: Array | None = None) -> tuple[Array, int]:
        """The solution by conjugate gradients, all columns at once, and the steps it took.

        ``order`` is a `locality_order` of the rows, if one is known.
        """
        order = locality_order(self.weights) if order is None else order
        # Scaling to a unit diagonal is the Jacobi preconditioner.
        scale, dtype = 1 / np.sqrt(self.diagonal), np.float32 if tol >= 1e-5 else np.float64
        matrix = reordered(self.weights.astype(dtype), order)
        matrix.data *= np.repeat(scale[order].astype(dtype), np.diff(matrix.indptr))
        matrix.data *= scale[order].astype(dtype)[matrix.indices]
        shape, size, steps = self.sources.shape, self.sources.size, 0

        def multiply(vector: Array) -> Array:
            nonlocal steps
            steps += 1
            return vector - np.ravel(matrix @ vector.reshape(shape))

        right = (self.sources * scale[:, None]).astype(dtype)[order].ravel()
        operator = LinearOperator((size, size), multiply, dtype=dtype)
        solution, unfinished = cg(operator, right, rtol=tol, maxiter=max_iter)
        if unfinished:
            message = f"The graph solver did not converge in {max_iter} steps; raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return solution.reshape(shape)[np.argsort(order)] * scale[:, None], max(steps, 1)


def locality_order(graph: Matrix) -> Array:
    """An order of the rows that puts neighbors close in memory, so products run in cache."""
    if graph.shape[0] < 20_000:
        return np.arange(graph.shape[0])
    return np.asarray(reverse_cuthill_mckee(sparse.csr_array(graph), symmetric_mode=True))


def reordered(graph: Matrix, order: Array) -> Matrix:
    """A copy with its rows and its columns in this order."""
    rows = sparse.csr_array(graph)[order]
    rows.indices = np.argsort(order).astype(rows.indices.dtype)[rows.indices]
    rows.has_sorted_indices = False
    return rows


def degrees(graph: Matrix) -> Array:
    """Each row's total edge weight, with one for an isolated row so that it can divide."""
    totals = graph.sum(axis=1)
    return np.where(totals > 0, totals, 1.0)


class UnreachedRowsWarning(UserWarning):
    """Some rows have no path to a labeled row."""


def flag_unreached(graph: Matrix, known: Array) -> Array:
    """The rows that no path joins to a labeled row, with a warning if there are any."""
    _, component = connected_components(graph, connection="strong")  # the fast way, if symmetric
    unreached = ~np.isin(component, component[known])
    if unreached.any():
        message = (
            f"{unreached.sum()} rows have no path to a labeled row and got the prior (see "
            "unreached_); label one of them or raise n_neighbors."
        )
        warnings.warn(message, UnreachedRowsWarning, stacklevel=3)
    return unreached


class GraphEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator that holds a graph of its training rows."""

    n_neighbors: int
    metric: str
    kernel: str
    gamma: float | None
    scale: bool | str
    n_jobs: int | None

    def _validate(self, X: Data, *, reset: bool) -> Matrix:
        if not reset:
            check_is_fitted(self)
        return validate_data(
            self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=reset
        )

    def _build_graph(self, X: Matrix) -> Matrix:
        self.scale_ = self._column_scales(X)
        self._builder = GraphBuilder(
            self.n_neighbors, self.metric, self.kernel, self.gamma, self.n_jobs
        )
        self.graph_ = self._builder.build(X if self.scale_ is None else X / self.scale_)
        return self.graph_

    def _neighbor_weights(self, X: Data) -> Matrix:
        X = self._validate(X, reset=False)
        return self._builder.weights(X if self.scale_ is None else X / self.scale_)

    def _column_scales(self, X: Matrix) -> Array | None:
        if not self.scale or self.metric == "precomputed" or sparse.issparse(X):
            return None
        spread, varies = X.std(axis=0), np.ptp(X, axis=0) > 0
        if not varies.any():
            return None
        typical = np.quantile(spread[varies], 0.5, method="lower")
        if self.scale == "auto" and spread.max() < _UNLIKE_UNITS * typical:
            return None
        return np.where(varies, spread, 1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.metric not in ("chebyshev", "mahalanobis")
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
