"""scikit-learn's forests, bagging and AdaBoost regressor, for a target with blanks.

Each is a subclass of its namesake, so it has the parameters and attributes of whichever
scikit-learn is installed, and ``missing_label``.
"""

from copy import copy
from inspect import Parameter, signature
from typing import Any, Self

import numpy as np
from sklearn import config_context, ensemble
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.validation import check_consistent_length

from fewlabel.core import Array, Data, LabeledOnly, read_labels, read_targets, take_rows
from fewlabel.core.adapters import takes_weights, uses_blanks
from fewlabel.core.base import (
    BlankAware,
    blank_marker,
    label_distributions,
    row_weights,
    score_classes,
    score_numbers,
)
from fewlabel.core.blanks import has_one_output
from fewlabel.errors import InputError
from fewlabel.folds import fit_fold
from fewlabel.messages import Message


class SkipsBlanks(BlankAware):
    """Put before a scikit-learn estimator among the bases, it fits that on the labeled rows.

    A target with several outputs is passed on as it is.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        """Add ``missing_label`` to the constructor, whose signature scikit-learn reads."""
        super().__init_subclass__(**options)
        inherited = signature(cls.__init__)
        if cls.__init__ is object.__init__ or "missing_label" in inherited.parameters:
            return
        construct = cls.__init__

        def __init__(self: Self, *args: Any, missing_label: object = "auto", **params: Any) -> None:
            construct(self, *args, **params)
            self.missing_label = missing_label

        added = Parameter("missing_label", Parameter.KEYWORD_ONLY, default="auto")
        parameters = [*inherited.parameters.values(), added]
        __init__.__signature__ = inherited.replace(parameters=parameters)  # type: ignore[attr-defined]
        cls.__init__ = __init__  # type: ignore[assignment, method-assign]

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit on the rows that have a label, and label the others."""
        if not has_one_output(y):
            super().fit(X, y, sample_weight=sample_weight)
            return self
        if is_classifier(self):
            labels = read_labels(y, blank_marker(self))
            if not labels.known.any():
                raise InputError(Message("no_class_labels"))
            y, known = labels.classes[labels.codes], labels.known
        else:
            y = read_targets(y, blank_marker(self))
            known = ~np.isnan(y)
        check_consistent_length(X, y)
        weights = None if sample_weight is None else row_weights(sample_weight, len(y))
        self._fit_labeled(X, y, known, weights)

        self.transduction_ = y
        if not known.all():
            self.transduction_[~known] = self.predict(take_rows(X, ~known))
        if is_classifier(self):
            self.label_distributions_ = label_distributions(self, X, labels)
        return self

    def _fit_labeled(self, X: Data, y: Array, known: Array, weights: Array | None) -> None:
        X = X if known.all() else take_rows(X, known)
        with config_context(enable_metadata_routing=False):  # these take weights unasked
            super().fit(X, y[known], sample_weight=None if weights is None else weights[known])

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The accuracy, or R², on the rows that have a label."""
        if not has_one_output(y):
            return float(super().score(X, y, sample_weight))
        return (score_classes if is_classifier(self) else score_numbers)(self, X, y, sample_weight)


class _BagMember(LabeledOnly):
    """A semi-supervised estimator, to which every row that was not drawn is a blank."""

    def fit(self, X: Data, y: Data, sample_weight: Data = None, **params: Any) -> Self:
        drawn = np.flatnonzero(sample_weight)
        n_draws = np.maximum(sample_weight, 1) if takes_weights(self.estimator) else None
        self.estimator_, _ = fit_fold(
            self.estimator, X, y, (drawn, drawn), transductive=True, sample_weight=n_draws
        )
        if is_classifier(self):
            self.classes_ = self.estimator_.classes_.astype(int)
        return self

    def predict(self, X: Data) -> Array:
        predicted = super().predict(X)
        return predicted.astype(int) if is_classifier(self) else predicted


class _Bagging(SkipsBlanks):
    """Draws only labeled rows, and hands a semi-supervised member all the others too."""

    def _fit_labeled(self, X: Data, y: Array, known: Array, weights: Array | None) -> None:
        # scikit-learn refuses a member whose `predict` appears only once it is fitted.
        is_plain = hasattr(self.estimator, "predict") and not uses_blanks(self.estimator)
        if self.estimator is None or is_plain:
            return super()._fit_labeled(X, y, known, weights)
        # A blank row has no chance of being drawn, so it may hold any label.
        chances = known * (1.0 if weights is None else weights)
        chances *= known.sum() / chances.sum()
        twin = copy(self).set_params(estimator=_BagMember(self.estimator, missing_label=None))
        twin.set_params(max_samples=self.max_samples or int(known.sum()))
        super(SkipsBlanks, twin).fit(X, np.where(known, y, y[known][0]), sample_weight=chances)
        self.__dict__.update(vars(twin) | self.get_params(deep=False))
        if self.oob_score:
            self._score_out_of_bag(y, known)
        return None

    def _score_out_of_bag(self, y: Array, known: Array) -> None:
        """On the labeled rows alone, as for a supervised member."""
        if is_classifier(self):
            self.oob_decision_function_: Array = self.oob_decision_function_[known]
            predicted = self.classes_[self.oob_decision_function_.argmax(axis=1)]
            self.oob_score_ = accuracy_score(y[known], predicted)
        else:
            self.oob_prediction_: Array = self.oob_prediction_[known]
            self.oob_score_ = r2_score(y[known], self.oob_prediction_)


class RandomForestClassifier(SkipsBlanks, ensemble.RandomForestClassifier):  # type: ignore[misc]
    """scikit-learn's random forest (Breiman, 2001), grown on the labeled rows.

    Each tree sees a bootstrap sample, and a few random columns at each split. Blank rows teach it
    nothing; `CoForestClassifier` learns from them. The out-of-bag attributes have one row for each
    labeled row.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["a", None, "a", "b", None, "b"]
    >>> RandomForestClassifier(random_state=0).fit(X, y).transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """


class RandomForestRegressor(SkipsBlanks, ensemble.RandomForestRegressor):  # type: ignore[misc]
    """`RandomForestClassifier` for a numeric target.

    Examples
    --------
    >>> RandomForestRegressor().fit([[0], [1], [2]], [4, None, 4]).transduction_.tolist()
    [4.0, 4.0, 4.0]
    """


class AdaBoostRegressor(SkipsBlanks, ensemble.AdaBoostRegressor):  # type: ignore[misc]
    """scikit-learn's AdaBoost.R2 (Drucker, 1997), on the labeled rows.

    Each learner is fitted on a sample that favors the rows with large errors so far, and the
    prediction is their weighted median. It chases outliers.

    Examples
    --------
    >>> AdaBoostRegressor().fit([[0], [1], [2]], [4, None, 4]).transduction_.tolist()
    [4.0, 4.0, 4.0]
    """


class BaggingClassifier(_Bagging, ensemble.BaggingClassifier):  # type: ignore[misc]
    """scikit-learn's bagging (Breiman, 1996): the mean of members fitted on samples of the labels.

    A semi-supervised ``estimator`` gets every other row as a blank one, on the member's columns.
    Bagging steadies a learner that a few labels can sway, and costs one fit a member.

    Examples
    --------
    >>> from fewlabel import GaussianNB
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["a", None, "a", "b", None, "b"]
    >>> BaggingClassifier(GaussianNB(), random_state=0).fit(X, y).transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """


class BaggingRegressor(_Bagging, ensemble.BaggingRegressor):  # type: ignore[misc]
    """`BaggingClassifier` for a numeric target.

    Examples
    --------
    >>> BaggingRegressor().fit([[0], [1], [2]], [4, None, 4]).transduction_.tolist()
    [4.0, 4.0, 4.0]
    """
