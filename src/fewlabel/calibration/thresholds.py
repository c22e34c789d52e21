"""Moving the threshold between two classes, for a target with blanks."""

from abc import abstractmethod
from copy import deepcopy
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import check_scoring
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from fewlabel.core import (
    Array,
    Data,
    Labels,
    Seed,
    SemiSupervisedClassifier,
    blank_aware,
    fit_weighted,
    logistic_regression,
    take_rows,
)
from fewlabel.core.adapters import inner_has
from fewlabel.core.base import row_weights
from fewlabel.core.blanks import read_labels_among
from fewlabel.errors import InputError, unknown
from fewlabel.folds import class_scores, labeled_folds, out_of_fold, tested_rows
from fewlabel.messages import N_, Message


class _ThresholdClassifier(MetaEstimatorMixin, SemiSupervisedClassifier):  # type: ignore[misc]
    """Predicts the positive class where its probability, or else its score, reaches a threshold."""

    estimator: BaseEstimator

    @abstractmethod
    def _choose(self, X: Data, labels: Labels, weights: Array | None) -> tuple[int, float]:
        """The code of the positive class, and the threshold."""

    def _inner(self) -> BaseEstimator:
        return logistic_regression() if self.estimator is None else self.estimator

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit the classifier, unless it is frozen, and settle the threshold."""
        if isinstance(self.estimator, FrozenEstimator):
            self.classes_ = np.asarray(self.estimator.classes_)
            labels = read_labels_among(y, self.classes_, self.missing_label)
        else:
            labels = self._read_labels(X, y)
        if len(self.classes_) != 2:
            raise InputError(Message("only_binary", n_classes=len(self.classes_)))
        weights = None if sample_weight is None else row_weights(sample_weight, len(labels.codes))
        self.estimator_ = self.estimator
        if not isinstance(self.estimator, FrozenEstimator):
            self.estimator_ = fit_weighted(blank_aware(self._inner()), X, labels.settled(), weights)
        self._describe_input_like(self.estimator_)
        self._positive, self._threshold = self._choose(X, labels, weights)
        distributions, guesses = labels.one_hot(), self.classes_[labels.codes]
        if not labels.known.all():
            blanks = take_rows(X, ~labels.known)
            distributions[~labels.known] = self._probabilities_or_votes(blanks)
            guesses[~labels.known] = self.predict(blanks)
        self.label_distributions_, self.transduction_ = distributions, guesses
        return self

    def predict(self, X: Data) -> Array:
        """The positive class at or above the threshold, and else the other."""
        check_is_fitted(self, "estimator_")
        response = self._response(class_scores(self.estimator_, X, self.classes_), self._positive)
        codes = np.where(response >= self._threshold, self._positive, 1 - self._positive)
        return np.asarray(self.classes_[codes])

    @available_if(inner_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data) -> Array:
        """The classifier's probabilities, which the threshold does not change."""
        check_is_fitted(self, "estimator_")
        return np.asarray(self.estimator_.predict_proba(X))

    def _probabilities_or_votes(self, X: Data) -> Array:
        if hasattr(self, "predict_proba"):
            return np.asarray(self.predict_proba(X))
        return np.equal.outer(self.predict(X), self.classes_).astype(float)

    def _response(self, scores: Array, positive: int) -> Array:
        """From `class_scores`: the positive class's probability, or its decision score."""
        if hasattr(self, "predict_proba"):
            return np.asarray(np.exp(scores[:, positive]).round(12))
        return np.asarray(scores[:, positive] - scores[:, 1 - positive])

    def _code_of(self, pos_label: object) -> int:
        names = self.classes_.tolist()
        if pos_label is not None and pos_label not in names:
            raise unknown(N_("class"), str(pos_label), map(str, names))
        return 1 if pos_label is None else int(names.index(pos_label))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = deepcopy(get_tags(self._inner()).input_tags)
        tags.classifier_tags.multi_class = False
        return tags


