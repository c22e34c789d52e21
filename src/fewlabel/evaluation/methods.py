"""The one table of methods that can be chosen by name."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from scipy import sparse
from sklearn import ensemble as supervised
from sklearn.base import BaseEstimator
from sklearn.linear_model import RidgeCV
from sklearn.tree import DecisionTreeClassifier

from fewlabel import ensemble, generative, graph, pseudo_label, svm
from fewlabel.core import Data, logistic_regression
from fewlabel.errors import InputError, unknown
from fewlabel.features import as_frame
from fewlabel.features.roles import ColumnDetector
from fewlabel.messages import N_, Message


@dataclass(frozen=True)
class Method:
    """How to build a method for classes, for numbers, and for classes from nothing but text.

    The estimator goes inside `AutoClassifier` or `AutoRegressor`, which gives it scaled columns.
    """

    about: str
    classifier: Callable[[], BaseEstimator] | None = None
    regressor: Callable[[], BaseEstimator] | None = None
    text_classifier: Callable[[], BaseEstimator] | None = None

    def suits(self, task: str) -> bool:
        return self.builder(task) is not None

    def builder(self, task: str, *, text: bool = False) -> Callable[[], BaseEstimator] | None:
        classifier = (text and self.text_classifier) or self.classifier
        return {N_("classification"): classifier, N_("regression"): self.regressor}[task]


def _stacked_classifiers() -> BaseEstimator:
    forest = supervised.ExtraTreesClassifier(30, random_state=0)
    learners = [
        ("linear", logistic_regression()),
        ("forest", forest),
        ("graph", graph.PoissonLearning()),
    ]
    return ensemble.StackingClassifier(learners, cv=3)


def _stacked_regressors() -> BaseEstimator:
    forest = supervised.ExtraTreesRegressor(30, random_state=0)
    learners = [("linear", RidgeCV()), ("forest", forest), ("graph", graph.GraphRegressor())]
    return ensemble.StackingRegressor(learners, cv=3)


# TF-IDF rows have length one, so on text the linear models get a far weaker penalty.
METHODS: dict[str, Method] = {
    "auto": Method(N_("a blend of many methods"), lambda: None, lambda: None),
    "self-training": Method(
        N_("logistic regression that learns from its own confident guesses"),
        pseudo_label.SelfTrainingClassifier,
        text_classifier=lambda: pseudo_label.SelfTrainingClassifier(logistic_regression(C=100)),
    ),
    "co-training": Method(
        N_("two learners that teach each other"),
        pseudo_label.CoTrainingClassifier,
        pseudo_label.CoTrainingRegressor,
        lambda: pseudo_label.CoTrainingClassifier(logistic_regression(C=100)),
    ),
    "tri-training": Method(
        N_("three learners, of which any two teach the third"),
        lambda: pseudo_label.TriTrainingClassifier(logistic_regression()),
        text_classifier=lambda: pseudo_label.TriTrainingClassifier(logistic_regression(C=100)),
    ),
    "label-propagation": Method(
        N_("each row is the mean of its neighbors"),
        lambda: graph.LabelPropagation(scale=False),
        lambda: graph.GraphRegressor(scale=False),
    ),
    "label-spreading": Method(
        N_("label propagation that forgives wrong labels"),
        lambda: graph.LabelSpreading(scale=False),
        lambda: graph.GraphRegressor(1.0, scale=False),
    ),
    "poisson": Method(
        N_("a graph method for very few labels"), lambda: graph.PoissonLearning(scale=False)
    ),
    "s3vm": Method(N_("a linear margin that avoids the blank rows"), svm.TransductiveSVC),
    "naive-bayes": Method(
        N_("independent columns or words, fitted by EM"),
        generative.GaussianNB,
        text_classifier=lambda: generative.MultinomialNB(alpha=0.03),
    ),
    "lda": Method(
        N_("normal classes of one shape, fitted by EM"), generative.LinearDiscriminantAnalysis
    ),
    "qda": Method(
        N_("normal classes of their own shapes, fitted by EM"),
        generative.QuadraticDiscriminantAnalysis,
    ),
    "adaboost": Method(
        N_("boosted trees"),
        lambda: ensemble.AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=4, max_features="sqrt")
        ),
        supervised.AdaBoostRegressor,
    ),
    "bagging": Method(
        N_("bagged trees, on the labels alone"),
        supervised.BaggingClassifier,
        supervised.BaggingRegressor,
    ),
    "random-forest": Method(
        N_("a random forest, on the labels alone"),
        supervised.RandomForestClassifier,
        supervised.RandomForestRegressor,
    ),
    "co-forest": Method(
        N_("a forest whose trees teach each other"), lambda: ensemble.CoForestClassifier(30)
    ),
    "stacking": Method(
        N_("a linear model, a forest and a graph, stacked"),
        _stacked_classifiers,
        _stacked_regressors,
    ),
    "logistic": Method(
        N_("logistic regression, on the labels alone"),
        logistic_regression,
        text_classifier=lambda: logistic_regression(C=100),
    ),
    "ridge": Method(N_("ridge regression, on the labels alone"), regressor=RidgeCV),
}


def make_method(
    name: str,
    task: str,
    *,
    text: bool = False,
    params: Mapping[str, object] | None = None,
    seed: int = 0,
) -> BaseEstimator | None:
    """The estimator of a named method, with ``params`` set. ``"auto"`` has none."""
    if name not in METHODS:
        raise unknown(N_("method"), name, METHODS)
    build = METHODS[name].builder(task, text=text)
    if build is None:
        others = [other for other in METHODS if METHODS[other].suits(task)]
        raise InputError(Message("method_lacks_task", method=name, task=task, choices=others))
    estimator = build()
    if estimator is None:
        if params:
            raise InputError(Message("auto_has_no_parameters"))
        return None
    known = estimator.get_params()
    params = dict(_as_installed(key, value, known) for key, value in (params or {}).items())
    for key in params.keys() - known.keys():
        raise unknown(N_("parameter"), key, known)
    seeded = {"random_state": seed} if "random_state" in known else {}
    return estimator.set_params(**(seeded | params))


def _as_installed(key: str, value: Any, known: Collection[str]) -> tuple[str, Any]:
    """A logistic regression's ``C`` is ``1 / alpha`` from scikit-learn 1.10."""
    alpha = key.removesuffix("C") + "alpha"
    if key.endswith("C") and alpha in known and isinstance(value, int | float) and value:
        return alpha, 1 / value
    return key, value


def is_all_text(X: Data, roles: Mapping[str, str] | None = None) -> bool:
    """Whether every column that would be learned from is text, judged on a sample of the rows."""
    if sparse.issparse(X):
        return bool(X.min() >= 0)
    frame = as_frame(X)
    columns = ColumnDetector(None, None, keeps_unique=False).detect(
        frame.gather_every(len(frame) // 2_000 + 1), roles or {}
    )
    return {column.role for column in columns} - {"ignored", "sequence"} == {"text"}
