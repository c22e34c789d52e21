"""Regression over the graph."""

from typing import Self

import numpy as np

from fewlabel.core import Array, BlankAwareRegressor, Data
from fewlabel.errors import InputError
from fewlabel.graph.base import GraphEstimator, LinearSystem, degrees, flag_unreached
from fewlabel.messages import Message


class GraphRegressor(BlankAwareRegressor, GraphEstimator):
    """The smoothest function on the graph that fits the given values (Belkin et al., 2004).

    It minimizes ``Σ_labeled d_i (f_i - y_i)² + smoothing · ½ Σ_ij w_ij (f_i - f_j)²``. It follows
    a curved manifold that a few labels could not reveal. It never predicts outside the range of
    the given values, and flattens toward their mean where most columns are noise. Each solver
    step costs ``n_rows * n_neighbors``.

    Parameters
    ----------
    smoothing : float, default=0.1
        Near zero, the given values are kept exactly. Raise it for a noisy target.
    kernel, n_neighbors, gamma, metric, scale, max_iter, tol, n_jobs, missing_label
        As for `LabelSpreading`.

    Attributes
    ----------
    transduction_ : array of shape (n_rows,)
        The given value of each training row, else its prediction.
    values_ : array of shape (n_rows,)
        The fitted function.
    unreached_ : boolean array of shape (n_rows,)
        The rows with no path to a given value. They get the mean.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [3.0], [4.0]]
    >>> model = GraphRegressor(n_neighbors=2).fit(X, [0.0, None, None, None, 8.0])
    >>> round(float(model.transduction_[2]), 1)
    4.0
    """

    def __init__(
        self,
        smoothing: float = 0.1,
        *,
        kernel: str = "knn",
        n_neighbors: int = 10,
        gamma: float | None = None,
        metric: str = "euclidean",
        scale: bool | str = "auto",
        max_iter: int = 1000,
        tol: float = 1e-5,
        n_jobs: int | None = None,
        missing_label: object = "auto",
    ) -> None:
        self.smoothing = smoothing
        self.kernel = kernel
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.metric = metric
        self.scale = scale
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.missing_label = missing_label

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Spread the values of ``y`` over the graph of ``X``, each as strongly as it weighs."""
        if self.smoothing <= 0:
            raise InputError(Message("bad_smoothing", value=self.smoothing))
        X = self._validate(X, reset=True)
        targets, weights = self._read_weighted_targets(X, y, sample_weight)
        known = ~np.isnan(targets)
        self.mean_ = np.average(targets[known], weights=weights[known])
        graph = self._build_graph(X)
        pull = degrees(graph) * known * weights / self.smoothing
        sources = pull * np.where(known, targets - self.mean_, 0)
        system = LinearSystem(degrees(graph) + pull, graph, sources[:, None])
        solution, self.n_iter_ = system.solve(self.tol, self.max_iter, self._builder.order)
        self.unreached_ = flag_unreached(graph, known)
        self.values_ = solution[:, 0] + self.mean_
        self.transduction_ = np.where(known, targets, self.values_)
        return self

    def predict(self, X: Data) -> Array:
        """The weighted mean of the nearest training rows' values."""
        return np.asarray(self._neighbor_weights(X) @ (self.values_ - self.mean_) + self.mean_)
