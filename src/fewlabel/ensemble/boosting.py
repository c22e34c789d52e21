"""AdaBoost, with and without blank rows."""

from collections import deque
from collections.abc import Iterator
from itertools import starmap
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.metrics import pairwise_distances_argmin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel.core import Array, Data, Labels, Seed, SemiSupervisedClassifier, n_rows, take_rows
from fewlabel.core.adapters import fit_weighted, inherit_input_tags, inner_copy, takes_weights
from fewlabel.core.base import label_distributions, row_weights
from fewlabel.core.blanks import read_labels_among
from fewlabel.errors import InputError
from fewlabel.messages import Message

_GRID = 2.0**44


def _boosted_weights(start: Array, margins: Array) -> Array:
    """``start · exp(-margins)``, with a sum of one."""
    exponents = np.where(start > 0, -margins, -np.inf)
    emphasis = np.exp(exponents - exponents.max())
    emphasis /= start @ emphasis
    # On this grid sums are exact, so rounding noise never settles a tie between splits.
    return np.asarray(start * np.round(emphasis * _GRID) / _GRID)


class AdaBoostClassifier(MetaEstimatorMixin, SemiSupervisedClassifier):  # type: ignore[misc]
    """SAMME (Zhu, Zou, Rosset and Hastie, 2009), and with blanks ASSEMBLE (Bennett et al., 2002).

    Learner ``t`` is fitted with row weights ``exp(Σ_s<t α_s [h_s(x) ≠ y])``, and votes with
    ``α_t = log((1 - ε_t) / ε_t) + log(n_classes - 1)``. A blank row's ``y`` is at first the label
    of its nearest labeled row, and then the ensemble's own prediction, so boosting widens its
    margin too. It chases wrong labels as hard as difficult ones. A round costs one fit on all rows.

    Parameters
    ----------
    estimator : classifier, default=None
        The weak learner; None means a decision stump. One that takes no weights gets a resample.
    n_estimators : int, default=50
    learning_rate : float, default=1.0
    unlabeled_weight : float, default=0.3
        The weight of all blank rows together, against all labeled rows together.
    random_state : int, RandomState or None, default=0
    missing_label : object, default="auto"

    Attributes
    ----------
    estimators_ : list of fitted learners
    estimator_weights_, estimator_errors_ : arrays of shape (len(estimators_),)

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [8.0], [9.0], [10.0]]
    >>> AdaBoostClassifier().fit(X, [3, -1, -1, -1, -1, 5]).transduction_.tolist()
    [3, 3, 3, 5, 5, 5]
    """

    def __init__(
        self,
        estimator: BaseEstimator = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        unlabeled_weight: float = 0.3,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.unlabeled_weight = unlabeled_weight
        self.random_state = random_state
        self.missing_label = missing_label

    def _weak_learner(self) -> BaseEstimator:
        return DecisionTreeClassifier(max_depth=1) if self.estimator is None else self.estimator

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Add learners up to ``n_estimators``, or until one is perfect or only guesses."""
        if self.n_estimators < 1 or self.learning_rate <= 0 or self.unlabeled_weight < 0:
            raise InputError(Message("bad_boosting_options"))
        labels, rng = self._read_labels(X, y), check_random_state(self.random_state)
        known = labels.known
        self.n_classes_ = n_classes = len(self.classes_)
        start = self._initial_weights(sample_weight, known)
        codes, votes = self._first_guesses(X, labels, rng), np.zeros((len(known), n_classes))
        self.estimators_: list[BaseEstimator] = []
        alphas: list[float] = []
        errors = []
        for _ in range(self.n_estimators):
            weights = _boosted_weights(start, margins=votes[np.arange(len(codes)), codes])
            learner = self._fit_learner(X, codes, weights, rng)
            predicted = np.searchsorted(self.classes_, learner.predict(X))
            error = np.average(predicted != codes, weights=weights)
            useless = error >= 1 - 1 / n_classes
            if useless and self.estimators_:
                break
            if useless or error == 0:
                alphas.append(max([1.0, *alphas]))
            else:
                alphas.append(self.learning_rate * np.log((1 - error) / error * (n_classes - 1)))
            self.estimators_.append(learner)
            errors.append(error)
            if useless or error == 0:
                break
            votes[np.arange(len(codes)), predicted] += alphas[-1]
            # Fewer learners than classes cannot name them all, and would erase some guesses.
            if len(alphas) >= 2 * n_classes:
                codes = np.where(known, codes, votes.argmax(axis=1))
        self.estimator_weights_, self.estimator_errors_ = np.array(alphas), np.array(errors)
        self._describe_input_like(self.estimators_[0])
        self._set_transduction(labels, label_distributions(self, X, labels))
        return self

    def _initial_weights(self, sample_weight: Data, known: Array) -> Array:
        """The blank rows together weigh ``unlabeled_weight`` times the labeled ones."""
        weights = row_weights(sample_weight, len(known))
        labeled_total, blank_total = weights[known].sum(), weights[~known].sum()
        weights[~known] *= self.unlabeled_weight * labeled_total / (blank_total or 1)
        return weights

    def _first_guesses(self, X: Data, labels: Labels, rng: np.random.RandomState) -> Array:
        codes, known = labels.codes.copy(), labels.known
        if known.all():
            return codes
        try:
            points = check_array(X, accept_sparse="csr")
        except (ValueError, TypeError):  # text or categories: only the learner can read them
            learner = inner_copy(self._weak_learner(), rng).fit(take_rows(X, known), codes[known])
            codes[~known] = learner.predict(take_rows(X, ~known))
        else:
            codes[~known] = codes[known][pairwise_distances_argmin(points[~known], points[known])]
        return codes

    def _fit_learner(
        self, X: Data, codes: Array, weights: Array, rng: np.random.RandomState
    ) -> BaseEstimator:
        learner, y = inner_copy(self._weak_learner(), rng), self.classes_[codes]
        if takes_weights(learner):
            return fit_weighted(learner, X, y, weights)
        each_class = np.unique(codes, return_index=True)[1]
        rows = np.r_[each_class, rng.choice(len(codes), len(codes), p=weights / weights.sum())]
        return learner.fit(take_rows(X, rows), y[rows])

    def _staged_votes(self, X: Data) -> Iterator[tuple[Array, float]]:
        """The weighted votes so far, which the next stage changes, and their total weight."""
        check_is_fitted(self)
        votes, rows = np.zeros((n_rows(X), len(self.classes_))), np.arange(n_rows(X))
        alphas = self.estimator_weights_
        for learner, alpha, total in zip(self.estimators_, alphas, alphas.cumsum(), strict=True):
            votes[rows, np.searchsorted(self.classes_, learner.predict(X))] += alpha
            yield votes, total

    def _votes(self, X: Data) -> tuple[Array, float]:
        return deque(self._staged_votes(X), maxlen=1)[0]

    def staged_decision_function(self, X: Data) -> Iterator[Array]:
        """`decision_function` after each learner."""
        return starmap(_decision_scores, self._staged_votes(X))

    def staged_predict_proba(self, X: Data) -> Iterator[Array]:
        """`predict_proba` after each learner."""
        return starmap(_probabilities, self._staged_votes(X))

    def staged_predict(self, X: Data) -> Iterator[Array]:
        """`predict` after each learner."""
        return (self.classes_[p.argmax(axis=1)] for p in self.staged_predict_proba(X))

    def staged_score(self, X: Data, y: Data) -> Iterator[float]:
        """`score` after each learner."""
        labels = read_labels_among(y, self.classes_, self.missing_label)
        truth = self.classes_[labels.codes[labels.known]]
        return (float(np.mean(p == truth)) for p in self.staged_predict(take_rows(X, labels.known)))

    def decision_function(self, X: Data) -> Array:
        """Each class's share of the vote, centered; for two classes, the second's lead."""
        return _decision_scores(*self._votes(X))

    def predict_proba(self, X: Data) -> Array:
        """A softmax of the votes. It is timid; `CalibratedClassifierCV` corrects that."""
        return _probabilities(*self._votes(X))

    @property
    def feature_importances_(self) -> Array:
        importances = [learner.feature_importances_ for learner in self.estimators_]
        return np.asarray(np.average(importances, axis=0, weights=self.estimator_weights_))

    def __sklearn_tags__(self) -> Tags:
        return inherit_input_tags(super().__sklearn_tags__(), [self._weak_learner()])


def _mean_votes(votes: Array, total: float) -> Array:
    """The weighted mean vote, where a vote is 1 for a class and sums to zero."""
    n_classes = votes.shape[1]
    return np.asarray((n_classes * votes / total - 1) / (n_classes - 1))


def _decision_scores(votes: Array, total: float) -> Array:
    scores = _mean_votes(votes, total)
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def _probabilities(votes: Array, total: float) -> Array:
    return np.asarray(softmax(_mean_votes(votes, total) / (votes.shape[1] - 1), axis=1))
