import numpy as np
import pytest
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.datasets import load_iris, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading
from sklearn.tree import DecisionTreeClassifier

import fewlabel as fl

X, Y = load_iris(return_X_y=True)
KNOWN = np.arange(150) % 3 == 0
NAMES = [
    "AdaBoostRegressor",
    "BaggingClassifier",
    "BaggingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
]


@pytest.mark.parametrize("name", NAMES)
def test_each_is_its_namesake_on_the_labeled_rows(name):
    options = {"n_estimators": 25, "random_state": 1}
    options |= {} if name.startswith("Ada") else {"oob_score": True}
    ours, theirs = (getattr(module, name)(**options) for module in (fl, ensemble))
    assert ours.get_params() == theirs.get_params() | {"missing_label": "auto"}
    weights = 1.0 + np.arange(150) % 2
    ours.fit(X, np.where(KNOWN, Y, -1 if is_classifier(ours) else np.nan), weights)
    theirs.fit(X[KNOWN], Y[KNOWN], sample_weight=weights[KNOWN])
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    for attribute in ("feature_importances_", "oob_score_"):
        np.testing.assert_equal(getattr(ours, attribute, None), getattr(theirs, attribute, None))


def test_a_forest_takes_several_outputs_and_grows_on():
    forest = fl.RandomForestRegressor(3, warm_start=True).fit(X[:, :2], X[:, 2:])
    assert len(forest.set_params(n_estimators=5).fit(X[:, :2], X[:, 2:])) == 5
    assert forest.score(X[:, :2], X[:, 2:]) > 0.8


@pytest.mark.parametrize(
    "member",
    [
        fl.LabelPropagation(),
        make_pipeline(StandardScaler(), fl.LabelSpreading()),
        LabelSpreading("knn", n_neighbors=10, alpha=0.99, max_iter=2000),
    ],
)
def test_bagged_members_learn_from_the_blank_rows(member):
    moons, truth = make_moons(300, noise=0.05, random_state=0)
    names = np.array(["upper", "lower"])[truth]
    y = np.where(np.arange(300) < 14, names, None)
    bag = fl.BaggingClassifier(member, 15, oob_score=True, random_state=0).fit(moons, y)
    assert bag.estimator is member
    assert bag.max_samples is None
    assert all(len(rows) == 14 and rows.max() < 14 for rows in bag.estimators_samples_)
    assert bag.oob_decision_function_.shape == (14, 2)
    assert bag.oob_score_ > 0.9
    assert np.mean(bag.transduction_ == names) > 0.97
    assert fl.BaggingClassifier(random_state=0).fit(moons, y).score(moons, names) < 0.9


def test_a_member_that_draws_one_class_or_some_columns_still_votes():
    y = np.where(np.arange(150) % 50 == 0, Y - 1, np.nan)
    bag = fl.BaggingClassifier(fl.GaussianNB(), 30, max_features=2, random_state=0).fit(X, y)
    assert bag.score(X, Y - 1) > 0.7


def test_out_of_bag_labels_are_hidden_from_a_member():
    noise = np.where(KNOWN, np.random.default_rng(0).normal(size=150), np.nan)
    bag = fl.BaggingRegressor(fl.GraphRegressor(), 20, oob_score=True, random_state=0)
    assert bag.fit(X, noise).oob_score_ < 0.1 < bag.score(X, noise)


def test_a_stack_names_a_plain_list():
    stack = fl.StackingClassifier([fl.GaussianNB(), fl.GaussianNB(), DecisionTreeClassifier()])
    grid = {"decisiontreeclassifier__max_depth": [1, 3], "gaussiannb-2": ["drop"]}
    best = GridSearchCV(stack, grid, cv=2).fit(X, Y).best_estimator_
    assert list(best.named_estimators_) == ["gaussiannb-1", "decisiontreeclassifier"]


@pytest.mark.parametrize(
    "wrap",
    [
        fl.LabeledOnly,
        fl.SelfTrainingClassifier,
        fl.CoTrainingClassifier,
        fl.TriTrainingClassifier,
        fl.CalibratedClassifierCV,
        fl.FixedThresholdClassifier,
        fl.TunedThresholdClassifierCV,
        fl.AutoClassifier,
        lambda inner: fl.AdaBoostClassifier(inner, n_estimators=2),
        lambda inner: fl.BaggingClassifier(inner, 3),
        lambda inner: fl.StackingClassifier([inner]),
    ],
)
def test_probabilities_that_appear_only_after_fitting_are_used(wrap):
    late = ensemble.StackingClassifier([("linear", LogisticRegression())], cv=2)
    assert not hasattr(late, "predict_proba")
    model = wrap(late).fit(X[50:], np.where(KNOWN, Y, -1)[50:])
    assert len(np.unique(model.predict_proba(X[50:]).round(6))) > 4 or "AdaBoost" in repr(model)
    assert model.score(X[50:], Y[50:]) > 0.7
