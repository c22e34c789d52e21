"""From fitted estimators to `fewlabel.model.operations`."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, RidgeCV

from fewlabel.core import Array, LabeledOnly, Matrix
from fewlabel.folds import class_scores
from fewlabel.generative import (
    GaussianNB,
    LinearDiscriminantAnalysis,
    MultinomialNB,
    QuadraticDiscriminantAnalysis,
)
from fewlabel.model.operations import Forest, Linear, LogProbability, Operation, Quadratic

_FORESTS = (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
_GENERATIVE = (GaussianNB, LinearDiscriminantAnalysis, MultinomialNB, QuadraticDiscriminantAnalysis)


@dataclass(frozen=True)
class Opaque:
    """An estimator with no plain form. It predicts, but a model file cannot hold it."""

    estimator: BaseEstimator
    floor: float

    def __call__(self, X: Matrix) -> Array:
        if not is_classifier(self.estimator):
            return np.asarray(self.estimator.predict(X))[:, None]
        scores = class_scores(self.estimator, X, self.estimator.classes_)
        return floored(self.estimator, scores, self.floor)


def floored(estimator: BaseEstimator, scores: Array, floor: float) -> Array:
    """`class_scores` with probabilities raised by ``floor``, as `LogProbability` does."""
    return np.logaddexp(scores, np.log(floor)) if hasattr(estimator, "predict_proba") else scores


def has_plain_form(estimator: BaseEstimator) -> bool:
    """Whether `freeze` will turn this estimator into arrays."""
    if isinstance(estimator, _GENERATIVE):
        return estimator.components_per_class == 1
    return isinstance(estimator, (LogisticRegression, RidgeCV, *_FORESTS))


def freeze(fitted: BaseEstimator, floor: float) -> list[Operation]:
    """The steps that give a member's scores: one column a class, or one for a number."""
    inner = fitted.estimator_ if type(fitted) is LabeledOnly else fitted
    if not has_plain_form(inner):
        return [Opaque(fitted, floor)]
    if isinstance(inner, RidgeCV):
        return [Linear(inner.coef_[:, None], np.atleast_1d(inner.intercept_))]
    if isinstance(inner, _FORESTS):
        forest = Forest.of([tree.tree_ for tree in inner.estimators_])
        return [forest, LogProbability(floor, logits=False)] if is_classifier(inner) else [forest]
    return [_logits(inner), LogProbability(floor, logits=True)]


def _logits(fitted: BaseEstimator) -> Linear | Quadratic:
    if isinstance(fitted, GaussianNB | QuadraticDiscriminantAnalysis):
        if isinstance(fitted, GaussianNB):
            whitenings = np.array([np.diag(variances**-0.5) for variances in fitted.var_])
        else:
            whitenings = fitted.whitening_
        offsets = fitted.component_offsets_ + np.linalg.slogdet(whitenings)[1]
        return Quadratic(fitted.means_, whitenings, offsets)
    return linear_scores(fitted)


def linear_scores(fitted: BaseEstimator) -> Linear:
    """The logits of a classifier in which they are linear."""
    if isinstance(fitted, MultinomialNB):
        return Linear(np.ascontiguousarray(fitted.feature_log_prob_.T), fitted.component_offsets_)
    coef, intercept = fitted.coef_, np.broadcast_to(fitted.intercept_, len(fitted.coef_))
    if len(coef) == 1:  # the log odds of the second class
        coef, intercept = np.vstack([0 * coef, coef]), np.r_[0, intercept]
    return Linear(np.ascontiguousarray(coef.T), np.array(intercept))
