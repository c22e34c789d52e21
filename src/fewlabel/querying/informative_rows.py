"""Choosing the rows whose labels would teach the model most. Positions are of prepared rows."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans

from fewlabel.core import Array, Matrix
from fewlabel.graph.smoother import smooth
from fewlabel.labels.label_set import LabelSet
from fewlabel.preparation.prepared import Prepared

_UNLABELED_GROUP_SHARE = 0.5  # of the uncertain rows
_CANDIDATES_PER_QUESTION = 5
_WALK_STEPS = 30
_FAINT_REACH = 0.1  # as a share of the reach that labels have on average
_SMALLEST_REGION, _SMALLEST_REGION_SHARE = 8, 0.005
_SAME_POINT_DECIMALS = 6


def distinct_candidates(prepared: Prepared, rows: Array, is_passed_over: Array, n: int) -> Array:
    """Drop the repeats from ``rows``, and copies of passed ones if ``n`` others are left."""
    duplicates = prepared.duplicates
    distinct = duplicates.without_repeats(rows)
    is_fresh = duplicates.count(is_passed_over)[duplicates.ids[distinct]] == 0
    return distinct[is_fresh] if is_fresh.sum() >= n else distinct


def representative_rows(prepared: Prepared, candidates: Array, n: int) -> Array:
    """Choose ``n`` rows that between them stand for all."""
    duplicates, views = prepared.duplicates, prepared.views
    n_copies = duplicates.count()[duplicates.ids[candidates]]
    coordinates = views[prepared.coordinates(n_classes=0)]
    return np.sort(candidates[_spread_out(coordinates[candidates], n, n_copies, views.seed)])


def uncertain_rows(
    prepared: Prepared,
    labels: LabelSet,
    candidates: Array,
    uncertainty: Array,
    n: int,
    unlabeled_groups: Sequence[Array],
) -> Array:
    """Choose up to ``n`` rows that are unlike the labeled ones, or else uncertain and diverse.

    First come typical rows of the ``unlabeled_groups``, which are masks, and the centers of the
    regions that no label reaches.
    """
    duplicates, views = prepared.duplicates, prepared.views
    n_labeled_copies = duplicates.count(labels.known)
    candidates = candidates[n_labeled_copies[duplicates.ids[candidates]] == 0]
    n = min(n, len(candidates))
    view = prepared.coordinates(len(labels.classes))
    coordinates, graph = views[view], views[views.graph(view)]

    centers: list[int] = []
    for group in unlabeled_groups:
        inside = np.setdiff1d(candidates[group[candidates]], centers)
        n_typical = int(np.ceil(_UNLABELED_GROUP_SHARE * n / len(unlabeled_groups)))
        n_typical = min(n_typical, n - len(centers))
        typical = _spread_out(coordinates[inside], n_typical, np.ones(len(inside)), views.seed)
        centers += inside[typical].tolist()
    for region in _unreached_regions(graph, n_labeled_copies, duplicates.count()):
        inside = candidates[np.isin(duplicates.ids[candidates], region)]
        inside = inside[~np.isin(inside, centers)]
        if inside.size and 2 * len(centers) < n:
            centers.append(inside[_nearest_to_mean(coordinates[inside])])

    candidates, n_left = candidates[~np.isin(candidates, centers)], n - len(centers)
    by_uncertainty = candidates[np.argsort(-uncertainty[candidates], kind="stable")]
    shortlist = by_uncertainty[: _CANDIDATES_PER_QUESTION * n_left]
    spread = _spread_out(coordinates[shortlist], n_left, uncertainty[shortlist] + 1e-9, views.seed)
    return np.asarray(np.r_[centers, shortlist[spread]], dtype=int)


def _unreached_regions(graph: Matrix, n_labels: Array, n_rows: Array) -> Iterator[Array]:
    """The nodes of each region that walks from the labels barely enter, from the largest.

    ``n_labels`` and ``n_rows`` count the labels and the rows that each node stands for.
    """
    is_labeled = (n_labels > 0).astype(float)
    reach = smooth(graph, is_labeled, _WALK_STEPS)
    unreached = np.flatnonzero(reach < _FAINT_REACH * is_labeled.mean())
    _, region_of = connected_components(graph[unreached][:, unreached], directed=False)
    sizes = np.bincount(region_of, weights=n_rows[unreached])
    smallest = max(_SMALLEST_REGION, _SMALLEST_REGION_SHARE * n_rows.sum())
    for region in np.argsort(-sizes, kind="stable"):
        if sizes[region] >= smallest:
            yield unreached[region_of == region]


def _nearest_to_mean(points: Array) -> int:
    return int(np.linalg.norm(points - points.mean(axis=0), axis=1).argmin())


def _spread_out(points: Array, n: int, weights: Array, seed: int) -> Array:
    """The positions of ``n`` different points, each nearest to a k-means center (Zhdanov, 2019)."""
    if n == 0 or n >= len(points):
        return np.arange(min(n, len(points)))
    # Rows that differ can lie at one point, and k-means needs a point for each center.
    projection = points @ np.random.default_rng(0).random(points.shape[1])
    n_centers = min(n, len(np.unique(projection.round(_SAME_POINT_DECIMALS))))
    kmeans = KMeans(n_centers, n_init=1, random_state=seed).fit(points, sample_weight=weights)
    distances = kmeans.set_output(transform="default").transform(points)
    chosen = []
    for to_center in islice(cycle(distances.T), n):
        nearest = to_center.argmin()
        chosen.append(nearest)
        distances[nearest] = np.inf  # so that no other center takes it
    return np.array(chosen)
