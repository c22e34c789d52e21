"""Maps from class scores to probabilities, fitted on rows with real labels."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from scipy.special import expit, logsumexp, softmax
from sklearn.isotonic import IsotonicRegression

from fewlabel.calibration.temperature import fit_sharpness
from fewlabel.core import Array, logistic_regression
from fewlabel.errors import unknown
from fewlabel.folds.out_of_fold import ZERO_PROBABILITY
from fewlabel.messages import N_

METHODS = ("auto", "sigmoid", "isotonic", "temperature")


class Curve(Protocol):
    def __call__(self, scores: Array) -> Array: ...


@dataclass(frozen=True)
class Sigmoid:
    """Platt (1999): a logistic curve, fitted to targets that stop short of 0 and 1."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, scores: Array, hits: Array, weights: Array) -> Self:
        positive, negative = weights @ hits, weights @ ~hits
        targets = np.where(hits, (positive + 1) / (positive + 2), 1 / (negative + 2))
        center = np.average(scores, weights=weights)
        scale = np.sqrt(np.average((scores - center) ** 2, weights=weights)) or 1.0
        # A soft target is one positive and one negative row that share its weight.
        standardized = (scores - center) / scale
        X, y = np.tile(standardized, 2)[:, None], np.repeat([1, 0], len(scores))
        shared_weights = np.r_[weights * targets, weights * (1 - targets)]
        model = logistic_regression(C=1e6, tol=1e-10, solver="newton-cholesky")
        model.fit(X, y, shared_weights)
        slope = float(model.coef_[0, 0] / scale)
        return cls(slope, float(model.intercept_[0] - slope * center))

    def __call__(self, scores: Array) -> Array:
        return np.asarray(expit(self.slope * scores + self.intercept))


@dataclass(frozen=True)
class Isotonic:
    """Zadrozny and Elkan (2002): the best rising step function, kept away from 0 and 1."""

    knots: Array
    values: Array

    @classmethod
    def fit(cls, scores: Array, hits: Array, weights: Array) -> Self:
        model = IsotonicRegression().fit(scores, hits, weights)
        # Half a row against each end step says how little an unbroken run of n rows proves.
        fitted = model.predict(scores)
        n_lowest = weights[fitted == fitted.min()].sum()
        n_highest = weights[fitted == fitted.max()].sum()
        low, high = sorted([0.5 / (n_lowest + 1), 1 - 0.5 / (n_highest + 1)])
        values = np.clip(model.y_thresholds_, low, high)
        return cls(model.X_thresholds_, values)

    def __call__(self, scores: Array) -> Array:
        return np.asarray(np.interp(scores, self.knots, self.values))


@dataclass(frozen=True)
class Calibrator:
    """One temperature, or one curve for each class against the rest.

    Attributes
    ----------
    floor : scores are raised to this, so that a claim of "never" is just the lowest score
    least : no probability is below this, which shrinks as the labels grow
    """

    method: str
    floor: float
    least: float
    sharpness: float = 1.0
    curves: tuple[Curve, ...] = ()

    @classmethod
    def fit(
        cls, scores: Array, codes: Array, method: str = "auto", weights: Array | None = None
    ) -> Self:
        """Fit to (n_rows, n_classes) log probabilities or decision scores."""
        if method not in METHODS:
            raise unknown(N_("calibration method"), method, METHODS)
        weights = np.ones(len(codes)) if weights is None else weights
        scores, codes, weights = (values[weights > 0] for values in (scores, codes, weights))
        n_classes = scores.shape[1]
        if method == "auto":
            method = _method_for(np.bincount(codes, minlength=n_classes))
        # A probability of zero counts as a little below the lowest that is not.
        is_zero = np.isclose(scores, np.log(ZERO_PROBABILITY))
        floor = float(scores[~is_zero].min(initial=0) - 1) if is_zero.any() else -np.inf
        scores = np.maximum(scores, floor)
        least = 0.01 / (n_classes * (weights.sum() + 1))
        if method == "temperature":
            sharpness = fit_sharpness(scores, codes, weights) if len(codes) else 1.0
            return cls(method, floor, least, float(sharpness))
        kind = Sigmoid if method == "sigmoid" else Isotonic
        odds = _log_odds(scores)
        wanted = [1] if n_classes == 2 else range(n_classes)
        curves = tuple(kind.fit(odds[:, code], codes == code, weights) for code in wanted)
        return cls(method, floor, least, curves=curves)

    def __call__(self, scores: Array) -> Array:
        scores = np.maximum(scores, self.floor)
        if not self.curves:
            probabilities = softmax(self.sharpness * scores, axis=1)
        elif len(self.curves) == 1:
            second = self.curves[0](_log_odds(scores)[:, 1])
            probabilities = np.column_stack([1 - second, second])
        else:
            pairs = zip(self.curves, _log_odds(scores).T, strict=True)
            probabilities = np.column_stack([curve(odds) for curve, odds in pairs])
        probabilities = np.maximum(probabilities, self.least)
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))


def _method_for(counts: Array) -> str:
    """The most flexible method that the labels can support."""
    if counts.sum() >= 1_000 and counts.min() >= 100:
        return "isotonic"
    return "sigmoid" if counts.min() >= (5 if len(counts) == 2 else 50) else "temperature"


def _log_odds(scores: Array) -> Array:
    """Each class's score against all the others together."""
    rows, best = np.arange(len(scores)), scores.argmax(axis=1)
    relative = scores - scores[rows, best, None]
    relative[rows, best] = -np.inf
    of_the_rest = logsumexp(relative, axis=1)  # apart, or the best class would round them away
    log_odds = relative - np.log1p(np.exp(of_the_rest)[:, None] - np.exp(relative))
    log_odds[rows, best] = -of_the_rest
    return np.asarray(log_odds)
