"""The kinds of method that can take part in the blend."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier

from fewlabel.blend.forest import fit_forest
from fewlabel.blend.freeze import floored, freeze
from fewlabel.core import Array, Matrix, blank_aware, fit_weighted, logistic_regression
from fewlabel.folds import Fold, out_of_fold
from fewlabel.kernel import KernelRidgeRegressor
from fewlabel.kernel.base import KernelRegressor
from fewlabel.labels.class_shares import ClassShares
from fewlabel.labels.label_set import LabelSet
from fewlabel.model.operations import Linear, LogProbability, Operation
from fewlabel.model.steps import Step, in_batches
from fewlabel.preparation.compact import as_stored

NEARLY_LINEAR = 0.02
"""The decay of a kernel so wide that it is almost a linear model."""

_FOREST_FLOOR = 0.02
_LOGISTIC_C, _LOGISTIC_TOLERANCE = 20.0, 1e-3  # for rows of length about one


@dataclass(frozen=True)
class FittedMember:
    """Plain records that turn a view into scores: one column a class, or one for a number.

    Attributes
    ----------
    operations : applied one after another
    left_out : the score of each labeled row without its own label, where fitting gives that
    steps, scores : in place of operations, for a member that reads several views: its steps in
        the model, and its scores for the prepared rows
    on_table : what some of those steps give for the whole table, where its labels inform that
    """

    operations: Sequence[Operation] = ()
    left_out: Array | None = None
    steps: Sequence[Step] = ()
    scores: Array | None = None
    on_table: Mapping[str, Array] = field(default_factory=dict)

    def __call__(self, X: Matrix) -> Array:
        for operation in self.operations:
            X = operation(X)
        return np.asarray(X)

    def on_rows(self, X: Matrix, n_jobs: int | None = None, width: int = 1) -> Array:
        """The scores of all prepared rows, whose view is ``X``."""
        return in_batches(self, X, n_jobs, width) if self.scores is None else self.scores


@dataclass(frozen=True, kw_only=True)
class Member(ABC):
    """A method on a view.

    Attributes
    ----------
    id : its name in model files and in JSON, which never changes; `member_title` words it
    view : the name of the view that it learns from
    labels_only : whether neither of them gains from blank rows, beyond the scale of the columns
    prior : its weight in the blend before any label is seen
    knows_every_class : whether it also scores the classes that only the class list has
    """

    id: str
    view: str
    labels_only: bool = False
    prior: float = 1.0
    knows_every_class: bool = False

    @abstractmethod
    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        """Learn from the view of all rows."""

    def score_fold(self, X: Matrix, labels: LabelSet, fold: Fold) -> Array:
        """The scores of a fold's test rows, with every label outside its training rows hidden."""
        train, test = fold
        return self.fit(X, labels.hide_all_but(train))(X[test])

    def steps(self, fitted: FittedMember) -> list[Step]:
        """The fitted member as steps of a `Model`. The last is named by the member's ID."""
        if fitted.steps:
            return list(fitted.steps)
        inner = [f"{self.id}/{number}" for number in range(1, len(fitted.operations))]
        names, sources = [*inner, self.id], [self.view, *inner]
        return [
            Step(name, operation, (source,))
            for name, operation, source in zip(names, fitted.operations, sources, strict=True)
        ]


@dataclass(frozen=True, kw_only=True)
class KernelMember(Member):
    """A kernel regressor on the class indicators or the numbers."""

    estimator: KernelRegressor

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        rows = labels.known
        fitted = clone(self.estimator).fit(X[rows], labels.targets(), labels.weights[rows])
        return FittedMember([fitted.expansion_], getattr(fitted, "left_out_", None))


def ridge_member(
    id: str, view: str, decay: float, *, prior: float = 1.0, labels_only: bool = False
) -> Member:
    estimator = KernelRidgeRegressor(decay)
    return KernelMember(id=id, view=view, labels_only=labels_only, prior=prior, estimator=estimator)


@dataclass(frozen=True, kw_only=True)
class ForestMember(Member):
    """`fit_forest`. With ``logarithmic``, its class probabilities become log scores."""

    n_trees: int
    seed: int
    logarithmic: bool

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        forest, out_of_bag = fit_forest(
            X[labels.known], labels.targets(), self.n_trees, self.seed, labels.weights[labels.known]
        )
        if not self.logarithmic:
            return FittedMember([forest], out_of_bag)
        logarithm = LogProbability(_FOREST_FLOOR, logits=False)
        return FittedMember([forest, logarithm], logarithm(out_of_bag))


