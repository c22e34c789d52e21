"""A fitted kernel machine as plain arrays."""

from dataclasses import dataclass

import numpy as np

from fewlabel.core import Array, Matrix
from fewlabel.graph.distances import pairwise_distances

_KERNEL_BLOCK = 200_000  # similarities that fit the processor's cache


@dataclass(frozen=True)
class KernelExpansion:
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
        if self.columns is None:
            points = X * float(self.scales[0])
        else:
            points = X[:, self.columns] * self.scales
        scores = np.empty((points.shape[0], self.dual.shape[1]))
        size = max(_KERNEL_BLOCK // len(self.dual), 1) if isinstance(points, np.ndarray) else 2_048
        for start in range(0, len(scores), size):
            rows = slice(start, start + size)
            scores[rows] = similarities(points[rows], self.centers, self.manhattan) @ self.dual
        return np.asarray(scores + self.intercept)


def similarities(X: Matrix, centers: Matrix, manhattan: bool) -> Array:
    """The kernel ``exp(-distance)`` between each row and each center."""
    result = pairwise_distances(X, centers, manhattan=manhattan)
    return np.asarray(np.exp(np.negative(result, out=result), out=result))
