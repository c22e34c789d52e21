"""Three learners, of which any two teach the third."""

from math import ceil, floor

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier

from fewlabel.core import Array, Data, Seed, take_rows
from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.pseudo_label.loop import Lesson, PseudoLabelClassifier, stratified_bootstrap


def acceptable_count(error: float, offered: int, last_error: float, last_count: int) -> int:
    """How many of the ``offered`` guesses may be taken: ``error · count`` has to fall.

    >>> acceptable_count(0.1, 500, last_error=0.2, last_count=100)
    199
    """
    if error >= last_error:
        return 0
    last_count = last_count or floor(error / (last_error - error) + 1)
    most = ceil(last_error * last_count / error - 1 - 1e-9) if error else offered
    return min(offered, most) if min(offered, most) > last_count else 0


class TriTrainingClassifier(PseudoLabelClassifier):
    """Where two learners agree on a blank row, they label it for the third (Zhou and Li, 2005).

    The three start from bootstrap samples. A learner takes new guesses only if their expected
    number of errors, ``e · count``, is below that of its last lesson, where ``e`` is the pair's
    joint error on the labeled rows. It needs neither views nor probabilities. It fails where the
    three err alike, and ``e`` is too hopeful for learners that fit their rows perfectly. A round
    costs up to three fits.

    Parameters
    ----------
    estimator : classifier, or a list of three, default=None
        None means a decision tree.
    max_iter : int or None, default=20
    class_weight : dict or "balanced", default=None
        Multiplies the class probabilities, so with plain trees it only settles their disputes.
    random_state : int, RandomState or None, default=0
    missing_label : object, default="auto"

    Attributes
    ----------
    errors_ : array of shape (3,)
        The joint error of the teachers of each learner's last lesson; 0.5 if it took none.
    estimators_, labeled_iter_, termination_condition_
        As for `SelfTrainingClassifier`.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [8.0], [9.0], [10.0]]
    >>> TriTrainingClassifier().fit(X, ["a", None, None, None, None, "b"]).labeled_iter_.tolist()
    [0, 1, 1, 1, 1, 0]
    """

    def __init__(
        self,
        estimator: BaseEstimator = None,
        *,
        max_iter: int | None = 20,
        class_weight: dict[object, float] | str | None = None,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.estimator = estimator
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.random_state = random_state
        self.missing_label = missing_label

    def _learners(self) -> list[BaseEstimator]:
        if isinstance(self.estimator, list | tuple):
            return list(self.estimator)
        return [DecisionTreeClassifier() if self.estimator is None else self.estimator] * 3

    def _start(self, X: Data) -> None:
        if len(self._learners()) != 3:
            raise InputError(Message("bad_tri_training_estimators"))
        self.errors_, self._counts = np.full(3, 0.5), [0, 0, 0]

    def _first_lessons(self, given: Lesson, n_learners: int) -> list[Lesson]:
        return [stratified_bootstrap(given, self._rng) for _ in range(n_learners)]

    def _propose(
        self, X: Data, given: Lesson, blank: Array, lessons: list[Lesson]
    ) -> dict[int, Lesson]:
        on_given, on_blank = (self._votes(take_rows(X, rows)) for rows in (given.rows, blank))
        changed = {}
        for pupil, (one, other) in enumerate([(1, 2), (0, 2), (0, 1)]):
            agree = on_given[one] == on_given[other]
            error = (on_given[one] != given.targets)[agree].mean() if agree.any() else 1.0
            offered = np.flatnonzero(on_blank[one] == on_blank[other])
            if count := acceptable_count(
                error, len(offered), self.errors_[pupil], self._counts[pupil]
            ):
                chosen = np.sort(self._rng.choice(offered, count, replace=False))
                self.errors_[pupil], self._counts[pupil] = error, count
                changed[pupil] = given.plus(blank[chosen], on_blank[one, chosen])
        return changed

    def _probabilities(self, X: Data) -> Array:
        """The mean of the learners' probabilities, or the share of their votes."""
        if self._learners_have("predict_proba"):
            return np.asarray(self._answers("predict_proba", X).mean(axis=0))
        votes = self._votes(X)
        return np.asarray(np.eye(len(self.classes_))[votes].mean(axis=0))
