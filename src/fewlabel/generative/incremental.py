"""Fitting in batches."""

from typing import Self

import numpy as np
from sklearn.utils.validation import check_consistent_length

from fewlabel.core import Array, Data
from fewlabel.core.blanks import read_labels_among
from fewlabel.errors import InputError
from fewlabel.generative.base import GenerativeClassifier, Statistics
from fewlabel.messages import Message


class IncrementalClassifier(GenerativeClassifier):
    """A generative classifier with ``partial_fit``: each batch adds to the running statistics."""

    def partial_fit(
        self, X: Data, y: Data, classes: Data = None, sample_weight: Data = None
    ) -> Self:
        """Learn from one more batch. The first call needs all the ``classes``.

        The labeled rows are counted first. The blank rows are then shared among the classes by
        the model as it stands, once: this is one step of incremental EM (Neal and Hinton, 1998).
        """
        first = not hasattr(self, "_totals")
        X = self._validate(X, reset=first)
        labels = read_labels_among(y, self._batch_classes(classes, first), self.missing_label)
        check_consistent_length(X, labels.codes)
        if first and not labels.known.any():
            raise InputError(Message("first_batch_unlabeled"))
        weights = self._row_weights(labels, sample_weight)
        if first:
            responsibilities = self._start_freely(X, labels, weights)
        else:
            responsibilities = self._expect(X, labels, weights)
        self._add(self._statistics(X, responsibilities * (weights * labels.known)[:, None]))
        if not labels.known.all():
            responsibilities = self._expect(X, labels, weights)
            self._add(self._statistics(X, responsibilities * (weights * ~labels.known)[:, None]))
        self._set_transduction(labels, self._by_class_sum(responsibilities))
        return self

    def _by_class_sum(self, responsibilities: Array) -> Array:
        return np.asarray(
            responsibilities.reshape(len(responsibilities), len(self.classes_), -1).sum(axis=2)
        )

    def _add(self, batch: Statistics) -> None:
        if hasattr(self, "_totals"):
            batch = tuple(old + new for old, new in zip(self._totals, batch, strict=True))
        self._maximize(batch)

    def _batch_classes(self, classes: Data, first: bool) -> Array:
        if classes is None and first:
            raise InputError(Message("classes_needed"))
        if classes is None:
            return self.classes_
        if not first and not np.array_equal(np.unique(classes), self.classes_):
            raise InputError(Message("classes_changed"))
        return np.asarray(np.unique(classes))
