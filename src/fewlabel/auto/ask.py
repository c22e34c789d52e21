"""Which rows to label next."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans

from fewlabel.core import Array, Matrix
from fewlabel.graph.smoother import smooth

_SHORTLIST = 10  # candidates for each question


@dataclass(frozen=True)
class Questions:
    """Positions of training rows.

    Attributes
    ----------
    uncertain : rows whose labels would teach most, those in unreached regions first
    random : rows drawn at random, which keep the accuracy estimate honest
    recheck : labeled rows whose label looks wrong
    """

    uncertain: Array
    random: Array
    recheck: Array


def choose_questions(
    coordinates: Array, graph: Matrix, known: Array, twins: Array, doubt: Array, n: int, seed: int
) -> tuple[Array, Array]:
    """About three uncertain rows for each random one, no two of them identical."""
    # Seeded by the labels too, or every round would draw the same unanswered rows.
    shuffled = np.random.default_rng([seed, known.sum()]).permutation(np.flatnonzero(~known))
    random = _distinct(shuffled, twins)[: round(n / 4)]
    open_rows = _distinct(
        shuffled[~np.isin(twins[shuffled], twins[np.r_[np.flatnonzero(known), random]])], twins
    )
    wanted = min(n - len(random), len(open_rows))

    scouts = _unreached_centers(coordinates, graph, known, open_rows)[: (wanted + 1) // 2]
    rest = open_rows[~np.isin(open_rows, scouts)]
    wanted -= len(scouts)
    shortlist = rest[np.argsort(-doubt[rest], kind="stable")[: _SHORTLIST * wanted]]
    spread = shortlist[spread_out(coordinates[shortlist], wanted, seed, doubt[shortlist] + 1e-9)]
    return np.r_[scouts, spread].astype(int), random


def _distinct(rows: Array, twins: Array) -> Array:
    return np.asarray(rows[np.sort(np.unique(twins[rows], return_index=True)[1])])


def _unreached_centers(coordinates: Array, graph: Matrix, known: Array, open_rows: Array) -> Array:
    """The central row of each region that walks from the labels barely enter, largest first."""
    reach = smooth(graph, known.astype(float), 30)
    far = np.flatnonzero(reach < 0.1 * known.mean())
    _, region = connected_components(graph[far][:, far], directed=False)
    sizes, centers = np.bincount(region), []
    for number in np.argsort(-sizes, kind="stable")[: (sizes >= max(8, len(known) / 200)).sum()]:
        rows = np.intersect1d(far[region == number], open_rows)
        if len(rows):
            centers.append(
                rows[
                    ((coordinates[rows] - coordinates[rows].mean(axis=0)) ** 2).sum(axis=1).argmin()
                ]
            )
    return np.array(centers, dtype=int)


def spread_out(points: Array, n: int, seed: int, weights: Array | None = None) -> Array:
    """The positions of ``n`` different points, each nearest to a k-means center (Zhdanov, 2019)."""
    if n == 0 or n >= len(points):
        return np.arange(min(n, len(points)))
    distances = (
        KMeans(n, n_init=1, random_state=seed).fit(points, sample_weight=weights).transform(points)
    )
    chosen = []
    for column in distances.T:
        chosen.append(column.argmin())
        distances[chosen[-1]] = np.inf
    return np.array(chosen)
