"""Kernel ridge regression that chooses its own penalty, with exact leave-one-out predictions."""

from dataclasses import dataclass

import numpy as np

from fewlabel.auto.operations import Kernel, distances
from fewlabel.core import Array, Matrix

RIDGES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10])
MAX_CENTERS = 1_000
"""With more labeled rows than this, a kernel is the Nyström approximation on a sample of them."""
_RANK_TOLERANCE = 1e-6
_TINY = 1e-300


def fit_kernel_ridge(
    X: Matrix,
    targets: Array,
    decay: float,
    *,
    manhattan: bool = False,
    weights: Array | None = None,
) -> tuple[Kernel, Array]:
    """Kernel ridge with a free intercept, and each row's prediction from the other rows.

    The penalty maximizes the evidence of the equivalent Gaussian process (MacKay, 1992). One
    eigendecomposition gives the evidence of every penalty with any one row left out, so a row's
    leave-one-out prediction owes nothing to its own target, not even the penalty. The cost is
    cubic in the rows up to `MAX_CENTERS`, and linear beyond.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_rows, n_features)
    targets : array of shape (n_rows, n_outputs)
    decay : float
        The kernel is ``exp(-decay)`` at the mean distance between rows.
    manhattan : bool, default=False
        Use the Laplace kernel on the Manhattan distance, in place of the Gaussian one.
    weights : array of shape (n_rows,), default=None
        Above zero. A row's noise variance is divided by its weight.

    Examples
    --------
    >>> X = np.linspace(0, 1, 30)[:, None]
    >>> kernel, left_out = fit_kernel_ridge(X, np.sin(3 * X), decay=1.0)
    >>> bool(np.abs(left_out - np.sin(3 * X)).mean() < 0.02)
    True
    """
    chosen = choose_centers(len(targets))
    to_centers = distances(X, X[chosen], manhattan)
    gamma = decay / max(to_centers[chosen].mean(), 1e-9)
    similarities = np.exp(-gamma * to_centers)

    # Rows times the roots of their weights make it a problem without weights.
    weights = np.ones(len(targets)) if weights is None else weights
    roots, shares = np.sqrt(weights)[:, None], weights / weights.sum()
    spectrum = _Spectrum.of(similarities, chosen, roots, shares)
    centered = roots * (targets - shares @ targets)
    ridge, left_out_residuals = _choose_ridge(spectrum, centered, shares)
    shrunk = (spectrum.vectors.T @ centered) / (spectrum.values + ridge)[:, None]
    dual = spectrum.to_dual @ shrunk
    intercept = shares @ (targets - similarities @ dual)

    scale = gamma if manhattan else np.sqrt(gamma)
    kernel = Kernel(None, np.array([scale]), manhattan, X[chosen] * scale, dual, intercept)
    return kernel, targets - left_out_residuals / roots


def choose_centers(n_rows: int) -> Array:
    """The positions of the rows on which a kernel is centered."""
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:MAX_CENTERS])


@dataclass(frozen=True)
class _Spectrum:
    """The centered kernel matrix as ``vectors @ diag(values) @ vectors.T``.

    ``to_dual`` turns coefficients on the vectors into weights on the centers.
    """

    values: Array
    vectors: Array
    to_dual: Array

    @classmethod
    def of(cls, similarities: Array, centers: Array, roots: Array, shares: Array) -> "_Spectrum":
        centered = roots * (similarities - shares @ similarities)
        if len(centers) == len(similarities):
            twice_centered = (centered - (centered @ shares)[:, None]) * roots.T
            values, vectors = _positive_eigenpairs(twice_centered)
            return cls(values, vectors, roots * vectors)
        center_values, center_vectors = _positive_eigenpairs(similarities[centers])
        whitening = center_vectors / np.sqrt(center_values)
        features = centered @ whitening
        values, axes = _positive_eigenpairs(features.T @ features)
        lengths = np.sqrt(values)
        return cls(values, features @ (axes / lengths), whitening @ (axes * lengths))


def _positive_eigenpairs(matrix: Array) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(matrix)
    positive = values > _RANK_TOLERANCE
    return values[positive], vectors[:, positive]


def _choose_ridge(spectrum: _Spectrum, centered: Array, shares: Array) -> tuple[float, Array]:
    """The best of `RIDGES`, and each row's leave-one-out residual under the best without it."""
    n_rows, ridges = len(centered), RIDGES[:, None]
    shrinkage = spectrum.values / (spectrum.values + ridges)  # (n_ridges, rank)
    projected = spectrum.vectors.T @ centered
    residuals = centered - spectrum.vectors @ (shrinkage[:, :, None] * projected)
    leverage = shares + shrinkage @ (spectrum.vectors**2).T  # (n_ridges, n_rows)
    freedom = np.maximum(1 - leverage, 1e-12)

    # With the scale profiled out, -2 log evidence is (n - 1) log(misfit) + log_volume.
    misfit = (residuals * centered).sum(axis=(1, 2)) / RIDGES
    log_volume = np.log1p(spectrum.values / ridges).sum(axis=1) + (n_rows - 1) * np.log(RIDGES)
    best = np.argmin((n_rows - 1) * np.log(np.maximum(misfit, _TINY)) + log_volume)

    # Leaving a row out divides the evidence by that row's predictive density.
    misfit_without = misfit[:, None] - (residuals**2).sum(axis=2) / (freedom * ridges)
    log_volume_without = log_volume[:, None] + np.log(freedom / ridges)
    loss_without = (n_rows - 2) * np.log(np.maximum(misfit_without, _TINY)) + log_volume_without
    best_without, rows = loss_without.argmin(axis=0), np.arange(n_rows)
    left_out_residuals = residuals[best_without, rows] / freedom[best_without, rows][:, None]
    return float(RIDGES[best]), left_out_residuals
