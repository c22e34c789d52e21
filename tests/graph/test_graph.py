import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_moons

from fewlabel import (
    GraphRegressor,
    GraphSmoother,
    LabelPropagation,
    LabelSpreading,
    PoissonLearning,
    neighbor_graph,
)
from fewlabel.graph import NeighborIndex
from fewlabel.graph.base import UnreachedRowsWarning

each_classifier = pytest.mark.parametrize(
    "kind", [LabelPropagation, LabelSpreading, PoissonLearning]
)
POINTS = np.random.default_rng(0).normal(size=(40, 3))
Y = np.r_[0, 1, 0, 1, np.full(36, -1)]


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "chebyshev", "mahalanobis"])
def test_edges_are_the_nearest_neighbors_by_brute_force(metric):
    ranks = cdist(POINTS, POINTS, metric.replace("manhattan", "cityblock")).argsort().argsort()
    near = (ranks >= 1) & (ranks <= 4)
    graph = neighbor_graph(POINTS, 4, metric=metric).toarray()
    np.testing.assert_array_equal(graph > 0, near | near.T)
    np.testing.assert_array_equal(graph, graph.T)


def test_approximate_search_finds_nearly_all_neighbors():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(21_000, 6)) @ rng.normal(size=(6, 12))
    found = NeighborIndex.build(X).query(X[:200], 10)[1]
    exact = cdist(X[:200], X).argsort()[:, :10]
    assert np.mean([np.isin(a, b).mean() for a, b in zip(exact, found, strict=True)]) > 0.98


def test_reordering_a_large_graph_for_speed_changes_nothing():
    X = np.random.default_rng(0).normal(size=(21_000, 5))
    y = np.where(np.arange(21_000) % 50, np.nan, X[:, 0])
    model = GraphRegressor(1.0, tol=1e-9).fit(X, y)
    W, f = model.graph_, model.values_
    degrees = W.sum(axis=1)
    np.testing.assert_allclose(degrees * f - W @ f, degrees * np.nan_to_num(y - f), atol=1e-6)
    np.testing.assert_allclose(
        GraphRegressor(1.0, tol=1e-9, metric="precomputed").fit(W, y).values_, f, atol=1e-6
    )
    smoothed = GraphSmoother(1, metric="precomputed").fit_transform(W, features=X)
    np.testing.assert_allclose(smoothed, W @ X / degrees[:, None], atol=1e-12)


def _mass_normalized(scores):
    scores = scores / scores.sum(axis=0)
    return scores / scores.sum(axis=1, keepdims=True)


def test_propagation_is_the_harmonic_solution():
    model = LabelPropagation(tol=1e-10).fit(POINTS, Y)
    W = model.graph_.toarray()
    harmonic = np.linalg.solve((np.diag(W.sum(axis=1)) - W)[4:, 4:], W[4:, :4] @ np.eye(2)[Y[:4]])
    np.testing.assert_allclose(
        model.label_distributions_[4:], _mass_normalized(harmonic), atol=1e-6
    )


def test_spreading_is_its_closed_form():
    model = LabelSpreading(alpha=0.8, tol=1e-10).fit(POINTS, Y)
    W = model.graph_.toarray()
    S = W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
    spread = np.linalg.inv(np.eye(40) - 0.8 * S)[4:, :4] @ np.eye(2)[Y[:4]]
    np.testing.assert_allclose(model.label_distributions_[4:], _mass_normalized(spread), atol=1e-6)


@each_classifier
@pytest.mark.parametrize("options", [{}, {"kernel": "rbf"}])
@pytest.mark.parametrize("units", [[1, 1], [1e6, 1e6], [1e5, 1]])
def test_two_moons_in_any_units(moons, kind, options, units):
    model = kind(**options).fit(moons.X * units, moons.y)
    assert moons.accuracy(model.transduction_) > 0.9
    assert moons.accuracy(model.predict((moons.X + 0.01) * units)) > 0.9


@each_classifier
def test_one_label_reaches_the_far_end_of_a_long_thin_cluster(kind):
    X, truth = make_moons(4_000, noise=0.06, shuffle=False, random_state=0)
    y = np.where(np.isin(np.arange(4_000), [0, 2_000]), truth, -1)
    assert np.mean(kind().fit(X, y).transduction_ == truth) > 0.99


@each_classifier
def test_unreached_rows_get_the_prior_and_a_flag(kind):
    X, y = np.vstack([POINTS, POINTS + 100]), np.r_[Y, np.full(40, -1)]
    with pytest.warns(UnreachedRowsWarning):
        model = kind(priors=[0.7, 0.3]).fit(X, y)
    assert model.unreached_.tolist() == [False] * 40 + [True] * 40
    np.testing.assert_allclose(model.label_distributions_[40:], [[0.7, 0.3]] * 40)


@each_classifier
def test_a_prebuilt_graph_gives_the_same_result(moons, kind):
    shared = kind(metric="precomputed").fit(neighbor_graph(moons.X), moons.y)
    np.testing.assert_allclose(
        shared.label_distributions_, kind().fit(moons.X, moons.y).label_distributions_, atol=1e-5
    )


def test_smoother_is_a_power_of_the_random_walk():
    W = neighbor_graph(POINTS).toarray()
    walk = W / W.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(GraphSmoother(3).fit_transform(POINTS), walk @ walk @ walk @ POINTS)


def test_regression_follows_a_spiral():
    turn = np.sqrt(np.linspace(4, 150, 600))
    X = np.column_stack([turn * np.cos(turn), turn * np.sin(turn)])
    model = GraphRegressor().fit(
        X, np.where(np.isin(np.arange(600), [0, 60, 200, 400, 599]), turn, np.nan)
    )
    assert np.abs(model.transduction_ - turn).max() < 0.5


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_solver_that_stops_at_once_still_gives_probabilities(moons):
    model = LabelSpreading(max_iter=1).fit(moons.X, moons.y)
    np.testing.assert_allclose(model.label_distributions_.sum(axis=1), 1)
