"""The clustering methods that can be chosen by name, and the choice between them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fewlabel import cluster
from fewlabel.cluster.base import GuidedClusterer
from fewlabel.core import Array, is_missing
from fewlabel.errors import Notice
from fewlabel.folds import labeled_folds

CLUSTERERS: dict[str, Callable[..., GuidedClusterer]] = {
    "spectral": cluster.ConstrainedSpectral,
    "spectral-metric": partial(cluster.ConstrainedSpectral, learn_metric=True),
    "seeded": cluster.SeededKMeans,
    "cop": cluster.COPKMeans,
    "pck": cluster.PCKMeans,
    "mpck": cluster.MPCKMeans,
    "agglomerative": cluster.ConstrainedAgglomerative,
}
_TRIAL_ROWS = 4_000


def make_clusterer(method: str, n_clusters: int, seed: int) -> GuidedClusterer:
    model = CLUSTERERS[method](n_clusters, missing_label=None)
    return model.set_params(random_state=seed) if "random_state" in model.get_params() else model


def choose_clusterer(
    points: Array, y: Array, n_clusters: int, seed: int
) -> tuple[str, list[Notice]]:
    """Spectral clustering, unless held-out labels show that seeded k-means suits the table better.

    Where classes are not regions of the graph, spectral clustering keeps the labeled rows together
    and splits the others at will, which only a hidden label can reveal.
    """
    known = ~is_missing(y)
    _, counts = np.unique(y[known].astype(str), return_counts=True)
    if len(counts) < 2 or known.sum() < max(12, 3 * len(counts)):
        return "spectral", []
    order = np.random.default_rng(seed).permutation(len(y))
    rows = np.r_[order[known[order]][:_TRIAL_ROWS], order[~known[order]][:_TRIAL_ROWS]]
    scores = {
        m: _held_out_accuracy(make_clusterer(m, n_clusters, seed), points[rows], y[rows])
        for m in ("spectral", "seeded")
    }
    method = "seeded" if scores["seeded"] > scores["spectral"] + 0.05 else "spectral"
    if n_clusters > len(counts) or scores[method] > counts.max() / counts.sum():
        return method, []
    message = (
        f"The classes are not natural clusters here: only {scores[method]:.0%} of hidden labels "
        "landed in their own; to predict the label, use fill."
    )
    return method, [Notice("weak_clusters", message)]


def _held_out_accuracy(model: GuidedClusterer, points: Array, y: Array) -> float:
    hits = []
    for _, test in labeled_folds(3, y, y):
        shown = y.copy()
        shown[test] = None
        model.fit(points, shown)
        hits.append(model.cluster_names_[model.labels_[test]] == y[test])
    return float(np.concatenate(hits).mean())
