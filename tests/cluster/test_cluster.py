from itertools import combinations, product

import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import fewlabel as fl
from fewlabel.cluster import ContradictionError

CLUSTERERS = [
    fl.COPKMeans,
    fl.PCKMeans,
    fl.MPCKMeans,
    fl.SeededKMeans,
    fl.ConstrainedAgglomerative,
    fl.ConstrainedSpectral,
]


def pairs_from(truth, n, seed=0):
    pairs = np.random.default_rng(seed).integers(len(truth), size=(n, 2))
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    return {"must_link": pairs[same], "cannot_link": pairs[~same]}


def keeps(labels, must, cannot):
    return all(labels[a] == labels[b] for a, b in must) and all(
        labels[a] != labels[b] for a, b in cannot
    )


@pytest.fixture
def stripes():
    """Two long, thin clusters side by side, which plain k-means cuts across."""
    truth = np.arange(300) % 2
    return np.random.default_rng(0).normal(size=(300, 2)) * [6, 0.2] + truth[:, None] * [
        0,
        2,
    ], truth


def test_contradiction_shows_the_chain():
    with pytest.raises(ContradictionError, match="0 - 1 - 2 - 3") as raised:
        fl.COPKMeans(2).fit(
            np.eye(5), ["a", None, None, "b", None], must_link=[(0, 1), (2, 1), (2, 3)]
        )
    assert raised.value.chain == [0, 1, 2, 3]


def test_closure_of_a_long_chain_lists_no_pairs():
    n = 200_000
    constraints = fl.Constraints.of(
        n + 1, must_link=np.c_[range(n - 1), range(1, n)], cannot_link=[(0, n)]
    )
    assert (constraints.n_groups, constraints.apart.nnz) == (2, 2)


@pytest.mark.parametrize("pairs", [[(0, 9)], [(0, -1)], [0, 1], [("a", "b")]])
def test_bad_pairs_are_refused(pairs):
    with pytest.raises(fl.InputError, match="must_link"):
        fl.PCKMeans(2).fit(np.eye(4), must_link=pairs)


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize("seed", range(30))
def test_cop_solves_exactly_what_brute_force_can(k, seed):
    rng = np.random.default_rng(seed)
    X, pairs = rng.normal(size=(7, 2)), rng.permutation(list(combinations(range(7), 2)))
    must, cannot = pairs[:1], pairs[1 : 5 * k - 3]
    model = fl.COPKMeans(k, n_init=2)
    if any(keeps(labels, must, cannot) for labels in product(range(k), repeat=7)):
        assert keeps(model.fit_predict(X, must_link=must, cannot_link=cannot), must, cannot)
    else:
        with pytest.raises(fl.InputError, match="PCKMeans"):
            model.fit(X, must_link=must, cannot_link=cannot)


@pytest.mark.parametrize(("k", "n_pairs"), [(2, 900), (3, 300), (3, 3_000), (6, 900)])
def test_cop_keeps_constraints_that_the_data_does_not_suggest(k, n_pairs):
    rng = np.random.default_rng(0)
    X, pairs = rng.normal(size=(300, 2)), pairs_from(rng.integers(k, size=300), n_pairs)
    assert keeps(fl.COPKMeans(k, n_init=2).fit_predict(X, **pairs), *pairs.values())


@pytest.mark.parametrize("kind", [fl.COPKMeans, fl.PCKMeans, fl.SeededKMeans])
def test_without_guidance_it_is_k_means(kind):
    X = make_blobs(300, centers=4, random_state=0)[0] + 1e7
    model = kind(4).fit(X)
    assert model.inertia_ == pytest.approx(
        KMeans(4, n_init=10, random_state=0).fit(X).inertia_, rel=1e-3
    )
    assert (model.predict(X) == model.labels_).all()


@pytest.mark.parametrize("kind", CLUSTERERS)
@pytest.mark.parametrize("guide", ["labels", "pairs"])
@pytest.mark.parametrize("scale", [1e-3, 1e3])
def test_guidance_chooses_between_two_good_splits(kind, guide, scale):
    rng = np.random.default_rng(0)
    corners = rng.integers(2, size=(200, 2))
    X, truth = scale * (corners * [1.3, 1] + 0.08 * rng.normal(size=(200, 2))), corners[:, 1]
    hints = (
        {"y": np.where(np.arange(200) < 24, truth, -1)}
        if guide == "labels"
        else pairs_from(truth, 150)
    )
    model = kind(2).fit(X, **hints)
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert adjusted_rand_score(truth, model.predict(X * 1.01)) == 1


def test_pck_breaks_a_link_only_when_that_is_cheaper():
    X = [[0.0], [1.0], [9.0], [10.0]]
    assert fl.PCKMeans(2, weight=0.1).fit(X, cannot_link=[(0, 1)]).broken_cannot_link_.tolist() == [
        [0, 1]
    ]
    assert not len(fl.PCKMeans(2, weight=10).fit(X, cannot_link=[(0, 1)]).broken_cannot_link_)


@pytest.mark.parametrize(("pinned", "name"), [(True, "a"), (False, "b")])
def test_a_wrong_seed_moves_only_if_it_is_free(pinned, name):
    model = fl.SeededKMeans(2, pin_seeds=pinned).fit(
        [[0], [1], [2], [9], [10], [11]], [*"aaa", "a", "b", None]
    )
    assert model.cluster_names_[model.labels_[3]] == name


@pytest.mark.parametrize("diagonal", [False, True])
def test_learned_metric_lets_k_means_see_stripes(stripes, diagonal):
    X, truth = stripes
    pipeline = make_pipeline(fl.MetricLearner(diagonal=diagonal), KMeans(2, random_state=0))
    assert (
        adjusted_rand_score(
            truth, pipeline.fit(X, np.where(np.arange(300) < 20, truth, -1)).predict(X)
        )
        == 1
    )
    assert np.linalg.eigvalsh(pipeline[0].metric_).min() > 0


@pytest.mark.parametrize("model", [fl.MPCKMeans(2), fl.ConstrainedSpectral(2, learn_metric=True)])
def test_metric_is_learned_while_clustering(stripes, model):
    X, truth = stripes
    assert adjusted_rand_score(truth, KMeans(2, random_state=0).fit_predict(X)) < 0.1
    assert adjusted_rand_score(truth, model.fit_predict(X, **pairs_from(truth, 60))) == 1


def test_agglomerative_without_guidance_is_complete_linkage():
    X = np.random.default_rng(0).normal(size=(80, 3))
    theirs = AgglomerativeClustering(5, linkage="complete").fit_predict(X)
    assert adjusted_rand_score(theirs, fl.ConstrainedAgglomerative(5).fit_predict(X)) == 1
    with pytest.raises(fl.InputError, match="10,000"):
        fl.ConstrainedAgglomerative().fit(np.zeros((10_001, 1)))


@pytest.mark.parametrize("n", [400, 1_200])
def test_spectral_follows_moons(n):
    from sklearn.datasets import make_moons

    X, truth = make_moons(n, noise=0.06, random_state=0)
    assert (
        adjusted_rand_score(
            truth, fl.ConstrainedSpectral(2).fit_predict(X, **pairs_from(truth, 20))
        )
        > 0.98
    )
