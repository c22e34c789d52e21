"""Labeling in rounds."""

from collections.abc import Collection, KeysView, ValuesView
from copy import copy
from typing import Any

import numpy as np
from sklearn.utils.validation import check_consistent_length

from fewlabel.auto import AutoEstimator, Questions, estimator_for
from fewlabel.auto.questions import next_questions, opening_questions, random_questions
from fewlabel.blend.hints import with_hints
from fewlabel.blend.roster import prepare_views
from fewlabel.core import Array, Data
from fewlabel.core.base import blank_marker
from fewlabel.core.blanks import as_vector, is_auto, is_missing
from fewlabel.core.progress import Progress, no_progress
from fewlabel.errors import InputError
from fewlabel.labels.class_list import read_class_list
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import (
    BLANK,
    STRATEGIES,
    Annotation,
    Draw,
    LabelRecord,
    Origin,
    has_value,
)
from fewlabel.labels.resolution import resolve
from fewlabel.messages import Message
from fewlabel.preparation.prepared import Prepared
from fewlabel.querying.random_rows import random_order, shuffled_rows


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
    record : LabelRecord
        Every row that was asked, and every answer.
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

    record: LabelRecord
    _given: Array
    _labels: LabelSet | None
    _model: AutoEstimator | None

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
        self._shown: AutoEstimator | None = None

        given = np.full(self._preparer.table.shape[0], None) if y is None else as_vector(y)
        self._marker = blank_marker(self._unfitted)
        values = self._without_markers(given)
        if is_auto(self._marker):  # settled now, or the answers could change the meaning of -1
            self._marker = -1 if (is_missing(values) & ~is_missing(given)).any() else None
        self.follow(LabelRecord.of(values, picked))
        self._n_first_labels = int(self.labels.known.sum())
        prepare_views(self._prepared(), self.labels, self._unfitted.estimator)

    @property
    def labels(self) -> LabelSet:
        if self._labels is None:
            found, task = resolve(self.record), self._unfitted.task
            classes, values = task.read(found.values, None)
            self._labels = LabelSet.of(task, classes, values, found, self._unfitted.class_list())
        return self._labels

    def ask(self, n: int = 20, *, random_only: bool = False) -> Questions:
        """Up to ``n`` blank rows to label next, which are in ``.rows``. It updates if it must.

        With no labels they are representative rows, and with ``random_only`` random ones. Asking
        again gives the same rows until some are answered. Rows that were skipped, or passed over
        for later ones, come back only when no others are left.
        """
        prepared, order = self._prepared(), self._random_order()
        if self.can_update():
            questions = next_questions(self.update().fit_, n, order, random_only=random_only)
        elif random_only:
            questions = random_questions(prepared, n, order)
        else:
            questions = opening_questions(prepared, n, self.labels.is_passed_over[prepared.rows])
        asked = questions.by_kind()
        draws = (Draw(strategy, asked[word]) for word, strategy in STRATEGIES.items())
        self.record = self.record.append(*(draw for draw in draws if draw.rows.size))
        return questions

    def random_order(self) -> Array:
        """The blank rows in the order in which they will be asked at random."""
        return np.asarray(self._prepared().rows[self._random_order()])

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
        given = self._without_markers(given)

        guesses = None if self._shown is None else self._shown.transduction_[rows].astype(object)
        draw = Draw(Origin.RANDOM, rows) if at_random else None
        self.record = self.record.append(Annotation(rows, given[rows], guesses=guesses, draw=draw))
        self._given, self._labels, self._model = given, None, None

    def restore(self, y: Data, picked: Data, skipped: Collection[int] = ()) -> None:
        """Replace all labels, their origins and the skipped rows, by a record kept elsewhere.

        ``y`` has None or NaN for its blanks, and ``picked`` is as for `AutoClassifier.fit`.
        """
        values = self._without_markers(as_vector(y))
        rows, _ = self._checked(list(skipped), None)
        blanks = rows[~has_value(values[rows])]
        self.follow(LabelRecord.of(values, picked).append(Annotation(blanks, values[blanks])))

    def follow(self, record: LabelRecord) -> None:
        """Replace the whole record by another one of the same table."""
        check_consistent_length(self._preparer.table, record.cohorts)
        self.record, self._given = record, resolve(record).values
        self._labels = self._model = None

    def list_classes(self, classes: Data) -> None:
        """Replace the list of classes, which is as for `AutoClassifier`."""
        self._unfitted.set_params(classes=read_class_list(classes))
        self._labels = self._model = None

    def can_update(self) -> bool:
        """Whether there is a label, or a class list that says something of these rows."""
        if self.labels.known.any():
            return True
        _, hints = with_hints(self._prepared(), self.labels)
        return self._unfitted.estimator is None and hints is not None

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

    def _prepared(self) -> Prepared:
        return self._preparer.prepare(self.labels, self._progress)

    def _random_order(self) -> Array:
        """Positions among the prepared rows."""
        rows, seed = self._prepared().rows, self._preparer.options.seed
        shuffled = shuffled_rows(len(rows), seed, self._n_first_labels)
        return random_order(self.labels.take(rows), shuffled)

    def _without_markers(self, y: Array) -> Array:
        """The labels with None for every blank. It refuses those that the task cannot read."""
        _, values = self._unfitted.task.read(y, self._marker)
        return np.where(np.isnan(values), BLANK, y.astype(object))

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
