"""Stacked generalization (Wolpert, 1992) on a target with blanks."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import (
    BaseEstimator,
    MetaEstimatorMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
    clone,
)
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import BaseCrossValidator
from sklearn.pipeline import make_pipeline
from sklearn.utils import Bunch, Tags, check_array
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from fewlabel.core import (
    Array,
    BlankAwareRegressor,
    Data,
    Matrix,
    SemiSupervisedClassifier,
    blank_aware,
    fit_weighted,
    is_missing,
    logistic_regression,
    take_rows,
)
from fewlabel.core.adapters import inherit_input_tags
from fewlabel.core.base import BlankAware, label_distributions, row_weights
from fewlabel.errors import InputError
from fewlabel.folds import class_scores, labeled_folds, out_of_fold, tested_rows
from fewlabel.messages import Message


class Stacking(MetaEstimatorMixin, TransformerMixin, BlankAware):  # type: ignore[misc]
    """Named learners, and a final one that is fitted on their out-of-fold predictions."""

    def __init__(
        self,
        estimators: Sequence[tuple[str, BaseEstimator] | BaseEstimator],
        final_estimator: BaseEstimator = None,
        *,
        cv: int | BaseCrossValidator | None = 5,
        passthrough: bool = False,
        n_jobs: int | None = None,
        stack_method: str = "auto",
        verbose: int = 0,
        missing_label: object = "auto",
    ) -> None:
        self.estimators = estimators
        self.final_estimator = final_estimator
        self.cv = cv
        self.passthrough = passthrough
        self.n_jobs = n_jobs
        self.stack_method = stack_method
        self.verbose = verbose
        self.missing_label = missing_label

    @abstractmethod
    def _features(self, learner: BaseEstimator, scores: Array) -> Array:
        """What the final estimator sees of one learner's out-of-fold scores."""

    @abstractmethod
    def _features_of_rows(self, learner: BaseEstimator, X: Data) -> Array:
        """The same, of a fitted learner's predictions for ``X``."""

    def _pairs(self) -> list[tuple[str, BaseEstimator]]:
        """The learners with their names. A plain list gets those that ``make_pipeline`` gives."""
        given = self.estimators if isinstance(self.estimators, list | tuple) else ()
        if all(isinstance(learner, BaseEstimator) for learner in given):
            return list(make_pipeline(*given).steps)
        are_pairs = all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in given)
        return [(name, learner) for name, learner in given] if are_pairs else []

    def _named(self) -> dict[str, BaseEstimator]:
        return {name: learner for name, learner in self._pairs() if learner != "drop"}

    def _stack(
        self,
        X: Data,
        y: Array,
        classes: Array | None,
        final: BaseEstimator,
        sample_weight: Data,
        groups: Data,
    ) -> None:
        if not (named := self._named()):
            raise InputError(Message("bad_estimators"))
        weights = None if sample_weight is None else row_weights(sample_weight, len(y))
        if self.cv == "prefit":
            self.estimators_ = list(named.values())
            rows = np.flatnonzero(~is_missing(y))
            labeled = take_rows(X, rows)
            features = [self._features_of_rows(e, labeled) for e in self.estimators_]
        else:
            self.estimators_ = [fit_weighted(blank_aware(e), X, y, weights) for e in named.values()]
            folds = labeled_folds(self.cv or 5, X, y, groups)
            rows = tested_rows(folds)
            held_out = [
                out_of_fold(
                    e, X, y, folds, classes=classes, sample_weight=weights, n_jobs=self.n_jobs
                )
                for e in named.values()
            ]
            features = list(map(self._features, self.estimators_, held_out))
        self.named_estimators_ = Bunch(**dict(zip(named, self.estimators_, strict=True)))
        self._describe_input_like(self.estimators_[0])
        self.final_estimator_ = fit_weighted(
            clone(final if self.final_estimator is None else self.final_estimator),
            self._joined(features, take_rows(X, rows)),
            np.array(y[rows].tolist()),
            None if weights is None else weights[rows],
        )

    def _joined(self, features: list[Array], X: Data) -> Matrix:
        blocks = [*features, check_array(X, accept_sparse=True)] if self.passthrough else features
        if sparse.issparse(blocks[-1]):
            return sparse.hstack(blocks, format="csr")
        return np.hstack(blocks)

    def transform(self, X: Data) -> Matrix:
        """The final estimator's input: the learners' predictions side by side."""
        return self._inputs(X)

    def _inputs(self, X: Data) -> Matrix:
        """`transform`, which ``set_output`` may turn into a frame, as a matrix."""
        check_is_fitted(self, "final_estimator_")
        return self._joined([self._features_of_rows(e, X) for e in self.estimators_], X)

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """The name of each column of `transform`: a learner's, with a class's number."""
        check_is_fitted(self, "final_estimator_")
        n_classes = len(getattr(self, "classes_", ()))
        suffixes = range(n_classes) if n_classes > 2 else [""]
        prefix = type(self).__name__.lower()
        names = [f"{prefix}_{name}{end}" for name in self.named_estimators_ for end in suffixes]
        if self.passthrough:
            names += list(OneToOneFeatureMixin.get_feature_names_out(self, input_features))
        return np.array(names, dtype=object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; if ``deep``, also each learner by name and its own as ``name__key``."""
        params: dict[str, Any] = super().get_params(deep)
        for name, learner in self._named().items() if deep else ():
            params |= {name: learner} | {f"{name}__{k}": v for k, v in learner.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A learner's name replaces that learner."""
        self.estimators = params.pop("estimators", self.estimators)
        if self._named().keys() & params.keys():
            self.estimators = [(name, params.pop(name, old)) for name, old in self._pairs()]
        super().set_params(**params)
        return self

    def __sklearn_tags__(self) -> Tags:
        return inherit_input_tags(super().__sklearn_tags__(), list(self._named().values()))


def _one_column_of_two(features: Array) -> Array:
    return features[:, 1:] if features.shape[1] == 2 else features


def _final_has_scores(stack: Stacking) -> bool:
    final = vars(stack).get("final_estimator_", stack.final_estimator)
    return final is None or hasattr(final, "decision_function")


class StackingClassifier(SemiSupervisedClassifier, Stacking):
    """A final classifier learns how far to trust each of several others.

    Supervised learners see the labeled rows, and semi-supervised ones all rows. The final
    estimator is fitted only on out-of-fold predictions for rows with real labels. It has
    ``n_learners * n_classes`` inputs, so with very few labels it overfits; `AutoClassifier` blends
    with one weight a learner. It costs ``cv + 1`` fits of each learner.

    Parameters
    ----------
    estimators : list of (name, estimator), or of estimators
    final_estimator : estimator, default=None
        None means logistic regression.
    cv : int or splitter, default=5
        Wrapped in `LabeledSplit`. ``"prefit"`` takes learners that were fitted on other rows.
    passthrough : bool, default=False
        Whether the final estimator also gets ``X``.
    n_jobs : int, default=None
    stack_method, verbose
        Accepted so that code for scikit-learn runs. A learner always passes on its probabilities
        if it has any, and else its scores.
    missing_label : object, default="auto"

    Attributes
    ----------
    estimators_, named_estimators_, final_estimator_
        The fitted learners. A supervised one is inside a `LabeledOnly`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import LogisticRegression
    >>> from fewlabel import LabelSpreading
    >>> X, y = load_iris(return_X_y=True)
    >>> stack = StackingClassifier([("linear", LogisticRegression()), ("graph", LabelSpreading())])
    >>> stack.fit(X, np.where(np.arange(150) % 5, -1, y)).classes_.tolist()
    [0, 1, 2]
    """

    def fit(self, X: Data, y: Data, sample_weight: Data = None, *, groups: Data = None) -> Self:
        """Fit the learners, then the final estimator on their held-out predictions."""
        labels = self._read_labels(X, y)
        final = logistic_regression(C=10)
        self._stack(X, labels.settled(), self.classes_, final, sample_weight, groups)
        self._set_transduction(labels, label_distributions(self, X, labels))
        return self

    def _features(self, learner: BaseEstimator, scores: Array) -> Array:
        return _one_column_of_two(np.exp(scores) if hasattr(learner, "predict_proba") else scores)

    def _features_of_rows(self, learner: BaseEstimator, X: Data) -> Array:
        if hasattr(learner, "predict_proba") and len(learner.classes_) == len(self.classes_):
            return _one_column_of_two(learner.predict_proba(X))
        return self._features(learner, class_scores(learner, X, self.classes_))

    def predict(self, X: Data) -> Array:
        """The final estimator's class."""
        inputs = self._inputs(X)
        return np.asarray(self.final_estimator_.predict(inputs), dtype=self.classes_.dtype)

    def predict_proba(self, X: Data) -> Array:
        """The final estimator's probabilities, or a softmax of its scores."""
        inputs = self._inputs(X)
        return np.asarray(
            softmax(class_scores(self.final_estimator_, inputs, self.classes_), axis=1)
        )

    @available_if(_final_has_scores)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Data) -> Array:
        """The final estimator's decision scores."""
        inputs = self._inputs(X)
        return np.asarray(self.final_estimator_.decision_function(inputs))


