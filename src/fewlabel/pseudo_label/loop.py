"""The loop that every pseudo-labeling method shares: fit, propose, accept, stop."""

from abc import ABCMeta, abstractmethod
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel.core import (
    Array,
    Data,
    Seed,
    SemiSupervisedClassifier,
    estimate_shares,
    take_rows,
)
from fewlabel.core.adapters import fit_weighted, inherit_input_tags, inner_copy, takes_weights
from fewlabel.core.base import BlankAware, class_weights, label_distributions, reweighted
from fewlabel.errors import InputError
from fewlabel.messages import Message

_MOST_REPEATS = 20  # of a row of mean weight, for a learner that takes no weights


@dataclass(frozen=True)
class Lesson:
    """The rows that one learner is fitted on, with their given or guessed targets."""

    rows: Array
    targets: Array
    weights: Array | None = None

    def plus(self, rows: Array, targets: Array) -> "Lesson":
        return Lesson(np.r_[self.rows, rows], np.r_[self.targets, targets])


class PseudoLabeler(MetaEstimatorMixin, BlankAware, metaclass=ABCMeta):  # type: ignore[misc]
    """Learners that are refitted as guesses join their lessons.

    A method supplies its learners, the view of ``X`` that each one gets, and its proposal rule.

    Attributes
    ----------
    estimators_ : list of fitted learners
    labeled_iter_ : array of shape (n_rows,)
        The round in which each row first got a label: 0 if it was given, -1 if never.
    n_iter_ : int
        The rounds that were run, counting a last one that proposed nothing.
    termination_condition_ : {"all_labeled", "no_change", "max_iter"}
    """

    max_iter: int | None
    random_state: Seed

    @abstractmethod
    def _learners(self) -> list[BaseEstimator]:
        """The estimators to copy and fit."""

    def _view(self, learner: int, X: Data) -> Data:
        """What a learner sees of ``X``."""
        return X

    def _first_lessons(self, given: Lesson, n_learners: int) -> list[Lesson]:
        return [given] * n_learners

    @abstractmethod
    def _propose(
        self, X: Data, given: Lesson, blank: Array, lessons: list[Lesson]
    ) -> dict[int, Lesson]:
        """New lessons for some of the learners, by position. None of them ends the loop."""

    def _teach(self, X: Data, targets: Array, known: Array, weights: Array) -> None:
        """A guess weighs as its row does. A learner that takes no weights gets labels repeated."""
        if self.max_iter is not None and self.max_iter < 0:
            raise InputError(Message("bad_max_iter", value=self.max_iter))
        self._rng = check_random_state(self.random_state)
        rows, blank = np.flatnonzero(known), np.flatnonzero(~known & (weights > 0))
        self._weights = None if np.ptp(weights[weights > 0]) == 0 else weights
        if self._weights is not None and not all(map(takes_weights, self._learners())):
            unit = max(weights[rows].min(), 1 / _MOST_REPEATS)
            n_copies = np.ceil(weights[rows] / unit - 0.5).astype(int)
            rows = np.repeat(rows, np.maximum(n_copies, 1))
            self._weights = None
        given = Lesson(rows, targets[rows])
        self.estimators_ = [inner_copy(learner, self._rng) for learner in self._learners()]
        lessons = self._first_lessons(given, len(self.estimators_))
        self._fit_learners(X, dict(enumerate(lessons)))
        self.labeled_iter_ = np.where(known, 0, -1)
        self.termination_condition_, self.n_iter_ = "max_iter", 0
        for self.n_iter_ in count(1) if self.max_iter is None else range(1, self.max_iter + 1):  # noqa: B020
            changed = self._propose(X, given, blank, lessons) if len(blank) else {}
            if not changed:
                self.termination_condition_ = "no_change"
                break
            self._fit_learners(X, changed)
            for learner, lesson in changed.items():
                lessons[learner] = lesson
                self.labeled_iter_[lesson.rows[self.labeled_iter_[lesson.rows] < 0]] = self.n_iter_
        if (self.labeled_iter_ >= 0).all():
            self.termination_condition_ = "all_labeled"

    def _fit_learners(self, X: Data, lessons: dict[int, Lesson]) -> None:
        for learner, lesson in lessons.items():
            view = self._view(learner, take_rows(X, lesson.rows))
            weights = lesson.weights
            if self._weights is not None:
                weights = self._weights[lesson.rows] * (1 if weights is None else weights)
            fit_weighted(self.estimators_[learner], view, self._decoded(lesson.targets), weights)

    def _decoded(self, targets: Array) -> Array:
        """The targets as the learners get them."""
        return targets

    def _answers(self, method: str, X: Data) -> Any:
        """What each learner's ``method`` gives for ``X``, stacked."""
        check_is_fitted(self, "estimators_")
        return np.array(
            [getattr(e, method)(self._view(n, X)) for n, e in enumerate(self.estimators_)]
        )

    def __sklearn_tags__(self) -> Tags:
        return inherit_input_tags(super().__sklearn_tags__(), self._learners())


