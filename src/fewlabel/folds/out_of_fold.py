"""Predictions for labeled rows from models that never saw their labels."""

from collections.abc import Sequence

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.utils import get_tags

from fewlabel.core import Array, Data, blank_aware, fit_weighted, is_missing, take_rows
from fewlabel.core.base import nested_params
from fewlabel.folds.split import Fold

ZERO_PROBABILITY = 1e-12  # stands for zero in a logarithm, as for a class that a fold never saw
_PRIOR_PARAMETERS = ("priors", "class_prior")


def class_scores(fitted: BaseEstimator, X: Data, classes: Array) -> Array:
    """Log probabilities, or else decision scores, with one column for each of ``classes``."""
    if hasattr(fitted, "predict_proba"):
        scores = np.log(np.maximum(fitted.predict_proba(X), ZERO_PROBABILITY))
    elif hasattr(fitted, "decision_function"):
        scores = fitted.decision_function(X)
        scores = np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores
    else:
        scores = np.equal.outer(fitted.predict(X), fitted.classes_).astype(float)
    if len(fitted.classes_) == len(classes):
        return np.asarray(scores)
    lowest = np.log(ZERO_PROBABILITY) if hasattr(fitted, "predict_proba") else scores.min() - 1
    aligned = np.full((len(scores), len(classes)), lowest)
    aligned[:, np.searchsorted(classes, fitted.classes_)] = scores
    return aligned


def fit_fold(
    estimator: BaseEstimator,
    X: Data,
    y: Array,
    fold: Fold,
    *,
    transductive: bool = False,
    sample_weight: Array | None = None,
) -> tuple[BaseEstimator, Data]:
    """A copy of the estimator fitted on one fold's labels, and the test rows' input for it."""
    train, test = fold
    all_labels = y
    if transductive:
        rows = np.arange(len(y))
        y = np.where(np.isin(rows, train), y, np.nan)
    else:
        rows, y = train, y[train]
    X_train, X_test = X if transductive else take_rows(X, rows), take_rows(X, test)
    tags = get_tags(estimator)
    if tags.input_tags.pairwise and transductive:  # a row of the graph is simply itself
        X_test = sparse.eye_array(len(y), format="csr")[test]
    elif tags.input_tags.pairwise:
        X_train, X_test = X_train[:, rows], X_test[:, rows]
    present = _distinct_labels(y)
    if tags.estimator_type == "classifier" and len(present) == 1:
        return DummyClassifier().fit(present, present), test  # nothing to choose between
    weights = None if sample_weight is None else sample_weight[rows]
    copy = blank_aware(estimator)
    if tags.estimator_type == "classifier":
        _narrow_priors(copy, np.isin(_distinct_labels(all_labels), present))
    return fit_weighted(copy, X_train, y, weights), X_test


def _distinct_labels(y: Array) -> Array:
    return np.unique(np.array(y[~is_missing(y)].tolist()))


def _narrow_priors(estimator: BaseEstimator, is_present: Array) -> None:
    """Where a fold lacks some classes, leave the estimator only the priors of the others."""
    if is_present.all():
        return
    for name in _PRIOR_PARAMETERS:
        for key, priors in nested_params(estimator, name).items():
            if np.shape(priors) == is_present.shape:
                kept = np.asarray(priors, dtype=float)[is_present]
                estimator.set_params(**{key: kept / kept.sum()})


def out_of_fold(
    estimator: BaseEstimator,
    X: Data,
    y: Array,
    folds: Sequence[Fold],
    *,
    classes: Array | None = None,
    transductive: bool = False,
    sample_weight: Array | None = None,
    n_jobs: int | None = None,
) -> Array:
    """Predict each fold's test rows with a copy of the estimator fitted without their labels.

    Parameters
    ----------
    estimator : estimator
        Supervised or semi-supervised. A supervised one sees only labeled rows.
    X : any input that the estimator takes
    y : array of shape (n_rows,)
        The target, with NaN for its blanks.
    folds : sequence of (train, test) positions
    classes : array, default=None
        For a classifier, the classes to give `class_scores` for. None calls ``predict``.
    transductive : bool, default=False
        True hides the held-out labels but keeps those rows' features, which estimates how well
        the blanks of this table are filled. False holds them out whole, as if they were new.

    Returns
    -------
    predictions : array
        One row for each test row, fold after fold.
    """

    def predict(fold: Fold) -> Array:
        fitted, X_test = fit_fold(
            estimator, X, y, fold, transductive=transductive, sample_weight=sample_weight
        )
        if classes is None:
            return np.asarray(fitted.predict(X_test))
        return class_scores(fitted, X_test, classes)

    return np.concatenate(Parallel(n_jobs)(delayed(predict)(fold) for fold in folds))
