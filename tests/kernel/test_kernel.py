import numpy as np
import pytest
from scipy import optimize
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.metrics.pairwise import rbf_kernel

import fewlabel as fl
from fewlabel.graph.distances import pairwise_distances
from fewlabel.kernel.gaussian_process import (
    negative_log_posterior,
    pairwise_gaps,
)
from fewlabel.kernel.ridge import RIDGES


def brute_force_process(gram, y, train, test):
    """A Gaussian process whose mean has a flat prior, and whose noise maximizes the evidence."""
    inner, n = gram[np.ix_(train, train)], len(train)
    contrasts = np.linalg.svd(np.ones((1, n)))[2][1:]

    def evidence(ridge):
        covariance, values = (
            contrasts @ (inner + ridge * np.eye(n)) @ contrasts.T,
            contrasts @ y[train],
        )
        scale = values @ np.linalg.solve(covariance, values) / (n - 1)
        return multivariate_normal(cov=scale * covariance).logpdf(values)

    system = np.block(
        [[inner + max(RIDGES, key=evidence) * np.eye(n), np.ones((n, 1))], [np.ones(n), 0]]
    )
    *dual, intercept = np.linalg.solve(system, np.r_[y[train], 0])
    return gram[np.ix_(test, train)] @ dual + intercept


@pytest.mark.parametrize("seed", range(4))
def test_kernel_ridge_leaves_each_row_out_exactly(seed):
    rng, rows = np.random.default_rng(seed), np.arange(16)
    X = rng.normal(size=(16, 3))
    y = np.sin(X[:, 0]) + 0.1 * (1 + seed) * rng.normal(size=16)
    gram = rbf_kernel(X, gamma=1 / cdist(X, X, "sqeuclidean").mean())
    model = fl.KernelRidgeRegressor().fit(X, y)
    expected = [brute_force_process(gram, y, np.delete(rows, row), [row]) for row in rows]
    np.testing.assert_allclose(model.left_out_, expected, atol=1e-6)
    np.testing.assert_allclose(
        model.predict(X), brute_force_process(gram, y, rows, rows), atol=1e-6
    )


@pytest.mark.parametrize("n", [200, 1_300])
def test_kernels_recover_a_smooth_function(n):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 2))
    truth = rbf_kernel(X, [[0, 0], [1, 1]], gamma=0.3) @ [[2], [-1]]
    noisy = truth + 0.1 * rng.normal(size=(n, 1))
    model = fl.KernelRidgeRegressor().fit(X, noisy)
    assert np.abs(model.predict(X) - truth).mean() < 0.4 / np.sqrt(n) + 0.005
    assert np.std(model.left_out_ - noisy) == pytest.approx(0.1, rel=0.15)
    assert np.abs(fl.GaussianProcessRegressor().fit(X, noisy).predict(X) - truth).mean() < 0.06


def test_the_evidence_has_the_gradient_that_differences_give():
    rng = np.random.default_rng(0)
    given = pairwise_gaps(rng.normal(size=(12, 3))), rng.normal(size=(12, 3)), np.full(4, -1.0)
    point = rng.normal(size=4)
    expected = optimize.approx_fprime(point, lambda x: negative_log_posterior(x, *given)[0])
    np.testing.assert_allclose(negative_log_posterior(point, *given)[1], expected, atol=1e-4)


def test_relevance_finds_two_columns_that_matter_only_together():
    X = np.random.default_rng(0).uniform(-1, 1, size=(150, 8))
    targets = ((X[:, 2] > 0) ^ (X[:, 5] > 0.2)).astype(float)[:, None]
    assert set(np.argsort(fl.GaussianProcessRegressor().fit(X, targets).relevances_)[-2:]) == {2, 5}


def test_manhattan_distances_are_exact_on_columns_of_two_values():
    rng = np.random.default_rng(0)
    centers = np.c_[rng.normal(size=9), rng.choice([-1, 3], 9), np.ones(9)]
    X = rng.normal(size=(5, 3))
    for columns in ([0, 1, 2], [0], [1, 2]):
        rows, others = X[:, columns], centers[:, columns]
        np.testing.assert_allclose(
            pairwise_distances(rows, others, manhattan=True), cdist(rows, others, "cityblock")
        )


def test_the_classifier_is_calibrated_and_ignores_blanks():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3_000, 2))
    truth = (X[:, 0] + rng.logistic(size=3_000) / 2 > 0).astype(int)
    model = fl.KernelRidgeClassifier().fit(X, np.where(np.arange(3_000) < 300, truth, -1))
    chances = model.predict_proba(X[300:])
    assert fl.reliability(truth[300:], chances).calibration_error < 0.05
    alone = fl.KernelRidgeClassifier().fit(X[:300], truth[:300])
    np.testing.assert_allclose(alone.predict_proba(X[300:]), chances)
