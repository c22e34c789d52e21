"""`sample_weight` and `class_weight`, in every family that takes them."""

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import fewlabel as fl
from fewlabel.pseudo_label.loop import PseudoLabeler

SHALLOW = DecisionTreeClassifier(max_depth=2)
CLASSIFIERS = [
    fl.AutoClassifier(n_jobs=1, cv=3),
    fl.LabelPropagation(),
    fl.LabelSpreading(),
    fl.PoissonLearning(),
    fl.SelfTrainingClassifier(),
    fl.CoTrainingClassifier(max_iter=3),
    fl.TriTrainingClassifier(SHALLOW, max_iter=3),
    fl.CoForestClassifier(9, max_depth=2, max_iter=2),
]
REGRESSORS = [
    fl.AutoRegressor(n_jobs=1),
    fl.GraphRegressor(smoothing=3),
    fl.CoTrainingRegressor(max_iter=3),
]


def each(estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=lambda e: type(e).__name__)


@pytest.fixture(scope="module")
def overlap():
    rng = np.random.default_rng(0)
    truth = (rng.random(300) < 0.3).astype(int)
    X = rng.normal(size=(300, 2)) + truth[:, None]
    return X, truth, np.where(np.arange(300) < 60, truth, np.nan)


@each(CLASSIFIERS + REGRESSORS)
def test_a_label_without_weight_is_a_blank(estimator, overlap):
    X, _, y = overlap
    is_wrong = np.arange(300) % 6 == 0
    spoiled, weights = np.where(is_wrong, 1 - y, y), np.where(is_wrong & ~np.isnan(y), 0, 7)
    found = clone(estimator).fit(X, spoiled, sample_weight=weights)
    rows = weights > 0 if isinstance(estimator, PseudoLabeler) else slice(None)  # nor its guess
    expected = clone(estimator).fit(X[rows], np.where(is_wrong, np.nan, y)[rows])
    np.testing.assert_allclose(found.predict(X), expected.predict(X), atol=1e-9)


@each(CLASSIFIERS + REGRESSORS)
def test_heavier_labels_draw_the_predictions_their_way(estimator, overlap):
    X, _, y = overlap
    plain = clone(estimator).fit(X, y).predict(X[60:])
    weighted = clone(estimator).fit(X, y, sample_weight=np.where(y == 1, 8, 1)).predict(X[60:])
    assert weighted.mean() > plain.mean() + 0.05


@each(CLASSIFIERS)
def test_a_class_weight_finds_more_of_its_class(estimator, overlap):
    X, truth, y = overlap
    plain = clone(estimator).fit(X, y)
    weighted = clone(estimator).set_params(class_weight={0: 1, 1: 20}).fit(X, y)
    assert weighted.predict(X)[truth == 1].mean() > plain.predict(X)[truth == 1].mean() + 0.05
    assert weighted.transduction_[60:].mean() > plain.transduction_[60:].mean()


def test_the_blend_keeps_its_probabilities_and_says_what_the_costs_do_to_accuracy(
    overlap, tmp_path
):
    X, _, y = overlap
    plain = fl.AutoClassifier(n_jobs=1).fit(X, y)
    costly = fl.AutoClassifier(class_weight={1: 9}, n_jobs=1).fit(X, y)
    np.testing.assert_array_equal(costly.predict_proba(X), plain.predict_proba(X))
    assert (costly.predict(X) == (plain.predict_proba(X)[:, 1] > 0.1)).all()
    assert costly.accuracy_.estimate < plain.accuracy_.estimate - 0.05
    fl.save(costly, tmp_path / "m")
    assert (fl.load(tmp_path / "m").predict(X) == costly.predict(X)).all()
    with pytest.raises(fl.InputError, match="7"):
        fl.AutoClassifier(class_weight={7: 2}).fit(X, y)


def test_weighted_kernel_ridge_solves_its_equations_and_leaves_rows_out_exactly(monkeypatch):
    monkeypatch.setattr("fewlabel.kernel.ridge.RIDGES", np.array([0.3]))
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(12, 3)), rng.normal(size=(12, 1)), rng.uniform(0.2, 3, 12)
    model = fl.KernelRidgeRegressor().fit(X, y, weights)
    kernel, left_out = model.expansion_, model.left_out_
    gram = np.exp(-((kernel.centers[:, None] - kernel.centers) ** 2).sum(axis=2))

    def predicted_from(rows):
        system = np.block(
            [
                [gram[np.ix_(rows, rows)] + np.diag(0.3 / weights[rows]), np.ones((len(rows), 1))],
                [np.ones(len(rows)), 0],
            ]
        )
        *dual, intercept = np.linalg.solve(system, np.r_[y[rows, 0], 0])
        return gram[:, rows] @ dual + intercept

    np.testing.assert_allclose(kernel(X)[:, 0], predicted_from(np.arange(12)), atol=1e-8)
    expected = [predicted_from(np.delete(np.arange(12), row))[row] for row in range(12)]
    np.testing.assert_allclose(left_out[:, 0], expected, atol=1e-8)


@pytest.mark.parametrize(("inner", "threshold"), [(LogisticRegression(), 0.2), (LinearSVC(), -0.4)])
@pytest.mark.parametrize("pos_label", [None, 0])
def test_a_fixed_threshold_is_scikit_learns_on_the_labeled_rows(
    overlap, inner, threshold, pos_label
):
    X, truth, y = overlap
    settings = {"threshold": threshold, "pos_label": pos_label}
    peer = model_selection.FixedThresholdClassifier(inner, **settings).fit(X[:60], truth[:60])
    ours = fl.FixedThresholdClassifier(inner, **settings).fit(X, y)
    assert (ours.predict(X) == peer.predict(X)).all()


def test_a_tuned_threshold_is_the_best_for_its_scorer(overlap):
    X, truth, y = overlap
    frozen = FrozenEstimator(LogisticRegression().fit(X[200:], truth[200:]))
    tuned = fl.TunedThresholdClassifierCV(frozen).fit(X, y)
    peer = model_selection.TunedThresholdClassifierCV(frozen, cv="prefit", refit=False)
    assert tuned.best_score_ == pytest.approx(peer.fit(X[:60], truth[:60]).best_score_)
    assert balanced_accuracy_score(truth[:60], tuned.predict(X[:60])) == tuned.best_score_
    assert fl.TunedThresholdClassifierCV(fl.LabelSpreading()).fit(X, y).best_threshold_ < 0.5
