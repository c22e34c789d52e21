"""The clustering methods that can be chosen by name, and running the one that suits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from fewlabel import cluster
from fewlabel.cluster.agglomerative import MAX_ROWS
from fewlabel.cluster.base import GuidedClusterer
from fewlabel.core import MAX_CLASSES, Array, is_missing
from fewlabel.core.rows import sample_rows
from fewlabel.errors import InputError, Notice, unknown
from fewlabel.folds import labeled_folds
from fewlabel.messages import N_, Message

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
    seed: int
    notices: list[Notice]


def check_clustering(n_clusters: int, n_rows: int, n_classes: int, method: str) -> None:
    if method not in ("auto", *CLUSTERERS):
        raise unknown(N_("method"), method, ["auto", *CLUSTERERS])
    if not 2 <= n_clusters <= (most := min(n_rows, MAX_CLASSES)):
        raise InputError(Message("bad_cluster_count", n_clusters=n_clusters, most=most))
    if n_classes > n_clusters:
        raise InputError(Message("more_classes_than_clusters", n_classes=n_classes))
    if method == "agglomerative" and n_rows > MAX_ROWS:
        raise InputError(Message("too_many_rows_to_agglomerate", most=MAX_ROWS, n_rows=n_rows))


def find_clusters(
    points: Array, y: Array, known: cluster.Constraints, n_clusters: int, method: str, seed: int
) -> Clusters:
    """``y`` has each row's class name or None, and ``known`` those labels and the pairs."""
    run = partial(_run, points, y, known, n_clusters, seed)
    if method != "auto":
        return run(method)
    method, notices = choose_clusterer(points, y, n_clusters, seed)
    found = run(method)
    if not set(known.labels.classes) <= set(found.names):  # seeds give every class a cluster
        found = run("seeded")
    return replace(found, notices=notices)


def _run(
    points: Array, y: Array, known: cluster.Constraints, n_clusters: int, seed: int, method: str
) -> Clusters:
    model = make_clusterer(method, n_clusters, seed)
    free = np.random.default_rng(seed).permutation(np.flatnonzero(known.groups < 0))
    rows, rest = np.union1d(known.rows, free[:_FREE_ROWS]), free[_FREE_ROWS:]
    pairs = (np.searchsorted(rows, given) for given in (known.must_link, known.cannot_link))
    codes = np.empty(len(points), dtype=int)
    codes[rows] = model.fit_predict(points[rows], y[rows], *pairs)
    if len(rest):
        codes[rest] = model.predict(points[rest])
    by_size = np.argsort(-np.bincount(codes, minlength=n_clusters), kind="stable")
    spare_names = _spare_names(known.labels.classes)
    names = [name or next(spare_names) for name in model.cluster_names_[by_size]]
    return Clusters(method, np.argsort(by_size)[codes], names, seed, [])


def _spare_names(classes: Array) -> Iterator[str]:
    """Names for the clusters that no label names."""
    taken = {str(name).casefold() for name in classes}
    names = (f"new {number}" if taken else str(number) for number in count(1))
    return (name for name in names if name not in taken)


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
    rows = sample_rows(known, _TRIAL_ROWS, _TRIAL_ROWS, seed)
    scores = {
        m: _held_out_accuracy(make_clusterer(m, n_clusters, seed), points[rows], y[rows])
        for m in ("spectral", "seeded")
    }
    method = "seeded" if scores["seeded"] > scores["spectral"] + 0.05 else "spectral"
    if n_clusters > len(counts) or scores[method] > counts.max() / counts.sum():
        return method, []
    message = Message("weak_clusters", share=scores[method])
    return method, [Notice("weak_clusters", message)]


def _held_out_accuracy(model: GuidedClusterer, points: Array, y: Array) -> float:
    hits = []
    for _, test in labeled_folds(3, y, y):
        shown = y.copy()
        shown[test] = None
        model.fit(points, shown)
        hits.append(model.cluster_names_[model.labels_[test]] == y[test])
    return float(np.concatenate(hits).mean())
