"""Fitted steps as plain arrays.

A fitted `AutoClassifier` predicts through these and nothing else. A model file holds the very
same records, so a loaded model cannot differ, whatever scikit-learn has become.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from fewlabel.core import Array, Matrix
from fewlabel.core.rows import unit_rows
from fewlabel.features import Parsed
from fewlabel.generative.mahalanobis import squared_mahalanobis
from fewlabel.graph.distances import pairwise_distances

Operation: TypeAlias = Callable[..., Matrix]

_N_KNOTS = 33
_FOREST_BLOCK = 512  # rows whose walk through the trees fits the processor's cache


@dataclass(frozen=True)
class Words:
    """The TF-IDF block of the parsed cells."""

    def __call__(self, parsed: Parsed) -> Matrix:
        return parsed.words


@dataclass(frozen=True)
class Spellings:
    """The block of name columns of the parsed cells."""

    def __call__(self, parsed: Parsed) -> Matrix:
        return parsed.spellings


@dataclass(frozen=True)
class Terms:
    """All that a row has or lacks: its levels, spellings and words, as a row of length one."""

    level_weight: float = 0.35  # about that of one term of a name or a short text

    def __call__(self, parsed: Parsed) -> Matrix:
        levels = self.level_weight * sparse.csr_array(parsed.indicators, dtype=float)
        return unit_rows(sparse.hstack([levels, parsed.spellings, parsed.words], format="csr"))


@dataclass(frozen=True)
class Vectors:
    """The block of vector columns of the parsed cells."""

    def __call__(self, parsed: Parsed) -> Array:
        return parsed.vectors


@dataclass(frozen=True)
class Linear:
    """``X @ coef + intercept``. On neighbor weights, it looks up the training rows' values."""

    coef: Array
    intercept: Array

    @classmethod
    def through_origin(cls, coef: Array) -> Self:
        return cls(coef, np.zeros(coef.shape[1]))

    def __call__(self, X: Matrix) -> Array:
        return np.asarray(X @ self.coef + self.intercept)


@dataclass(frozen=True)
class HalfRanks:
    """Moves each of the first columns halfway to its standardized rank.

    The rank of ``knots[j]`` in column ``j`` is ``ranks[j]``, and is interpolated between them.
    """

    knots: Array
    ranks: Array

    @classmethod
    def fit(cls, X: Array) -> Self:
        ordered = np.sort(X.T, axis=1)
        knots = ordered[:, np.linspace(0, len(X) - 1, _N_KNOTS).round().astype(int)]
        ranks = np.sign(knots[:, :, None] - knots[:, None, :]).sum(axis=2)  # tied knots share one
        return cls(knots, ranks / (ranks.std(axis=1, keepdims=True) + 1e-9))

    def __call__(self, X: Array) -> Array:
        columns = X.T.copy()
        for values, knots, ranks in zip(columns, self.knots, self.ranks, strict=False):
            values += np.interp(values, knots, ranks)
            values /= 2
        return np.ascontiguousarray(columns.T)


@dataclass(frozen=True)
class UnitLength:
    """Each row scaled to length one."""

    def __call__(self, X: Array) -> Array:
        return np.asarray(unit_rows(X))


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
class Summed:
    """The sum of several views."""

    def __call__(self, *views: Array) -> Array:
        return np.asarray(sum(views))


@dataclass(frozen=True)
class Remoteness:
    """Each row's distance from the nearest of the ``anchors``, in units of ``radius``."""

    anchors: Array
    radius: float

    def __call__(self, X: Array) -> Array:
        squared = pairwise_distances(X, self.anchors.astype(float)).min(axis=1)
        return np.asarray(np.sqrt(np.maximum(squared, 0)) / self.radius)[:, None]


@dataclass(frozen=True)
class Quadratic:
    """One score for each Gaussian: ``offset - ½ |(x - mean) @ whitening|²``."""

    means: Array
    whitenings: Array
    offsets: Array

    def __call__(self, X: Array) -> Array:
        return self.offsets - 0.5 * squared_mahalanobis(X, self.means, self.whitenings)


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

    @classmethod
    def of(cls, trees: Sequence[Any]) -> Self:
        """From the ``tree_`` of each of some scikit-learn trees."""
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        left = np.concatenate([tree.children_left for tree in trees])
        right = np.concatenate([tree.children_right for tree in trees])
        children = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
        is_leaf = left < 0
        feature = np.where(is_leaf, -1, np.concatenate([tree.feature for tree in trees]))
        threshold = np.concatenate([tree.threshold for tree in trees])
        values = np.concatenate([tree.value.reshape(tree.node_count, -1) for tree in trees])
        values[~is_leaf] = 0
        return cls(roots, feature, threshold, children, sparse.csr_array(values))

    def __call__(self, X: Matrix) -> Array:
        means = []
        for start in range(0, X.shape[0], _FOREST_BLOCK):
            block = X[start : start + _FOREST_BLOCK]
            means.append(self._mean_leaf(block.toarray() if sparse.issparse(block) else block))
        return np.vstack(means)

    def _mean_leaf(self, X: Array) -> Array:
        """Walks every row through every tree at once, one level a step."""
        n_rows, n_trees = len(X), len(self.roots)
        cells = X.astype(np.float32).ravel()  # the precision that the trees were grown in
        children = self.children.ravel()
        leaves = np.tile(self.roots, n_rows)
        walking = np.flatnonzero(self.feature[leaves] >= 0)
        nodes = leaves[walking]
        row_starts = walking // n_trees * X.shape[1]
        while len(walking):
            tested = cells.take(row_starts + self.feature.take(nodes))
            nodes = children.take(2 * nodes + (tested > self.threshold.take(nodes)))
            leaves[walking] = nodes
            inner = np.flatnonzero(self.feature.take(nodes) >= 0)
            walking, nodes = walking.take(inner), nodes.take(inner)
            row_starts = row_starts.take(inner)
        votes = sparse.csr_array(
            (np.full(len(leaves), 1 / n_trees), leaves, np.arange(n_rows + 1) * n_trees),
            shape=(n_rows, len(self.feature)),
        )
        return np.asarray((votes @ self.values).toarray())


@dataclass(frozen=True)
class LogProbability:
    """``log(p + floor)``, from probabilities or from ``logits``. The floor tames overconfidence."""

    floor: float
    logits: bool

    def __call__(self, scores: Array) -> Array:
        if self.logits:
            return np.asarray(np.logaddexp(log_softmax(scores, axis=1), np.log(self.floor)))
        return np.asarray(np.log(scores + self.floor))
