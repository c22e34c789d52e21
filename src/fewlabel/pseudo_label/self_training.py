"""One learner that teaches itself."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if

from fewlabel.core import Array, Data, Seed, logistic_regression, take_rows
from fewlabel.errors import InputError, unknown
from fewlabel.messages import N_, Message
from fewlabel.pseudo_label.loop import Lesson, PseudoLabelClassifier, most_confident, quotas_for


def _scores_decide(model: "SelfTrainingClassifier") -> bool:
    return model.class_weight is None and model._learners_have("decision_function")


class SelfTrainingClassifier(PseudoLabelClassifier):
    """Refit a classifier on its own most confident predictions (Yarowsky, 1995).

    It assumes that confident predictions are right, so it repeats and hardens its early mistakes
    where they are not. A round costs one fit. ``X`` goes to the estimator as it is.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``, default=None
        None means logistic regression.
    threshold : float, default=0.75
        With ``criterion="threshold"``, a row needs a probability above this.
    criterion : {"threshold", "k_best"}, default="threshold"
    k_best : int, default=10
        With ``criterion="k_best"``, the rows that are taken in a round.
    max_iter : int or None, default=10
    balanced : bool, default=True
        Take each class in its share, so that the easiest cannot swallow the others. With a
        threshold, a round then takes at most a fifth of the blank rows. False gives
        scikit-learn's rule.
    verbose : bool
        Accepted so that code for scikit-learn runs; see ``labeled_iter_``.
    class_weight : dict or "balanced", default=None
        Multiplies the class probabilities.
    random_state : int, RandomState or None, default=0
        Seeds the estimator.
    missing_label : object, default="auto"

    Attributes
    ----------
    estimator_ : the fitted classifier
    labeled_iter_ : array of shape (n_rows,)
        The round in which each row got a label: 0 if it was given, -1 if never.
    termination_condition_ : {"all_labeled", "no_change", "max_iter"}
        ``"no_change"`` with ``n_iter_ == 1`` means that no prediction was confident enough.

    Examples
    --------
    >>> X = [[0.0], [1.0], [5.0], [9.0], [10.0]]
    >>> model = SelfTrainingClassifier().fit(X, ["a", None, None, None, "b"])
    >>> model.labeled_iter_.tolist(), model.termination_condition_
    ([0, 1, -1, 1, 0], 'no_change')
    """

    def __init__(
        self,
        estimator: BaseEstimator = None,
        threshold: float = 0.75,
        criterion: str = "threshold",
        k_best: int = 10,
        max_iter: int | None = 10,
        verbose: bool = False,
        *,
        balanced: bool = True,
        class_weight: dict[object, float] | str | None = None,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.criterion = criterion
        self.k_best = k_best
        self.max_iter = max_iter
        self.verbose = verbose
        self.balanced = balanced
        self.class_weight = class_weight
        self.random_state = random_state
        self.missing_label = missing_label

    def _learners(self) -> list[BaseEstimator]:
        return [logistic_regression() if self.estimator is None else self.estimator]

    def _start(self, X: Data) -> None:
        if self.criterion not in ("threshold", "k_best"):
            raise unknown(N_("criterion"), self.criterion, ("threshold", "k_best"))
        if not 0 <= self.threshold < 1 or self.k_best < 1:
            raise InputError(Message("bad_self_training_options"))

    def _propose(
        self, X: Data, given: Lesson, blank: Array, lessons: list[Lesson]
    ) -> dict[int, Lesson]:
        waiting = np.setdiff1d(blank, lessons[0].rows)
        if not len(waiting):
            return {}
        probabilities = self._probabilities(take_rows(X, waiting))
        by_rank = self.criterion == "k_best"
        quotas = np.full(len(self.classes_), len(waiting))
        if self.balanced:
            guessed = lessons[0].targets[len(given.rows) :]
            quotas = quotas_for(self._shares, guessed, self.k_best if by_rank else len(blank) / 5)
        chosen = most_confident(probabilities, quotas, 0.0 if by_rank else self.threshold)
        if by_rank:
            chosen = chosen[
                np.argsort(-probabilities[chosen].max(axis=1), kind="stable")[: self.k_best]
            ]
        if not len(chosen):
            return {}
        return {0: lessons[0].plus(waiting[chosen], probabilities[chosen].argmax(axis=1))}

    @property
    def estimator_(self) -> BaseEstimator:
        return self.estimators_[0]

    def _probabilities(self, X: Data) -> Array:
        """The last fit's probabilities."""
        return np.asarray(self._answers("predict_proba", X)[0])

    def predict(self, X: Data) -> Array:
        """The last fit's classes, unless there is a ``class_weight``."""
        if self.class_weight is not None:
            return super().predict(X)
        return np.asarray(self._answers("predict", X)[0])

    @available_if(_scores_decide)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Data) -> Array:
        """The last fit's decision scores."""
        return np.asarray(self._answers("decision_function", X)[0])
