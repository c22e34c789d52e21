"""The kernel member of the blend."""

from typing import Self

import numpy as np
from scipy import linalg, sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from fewlabel.auto.predictors import Kernel, distances, similarities
from fewlabel.core import Array, Matrix

_RIDGES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10])
_MAX_CENTERS = 1_000
_MAX_RELEVANT = 50


class EvidenceKernelRidge(BaseEstimator):  # type: ignore[misc]
    """Kernel ridge whose penalty maximizes the Gaussian-process evidence (MacKay, 1992).

    scikit-learn's ``KernelRidge`` would need a search for the penalty in every fold; here one
    eigendecomposition scores them all. Past 1,000 rows it is the Nyström approximation.

    Parameters
    ----------
    decay : float
        The kernel is ``exp(-decay)`` at the mean distance between rows.
    relevance : bool
        Use the Manhattan distance over the columns that explain most of the target, each scaled
        by how much. Otherwise the kernel is Gaussian over all columns.
    """

    def __init__(self, decay: float = 1.0, relevance: bool = False) -> None:
        self.decay = decay
        self.relevance = relevance

    def _fit(self, X: Matrix, Y: Array) -> Self:
        n, mean = len(Y), Y.mean(axis=0)
        X = sparse.csr_array(X) if sparse.issparse(X) else X
        columns, scales = _relevant_columns(X, Y - mean) if self.relevance else (None, np.ones(1))
        points = X if columns is None else X[:, columns] * scales
        centers = points[np.sort(np.random.default_rng(0).permutation(n)[:_MAX_CENTERS])]
        apart = distances(centers, centers, self.relevance)
        gamma = self.decay / max(apart.mean(), 1e-9)
        stretch = gamma if self.relevance else np.sqrt(gamma)

        spectrum, basis = linalg.eigh(np.exp(-gamma * apart), driver="evd")
        if n <= _MAX_CENTERS:
            spectrum, projected = np.maximum(spectrum, 0), basis.T @ (Y - mean)
        else:
            whitening = basis[:, spectrum > 1e-4] / np.sqrt(spectrum[spectrum > 1e-4])
            near = similarities(points * stretch, centers * stretch, self.relevance)
            spectrum, rotation = linalg.eigh(
                whitening.T @ (near.T @ near) @ whitening, driver="evd"
            )
            spectrum, axes = np.maximum(spectrum, 1e-4), whitening @ rotation
            projected = axes.T @ (near.T @ (Y - mean)) / np.sqrt(spectrum)[:, None]
            basis = axes * np.sqrt(spectrum)
        ridge = _best_ridge(spectrum, (projected**2).sum(axis=1), ((Y - mean) ** 2).sum(), n)
        dual = basis @ (projected / (spectrum + ridge)[:, None])
        self.kernel_ = Kernel(
            columns, scales * stretch, self.relevance, centers * stretch, dual, mean
        )
        return self


def _best_ridge(spectrum: Array, energy: Array, total: float, n: int) -> float:
    shifted = spectrum + _RIDGES[:, None]
    misfit = (energy / shifted).sum(axis=1) + max(total - energy.sum(), 0) / _RIDGES
    volume = np.log(shifted).sum(axis=1) + (n - len(spectrum)) * np.log(_RIDGES)
    return float(_RIDGES[np.argmin(n * np.log(misfit + 1e-300) + volume)])


def _relevant_columns(X: Array, Y: Array) -> tuple[Array, Array]:
    """The columns whose variance the target explains best, beyond chance, and their scales."""
    X, directions = X - X.mean(axis=0), linalg.orth(Y)
    explained = ((directions.T @ X) ** 2).sum(axis=0) / ((X**2).sum(axis=0) + 1e-9)
    relevance = np.maximum(explained - directions.shape[1] / len(X), 0) + 0.002
    columns = np.sort(np.argsort(-relevance, kind="stable")[:_MAX_RELEVANT])
    return columns, np.sqrt(relevance[columns])


class KernelClassifier(ClassifierMixin, EvidenceKernelRidge):  # type: ignore[misc]
    """Regression on the class indicators."""

    def fit(self, X: Matrix, y: Array) -> Self:
        self.classes_ = np.unique(y)
        return self._fit(X, np.equal.outer(y, self.classes_).astype(float))

    def decision_function(self, X: Matrix) -> Array:
        return self.kernel_(X)


class KernelRegressor(RegressorMixin, EvidenceKernelRidge):  # type: ignore[misc]
    def fit(self, X: Matrix, y: Array) -> Self:
        return self._fit(X, y[:, None])

    def predict(self, X: Matrix) -> Array:
        return self.kernel_(X)[:, 0]
