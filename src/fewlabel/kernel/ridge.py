"""Kernel ridge regression that chooses its own penalty, with exact leave-one-out predictions."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fewlabel.calibration import fit_sharpness
from fewlabel.core import Array, BlankAwareClassifier, Data, Matrix
from fewlabel.graph.distances import pairwise_distances
from fewlabel.kernel.base import KernelRegressor, validate_rows
from fewlabel.kernel.expansion import KernelExpansion

RIDGES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10])
MAX_CENTERS = 1_000
"""With more labeled rows than this, a kernel is the Nyström approximation on a sample of them."""
_RANK_TOLERANCE = 1e-6
_TINY = 1e-300
_USUAL_SHARPNESS, _PRIOR_STRENGTH = 4.0, 0.05  # tuned with `fewlabel.blend.roster`


class KernelRidgeRegressor(KernelRegressor):
    """Kernel ridge regression with a free intercept, which chooses its own penalty.

    The penalty maximizes the evidence of the equivalent Gaussian process (MacKay, 1992). One
    eigendecomposition gives the evidence of every penalty with any one row left out, so a row's
    leave-one-out prediction owes nothing to its own target, not even the penalty. Every column
    counts alike, so it fails where most are noise. The cost is cubic in the labeled rows up to
    1,000, and linear beyond, by the Nyström approximation. Blank rows are ignored.

    Parameters
    ----------
    decay : float, default=1.0
        The kernel is ``exp(-decay)`` at the mean distance between rows. Near zero, the model is
        almost linear.
    manhattan : bool, default=False
        Use the Laplace kernel on the Manhattan distance, in place of the Gaussian one.
    missing_label : object, default="auto"
        The value that marks a blank, beside None and NaN.

    Attributes
    ----------
    alpha_ : float
        The penalty.
    left_out_ : array of shape (n_labeled, n_outputs)
        Each labeled row's prediction from the other rows.

    Examples
    --------
    >>> X = np.linspace(0, 1, 30)[:, None]
    >>> model = KernelRidgeRegressor().fit(X, np.sin(3 * X[:, 0]))
    >>> bool(np.abs(model.left_out_ - np.sin(3 * X)).mean() < 0.02)
    True
    """

    def __init__(
        self, decay: float = 1.0, *, manhattan: bool = False, missing_label: object = "auto"
    ) -> None:
        self.decay = decay
        self.manhattan = manhattan
        self.missing_label = missing_label

    def _fit_expansion(self, X: Matrix, targets: Array, weights: Array) -> KernelExpansion:
        chosen = choose_centers(len(targets))
        to_centers = pairwise_distances(X, X[chosen], manhattan=self.manhattan)
        gamma = self.decay / max(to_centers[chosen].mean(), 1e-9)
        similarities = np.exp(-gamma * to_centers)

        # Rows times the roots of their weights make it a problem without weights.
        roots, shares = np.sqrt(weights)[:, None], weights / weights.sum()
        spectrum = _Spectrum.of(similarities, chosen, roots, shares)
        centered = roots * (targets - shares @ targets)
        self.alpha_, left_out_residuals = _choose_ridge(spectrum, centered, shares)
        shrunk = (spectrum.vectors.T @ centered) / (spectrum.values + self.alpha_)[:, None]
        dual = spectrum.to_dual @ shrunk
        intercept = shares @ (targets - similarities @ dual)

        scale = gamma if self.manhattan else np.sqrt(gamma)
        self.left_out_ = targets - left_out_residuals / roots
        centers = X[chosen] * scale
        return KernelExpansion(None, np.array([scale]), self.manhattan, centers, dual, intercept)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self.manhattan
        return tags


class KernelRidgeClassifier(BlankAwareClassifier):
    """`KernelRidgeRegressor` on the class indicators (Rifkin, Yeo and Poggio, 2003).

    The probabilities are a softmax of its scores, at the temperature that fits the leave-one-out
    scores best. So they are calibrated without any further fit.

    Parameters
    ----------
    decay : float, default=0.7
    missing_label : object, default="auto"
        As for `KernelRidgeRegressor`.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [8], [9]], ["low", None, "low", "high", "high"]
    >>> KernelRidgeClassifier().fit(X, y).predict([[1], [7]]).tolist()
    ['low', 'high']
    """

    def __init__(self, decay: float = 0.7, *, missing_label: object = "auto") -> None:
        self.decay = decay
        self.missing_label = missing_label

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit the rows that have a label."""
        X = validate_rows(self, X, reset=True)
        labels, weights = self._read_weighted_labels(X, y, sample_weight)
        rows = labels.known
        self.expansion_ = fit_log_odds(X[rows], labels.one_hot()[rows], weights[rows], self.decay)
        return self

    def predict_proba(self, X: Data) -> Array:
        """The probability of each class, shape (n_rows, n_classes)."""
        check_is_fitted(self)
        return np.asarray(softmax(self.expansion_(validate_rows(self, X, reset=False)), axis=1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def fit_log_odds(
    X: Matrix, indicators: Array, weights: Array, decay: float, n_real: int | None = None
) -> KernelExpansion:
    """Fit kernel ridge to class indicators, and scale its scores to log odds.

    Only the first ``n_real`` rows set that scale, where the others are made-up examples.
    """
    ridge = KernelRidgeRegressor(decay).fit(X, indicators, weights)
    left_out, codes = ridge.left_out_[:n_real], indicators[:n_real].argmax(axis=1)
    sharpness = fit_sharpness(left_out, codes, prior=_USUAL_SHARPNESS, strength=_PRIOR_STRENGTH)
    scores = ridge.expansion_
    return replace(scores, dual=sharpness * scores.dual, intercept=sharpness * scores.intercept)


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
