"""Calibration around any classifier, for a target with blanks."""

from copy import deepcopy
from typing import Self

import numpy as np
from sklearn import calibration
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import BaseCrossValidator
from sklearn.svm import LinearSVC
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from fewlabel.calibration.calibrators import Calibrator
from fewlabel.core import (
    Array,
    Data,
    SemiSupervisedClassifier,
    blank_aware,
    fit_weighted,
    take_rows,
)
from fewlabel.core.base import label_distributions, row_weights
from fewlabel.core.blanks import as_vector, find_blanks, read_labels_among
from fewlabel.folds import class_scores, labeled_folds, out_of_fold, teachable, tested_rows


class CalibratedClassifierCV(MetaEstimatorMixin, SemiSupervisedClassifier):  # type: ignore[misc]
    """Calibrate a supervised, semi-supervised or already fitted classifier.

    One calibrator is fitted on the pooled out-of-fold scores of the rows with real labels, never
    on guessed ones, and is applied to the classifier fitted on everything. It costs one fit for
    each fold, and one more. It cannot make a weak classifier accurate, only frank.

    Parameters
    ----------
    estimator : classifier, default=None
        It may give probabilities or decision scores. A ``FrozenEstimator`` is not fitted again,
        so pass it rows that it has not seen. None means a linear SVM.
    method : {"auto", "sigmoid", "isotonic", "temperature"}, default="auto"
        ``"auto"`` takes isotonic from 1,000 labels with 100 of each class; else sigmoid from 5 of
        each of two classes or 50 of each of more; else temperature.
    cv : int or splitter, default=5
        Wrapped in `LabeledSplit`.
    n_jobs : int, default=None
    ensemble : object
        Accepted so that code for scikit-learn runs. The folds are always pooled.
    missing_label : object, default="auto"

    Attributes
    ----------
    estimator_ : the classifier, fitted on all rows
    method_ : the method that was used

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = CalibratedClassifierCV().fit(X, np.where(np.arange(150) % 5, -1, y))
    >>> model.classes_.tolist(), model.method_
    ([0, 1, 2], 'temperature')
    """

    def __init__(
        self,
        estimator: BaseEstimator = None,
        *,
        method: str = "auto",
        cv: int | BaseCrossValidator | None = 5,
        n_jobs: int | None = None,
        ensemble: object = False,
        missing_label: object = "auto",
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.cv = cv
        self.n_jobs = n_jobs
        self.ensemble = ensemble
        self.missing_label = missing_label

    def _inner(self) -> BaseEstimator:
        return LinearSVC(dual=False, tol=1e-10) if self.estimator is None else self.estimator

    def fit(self, X: Data, y: Data, sample_weight: Data = None, *, groups: Data = None) -> Self:
        """Fit the classifier and its calibrator. ``sample_weight`` goes to both."""
        frozen = isinstance(self.estimator, FrozenEstimator)
        if frozen:
            self.classes_ = np.asarray(self.estimator.classes_)
            labels = read_labels_among(y, self.classes_, self.missing_label)
            check_consistent_length(X, labels.codes)
        else:
            labels = self._read_labels(X, y)
        weights = row_weights(sample_weight, len(labels.codes))
        if frozen:
            self.estimator_, rows = self.estimator, np.flatnonzero(labels.known)
            scores = class_scores(self.estimator_, take_rows(X, rows), self.classes_)
        else:
            y, given = labels.settled(), None if sample_weight is None else weights
            self.estimator_ = fit_weighted(blank_aware(self._inner()), X, y, given)
            folds = labeled_folds(self.cv or 5, X, y, groups)
            scores = out_of_fold(
                self._inner(),
                X,
                y,
                folds,
                classes=self.classes_,
                sample_weight=given,
                n_jobs=self.n_jobs,
            )
            useful = teachable(labels.codes, folds)
            scores, rows = scores[useful], tested_rows(folds)[useful]
        self.calibrator_ = Calibrator.fit(
            scores, labels.codes[rows], self.method if len(rows) else "temperature", weights[rows]
        )
        self.method_ = self.calibrator_.method
        self._describe_input_like(self.estimator_)
        self._set_transduction(labels, label_distributions(self, X, labels))
        return self

    def predict_proba(self, X: Data) -> Array:
        """Calibrated class probabilities, never exactly 0 or 1."""
        check_is_fitted(self)
        return self.calibrator_(class_scores(self.estimator_, X, self.classes_))

    @property
    def calibrated_classifiers_(self) -> list[Self]:
        """One, as in scikit-learn with ``ensemble=False``."""
        check_is_fitted(self)
        return [self]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = deepcopy(get_tags(self._inner()).input_tags)
        return tags


def calibration_curve(
    y_true: Data,
    y_prob: Data,
    *,
    pos_label: object = None,
    n_bins: int = 5,
    strategy: str = "uniform",
    missing_label: object = "auto",
) -> tuple[Array, Array]:
    """scikit-learn's ``calibration_curve`` on the rows that have a label.

    Returns the share of positives and the mean probability in each bin. ``strategy`` is
    ``"uniform"`` or ``"quantile"``. For several classes, intervals and scores, see `reliability`.

    >>> calibration_curve([0, 1, -1, 1], [0.1, 0.8, 0.5, 0.9], n_bins=2)
    (array([0., 1.]), array([0.1 , 0.85]))
    """
    y_true = as_vector(y_true)
    check_consistent_length(y_true, y_prob)
    known = ~find_blanks(y_true, missing_label)
    observed, predicted = calibration.calibration_curve(
        np.array(y_true[known].tolist()),
        np.asarray(y_prob)[known],
        pos_label=pos_label,
        n_bins=n_bins,
        strategy=strategy,
    )
    return observed, predicted