class StackingRegressor(BlankAwareRegressor, Stacking):
    """`StackingClassifier` for a numeric target. The default final estimator is ``RidgeCV``.

    Examples
    --------
    >>> from fewlabel import GraphRegressor
    >>> X = np.linspace(0, 1, 200)[:, None]
    >>> stack = StackingRegressor([("ridge", RidgeCV()), ("graph", GraphRegressor())])
    >>> stack.fit(X, np.where(np.arange(200) % 10, np.nan, 5 * X[:, 0])).predict([[0.4]]).round()
    array([2.])
    """

    def fit(self, X: Data, y: Data, sample_weight: Data = None, *, groups: Data = None) -> Self:
        """Fit the learners, then the final estimator on their held-out predictions."""
        targets = self._read_targets(X, y)
        self._stack(X, targets, None, RidgeCV(), sample_weight, groups)
        self.transduction_ = np.where(np.isnan(targets), self.predict(X), targets)
        return self

    def _features(self, learner: BaseEstimator, scores: Array) -> Array:
        return scores[:, None]

    def _features_of_rows(self, learner: BaseEstimator, X: Data) -> Array:
        return self._features(learner, learner.predict(X))

    def predict(self, X: Data) -> Array:
        """The final estimator's prediction."""
        inputs = self._inputs(X)
        return np.asarray(self.final_estimator_.predict(inputs))
