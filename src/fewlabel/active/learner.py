"""Labeling in rounds."""

from collections.abc import Collection, KeysView, ValuesView
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils.validation import check_consistent_length

from fewlabel.auto import AutoEstimator, Progress, Questions, estimator_for
from fewlabel.auto.class_list import read_class_list
from fewlabel.auto.hints import with_hints
from fewlabel.auto.label_set import LabelSet, Origin, origins_of
from fewlabel.auto.progress import no_progress
from fewlabel.auto.questions import opening_questions
from fewlabel.auto.roster import prepare_views
from fewlabel.core import Array, Data
from fewlabel.core.base import blank_marker
from fewlabel.core.blanks import as_vector, is_auto, is_missing
from fewlabel.errors import InputError
from fewlabel.messages import Message

# Answers look copied where this many should differ from the guesses, and under a tenth do.
_FEWEST_EXPECTED, _TOO_FEW = 6, 0.1


class ActiveLearner:
    """Asks which rows to label, takes the answers, and updates the blend.

    The work that needs no label is done once, when the learner is made, so an update takes a
    fraction of a fit. Its result depends only on the labels and on how their rows were chosen, not
    on the updates that came before: it is what `AutoClassifier.fit` gives for the same labels.

    Parameters
    ----------
    X : dataframe, array, sparse matrix or list of texts
    y : array of shape (n_rows,), default=None
        The labels so far, with blanks. They count as a random sample, except the ``picked`` ones.
    task : {"classification", "regression"}, default="classification"
    groups, times, picked, progress
        As for `AutoClassifier.fit`.
    **options
        For `AutoClassifier` or `AutoRegressor`, such as ``random_state``, ``roles`` or ``embed``.

    Attributes
    ----------
    labels : LabelSet
        The labels as they stand, with the origin of each.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, truth = load_iris(return_X_y=True)
    >>> learner = ActiveLearner(X)
    >>> for _ in range(3):
    ...     rows = learner.ask(10).rows
    ...     learner.answer(rows, truth[rows])
    >>> bool(learner.update().score(X, truth) > 0.9)
    True
    """

    def __init__(
        self,
        X: Data,
        y: Data = None,
        task: str = "classification",
        *,
        groups: Data = None,
        times: Data = None,
        picked: Data = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> None:
        self._unfitted = estimator_for(task)(**options)
        self._preparer, self._splitting = self._unfitted.take_table(X, y, groups, times)
        self._progress = progress or no_progress
        self._model: AutoEstimator | None = None
        self._shown: AutoEstimator | None = None
        self._asked: dict[int, Origin] = {}
        self._last_asked = np.empty(0, dtype=int)
        self._agreeing, self._expected_differences = np.empty(0, dtype=int), 0.0
        self._skipped: set[int] = set()

        n_rows = self._preparer.table.shape[0]
        given = np.full(n_rows, None) if y is None else as_vector(y)
        check_consistent_length(self._preparer.table, given)
        marker = blank_marker(self._unfitted)
        classes, values = self._unfitted.task.read(given, marker)
        origins, listed = origins_of(picked, n_rows), self._unfitted.class_list()
        self.labels = LabelSet(self._unfitted.task, classes, values, origins, listed)
        self._given = given.astype(object)
        self._given[~self.labels.known] = None
        self._was_labeled = self.labels.known.copy()
        # Whether -1 is a blank is settled now, or the answers could change its meaning.
        has_marked_blanks = (~self.labels.known & ~is_missing(given)).any()
        self._marker = (-1 if has_marked_blanks else None) if is_auto(marker) else marker

        prepared = self._preparer.prepare(self.labels, self._progress)
        prepare_views(prepared, self.labels, self._unfitted.estimator)

    def ask(self, n: int = 20, *, random_only: bool = False) -> Questions:
        """Up to ``n`` blank rows to label next, which are in ``.rows``. It updates if it must.

        With no labels they are representative rows, and with ``random_only`` random ones. Asking
        again gives the same rows until some are answered. Rows that were skipped, or passed over
        for later ones, come back only when no others are left.
        """
        questions: Questions
        if self.can_update():
            questions = self.update().fit_.ask(n, self._skipped, random_only=random_only)
        else:
            prepared = self._preparer.prepare(self.labels, self._progress)
            questions = opening_questions(prepared, n, self._skipped, random_only=random_only)
        for origin in (Origin.START, Origin.UNCERTAIN, Origin.RANDOM):
            for row in questions.by_kind()[origin.name.lower()].tolist():
                self._asked.setdefault(row, origin)  # the user may answer an earlier question
        self._last_asked = questions.rows
        return questions

    def answer(self, rows: Data, labels: Data, *, at_random: bool = False) -> None:
        """Give, change or withdraw the labels of any rows. A mistake changes nothing.

        Parameters
        ----------
        rows : positions in ``X``, from 0
        labels : one for each row, or one for all
            None withdraws a label, or skips a row that was asked.
        at_random : bool, default=False
            Whether you drew these rows at random yourself. Otherwise rows that were not asked
            train the model but stay out of the estimate, since their choice may be biased.
        """
        rows, answers = self._checked(rows, labels)
        given = self._given.copy()
        given[rows] = answers
        classes, values = self.labels.task.read(given, self._marker)

        # Nothing can fail from here on.
        is_first = ~np.isnan(values[rows]) & ~self._was_labeled[rows]  # else it keeps its origin
        origins = self.labels.origins.copy()
        origins[rows[is_first]] = [self._asked.get(row, Origin.CHOSEN) for row in rows[is_first]]
        is_changed = given[rows] != self._given[rows]
        origins[rows[is_changed & (origins[rows] == Origin.ACCEPTED)]] = Origin.CHOSEN
        if at_random:
            origins[rows] = Origin.RANDOM
        else:
            origins[self._copied_guesses(rows[is_first], given, origins)] = Origin.ACCEPTED
        self.labels = replace(self.labels, classes=classes, values=values, origins=origins)
        self._given, self._model = given, None
        self._was_labeled |= self.labels.known

        last_answered = np.flatnonzero(np.isin(self._last_asked, rows)).max(initial=0)
        passed_over = self._last_asked[:last_answered]
        self._skipped |= {*passed_over.tolist(), *rows.tolist()}

    def restore(self, y: Data, picked: Data, skipped: Collection[int] = ()) -> None:
        """Replace all labels, their origins and the skipped rows, by a record kept elsewhere.

        ``y`` has None or NaN for its blanks, and ``picked`` is as for `AutoClassifier.fit`.
        """
        given = as_vector(y).astype(object)
        check_consistent_length(self._given, given)
        classes, values = self.labels.task.read(given, None)
        origins = origins_of(picked, len(given))
        self.labels = replace(self.labels, classes=classes, values=values, origins=origins)
        given[~self.labels.known] = None
        self._given, self._was_labeled = given, self.labels.known.copy()
        self._skipped, self._model = set(skipped), None

    def list_classes(self, classes: Data) -> None:
        """Replace the list of classes, which is as for `AutoClassifier`."""
        listed = read_class_list(classes)
        self._unfitted.set_params(classes=listed)
        self.labels, self._model = replace(self.labels, listed=listed), None

    def can_update(self) -> bool:
        """Whether there is a label, or a class list that says something of these rows."""
        if self.labels.known.any():
            return True
        prepared = self._preparer.prepare(self.labels, self._progress)
        return self._unfitted.estimator is None and with_hints(prepared, self.labels)[1] is not None

    def update(self) -> Any:
        """An `AutoClassifier` or `AutoRegressor` for the labels so far, if it `can_update`.

        Later answers leave it alone.
        """
        if self._model is None:
            model = copy(self._unfitted)
            self._model = model.take_labels(
                self._preparer, self.labels, self._splitting, self._progress
            )
            self._shown = model
        return self._model

    def _copied_guesses(self, rows: Array, given: Array, origins: Array) -> Array:
        """The rows, these or those just before, whose answers look like the model's own guesses."""
        if self._shown is None or Origin.CHOSEN not in origins[rows]:
            return rows[:0]
        guesses = self._shown.transduction_[rows].astype(object)
        expected = self.labels.task.chance_of_differing(self._shown.training_predictions_[rows])
        agree = given[rows] == guesses
        # Guesses may come one call at a time, so a run of calls without a difference adds up.
        n_expected = self._expected_differences + expected.sum()
        agreeing = np.r_[self._agreeing, rows[agree]]
        if agree.all():
            self._expected_differences, self._agreeing = n_expected, agreeing
        else:
            self._expected_differences, self._agreeing = 0.0, rows[:0]
        if n_expected >= _FEWEST_EXPECTED and (~agree).sum() <= _TOO_FEW * n_expected:
            return np.asarray(agreeing)
        return rows[:0]

    def _checked(self, rows: Data, labels: Data) -> tuple[Array, Array]:
        rows = np.atleast_1d(list(rows) if isinstance(rows, KeysView) else rows)
        is_single = np.isscalar(labels) or labels is None
        if is_single or isinstance(labels, ValuesView):
            labels = [labels] * len(rows) if is_single else list(labels)
        answers = as_vector(labels).astype(object)
        n_rows = len(self._given)
        if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
            raise InputError(Message("rows_not_positions"))
        if len(answers) != len(rows):
            raise InputError(Message("answers_miscounted", n_rows=len(rows), n_labels=len(answers)))
        outside = rows[(rows < 0) | (rows >= n_rows)]
        if outside.size:
            raise InputError(Message("no_such_row", row=outside[0], last=n_rows - 1))
        return rows.astype(int), answers