class PseudoLabelClassifier(SemiSupervisedClassifier, PseudoLabeler):
    """The loop for classes. Lessons hold class codes, and learners get the classes themselves."""

    class_weight: dict[object, float] | str | None

    @abstractmethod
    def _probabilities(self, X: Data) -> Array:
        """Those of the learners together, before ``class_weight``."""

    def predict_proba(self, X: Data) -> Array:
        """The learners' probabilities, times any ``class_weight``."""
        probabilities = self._probabilities(X)
        if self._class_weights is None:
            return probabilities
        return reweighted(probabilities + 1e-12, self._class_weights)

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit on the labeled rows, then on more and more of the blank ones."""
        labels, weights = self._read_weighted_labels(X, y, sample_weight)
        self._shares = estimate_shares(weights @ labels.one_hot())
        # They scale the result alone: inside the loop they would feed on their own guesses.
        self._class_weights = None
        if self.class_weight is not None:
            self._class_weights = class_weights(self.class_weight, labels)
        self._start(X)
        self._teach(X, labels.codes, labels.known, weights)
        self._describe_input()
        self._set_transduction(labels, label_distributions(self, X, labels))
        return self

    def _start(self, X: Data) -> None:
        """Check the parameters, and note what the method needs to know of ``X``."""

    def _describe_input(self) -> None:
        self._describe_input_like(self.estimators_[0])

    def _decoded(self, targets: Array) -> Array:
        return np.asarray(self.classes_[targets])

    def _votes(self, X: Data) -> Array:
        """Each learner's class code for each row, shape (n_learners, n_rows)."""
        return np.asarray(np.searchsorted(self.classes_, self._answers("predict", X)))

    def _learners_have(self, method: str) -> bool:
        """Some gain a method only as they are fitted."""
        learners = vars(self).get("estimators_") or self._learners()
        return all(hasattr(learner, method) for learner in learners)

    def _answers(self, method: str, X: Data) -> Any:
        check_is_fitted(self, "estimators_")
        for learner in self.estimators_:
            if method == "predict_proba" and not hasattr(learner, method):
                raise InputError(Message("needs_predict_proba", estimator=type(learner).__name__))
        return super()._answers(method, X)


def most_confident(probabilities: Array, quotas: Array, threshold: float = 0.0) -> Array:
    """The positions of the surest rows of each predicted class, up to that class's quota."""
    confidence, codes = probabilities.max(axis=1), probabilities.argmax(axis=1)
    ranked = np.argsort(-confidence, kind="stable")
    ranked = ranked[confidence[ranked] > threshold]
    return np.concatenate([ranked[codes[ranked] == c][:quota] for c, quota in enumerate(quotas)])


def quotas_for(shares: Array, taken: Array, n_more: float) -> Array:
    """How many more rows of each class bring those ``taken`` so far toward their shares."""
    counts = np.bincount(taken, minlength=len(shares))
    wanted = shares * (len(taken) + n_more)
    lacking = np.ceil(wanted - counts - 1e-9)
    return np.asarray(np.maximum(lacking, 0), dtype=int)


def stratified_bootstrap(given: Lesson, rng: np.random.RandomState) -> Lesson:
    """A resample within each class, so that no learner lacks one."""
    classes = (np.flatnonzero(given.targets == code) for code in np.unique(given.targets))
    drawn = np.concatenate([rng.choice(members, len(members)) for members in classes])
    return Lesson(given.rows[drawn], given.targets[drawn])
