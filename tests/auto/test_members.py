from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import optimize
from scipy.spatial.distance import cdist
from scipy.special import logit
from scipy.stats import multivariate_normal, rankdata
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics.pairwise import rbf_kernel

import fewlabel as fl
from fewlabel.auto.class_list import read_class_list
from fewlabel.auto.forest import fit_forest
from fewlabel.auto.held_out import MemberScores
from fewlabel.auto.hints import with_hints
from fewlabel.auto.kernel_ridge import RIDGES, fit_kernel_ridge
from fewlabel.auto.label_set import LabelSet, origins_of
from fewlabel.auto.operations import HalfRanks, distances
from fewlabel.auto.prepared import Preparation, Prepared
from fewlabel.auto.relevance import negative_log_posterior, pairwise_gaps, relevance_by_evidence
from fewlabel.auto.roster import choose_members
from fewlabel.auto.validation import Splitting, Validation
from fewlabel.folds import labeled_folds
from fewlabel.messages import member_title


def label_set(values, task=fl.AutoClassifier.task):
    return LabelSet(task, *task.read(values, None), origins_of(None, len(values)))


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
    kernel, left_out = fit_kernel_ridge(X, y[:, None], decay=1)
    expected = [brute_force_process(gram, y, np.delete(rows, row), [row]) for row in rows]
    np.testing.assert_allclose(left_out, expected, atol=1e-6)
    np.testing.assert_allclose(kernel(X)[:, 0], brute_force_process(gram, y, rows, rows), atol=1e-6)


@pytest.mark.parametrize("n", [200, 1_300])
def test_kernels_recover_a_smooth_function(n):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 2))
    truth = rbf_kernel(X, [[0, 0], [1, 1]], gamma=0.3) @ [[2], [-1]]
    noisy = truth + 0.1 * rng.normal(size=(n, 1))
    kernel, left_out = fit_kernel_ridge(X, noisy, decay=1)
    assert np.abs(kernel(X) - truth).mean() < 0.4 / np.sqrt(n) + 0.005
    assert np.std(left_out - noisy) == pytest.approx(0.1, rel=0.15)
    assert np.abs(relevance_by_evidence(X, noisy).fit(X, noisy)(X) - truth).mean() < 0.06


def test_the_evidence_has_the_gradient_that_differences_give():
    rng = np.random.default_rng(0)
    given = pairwise_gaps(rng.normal(size=(12, 3))), rng.normal(size=(12, 3)), np.full(4, -1.0)
    point = rng.normal(size=4)
    expected = optimize.approx_fprime(point, lambda x: negative_log_posterior(x, *given)[0])
    np.testing.assert_allclose(negative_log_posterior(point, *given)[1], expected, atol=1e-4)


def test_relevance_finds_two_columns_that_matter_only_together():
    X = np.random.default_rng(0).uniform(-1, 1, size=(150, 8))
    targets = ((X[:, 2] > 0) ^ (X[:, 5] > 0.2)).astype(float)[:, None]
    assert set(np.argsort(relevance_by_evidence(X, targets).scales)[-2:]) == {2, 5}


def test_the_blend_finds_thresholds_and_interactions():
    X = np.random.default_rng(0).lognormal(size=(1_500, 12))
    truth = ((X[:, 0] > 1) & (X[:, 1] < 1.5)).astype(int)
    model = fl.AutoClassifier(n_jobs=1).fit(X, np.where(np.arange(1_500) < 150, truth, -1))
    assert np.mean(model.transduction_ == truth) > 0.97


def test_manhattan_distances_are_exact_on_columns_of_two_values():
    rng = np.random.default_rng(0)
    centers = np.c_[rng.normal(size=9), rng.choice([-1, 3], 9), np.ones(9)]
    X = rng.normal(size=(5, 3))
    for columns in ([0, 1, 2], [0], [1, 2]):
        rows, others = X[:, columns], centers[:, columns]
        np.testing.assert_allclose(distances(rows, others, True), cdist(rows, others, "cityblock"))


