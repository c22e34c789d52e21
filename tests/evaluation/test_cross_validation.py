import pickle
from inspect import signature

import numpy as np
import pytest
from sklearn import config_context, model_selection
from sklearn.datasets import load_iris
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, PredefinedSplit, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import SVC

import fewlabel as fl

X, CODES = load_iris(return_X_y=True)
KNOWN = np.arange(150) % 3 == 0
NAMES = np.array(["a", "b", "c"])[CODES]
FOLDS = KFold(4, shuffle=True, random_state=0)
CASES = {
    "text": (LogisticRegression(max_iter=500), NAMES, None),
    "integers": (LogisticRegression(max_iter=500), CODES, -1),
    "numbers": (Ridge(), CODES - 1.0, np.nan),
}
FUNCTIONS = ["cross_val_score", "cross_val_predict", "learning_curve"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_signatures_and_results_without_blanks_are_scikit_learns(name):
    ours, theirs = (getattr(module, name) for module in (fl, model_selection))
    assert list(signature(ours).parameters) == list(signature(theirs).parameters)
    np.testing.assert_equal(ours(Ridge(), X, CODES), theirs(Ridge(), X, CODES))


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("case", CASES)
def test_a_supervised_estimator_gets_what_the_labeled_rows_alone_give(name, case):
    estimator, truth, blank = CASES[case]
    options, weights = {"cv": FOLDS}, 1.0 + np.arange(150) % 4
    if name == "learning_curve":
        options |= {"train_sizes": [12, 30], "shuffle": True, "random_state": 0}
    y = np.where(KNOWN, truth, blank)
    ours = getattr(fl, name)(estimator, X, y, params={"sample_weight": weights}, **options)
    theirs = getattr(model_selection, name)(
        estimator, X[KNOWN], truth[KNOWN], params={"sample_weight": weights[KNOWN]}, **options
    )
    if name == "cross_val_predict":
        assert (ours.shape, ours.dtype) == (truth.shape, truth.dtype)
        ours = ours[KNOWN]
    for found, expected in zip(ours, theirs, strict=True):
        assert found == pytest.approx(expected)


def test_probabilities_have_a_column_for_a_class_that_a_fold_lacks():
    y = np.where(KNOWN & (np.arange(150) >= 48), NAMES, None)
    found = fl.cross_val_predict(KNeighborsClassifier(1), X, y, method="predict_proba")
    assert found.shape == (150, 3)
    assert found[48].tolist() == [0, 1, 0]  # the only label of its class, which was held out
    assert (found[51:][KNOWN[51:], 0] == 0).all()


def test_a_learning_curve_counts_labels_and_keeps_the_blank_rows():
    def rows_seen(model, X, y):
        return len(model.transduction_)

    y = np.where(KNOWN, CODES, -1)
    sizes, _, seen, fit_times, _ = fl.learning_curve(
        fl.GaussianNB(),
        X,
        y,
        train_sizes=[0.5, 1.0],
        scoring=rows_seen,
        shuffle=True,
        return_times=True,
    )
    assert sizes.tolist() == [20, 40]
    assert seen.tolist() == [[120] * 5, [140] * 5]
    assert fit_times.shape == (2, 5)


def test_with_routing_the_groups_come_as_parameters():
    y, groups = np.where(KNOWN, CODES, -1), np.arange(150) % 7
    expected = fl.cross_val_score(fl.GaussianNB(), X, y, cv=GroupKFold(3), groups=groups)
    with config_context(enable_metadata_routing=True):
        found = fl.cross_val_score(
            fl.GaussianNB(), X, y, cv=GroupKFold(3), params={"groups": groups}
        )
    np.testing.assert_equal(found, expected)


def test_what_cannot_be_done_is_refused():
    y = np.where(KNOWN, CODES, -1)
    with pytest.raises(fl.InputError, match="exactly once"):
        fl.cross_val_predict(fl.GaussianNB(), X, y, cv=ShuffleSplit(2))
    with pytest.raises(fl.InputError, match="from 1 to 40"):
        fl.learning_curve(fl.GaussianNB(), X, y, train_sizes=[100])
    with pytest.raises(ValueError, match="acuracy"):
        fl.scorer("acuracy")


@pytest.mark.parametrize("case", ["text", "integers"])
def test_a_scorer_skips_blanks_in_a_search(case):
    _, truth, blank = CASES[case]
    y, score = np.where(KNOWN, truth, blank), pickle.loads(pickle.dumps(fl.scorer("f1_macro")))
    search = GridSearchCV(
        fl.GaussianNB(),
        {"unlabeled_weight": [0, 1]},
        scoring=score,
        cv=fl.LabeledSplit(),
        return_train_score=True,
        error_score="raise",
    ).fit(X, y)
    expected = f1_score(truth[KNOWN], search.predict(X[KNOWN]), average="macro")
    assert search.score(X, y) == expected


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (make_pipeline(SelectKBest(k=2), fl.LabelSpreading()), {}),
        (make_pipeline(SelectKBest(k=2), SelfTrainingClassifier(LogisticRegression())), {}),
        (make_pipeline(SelectKBest(k=2), SVC()), {"params": {"svc__sample_weight": 1.0 + CODES}}),
        (fl.GaussianNB(), {"cv": PredefinedSplit(np.arange(150) % 2)}),
        (SVC(kernel="precomputed"), {}),
    ],
)
def test_supervised_steps_parameters_fixed_folds_and_kernels_take_blanks(estimator, options):
    inputs = X @ X.T if isinstance(estimator, SVC) else X
    predicted = fl.cross_val_predict(estimator, inputs, np.where(KNOWN, NAMES, None), **options)
    assert np.mean(predicted == NAMES) > 0.85


def test_a_scorer_refuses_a_model_that_took_the_blank_for_a_class():
    model = KNeighborsClassifier().fit(X, np.where(KNOWN, CODES, -1))
    with pytest.raises(fl.InputError, match="LabeledOnly"):
        fl.scorer("accuracy")(model, X, CODES)
