"""Features averaged over the graph."""

from math import ceil
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_array

from fewlabel.core import Data, Matrix
from fewlabel.core.threads import map_on_threads, n_threads
from fewlabel.errors import InputError
from fewlabel.graph.base import GraphEstimator, degrees, locality_order, reordered
from fewlabel.messages import Message

_FEWEST_COLUMNS = 16  # for a thread, since each reads the whole graph


def random_walk(graph: Matrix) -> Matrix:
    """``D⁻¹ W``. A node without an edge stays where it is."""
    isolated = sparse.diags_array((graph.sum(axis=1) == 0).astype(float))
    return sparse.diags_array(1 / degrees(graph)) @ graph + isolated


def smooth(graph: Matrix, features: Matrix, n_steps: int, n_jobs: int | None = 1) -> Matrix:
    """Replace each row by the weighted mean of its neighbors, ``n_steps`` times."""
    walk = random_walk(graph).astype(np.result_type(features.dtype, np.float32))
    order = locality_order(graph)
    walk, features = reordered(walk, order), features[order]
    original_order = np.argsort(order)

    def walked(columns: Matrix) -> Matrix:
        for _ in range(n_steps):
            columns = walk @ columns
        return columns[original_order]

    if sparse.issparse(features) or features.ndim == 1:
        return walked(features)
    n_parts = min(n_threads(n_jobs), ceil(features.shape[1] / _FEWEST_COLUMNS))
    parts = np.array_split(features, n_parts, axis=1)
    return np.hstack(map_on_threads(walked, parts, n_jobs))


class GraphSmoother(OneToOneFeatureMixin, TransformerMixin, GraphEstimator):  # type: ignore[misc]
    """Average each row's features with its neighbors': ``(D⁻¹ W)ᵗ X``.

    Noise cancels and each cluster draws together, so any supervised model on the result gains
    from the unlabeled rows (Li et al., 2019). It uses no labels. It blurs classes that overlap.
    A step costs ``n_rows * n_neighbors * n_features``.

    Parameters
    ----------
    n_steps : int, default=2
    n_neighbors, metric, kernel, gamma, scale, n_jobs
        As for `LabelSpreading`. With ``metric="precomputed"``, pass the graph to ``fit`` as ``X``
        and the features as ``features``.

    Examples
    --------
    >>> GraphSmoother(n_steps=1, n_neighbors=1).fit_transform([[0.0], [1.0], [8.0], [9.0]]).ravel()
    array([1., 0., 9., 8.])
    """

    def __init__(
        self,
        n_steps: int = 2,
        *,
        n_neighbors: int = 10,
        metric: str = "euclidean",
        kernel: str = "knn",
        gamma: float | None = None,
        scale: bool | str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_steps = n_steps
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.kernel = kernel
        self.gamma = gamma
        self.scale = scale
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data = None, *, features: Matrix = None) -> Self:
        """Build the graph of ``X``, and smooth ``features`` (``X`` by default) over it."""
        if self.n_steps < 0:
            raise InputError(Message("bad_n_steps", value=self.n_steps))
        X = self._validate(X, reset=True)
        graph = self._build_graph(X)
        self.smoothed_ = smooth(
            graph,
            X if features is None else check_array(features, accept_sparse="csr"),
            self.n_steps,
            self.n_jobs,
        )
        return self

    def transform(self, X: Data) -> Matrix:
        """Each row as the mean of the smoothed training rows nearest to it."""
        return self._neighbor_weights(X) @ self.smoothed_

    def fit_transform(self, X: Data, y: Data = None, *, features: Matrix = None) -> Matrix:
        """The smoothed training rows."""
        return self.fit(X, features=features).smoothed_.copy()