class FixedThresholdClassifier(_ThresholdClassifier):
    """A classifier of two classes, with a threshold of your choice.

    If missing a positive costs ``c`` false alarms, the best threshold on calibrated probabilities
    is ``1 / (1 + c)`` (Elkan, 2001). For more classes, see `AutoClassifier`'s ``class_weight``.

    Parameters
    ----------
    estimator : classifier, default=None
        Supervised, semi-supervised, or a ``FrozenEstimator``. None means logistic regression.
    threshold : float or "auto", default="auto"
        On the probability, or on the decision score where there is none. ``"auto"`` is 0.5, or 0.
    pos_label : object, default=None
        None means the later of the sorted classes.
    missing_label : object, default="auto"

    Examples
    --------
    >>> X, y = [[0.0], [4.0], [5.0], [10.0]], ["stays", None, None, "leaves"]
    >>> FixedThresholdClassifier(threshold=0.1, pos_label="leaves").fit(X, y).transduction_.tolist()
    ['stays', 'leaves', 'leaves', 'leaves']
    """

    def __init__(
        self,
        estimator: BaseEstimator = None,
        *,
        threshold: float | str = "auto",
        pos_label: object = None,
        missing_label: object = "auto",
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.pos_label = pos_label
        self.missing_label = missing_label

    def _choose(self, X: Data, labels: Labels, weights: Array | None) -> tuple[int, float]:
        usual = 0.5 if hasattr(self, "predict_proba") else 0.0
        threshold = usual if self.threshold == "auto" else float(self.threshold)
        return self._code_of(self.pos_label), threshold


class TunedThresholdClassifierCV(_ThresholdClassifier):
    """A classifier of two classes, whose threshold scores best on the labels out of fold.

    The folds are pooled, since with few labels a fold may lack a class. It costs one fit for each
    fold, and one more. With under about 20 labels of a class, the threshold is mostly noise.

    Parameters
    ----------
    estimator : classifier, default=None
        Supervised or semi-supervised. A ``FrozenEstimator`` is tuned on the rows as they are, so
        pass rows that it has not seen. None means logistic regression.
    scoring : str or callable, default="balanced_accuracy"
        A scorer of predicted classes, as in scikit-learn.
    thresholds : int or array, default=100
        Those to try, or how many to spread over the range of the scores.
    cv : int or splitter, default=None
        Wrapped in `LabeledSplit`. None makes 5 folds.
    n_jobs : int, default=None
    random_state : int, RandomState or None, default=0
    missing_label : object, default="auto"

    Attributes
    ----------
    best_threshold_, best_score_ : float
        The threshold is on the later of the sorted classes. Its score is a little too hopeful.
    cv_results_ : dict
        The ``thresholds`` and their ``scores``.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=400)
    >>> y = np.where(np.arange(400) < 200, x + np.sin(9e3 * x) > 1.5, -1)
    >>> bool(TunedThresholdClassifierCV().fit(x[:, None], y).best_threshold_ < 0.3)
    True
    """

    def __init__(
        self,
        estimator: BaseEstimator = None,
        *,
        scoring: Any = "balanced_accuracy",
        thresholds: int | Data = 100,
        cv: int | BaseCrossValidator | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.thresholds = thresholds
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.missing_label = missing_label

    def _choose(self, X: Data, labels: Labels, weights: Array | None) -> tuple[int, float]:
        rows, scores = self._held_out(X, labels, weights)
        response, truth = self._response(scores, positive=1), self.classes_[labels.codes[rows]]
        thresholds = np.asarray(self.thresholds, dtype=float)
        if isinstance(self.thresholds, Integral):
            thresholds = np.linspace(response.min(), response.max(), int(self.thresholds))
        scorer = check_scoring(self._inner(), self.scoring)
        options = {} if weights is None else {"sample_weight": weights[rows]}
        found = np.array(
            [scorer(_Cut(self.classes_, cut), response, truth, **options) for cut in thresholds]
        )
        tied = np.flatnonzero(found == found.max())
        best = tied[len(tied) // 2]
        self.best_threshold_, self.best_score_ = float(thresholds[best]), float(found[best])
        self.cv_results_ = {"thresholds": thresholds, "scores": found}
        return 1, self.best_threshold_

    def _held_out(self, X: Data, labels: Labels, weights: Array | None) -> tuple[Array, Array]:
        if isinstance(self.estimator, FrozenEstimator):
            rows = np.flatnonzero(labels.known)
            return rows, class_scores(self.estimator, take_rows(X, rows), self.classes_)
        y = labels.settled()
        folds = labeled_folds(self.cv or 5, X, y, seed=self.random_state)
        scores = out_of_fold(
            self._inner(),
            X,
            y,
            folds,
            classes=self.classes_,
            sample_weight=weights,
            n_jobs=self.n_jobs,
        )
        return tested_rows(folds), scores


class _Cut(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What a scorer takes for a classifier: it predicts from the responses themselves."""

    def __init__(self, classes: Array, threshold: float) -> None:
        self.classes = self.classes_ = classes
        self.threshold = threshold

    def predict(self, response: Array) -> Array:
        return np.asarray(self.classes[(response >= self.threshold).astype(int)])
