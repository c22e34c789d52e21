import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import check_grad
from sklearn.datasets import make_circles
from sklearn.svm import LinearSVC

from fewlabel import TransductiveSVC
from fewlabel.svm.annealing import MarginProblem


def test_without_blanks_it_is_an_ordinary_svm(blobs):
    ours, theirs = (
        TransductiveSVC(0.1).fit(blobs.X, blobs.truth),
        LinearSVC(C=0.1).fit(blobs.X, blobs.truth),
    )
    np.testing.assert_allclose(
        ours.decision_function(blobs.X), theirs.decision_function(blobs.X), atol=1e-2
    )


def test_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    labeled, blank = rng.normal(size=(8, 4)), rng.normal(size=(30, 4))
    problem = MarginProblem(
        labeled, np.tile([1, -1], 4), rng.random(8), blank, blank.mean(axis=0), 0.3
    )
    assert (
        check_grad(
            lambda w: problem._loss(w, 0.5)[0],
            lambda w: problem._loss(w, 0.5)[1],
            rng.normal(size=4),
        )
        < 1e-4
    )


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_blank_rows_turn_the_margin_into_the_gap(blobs, convert):
    blobs.X[:, 0] += 2 * blobs.truth
    alone = LinearSVC().fit(blobs.X[blobs.known], blobs.truth[blobs.known]).predict(blobs.X)
    helped = TransductiveSVC().fit(convert(blobs.X), blobs.y).transduction_
    assert blobs.accuracy(helped) > max(0.98, blobs.accuracy(alone))


def test_the_balance_is_held(blobs):
    model = TransductiveSVC(priors=[0.2, 0.8]).fit(blobs.X, blobs.y)
    assert model.decision_function(blobs.X[~blobs.known]).mean() == pytest.approx(0.6)


def test_rbf_separates_rings():
    X, truth = make_circles(300, noise=0.04, factor=0.4, random_state=0)
    model = TransductiveSVC(10, kernel="rbf", n_components=60).fit(
        X, np.where(np.arange(300) < 12, truth, -1)
    )
    assert (model.transduction_ == truth).all()
