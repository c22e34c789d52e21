"""Learners on different columns that teach each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.core import Array, Data, Seed, logistic_regression, take_columns, take_rows
from fewlabel.errors import InputError, unknown
from fewlabel.features.frame import has_names
from fewlabel.messages import N_, Message
from fewlabel.pseudo_label.loop import Lesson, PseudoLabelClassifier, most_confident, quotas_for


class CoTrainingClassifier(PseudoLabelClassifier):
    """Each view of a row labels it for the others (Blum and Mitchell, 1998).

    In each round every learner picks its surest blank rows, class by class in the class shares,
    and they join the other learners' lessons. The prediction is the normalized geometric mean of
    the views' probabilities. It assumes that each view suffices, and that the views err
    independently; with views that copy each other it is only self-training. A round costs one
    fit for each view.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``, or a list of one for each view, default=None
        None means logistic regression.
    views : list, default=None
        Two or more views, each a list of column names or positions. A single name in place of a
        list passes that column alone, as a text pipeline wants it. None deals the columns at
        random into two views.
    k_best : int, default=None
        The rows that each view labels in a round. None takes as many as there are given labels,
        or more if half of the blank rows would otherwise not be reached.
    max_iter : int or None, default=20
    class_weight : dict or "balanced", default=None
        Multiplies the class probabilities.
    random_state : int, RandomState or None, default=0
    missing_label : object, default="auto"

    Attributes
    ----------
    views_ : the columns of each view
    estimators_, labeled_iter_, termination_condition_
        As for `SelfTrainingClassifier`.

    Examples
    --------
    >>> X = [[0, 0], [1, 1], [0, 1], [9, 8], [8, 9], [9, 9]]
    >>> model = CoTrainingClassifier(views=[[0], [1]]).fit(X, [0, -1, -1, -1, -1, 5])
    >>> model.transduction_.tolist()
    [0, 0, 0, 5, 5, 5]
    """

    def __init__(
        self,
        estimator: BaseEstimator | Sequence[BaseEstimator] = None,
        views: Sequence[Any] | None = None,
        *,
        k_best: int | None = None,
        max_iter: int | None = 20,
        class_weight: dict[object, float] | str | None = None,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.k_best = k_best
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.random_state = random_state
        self.missing_label = missing_label

    def _learners(self) -> list[BaseEstimator]:
        if isinstance(self.estimator, list | tuple):
            return list(self.estimator)
        one = logistic_regression() if self.estimator is None else self.estimator
        return [one] * (len(self.views) if isinstance(self.views, list | tuple) else 2)

    def _start(self, X: Data) -> None:
        self._check_table(X, reset=True)
        n_views, width = len(self._learners()), self.n_features_in_
        if n_views < 2 or (self.views is not None and len(self.views) != n_views):
            raise InputError(Message("bad_views"))
        if self.views is None and width < n_views:
            raise InputError(Message("too_few_features", width=width, n_views=n_views))
        if self.views is None:
            dealt = np.array_split(
                check_random_state(self.random_state).permutation(width), n_views
            )
            self.views_: list[Any] = [np.sort(columns).tolist() for columns in dealt]
        else:
            self.views_ = [
                v if isinstance(v, str | int) else np.asarray(v).tolist() for v in self.views
            ]
        present = {*range(-width, width), *getattr(self, "feature_names_in_", ())}
        for column in (
            c for view in self.views_ for c in np.ravel(view).tolist() if c not in present
        ):
            raise unknown(
                N_("column"),
                str(column),
                map(str, getattr(self, "feature_names_in_", range(width))),
            )

    def _check_table(self, X: Data, *, reset: bool) -> None:
        """Only the shape and the names: the cells are for the learners to judge."""
        options = {"accept_sparse": True, "dtype": None, "ensure_all_finite": False}
        validate_data(self, X, reset=reset, skip_check_array=has_names(X), **options)

    def _describe_input(self) -> None:
        """`_start` has done it; a learner knows only its own view."""

    def _view(self, learner: int, X: Data) -> Data:
        return take_columns(X, self.views_[learner])

    def _propose(
        self, X: Data, given: Lesson, blank: Array, lessons: list[Lesson]
    ) -> dict[int, Lesson]:
        waiting = blank[self.labeled_iter_[blank] < 0]
        if not len(waiting):
            return {}
        n_rounds = len(lessons) * (self.max_iter or 20)
        k_best = self.k_best or max(
            min(len(given.rows), len(blank) / 10), len(blank) / 2 / n_rounds
        )
        opinions = self._answers("predict_proba", take_rows(X, waiting))
        guessed = np.concatenate([lesson.targets[len(given.rows) :] for lesson in lessons])
        quotas = np.ceil(quotas_for(self._shares, guessed, k_best * len(lessons)) / len(lessons))
        picks = [most_confident(opinion, quotas.astype(int)) for opinion in opinions]
        changed = {}
        for pupil, lesson in enumerate(lessons):
            teachers = [n for n in range(len(lessons)) if n != pupil]
            chosen = np.unique(np.concatenate([picks[n] for n in teachers]))
            if len(chosen):
                codes = opinions[teachers][:, chosen].mean(axis=0).argmax(axis=1)
                changed[pupil] = lesson.plus(waiting[chosen], codes)
        return changed

    def _probabilities(self, X: Data) -> Array:
        """The normalized geometric mean of the views' probabilities."""
        check_is_fitted(self, "estimators_")
        self._check_table(X, reset=False)
        return np.asarray(
            softmax(np.log(self._answers("predict_proba", X) + 1e-12).mean(axis=0), axis=1)
        )