def test_half_ranks_are_halfway_to_the_standardized_ranks():
    X = np.random.default_rng(0).normal(size=(2_000, 2))
    ranks = rankdata(X[:, 0])
    found = HalfRanks.fit(X[:, :1])(X)
    np.testing.assert_allclose(
        found[:, 0], (X[:, 0] + (ranks - ranks.mean()) / ranks.std()) / 2, atol=0.06
    )
    np.testing.assert_array_equal(found[:, 1], X[:, 1])


def test_the_forest_errs_out_of_bag_as_scikit_learns_does():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 5))
    y = np.sign(X[:, 0]) + X[:, 1] + 0.5 * rng.normal(size=400)
    forest, out_of_bag = fit_forest(X, y[:, None], n_trees=64, seed=0)
    peer = RandomForestRegressor(64, max_features=2, oob_score=True, random_state=0).fit(X, y)
    assert np.std(out_of_bag[:, 0] - y) == pytest.approx(np.std(peer.oob_prediction_ - y), rel=0.05)
    assert np.corrcoef(forest(X + 0.1)[:, 0], peer.predict(X + 0.1))[0, 1] > 0.99


@pytest.mark.parametrize("cv", [None, 3])
@pytest.mark.parametrize("task", [fl.AutoClassifier.task, fl.AutoRegressor.task])
def test_no_member_sees_the_label_that_it_is_scored_on(customers, task, cv):
    X = customers.select("spend", "plan", note=pl.format("paid {} as {} 好", "share", "plan"))
    X = X.with_columns(vector=pl.Series(np.random.default_rng(0).normal(size=(240, 5))))
    prepared = Prepared.of(X, Preparation(roles={"note": "text"}))
    listed = read_class_list({0: {"keywords": "monthly"}, 1: {"keywords": "yearly"}})
    values = np.where(np.arange(240) < 45, customers["truth"].to_numpy() == "stays", np.nan)
    labels = label_set(values, task)
    validation = Validation.of(prepared, labels, Splitting(cv))
    values[validation.tested[0]] = 1 - values[validation.tested[0]]
    flipped = label_set(values, task)
    _, hints = with_hints(prepared, replace(labels, listed=listed))
    assert hints or task.name == "regression"
    for member in choose_members(prepared, labels, hints, None):
        view = prepared.views[member.view]
        before, after = (
            validation.held_out(member, member.fit(view, given), view, given)
            for given in (labels, flipped)
        )
        np.testing.assert_allclose(before[0], after[0], atol=1e-6, err_msg=member.id)
        assert not np.allclose(before, after), member.id
        assert member_title(member.id) != member.id


def test_a_fold_is_calibrated_on_the_other_folds():
    """Spoiling one fold's labels must cool the other folds' temperatures, and not its own."""
    rng = np.random.default_rng(0)
    values = (rng.random(400) < 0.4).astype(float)
    folds = labeled_folds(2, values, values)
    margins = 2 * values - 1 + rng.normal(size=400)
    outputs = np.c_[-margins, margins][None]
    scores = MemberScores(outputs[:, np.r_[folds[0][1], folds[1][1]]], outputs, np.ones(1), folds)

    def last_sharpness(values):
        fitted = fl.AutoClassifier.task.fit_blend(scores, label_set(values))
        before, after = logit(fitted.uncalibrated[:, 1]), logit(fitted.predicted[:, 1])
        return [np.polyfit(before[test], after[test], 1)[0] for _, test in scores.splits()]

    spoiled = values.copy()
    spoiled[folds[0][1][::4]] = 1 - spoiled[folds[0][1][::4]]
    of_spoiled_fold, of_other_fold = last_sharpness(spoiled)
    assert of_other_fold < 0.7 < 1 < of_spoiled_fold
