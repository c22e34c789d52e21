"""A random forest whose trees label rows for each other."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier

from fewlabel.core import Array, Data, Seed, take_rows
from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.pseudo_label.loop import Lesson, PseudoLabelClassifier, stratified_bootstrap


class CoForestClassifier(PseudoLabelClassifier):
    """Co-Forest (Li and Zhou, 2007).

    Each tree starts from a bootstrap sample. In a round, the other trees vote on a sample of the
    blank rows, and the tree is regrown with those on which they agree, weighted by their
    agreement. It takes them only while ``e · W`` falls, where ``e`` is the other trees' out-of-bag
    error and ``W`` the total weight. Shared guesses make the trees alike, so the gain is largest
    for small forests. A round costs up to one fit of a forest.

    Parameters
    ----------
    n_estimators : int, default=100
    threshold : float, default=0.75
        The share of the other trees that must agree on a row.
    criterion, max_depth, max_features, min_weight_fraction_leaf
        As for scikit-learn's ``RandomForestClassifier``.
    class_weight : dict or "balanced", default=None
        Multiplies the class probabilities, since fully grown trees all but ignore weights.
    max_iter : int or None, default=10
    random_state : int, RandomState or None, default=0
    missing_label : object, default="auto"

    Attributes
    ----------
    estimators_, labeled_iter_, termination_condition_
        As for `SelfTrainingClassifier`.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [8.0], [9.0], [10.0]]
    >>> CoForestClassifier(5).fit(X, ["a", "a", None, None, "b", "b"]).transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        threshold: float = 0.75,
        criterion: str = "gini",
        max_depth: int | None = None,
        max_features: str | int | float | None = "sqrt",
        min_weight_fraction_leaf: float = 0.0,
        class_weight: dict[object, float] | str | None = None,
        max_iter: int | None = 10,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.n_estimators = n_estimators
        self.threshold = threshold
        self.criterion = criterion
        self.max_depth = max_depth
        self.max_features = max_features
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.random_state = random_state
        self.missing_label = missing_label

    def _learners(self) -> list[BaseEstimator]:
        options = ("criterion", "max_depth", "max_features", "min_weight_fraction_leaf")
        tree = DecisionTreeClassifier(**{name: getattr(self, name) for name in options})
        return [tree] * (
            self.n_estimators if isinstance(self.n_estimators, int | np.integer) else 1
        )

    def _start(self, X: Data) -> None:
        if self.n_estimators < 2:
            raise InputError(Message("too_few_trees", value=self.n_estimators))

    def _first_lessons(self, given: Lesson, n_learners: int) -> list[Lesson]:
        self._bags = [stratified_bootstrap(given, self._rng) for _ in range(n_learners)]
        self._errors = np.full(n_learners, 0.5)
        self._totals = np.full(n_learners, len(given.rows) / 2)
        return list(self._bags)

    def _propose(
        self, X: Data, given: Lesson, blank: Array, lessons: list[Lesson]
    ) -> dict[int, Lesson]:
        pool = self._rng.permutation(blank)[: max(2_000, 10 * len(given.rows))]
        on_given, on_pool = (self._votes(take_rows(X, rows)) for rows in (given.rows, pool))
        out_of_bag = np.array([~np.isin(given.rows, bag.rows) for bag in self._bags])
        ballot = np.eye(len(self.classes_))
        given_tally = sum(
            ballot[v] * out[:, None] for v, out in zip(on_given, out_of_bag, strict=True)
        )
        pool_tally, changed = sum(ballot[votes] for votes in on_pool), {}
        for tree, bag in enumerate(self._bags):
            error = self._error(
                given_tally - ballot[on_given[tree]] * out_of_bag[tree, :, None], given.targets
            )
            if error >= self._errors[tree]:
                continue
            support = (pool_tally - ballot[on_pool[tree]]) / (len(self._bags) - 1)
            agreement = support.max(axis=1)
            drawn = self._rng.permutation(len(pool))
            drawn = drawn[
                agreement[drawn].cumsum() < self._errors[tree] * self._totals[tree] / error
            ]
            if len(chosen := drawn[agreement[drawn] > self.threshold]):
                lesson = bag.plus(pool[chosen], support[chosen].argmax(axis=1))
                weights = np.r_[np.ones(len(bag.rows)), agreement[chosen]]
                changed[tree] = Lesson(lesson.rows, lesson.targets, weights)
                self._errors[tree], self._totals[tree] = error, agreement[chosen].sum()
        return changed

    def _error(self, tally: Array, truth: Array) -> float:
        """The out-of-bag error where the voters agree. Half a miss keeps it above zero."""
        confident = tally.max(axis=1) > self.threshold * tally.sum(axis=1)
        is_miss = confident & (tally.argmax(axis=1) != truth)
        return float((is_miss.sum() + 0.5) / (confident.sum() + 1))

    def _probabilities(self, X: Data) -> Array:
        """The mean of the trees' probabilities."""
        return np.asarray(self._answers("predict_proba", X).mean(axis=0))
