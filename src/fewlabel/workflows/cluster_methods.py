"""The clustering methods that can be chosen by name, and running the one that suits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from fewlabel import cluster
from fewlabel.cluster.base import GuidedClusterer
from fewlabel.core import Array, is_missing
from fewlabel.errors import Notice
from fewlabel.folds import labeled_folds
from fewlabel.workflows.added import free_name
from fewlabel.workflows.guidance import Guidance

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
_FREE_ROWS = 50_000  # beside the guided ones; the rest join the cluster that is nearest


@dataclass(frozen=True)
class Clusters:
    """Each row's code, and the name of each code, from the largest cluster to the smallest."""

    method: str
    codes: Array
    names: list[str]
    notices: list[Notice]


def find_clusters(
    points: Array, guidance: Guidance, n_clusters: int, method: str, seed: int
) -> Clusters:
    if method != "auto":
        return _run(method, points, guidance, n_clusters, seed)
    method, notices = choose_clusterer(points, guidance.y, n_clusters, seed)
    found = _run(method, points, guidance, n_clusters, seed)
    if not set(guidance.classes) <= set(found.names):  # seeds give every class a cluster
        found = _run("seeded", points, guidance, n_clusters, seed)
    return replace(found, notices=notices)


def _run(method: str, points: Array, guidance: Guidance, n_clusters: int, seed: int) -> Clusters:
    model, known = make_clusterer(method, n_clusters, seed), guidance.constraints
    free = np.random.default_rng(seed).permutation(np.flatnonzero(known.groups < 0))
    rows, rest = np.union1d(known.rows, free[:_FREE_ROWS]), free[_FREE_ROWS:]
    pairs = (np.searchsorted(rows, given) for given in (known.must_link, known.cannot_link))
    codes = np.empty(len(points), dtype=int)
    codes[rows] = model.fit_predict(points[rows], guidance.y[rows], *pairs)
    if len(rest):
        codes[rest] = model.predict(points[rest])
    order = np.argsort(-np.bincount(codes, minlength=n_clusters), kind="stable")
    spare = (
        free_name(f"new {n}", guidance.classes) if guidance.classes else str(n) for n in count(1)
    )
    names = [name or next(spare) for name in model.cluster_names_[order]]
    return Clusters(method, np.argsort(order)[codes], names, [])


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
