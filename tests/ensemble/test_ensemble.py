import numpy as np
import pytest
from sklearn import ensemble
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import fewlabel as fl


@pytest.mark.parametrize("n_classes", [2, 3])
def test_boosting_without_blanks_is_samme(n_classes):
    X, y = load_wine(return_X_y=True)
    X, y, options = X[:, :2], y % n_classes, {"n_estimators": 8, "learning_rate": 0.7}
    ours = fl.AdaBoostClassifier(GaussianNB(), **options).fit(X, y)
    theirs = ensemble.AdaBoostClassifier(GaussianNB(), **options).fit(X, y)
    np.testing.assert_allclose(ours.estimator_weights_, theirs.estimator_weights_[: len(theirs)])
    np.testing.assert_allclose(
        list(ours.staged_predict_proba(X)), list(theirs.staged_predict_proba(X))
    )
    np.testing.assert_allclose(list(ours.staged_score(X, y)), list(theirs.staged_score(X, y)))


def test_boosting_with_blanks_moves_the_split_into_the_gap():
    X = np.r_[0, 0.2, 6, 6.2, np.linspace(0, 1, 20), np.linspace(5.9, 7, 20)][:, None]
    model = fl.AdaBoostClassifier().fit(X, np.r_[0, 0, 1, 1, np.full(40, -1)])
    assert model.estimators_[0].tree_.threshold[0] == pytest.approx((1 + 5.9) / 2)


def test_boosting_takes_a_learner_without_weights(digits):
    model = fl.AdaBoostClassifier(KNeighborsClassifier(), n_estimators=3).fit(digits.X, digits.y)
    assert digits.accuracy(model.transduction_) > 0.8


def test_co_forest_labels_rows_and_beats_its_twin(digits):
    model = fl.CoForestClassifier(12, criterion="entropy", max_depth=9)
    alone = fl.LabeledOnly(model).fit(digits.X, digits.y).predict(digits.X)
    assert digits.accuracy(model.fit(digits.X, digits.y).transduction_) > digits.accuracy(alone)
    assert model.labeled_iter_.max() > 0
    assert max(tree.get_depth() for tree in model.estimators_) <= 9


@pytest.mark.parametrize(
    ("name", "learners", "final", "method"),
    [
        (
            "StackingClassifier",
            [LogisticRegression(), KNeighborsClassifier()],
            LogisticRegression(),
            "predict_proba",
        ),
        ("StackingRegressor", [Ridge(), KNeighborsRegressor()], Ridge(), "predict"),
    ],
)
def test_supervised_stack_equals_scikit_learn_on_the_labeled_rows(
    blobs, name, learners, final, method
):
    named, y = (
        list(zip("ab", learners, strict=True)),
        np.where(np.arange(600) < 80, blobs.truth, np.nan),
    )
    ours = getattr(fl, name)(named, final, cv=KFold(4)).fit(blobs.X, y)
    theirs = getattr(ensemble, name)(named, final, cv=KFold(4)).fit(blobs.X[:80], y[:80])
    np.testing.assert_allclose(
        getattr(ours, method)(blobs.X), getattr(theirs, method)(blobs.X), atol=1e-6
    )


def test_stack_learns_to_trust_the_semi_supervised_learner(moons):
    stack = fl.StackingClassifier(
        [("linear", LogisticRegression()), ("graph", fl.LabelSpreading())]
    )
    stack.set_params(graph__n_neighbors=8).fit(
        moons.X, np.where(np.arange(400) < 30, moons.truth, -1)
    )
    assert stack.named_estimators_.graph.n_neighbors == 8
    assert moons.accuracy(stack.transduction_) > 0.98
