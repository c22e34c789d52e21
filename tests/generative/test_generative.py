import numpy as np
import pytest
from scipy import sparse
from sklearn import discriminant_analysis, naive_bayes
from sklearn.datasets import load_wine

import fewlabel as fl

BAYES = ["GaussianNB", "MultinomialNB", "BernoulliNB", "CategoricalNB"]
GAUSSIAN = ["GaussianNB", "LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis"]
CODES = np.arange(300) % 3
COUNTS = np.random.default_rng(0).poisson(np.random.default_rng(1).gamma(1, 1, (3, 12))[CODES])


@pytest.mark.parametrize("name", GAUSSIAN)
def test_gaussians_equal_scikit_learn_without_blanks(name):
    X, y = load_wine(return_X_y=True)
    theirs = getattr(naive_bayes if name == "GaussianNB" else discriminant_analysis, name)().fit(
        X, y
    )
    ours = getattr(fl, name)(shrinkage=None).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("name", BAYES[1:])
def test_discrete_bayes_equals_scikit_learn_without_blanks(name):
    theirs = getattr(naive_bayes, name)(alpha=0.5).fit(COUNTS, CODES)
    ours = getattr(fl, name)(alpha=0.5).fit(sparse.csr_array(COUNTS), CODES)
    np.testing.assert_allclose(ours.predict_proba(COUNTS), theirs.predict_proba(COUNTS), atol=1e-10)


@pytest.mark.parametrize("name", BAYES)
def test_batches_add_up_to_one_fit(name):
    batched = getattr(fl, name)()
    for rows in np.array_split(np.arange(300), 4):
        batched.partial_fit(COUNTS[rows], CODES[rows], classes=[0, 1, 2])
    whole = getattr(fl, name)().fit(COUNTS, CODES)
    np.testing.assert_allclose(
        batched.predict_proba(COUNTS), whole.predict_proba(COUNTS), atol=1e-6
    )


@pytest.mark.parametrize("name", GAUSSIAN)
def test_blank_rows_bring_it_near_the_true_model(blobs, name):
    alone = fl.LabeledOnly(getattr(fl, name)()).fit(blobs.X, blobs.y)
    helped = getattr(fl, name)().fit(blobs.X, blobs.y)
    means = np.array([[0], [3]]) * np.eye(10)[0]
    assert np.abs(helped.means_ - means).mean() < np.abs(alone.means_ - means).mean() / 2
    assert blobs.accuracy(helped.transduction_) > 0.88  # the best possible is 0.933


def test_no_weight_on_blanks_is_the_supervised_fit():
    y = np.where(np.arange(300) < 30, CODES, -1)
    ignoring = fl.MultinomialNB(unlabeled_weight=0).fit(COUNTS, y)
    theirs = naive_bayes.MultinomialNB().fit(COUNTS[:30], y[:30])
    np.testing.assert_allclose(ignoring.predict_proba(COUNTS), theirs.predict_proba(COUNTS))


def test_components_solve_exclusive_or():
    rng = np.random.default_rng(0)
    corners = rng.integers(2, size=(400, 2))
    X, truth = corners + 0.1 * rng.normal(size=(400, 2)), corners.sum(axis=1) % 2
    model = fl.LinearDiscriminantAnalysis(components_per_class=2).fit(
        X, np.where(np.arange(400) < 30, truth, -1)
    )
    assert (model.transduction_ == truth).all()


@pytest.mark.parametrize("name", [*GAUSSIAN, "MultinomialNB"])
def test_samples_have_the_mean_of_their_class(name):
    rows, labels = getattr(fl, name)().fit(COUNTS, CODES).sample(4_000, label=2)
    assert set(labels) == {2}
    np.testing.assert_allclose(rows.mean(axis=0), COUNTS[CODES == 2].mean(axis=0), atol=0.15)


@pytest.mark.parametrize("name", BAYES[1:])
def test_sparse_input_is_never_made_dense(name):
    n = 200_000  # dense, this would take 320 GB
    X = sparse.csr_array((np.ones(n), (np.arange(n), np.arange(n) % 2 * (n - 1))))
    model = getattr(fl, name)(alpha=1e-6).fit(X, np.r_[0, 1, np.full(n - 2, -1)])
    assert (model.transduction_ == np.arange(n) % 2).all()
