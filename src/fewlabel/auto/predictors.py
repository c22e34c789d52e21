"""Fitted steps as plain arrays.

A fitted `AutoClassifier` predicts through these and nothing else. A model file holds the very
same records, so a loaded model cannot differ, whatever scikit-learn has become.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import log_softmax

from fewlabel.core import Array, Matrix
from fewlabel.features import Parsed


@dataclass(frozen=True)
class Words:
    """The TF-IDF block of the parsed cells."""

    def __call__(self, parsed: Parsed) -> Matrix:
        return parsed.words


@dataclass(frozen=True)
class Linear:
    """``X @ coef + intercept``. On neighbor weights, it looks up the training rows' values."""

    coef: Array
    intercept: Array

    def __call__(self, X: Matrix) -> Array:
        return np.asarray(X @ self.coef + self.intercept)


@dataclass(frozen=True)
class UnitLength:
    """Each row scaled to length one."""

    def __call__(self, X: Array) -> Array:
        return np.asarray(X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-12))


@dataclass(frozen=True)
class Joined:
    """Several views side by side, each times its weight."""

    weights: Array

    def __call__(self, *views: Matrix) -> Matrix:
        blocks = [view * weight for view, weight in zip(views, self.weights, strict=True)]
        if any(map(sparse.issparse, blocks)):
            return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
        return np.hstack(blocks)


@dataclass(frozen=True)
class Kernel:
    """``exp(-distance(X[:, columns] * scales, centers)) @ dual + intercept``.

    The distance is Manhattan or squared Euclidean. No ``columns`` means all, under one scale.
    """

    columns: Array | None
    scales: Array
    manhattan: bool
    centers: Matrix
    dual: Array
    intercept: Array

    def __call__(self, X: Matrix) -> Array:
        points = (
            X * float(self.scales[0]) if self.columns is None else X[:, self.columns] * self.scales
        )
        return np.asarray(
            similarities(points, self.centers, self.manhattan) @ self.dual + self.intercept
        )


def distances(X: Matrix, centers: Matrix, manhattan: bool) -> Array:
    """Manhattan or squared Euclidean distances, shape (n_rows, n_centers)."""
    if manhattan:
        return np.asarray(cdist(X, centers, "cityblock"))
    result = X @ (-2 * centers.T)
    result = result.toarray() if sparse.issparse(result) else result
    result += (X**2).sum(axis=1)[:, None]
    result += (centers**2).sum(axis=1)
    return np.asarray(result)


def similarities(X: Matrix, centers: Matrix, manhattan: bool) -> Array:
    result = distances(X, centers, manhattan)
    return np.asarray(np.exp(np.negative(result, out=result), out=result))


@dataclass(frozen=True)
class Quadratic:
    """One score for each Gaussian: ``offset - ½ |(x - mean) @ whitening|²``."""

    means: Array
    whitenings: Array
    offsets: Array

    def __call__(self, X: Array) -> Array:
        pairs = zip(self.means, self.whitenings, strict=True)
        squares = [(((X - mean) @ whitening) ** 2).sum(axis=1) for mean, whitening in pairs]
        return np.asarray(self.offsets - 0.5 * np.column_stack(squares))


@dataclass(frozen=True)
class Forest:
    """Decision trees in shared arrays, and the mean of their leaves' values.

    A row at a node goes to ``children[node, 0]`` if its ``feature`` is at most ``threshold``, and
    else to ``children[node, 1]``. A leaf has feature -1, and a row of the sparse ``values``.
    """

    roots: Array
    feature: Array
    threshold: Array
    children: Array
    values: Matrix

    def __post_init__(self) -> None:
        inner = np.flatnonzero(self.feature >= 0)
        if (self.children[inner] <= inner[:, None]).any() or min(self.roots) < 0:
            raise ValueError("Every node must come after its parent, or a walk might never end.")

    def __call__(self, X: Matrix) -> Array:
        blocks = (X[start : start + 512] for start in range(0, X.shape[0], 512))  # fits the cache
        return np.vstack(
            [self._mean_leaf(b.toarray() if sparse.issparse(b) else b) for b in blocks]
        )

    def _mean_leaf(self, X: Array) -> Array:
        n, n_trees = len(X), len(self.roots)
        cells, children = X.astype(np.float32).ravel(), self.children.ravel()  # as when grown
        leaves = np.tile(self.roots, n)
        walking = np.flatnonzero(self.feature[leaves] >= 0)
        nodes, starts = leaves[walking], walking // n_trees * X.shape[1]
        while len(walking):
            goes_right = cells.take(starts + self.feature.take(nodes)) > self.threshold.take(nodes)
            leaves[walking] = nodes = children.take(2 * nodes + goes_right)
            inner = np.flatnonzero(self.feature.take(nodes) >= 0)
            walking, nodes, starts = walking.take(inner), nodes.take(inner), starts.take(inner)
        votes = (np.full(len(leaves), 1 / n_trees), leaves, np.arange(n + 1) * n_trees)
        return np.asarray((sparse.csr_array(votes, (n, len(self.feature))) @ self.values).toarray())


@dataclass(frozen=True)
class LogProbability:
    """``log(p + floor)``, from probabilities or from ``logits``. The floor tames overconfidence."""

    floor: float
    logits: bool

    def __call__(self, scores: Array) -> Array:
        if self.logits:
            return np.asarray(np.logaddexp(log_softmax(scores, axis=1), np.log(self.floor)))
        return np.asarray(np.log(scores + self.floor))
