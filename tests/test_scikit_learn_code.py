"""Code written for scikit-learn gives the same answers with only the import changed."""

import numpy as np
import pytest
from sklearn import discriminant_analysis, ensemble, model_selection, semi_supervised
from sklearn.cluster import KMeans
from sklearn.covariance import OAS
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel

import fewlabel as fl

X, Y = load_iris(return_X_y=True)


def test_covariance_estimator():
    ours, theirs = (
        m.LinearDiscriminantAnalysis(solver="lsqr", covariance_estimator=OAS()).fit(X, Y)
        for m in (fl, discriminant_analysis)
    )
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-8)


@pytest.mark.parametrize("cv", [3, "prefit"])
def test_a_stack_transforms_and_shows_its_learners(cv):
    learners = [("a", LogisticRegression(max_iter=500).fit(X, Y))]
    ours, theirs = (
        m.StackingClassifier(learners, cv=cv, stack_method="predict_proba").fit(X, Y)
        for m in (fl, ensemble)
    )
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-9)
    np.testing.assert_allclose(ours.named_estimators_.a.coef_, theirs.named_estimators_.a.coef_)


def test_a_function_as_the_kernel():
    def kernel(first, second):
        return rbf_kernel(first, second, gamma=8)

    y = np.where(np.arange(150) % 5, -1, Y)
    ours, theirs = (
        m.LabelPropagation(kernel=kernel).fit(X, y).predict(X[::2]) for m in (fl, semi_supervised)
    )
    assert np.mean(ours == theirs) > 0.95


def test_cross_validation_without_a_target():
    ours, theirs = (
        m.cross_validate(KMeans(3, random_state=0), X)["test_score"] for m in (fl, model_selection)
    )
    np.testing.assert_allclose(ours, theirs)