@dataclass(frozen=True, kw_only=True)
class EstimatorMember(Member):
    """Any scikit-learn estimator. Each fold fits an unchanged copy of it.

    Attributes
    ----------
    floor : what is added to its probabilities before their logarithm is taken
    """

    estimator: BaseEstimator
    floor: float = 1e-6

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        fitted = fit_weighted(
            self._copy_for(labels), as_stored(X), labels.values, labels.sample_weight
        )
        return FittedMember(freeze(fitted, self.floor))

    def score_fold(self, X: Matrix, labels: LabelSet, fold: Fold) -> Array:
        X, estimator = as_stored(X), self._copy_for(labels.hide_all_but(fold[0]))
        held_out = partial(out_of_fold, transductive=True, sample_weight=labels.sample_weight)
        if not is_classifier(estimator):
            return held_out(estimator, X, labels.values, [fold])[:, None]
        codes = np.arange(len(labels.classes), dtype=float)
        scores = held_out(estimator, X, labels.values, [fold], classes=codes)
        return floored(estimator, scores, self.floor)

    def _copy_for(self, labels: LabelSet) -> BaseEstimator:
        return blank_aware(self.estimator)


def linear_member(
    id: str, view: str, labels: LabelSet, *, prior: float, labels_only: bool = True
) -> Member:
    """For rows of length about one. Unlike a kernel, it keeps the rare terms of many labels."""
    if labels.task.has_classes:
        model = logistic_regression(C=_LOGISTIC_C, tol=_LOGISTIC_TOLERANCE)
        return EstimatorMember(
            id=id, view=view, labels_only=labels_only, prior=prior, estimator=model
        )
    return ridge_member(id, view, NEARLY_LINEAR, prior=prior, labels_only=labels_only)


@dataclass(frozen=True, kw_only=True)
class MixtureMember(EstimatorMember):
    """A generative classifier, whose EM holds the blank rows to the shares of the random labels.

    Attributes
    ----------
    priors_parameter : what the estimator calls its class shares
    blanks : the rows that it may learn from while they are blank
    """

    priors_parameter: str
    blanks: Array

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        rows = self._rows(labels)
        return super().fit(X[rows], labels.take(rows))

    def score_fold(self, X: Matrix, labels: LabelSet, fold: Fold) -> Array:
        rows, (train, test) = self._rows(labels), fold
        fold_in_rows = np.flatnonzero(np.isin(rows, train)), np.searchsorted(rows, test)
        return super().score_fold(X[rows], labels.take(rows), fold_in_rows)

    def _rows(self, labels: LabelSet) -> Array:
        is_used = labels.known.copy()
        is_used[self.blanks] = True
        return np.flatnonzero(is_used)

    def _copy_for(self, labels: LabelSet) -> BaseEstimator:
        shares = ClassShares.of(labels)
        priors = shares.values if shares.quota_chance < 1 else None
        settings = {self.priors_parameter: priors, "hold_shares": 1 - shares.quota_chance}
        return super()._copy_for(labels).set_params(**settings)


@dataclass(frozen=True, kw_only=True)
class WidenedMember(Member):
    """A member that learns the labeled classes, and gives each other one their mean score."""

    inner: Member

    @classmethod
    def of(cls, inner: Member, labels: LabelSet) -> Member:
        if inner.knows_every_class or not labels.unlabeled_classes:
            return inner
        settings = {name: getattr(inner, name) for name in ("id", "view", "labels_only", "prior")}
        return cls(inner=replace(inner, id=f"{inner.id}/labeled"), **settings)

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        fitted = self.inner.fit(X, labels.with_classes(labels.is_labeled_class))
        widen = _widening(labels)
        return FittedMember(
            left_out=None if fitted.left_out is None else widen(fitted.left_out),
            steps=[*self.inner.steps(fitted), Step(self.id, widen, (self.inner.id,))],
            scores=widen(fitted.on_rows(X)),
            on_table=fitted.on_table,
        )

    def score_fold(self, X: Matrix, labels: LabelSet, fold: Fold) -> Array:
        scores = self.inner.score_fold(X, labels.with_classes(labels.is_labeled_class), fold)
        return _widening(labels)(scores)


def _widening(labels: LabelSet) -> Linear:
    is_labeled = labels.is_labeled_class
    coef = np.full((is_labeled.sum(), len(is_labeled)), 1 / is_labeled.sum())
    coef[:, is_labeled] = np.eye(len(coef))
    return Linear.through_origin(coef)
