import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_softmax, softmax
from sklearn import calibration
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from fewlabel import CalibratedClassifierCV, LabelSpreading, calibration_curve
from fewlabel.calibration import Calibrator, fit_sharpness

METHODS = ["sigmoid", "isotonic", "temperature"]


def _draw(scores, rng):
    return (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


@pytest.mark.parametrize("n_classes", [2, 5, 77])
def test_temperature_minimizes_the_log_loss(n_classes):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(300, n_classes))
    codes = _draw(3 * scores, rng)
    best = minimize_scalar(
        lambda b: -log_softmax(b * scores, axis=1)[range(300), codes].sum(), bounds=(0, 20)
    )
    assert fit_sharpness(scores, codes, smoothing=0) == pytest.approx(best.x, rel=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_overconfidence_is_undone(method):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4_000, 3))
    calibrator = Calibrator.fit(4 * scores, _draw(scores, rng), method)
    assert np.abs(calibrator(4 * scores) - softmax(scores, axis=1)).mean() < 0.03


def test_sigmoid_on_a_frozen_model_equals_scikit_learn_on_the_labeled_rows(blobs):
    frozen = FrozenEstimator(LinearSVC().fit(blobs.X[:100], blobs.truth[:100]))
    X, truth = blobs.X[100:], blobs.truth[100:]
    ours = CalibratedClassifierCV(frozen, method="sigmoid").fit(
        X, np.where(np.arange(500) < 200, truth, -1)
    )
    theirs = calibration.CalibratedClassifierCV(frozen).fit(X[:200], truth[:200])
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("estimator", [LinearSVC(), LogisticRegression(), LabelSpreading()])
def test_a_class_that_a_fold_lacks_keeps_its_column_and_nothing_is_certain(estimator, method):
    truth = np.repeat([0, 1, 2], 20)
    X = 10 * np.eye(3)[truth] + np.random.default_rng(0).normal(size=(60, 3))
    y = np.where(np.isin(np.arange(60), [0, 20, 21, 22, 23, 40, 41, 42, 43]), truth, -1)
    probabilities = CalibratedClassifierCV(estimator, method=method).fit(X, y).predict_proba(X)
    assert (probabilities.argmax(axis=1) == truth)[20:].all()
    assert 0 < probabilities.min() < probabilities.max() < 1


@pytest.mark.parametrize(
    ("n", "method"), [(6, "temperature"), (100, "sigmoid"), (2_000, "isotonic")]
)
def test_the_default_grows_flexible_with_the_labels(n, method):
    assert (
        Calibrator.fit(np.random.default_rng(0).normal(size=(n, 2)), np.arange(n) % 2).method
        == method
    )


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
def test_curve_skips_blanks(strategy):
    rng = np.random.default_rng(0)
    p = expit(rng.normal(size=300))
    y = (rng.random(300) < p).astype(int)
    ours = calibration_curve(np.r_[y[:200], np.full(100, -1)], p, strategy=strategy)
    np.testing.assert_allclose(
        ours, calibration.calibration_curve(y[:200], p[:200], n_bins=5, strategy=strategy)
    )
