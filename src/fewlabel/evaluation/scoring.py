"""Scorers that skip blank rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.metrics import check_scoring, get_scorer

from fewlabel.core import Data, take_rows, uses_blanks
from fewlabel.core.base import blank_marker
from fewlabel.core.blanks import as_vector, find_blanks, is_auto, read_numbers
from fewlabel.errors import InputError
from fewlabel.messages import Message


@dataclass(frozen=True)
class Scorer:
    """Any of scikit-learn's ``scoring`` values, applied to the rows that have a label."""

    scoring: Any
    missing_label: object

    def __call__(self, estimator: BaseEstimator, X: Data, y: Data) -> Any:
        marker = blank_marker(estimator) if is_auto(self.missing_label) else self.missing_label
        if is_classifier(estimator):
            if not uses_blanks(estimator) and find_blanks(estimator.classes_, marker).any():
                name = type(estimator).__name__
                raise InputError(Message("blank_taken_for_class", estimator=name))
            y = as_vector(y)
            known = ~find_blanks(y, marker, estimator.classes_)
        else:
            y = read_numbers(y, marker)
            known = ~np.isnan(y)
        if not known.any():
            raise InputError(Message("nothing_to_score"))
        score = check_scoring(estimator, self.scoring)
        return score(estimator, take_rows(X, known), np.array(y[known].tolist()))


def scorer(name: Any, *, missing_label: object = "auto") -> Scorer:
    """A ``scoring`` for ``GridSearchCV`` and its kind, which skips the blank rows.

    ``name`` is one of scikit-learn's, or a scorer. Pass ``cv=LabeledSplit()`` too, so that every
    fold has labels to test, and all the blank rows to train on.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import GridSearchCV
    >>> from fewlabel import LabeledSplit, LabelSpreading
    >>> X, y = load_iris(return_X_y=True)
    >>> grid = {"n_neighbors": [5, 10]}
    >>> search = GridSearchCV(LabelSpreading(), grid, scoring=scorer("f1_macro"), cv=LabeledSplit())
    >>> bool(search.fit(X, np.where(np.arange(150) % 3, -1, y)).best_score_ > 0.8)
    True
    """
    get_scorer(name)  # which refuses a wrong name now, and not in every fold
    return Scorer(name, missing_label)
