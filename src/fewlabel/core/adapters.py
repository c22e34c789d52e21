"""Make any scikit-learn estimator safe to fit on a target with blanks."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn import config_context, semi_supervised
from sklearn.base import BaseEstimator, MetaEstimatorMixin, TransformerMixin, clone, is_regressor
from sklearn.feature_selection import SelectorMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted, has_fit_parameter

from fewlabel.core.base import (
    BlankAware,
    blank_marker,
    nested_params,
    row_weights,
    score_classes,
    score_numbers,
)
from fewlabel.core.blanks import find_blanks, read_labels, read_targets, require_two_classes
from fewlabel.core.rows import Array, Data, take_columns, take_rows

_MINUS_ONE_IS_BLANK = (
    semi_supervised.LabelPropagation,
    semi_supervised.LabelSpreading,
    semi_supervised.SelfTrainingClassifier,
)


def inner_has(method: str) -> Callable[[Any], bool]:
    """For ``available_if``, in a wrapper. Some estimators gain a method only as they are fitted."""
    return lambda self: hasattr(vars(self).get("estimator_", self._inner()), method)


def logistic_regression(C: float = 1.0, **options: Any) -> LogisticRegression:
    """With the penalty ``1 / C``, which scikit-learn 1.10 calls ``alpha``."""
    model = LogisticRegression(max_iter=1000, **options)
    return model.set_params(**({"alpha": 1 / C} if "alpha" in model.get_params() else {"C": C}))


class LabeledOnly(MetaEstimatorMixin, BlankAware):  # type: ignore[misc]
    """Any supervised classifier or regressor, fitted on the labeled rows alone.

    This is the baseline that a semi-supervised method has to beat, and the way to use
    scikit-learn's estimators on a target with blanks. ``X`` is passed through as it is.

    Parameters
    ----------
    estimator : estimator, default=None
        The estimator or pipeline to fit. None means logistic regression.
    missing_label : object, default="auto"
        The label that marks a blank, beside None, NaN and empty strings.

    Attributes
    ----------
    estimator_ : estimator
        The fitted copy.

    Examples
    --------
    >>> model = LabeledOnly().fit([[0], [1], [8], [9]], ["low", None, None, "high"])
    >>> model.predict([[1], [8]]).tolist()
    ['low', 'high']
    """

    __metadata_request__fit = {"sample_weight": True}  # noqa: RUF012
    _kernel_columns: Any = None

    def __init__(self, estimator: BaseEstimator = None, *, missing_label: object = "auto") -> None:
        self.estimator = estimator
        self.missing_label = missing_label

    def _inner(self) -> BaseEstimator:
        return logistic_regression() if self.estimator is None else self.estimator

    def fit(self, X: Data, y: Data, sample_weight: Data = None, **params: Any) -> Self:
        """Fit a copy of the estimator on the rows that have a label. It gets any ``params``."""
        if is_regressor(self):
            y = read_targets(y, blank_marker(self))
            known = ~np.isnan(y)
        else:
            labels = read_labels(y, blank_marker(self))
            require_two_classes(labels)
            self.classes_ = labels.classes
            y, known = labels.classes[labels.codes], labels.known
        check_consistent_length(X, y)
        weights = None if sample_weight is None else row_weights(sample_weight, len(y))[known]
        for name, value in params.items():
            if np.shape(value)[:1] == known.shape:
                params[name] = take_rows(value, known)
        is_kernel = get_tags(self).input_tags.pairwise and not known.all()
        self._kernel_columns = np.flatnonzero(known) if is_kernel else None
        X = self._to_labeled_rows(X if known.all() else take_rows(X, known))
        self.estimator_ = fit_weighted(_decided(self._inner()), X, y[known], weights, **params)
        self._describe_input_like(self.estimator_)
        return self

    def _to_labeled_rows(self, X: Data) -> Data:
        """Of a precomputed kernel, the columns of the rows that the estimator knows."""
        return X if self._kernel_columns is None else take_columns(X, self._kernel_columns)

    def _ask(self, method: str, X: Data) -> Array:
        check_is_fitted(self)
        return np.asarray(getattr(self.estimator_, method)(self._to_labeled_rows(X)))

    def predict(self, X: Data) -> Array:
        """The estimator's predictions."""
        return self._ask("predict", X)

    @available_if(inner_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data) -> Array:
        """The estimator's probabilities."""
        return self._ask("predict_proba", X)

    @available_if(inner_has("predict_log_proba"))  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Data) -> Array:
        """The log of the estimator's probabilities."""
        return self._ask("predict_log_proba", X)

    @available_if(inner_has("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Data) -> Array:
        """The estimator's decision scores."""
        return self._ask("decision_function", X)

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The accuracy, or R², on the rows that have a label."""
        return (score_numbers if is_regressor(self) else score_classes)(self, X, y, sample_weight)

    def __getattr__(self, name: str) -> Any:
        """The estimator's fitted attributes, such as ``coef_``."""
        if name.endswith("_") and not name.startswith("_") and "estimator_" in vars(self):
            return getattr(self.estimator_, name)
        return object.__getattribute__(self, name)

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), deepcopy(get_tags(self._inner()))
        tags.estimator_type, tags.input_tags = inner.estimator_type, inner.input_tags
        tags.classifier_tags, tags.regressor_tags = inner.classifier_tags, inner.regressor_tags
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        tags.target_tags.required = True
        return tags


class _CodedLabels(LabeledOnly):
    """scikit-learn's own semi-supervised classifiers, which want whole numbers and -1."""

    def fit(self, X: Data, y: Data, sample_weight: Data = None, **params: Any) -> Self:
        labels = read_labels(y, blank_marker(self))
        self.classes_ = labels.classes
        self.estimator_ = _sparing_steps(clone(self.estimator), -1).fit(X, labels.codes, **params)
        self._describe_input_like(self.estimator_)
        return self

    def predict(self, X: Data) -> Array:
        return np.asarray(self.classes_[super().predict(X)])


class _LabeledStep(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A supervised transformer, such as ``SelectKBest``, that learns from the labeled rows."""

    def __init__(self, transformer: BaseEstimator, blank: object) -> None:
        self.transformer = transformer
        self.blank = blank

    def fit(self, X: Data, y: Array) -> Self:
        known = ~find_blanks(y, self.blank)
        labels = np.array(y[known].tolist())
        self.transformer_ = clone(self.transformer).fit(take_rows(X, known), labels)
        return self

    def transform(self, X: Data) -> Data:
        return self.transformer_.transform(X)


def _sparing_steps(estimator: BaseEstimator, blank: object) -> BaseEstimator:
    """The estimator. If it is a pipeline, no supervised step before its last sees a blank."""
    for name, step in estimator.steps[:-1] if isinstance(estimator, Pipeline) else ():
        if not isinstance(step, BaseEstimator) or isinstance(step, BlankAware):
            continue
        if isinstance(step, SelectorMixin) or get_tags(step).target_tags.required:
            estimator.set_params(**{name: _LabeledStep(step, blank)})
    return estimator


def fit_weighted(
    estimator: BaseEstimator, X: Data, y: Array, weights: Array | None, **params: Any
) -> BaseEstimator:
    """Fit an estimator or a pipeline, with row weights if there are any."""
    if weights is None:
        return estimator.fit(X, y, **params)
    with config_context(enable_metadata_routing=False):  # the weights have been asked for already
        return estimator.fit(X, y, **params, **{_weight_option(estimator): weights})


def _weight_option(estimator: BaseEstimator) -> str:
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_option(last)}"
    return "sample_weight"


def _last_step(estimator: BaseEstimator) -> BaseEstimator:
    return _last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def _decided(estimator: BaseEstimator) -> BaseEstimator:
    """A copy in which nothing takes -1 for a blank: the outermost ``fit`` has decided that."""
    copy = clone(estimator)
    names = nested_params(copy, "missing_label")
    return copy.set_params(**dict.fromkeys(names))


def inner_copy(estimator: BaseEstimator, rng: np.random.RandomState) -> BaseEstimator:
    """A copy for an ensemble to fit on rows that all have labels, with a seed of its own."""
    copy = _decided(estimator)
    names = nested_params(copy, "random_state")
    return copy.set_params(**{name: rng.randint(2**31 - 1) for name in sorted(names)})


def takes_weights(estimator: BaseEstimator) -> bool:
    """Whether `fit_weighted` can give this estimator weights."""
    return bool(has_fit_parameter(_last_step(estimator), "sample_weight"))


def inherit_input_tags(tags: Tags, inner: Sequence[BaseEstimator]) -> Tags:
    """A wrapper takes the input that everything inside it takes."""
    takes = [get_tags(e).input_tags for e in inner if isinstance(e, BaseEstimator)]
    for name in ("sparse", "allow_nan", "string"):
        setattr(tags.input_tags, name, all(getattr(input_tags, name) for input_tags in takes))
    tags.input_tags.positive_only = any(input_tags.positive_only for input_tags in takes)
    return tags


def uses_blanks(estimator: BaseEstimator) -> bool:
    """Whether an estimator, or a pipeline's last step, wants to see the blank rows."""
    return isinstance(_last_step(estimator), (BlankAware, *_MINUS_ONE_IS_BLANK))


def blank_aware(estimator: BaseEstimator) -> BaseEstimator:
    """An unfitted copy of any estimator that can be fitted on a target with NaN for blanks."""
    if isinstance(_last_step(estimator), _MINUS_ONE_IS_BLANK):
        return _CodedLabels(estimator, missing_label=None)
    if uses_blanks(estimator):
        return _sparing_steps(_decided(estimator), None)
    return LabeledOnly(estimator, missing_label=None)
