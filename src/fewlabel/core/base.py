"""Base classes for estimators whose target has blanks."""

from abc import ABCMeta, abstractmethod
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from fewlabel.core.blanks import (
    Labels,
    as_vector,
    find_blanks,
    is_auto,
    read_labels,
    read_targets,
    require_two_classes,
)
from fewlabel.core.rows import Array, Data, take_rows
from fewlabel.errors import InputError
from fewlabel.messages import Message


class BlankAware(BaseEstimator):  # type: ignore[misc]
    """An estimator that may be fitted on a target with blanks."""

    missing_label: object

    def _describe_input_like(self, fitted: BaseEstimator) -> None:
        """For wrappers, which leave the checking of ``X`` to the estimator inside."""
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(fitted, name):
                setattr(self, name, getattr(fitted, name))


def nested_params(estimator: BaseEstimator, name: str) -> dict[str, Any]:
    """Every parameter called ``name``, of the estimator or of any inside it, by its full key."""
    return {k: v for k, v in estimator.get_params().items() if k.rpartition("__")[2] == name}


def blank_marker(estimator: BaseEstimator) -> object:
    """The estimator's ``missing_label`` or, if that is "auto", one that is set further inside."""
    params = nested_params(estimator, "missing_label")
    markers = (params[key] for key in sorted(params, key=len))
    return next((m for m in markers if not is_auto(m)), "auto")


def row_weights(sample_weight: Data, n: int) -> Array:
    """``sample_weight`` as a checked vector of length ``n``; ones if it is None."""
    if sample_weight is None:
        return np.ones(n)
    weights = np.array(sample_weight, dtype=float)
    if weights.shape != (n,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(Message("bad_sample_weight", n_rows=n))
    if not weights.any():
        raise InputError(Message("zero_weights"))
    return weights


def relative_weights(sample_weight: Data, known: Array) -> Array:
    """``sample_weight`` with a mean of one over the labels that have any weight."""
    weights = row_weights(sample_weight, len(known))
    counted = weights[known & (weights > 0)]
    if known.any() and not counted.size:
        raise InputError(Message("labels_weigh_nothing"))
    return weights / counted.mean() if counted.size else weights


def class_weights(class_weight: object, labels: Labels) -> Array:
    """One factor for each class, from None, "balanced" or a dict, as in scikit-learn."""
    given = labels.classes[labels.codes[labels.known]]
    return np.asarray(compute_class_weight(class_weight, classes=labels.classes, y=given))


def reweighted(probabilities: Array, factors: Array) -> Array:
    """Class probabilities as they would be if each class were so many times as common."""
    weighted = probabilities * factors
    return np.asarray(weighted / weighted.sum(axis=1, keepdims=True))


def label_distributions(fitted: BaseEstimator, X: Data, labels: Labels) -> Array:
    """Each given label with probability one, and the classifier's probabilities elsewhere."""
    distributions = labels.one_hot()
    if not labels.known.all():
        distributions[~labels.known] = fitted.predict_proba(take_rows(X, ~labels.known))
    return distributions


def score_classes(
    estimator: BaseEstimator, X: Data, y: Data, sample_weight: Data, predicted: Array | None = None
) -> float:
    """The accuracy of a fitted classifier, or of its ``predicted`` classes, where ``y`` has one."""
    check_is_fitted(estimator)
    y = as_vector(y)
    known = ~find_blanks(y, blank_marker(estimator), estimator.classes_)
    if not known.any():
        raise InputError(Message("nothing_to_score"))
    guesses = estimator.predict(take_rows(X, known)) if predicted is None else predicted[known]
    right = guesses.astype(object) == y[known].astype(object)
    return float(np.average(right, weights=row_weights(sample_weight, len(y))[known]))


def score_numbers(estimator: BaseEstimator, X: Data, y: Data, sample_weight: Data) -> float:
    """The R² of a fitted regressor on the rows of ``y`` that are not blank."""
    targets = read_targets(y, blank_marker(estimator))
    known = ~np.isnan(targets)
    weights = row_weights(sample_weight, len(targets))[known]
    predicted = estimator.predict(take_rows(X, known))
    return float(r2_score(targets[known], predicted, sample_weight=weights))


class BlankAwareClassifier(ClassifierMixin, BlankAware, metaclass=ABCMeta):  # type: ignore[misc]
    """A classifier that never takes a blank for a class."""

    def _read_labels(self, X: Data, y: Data) -> Labels:
        labels = read_labels(y, blank_marker(self))
        check_consistent_length(X, labels.codes)
        require_two_classes(labels)
        self.classes_ = labels.classes
        return labels

    def _read_weighted_labels(self, X: Data, y: Data, sample_weight: Data) -> tuple[Labels, Array]:
        """The labels, of which one without weight is a blank, and their `relative_weights`."""
        labels = self._read_labels(X, y)
        weights = relative_weights(sample_weight, labels.known)
        if not weights[labels.known].all():
            labels = read_labels(np.where(weights > 0, labels.settled(), np.nan), None)
            require_two_classes(labels)
            self.classes_ = labels.classes
        return labels, weights

    @abstractmethod
    def predict_proba(self, X: Data) -> Array:
        """The probability of each class, shape (n_rows, n_classes)."""

    def predict_log_proba(self, X: Data) -> Array:
        """The log of each class's probability."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Data) -> Array:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The accuracy on the rows that have a label."""
        return score_classes(self, X, y, sample_weight)


class SemiSupervisedClassifier(BlankAwareClassifier):
    """A classifier that learns from blank rows too, and labels them as it fits.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    label_distributions_ : array of shape (n_rows, n_classes)
        The class probabilities of the training rows. A given label has probability one.
    transduction_ : array of shape (n_rows,)
        The given label of each training row, else its most probable class.
    """

    def _set_transduction(self, labels: Labels, probabilities: Array) -> None:
        """``probabilities`` are those of all rows, and may be changed."""
        distributions, codes = np.asarray(probabilities, dtype=float), labels.codes.copy()
        if not labels.known.all():
            codes[~labels.known] = distributions.argmax(axis=1)[~labels.known]
        given = np.flatnonzero(labels.known)
        distributions[given] = 0
        distributions[given, codes[given]] = 1
        self.label_distributions_ = distributions
        self.transduction_ = self.classes_[codes]


class BlankAwareRegressor(RegressorMixin, BlankAware):  # type: ignore[misc]
    """A regressor whose target may have blanks."""

    def _read_targets(self, X: Data, y: Data) -> Array:
        targets = read_targets(y, blank_marker(self))
        check_consistent_length(X, targets)
        return targets

    def _read_weighted_targets(self, X: Data, y: Data, sample_weight: Data) -> tuple[Array, Array]:
        """The targets, of which one without weight is a blank, and their `relative_weights`."""
        targets = self._read_targets(X, y)
        weights = relative_weights(sample_weight, ~np.isnan(targets))
        return np.where(weights > 0, targets, np.nan), weights

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The R² on the rows that have a value."""
        return score_numbers(self, X, y, sample_weight)
