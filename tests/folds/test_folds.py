import numpy as np
import pytest
from sklearn import model_selection as selection
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from fewlabel import LabeledSplit, LabelSpreading
from fewlabel.folds import labeled_folds, out_of_fold

Y = np.where(np.arange(60) % 3, -1, np.arange(60) // 3 % 2 * 5)
LABELED, BLANK = np.flatnonzero(Y >= 0), np.flatnonzero(Y < 0)


@pytest.mark.parametrize(
    "cv", [4, selection.KFold(4), selection.StratifiedKFold(3), selection.LeaveOneOut()]
)
def test_each_labeled_row_is_tested_once_and_blanks_always_train(cv):
    folds = list(LabeledSplit(cv).split(Y, Y))
    assert sorted(np.concatenate([test for _, test in folds])) == LABELED.tolist()
    assert all(sorted([*train, *test]) == list(range(60)) for train, test in folds)
    assert LabeledSplit(cv).get_n_splits(Y, Y) == len(folds)


@pytest.mark.parametrize("cv", [3, selection.GroupKFold(3), selection.LeaveOneGroupOut()])
def test_blank_rows_of_a_tested_group_do_not_train(cv):
    groups = np.arange(60) // 10
    for train, test in LabeledSplit(cv).split(Y, Y, groups):
        assert train.tolist() == np.flatnonzero(~np.isin(groups, groups[test])).tolist()


def test_blank_rows_from_the_future_do_not_train():
    for train, test in LabeledSplit(selection.TimeSeriesSplit(3)).split(Y, Y):
        assert train.max() < test.min()
        assert np.isin(BLANK, train).any()


def test_it_works_as_cv_in_scikit_learn(digits):
    assert (
        selection.cross_val_score(LabelSpreading(), digits.X, digits.y, cv=LabeledSplit(3)).mean()
        > 0.8
    )
    search = selection.GridSearchCV(LabelSpreading(), {"n_neighbors": [7, 300]}, cv=LabeledSplit(2))
    assert search.fit(digits.X, digits.y).best_params_ == {"n_neighbors": 7}


def test_out_of_fold_equals_scikit_learn_without_blanks(blobs):
    folds = list(selection.KFold(4).split(blobs.X))
    expected = selection.cross_val_predict(
        LogisticRegression(), blobs.X, blobs.truth, cv=folds, method="predict_proba"
    )
    scores = out_of_fold(
        LogisticRegression(), blobs.X, blobs.truth, folds, classes=np.array([0, 1])
    )
    np.testing.assert_allclose(np.exp(scores), expected)


@pytest.mark.parametrize("estimator", [KNeighborsClassifier(1), LabelSpreading()])
@pytest.mark.parametrize("transductive", [False, True])
def test_a_held_out_label_is_never_seen(estimator, transductive):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 3)), rng.integers(2, size=200).astype(float)
    folds = labeled_folds(5, X, y)
    predicted = out_of_fold(estimator, X, y, folds, transductive=transductive)
    assert np.mean(predicted == np.concatenate([y[test] for _, test in folds])) < 0.62


def test_priors_lose_the_class_that_a_fold_lacks():
    X, y = np.array([[0.0], [1], [5], [6], [20], [0.5]]), np.array([0.0, 0, 1, 1, 2, 0])
    fold = np.array([0, 1, 2, 3]), np.array([4, 5])
    scores = out_of_fold(GaussianNB(priors=[0.1, 0.3, 0.6]), X, y, [fold], classes=np.arange(3.0))
    expected = GaussianNB(priors=[0.25, 0.75]).fit(X[:4], y[:4]).predict_proba(X[4:])
    np.testing.assert_allclose(np.exp(scores), np.c_[expected, [0, 0]], atol=1e-9)
