"""Which rows to label next."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from numbers import Integral

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans

from fewlabel.auto.label_set import LabelSet, Origin
from fewlabel.auto.prepared import Preparation, Prepared
from fewlabel.core import Array, Data, Matrix
from fewlabel.errors import InputError
from fewlabel.features import as_frame
from fewlabel.graph import NeighborIndex
from fewlabel.graph.smoother import smooth
from fewlabel.messages import Message

_RANDOM_SHARE = 0.25
_UNLABELED_GROUP_SHARE = 0.5  # of the uncertain rows
_CANDIDATES_PER_QUESTION = 5
_WALK_STEPS = 30
_FAINT_REACH = 0.1  # as a share of the reach that labels have on average
_SMALLEST_REGION, _SMALLEST_REGION_SHARE = 8, 0.005
_OUTLIER_QUANTILE = 0.9
_SAME_POINT_DECIMALS = 6


def _no_rows() -> Array:
    return np.empty(0, dtype=int)


@dataclass(frozen=True)
class Questions:
    """Positions of training rows.

    Attributes
    ----------
    uncertain : rows whose labels would teach most, those in unreached regions first
    random : rows drawn at random, which keep the accuracy estimate honest
    recheck : labeled rows whose label looks wrong
    start : rows that between them stand for the table, asked while it has no labels
    random_first : whether the random rows are behind their share, and so lead in `rows`
    """

    uncertain: Array = field(default_factory=_no_rows)
    random: Array = field(default_factory=_no_rows)
    recheck: Array = field(default_factory=_no_rows)
    start: Array = field(default_factory=_no_rows)
    random_first: bool = False

    @property
    def rows(self) -> Array:
        """Every blank row that is asked, in the order in which to label them.

        The random rows are spread among the others, so that one may stop at any point.

        >>> Questions(uncertain=np.array([1, 2, 3, 4]), random=np.array([8, 9])).rows.tolist()
        [1, 2, 8, 3, 4, 9]
        """
        others = np.r_[self.start, self.uncertain]
        other_places = np.arange(1, len(others) + 1) / max(len(others), 1)
        first_turn = 0 if self.random_first else 1
        random_places = (first_turn + np.arange(len(self.random))) / max(len(self.random), 1)
        order = np.argsort(np.r_[other_places, random_places], kind="stable")
        return np.concatenate([others, self.random])[order]

    def by_kind(self) -> dict[str, Array]:
        """The rows under the word that marks them in a table."""
        return {kind: getattr(self, kind) for kind in ("uncertain", "random", "recheck", "start")}


def first_questions(X: Data, n: int = 20, *, random_state: int = 0) -> Array:
    """The positions of ``n`` representative rows to label first, for a table with no labels.

    Pass them to `AutoClassifier.fit` as ``picked``: they are not a random sample.

    >>> first_questions([[0.0], [0.1], [0.2], [9.0], [9.1], [9.2]], n=2).tolist()
    [1, 4]
    """
    return _representatives(Prepared.of(as_frame(X), Preparation(seed=random_state)), n)


def opening_questions(
    prepared: Prepared, n: int, skipped: Collection[int] = (), *, random_only: bool = False
) -> Questions:
    """What to ask of a table that has no labels."""
    if not random_only:
        return Questions(start=_representatives(prepared, n, skipped))
    blanks = shuffled_blanks(prepared, np.ones(len(prepared.rows), dtype=bool), n, skipped)
    return Questions(random=prepared.rows[blanks[:n]])


def _representatives(prepared: Prepared, n: int, skipped: Collection[int] = ()) -> Array:
    """``n`` different rows of the table that between them stand for all."""
    duplicates, views = prepared.duplicates, prepared.views
    candidates = _open_rows(prepared, np.arange(len(prepared.rows)), n, skipped)
    candidates = duplicates.without_repeats(candidates)
    n_copies = duplicates.count()[duplicates.ids[candidates]]
    coordinates = views[prepared.coordinates(n_classes=0)]
    chosen = candidates[_spread_out(coordinates[candidates], n, n_copies, views.seed)]
    return np.asarray(prepared.rows[np.sort(chosen)])


def shuffled_blanks(prepared: Prepared, is_blank: Array, n: int, skipped: Collection[int]) -> Array:
    """The blank rows from which ``n`` may be asked, in a random order and no two identical."""
    # Seeded by the labels too, or every round would draw the same unanswered rows.
    rng = np.random.default_rng([prepared.views.seed, (~is_blank).sum()])
    blanks = _open_rows(prepared, rng.permutation(np.flatnonzero(is_blank)), n, skipped)
    return prepared.duplicates.without_repeats(blanks)


def choose_questions(
    prepared: Prepared,
    labels: LabelSet,
    blanks: Array,
    uncertainty: Array,
    n: int,
    unlabeled_groups: Sequence[Array] = (),
) -> Questions:
    """Uncertain rows and random ones, three to one over the rounds however few each asks.

    Typical rows of the ``unlabeled_groups``, which are masks, come first.
    """
    duplicates, views = prepared.duplicates, prepared.views
    n_answered = labels.came_as(Origin.UNCERTAIN, Origin.RANDOM).sum()
    shortfall = _RANDOM_SHARE * n_answered - labels.came_as(Origin.RANDOM).sum()
    rounding = np.ceil if shortfall > 0 else np.round
    random, candidates = np.split(blanks, [int(rounding(_RANDOM_SHARE * n))])
    has_labeled_copy = duplicates.count(labels.known)[duplicates.ids] > 0
    candidates = candidates[~has_labeled_copy[candidates]]
    n_uncertain = min(n - len(random), len(candidates))

    view = prepared.coordinates(len(labels.classes))
    coordinates, graph = views[view], views[views.graph(view)]
    centers: list[int] = []
    for group in unlabeled_groups:
        inside = np.setdiff1d(candidates[group[candidates]], centers)
        n_typical = int(np.ceil(_UNLABELED_GROUP_SHARE * n_uncertain / len(unlabeled_groups)))
        n_typical = min(n_typical, n_uncertain - len(centers))
        typical = _spread_out(coordinates[inside], n_typical, np.ones(len(inside)), views.seed)
        centers += inside[typical].tolist()
    for region in _unreached_regions(graph, duplicates.count(labels.known), duplicates.count()):
        inside = candidates[np.isin(duplicates.ids[candidates], region)]
        inside = inside[~np.isin(inside, centers)]
        if inside.size and 2 * len(centers) < n_uncertain:
            centers.append(inside[_nearest_to_mean(coordinates[inside])])

    candidates = candidates[~np.isin(candidates, centers)]
    n_left = n_uncertain - len(centers)
    by_uncertainty = candidates[np.argsort(-uncertainty[candidates], kind="stable")]
    shortlist = by_uncertainty[: _CANDIDATES_PER_QUESTION * n_left]
    spread = _spread_out(coordinates[shortlist], n_left, uncertainty[shortlist] + 1e-9, views.seed)
    uncertain = np.r_[centers, shortlist[spread]].astype(int)
    return Questions(
        prepared.rows[uncertain], prepared.rows[random], random_first=bool(shortfall > 0)
    )


def distance_to_labels(coordinates: Array, known: Array) -> Array:
    """Each row's distance from the nearest labeled one, capped so that outliers do not lead."""
    distances, _ = NeighborIndex.build(coordinates[known]).query(coordinates, 1)
    return np.asarray(np.minimum(distances[:, 0], np.quantile(distances, _OUTLIER_QUANTILE)))


def _open_rows(prepared: Prepared, rows: Array, n: int, skipped: Collection[int]) -> Array:
    """``rows`` less the copies of skipped ones, unless fewer than ``n`` would be left."""
    if not isinstance(n, Integral) or n < 0:
        raise InputError(Message("bad_question_count", n=n))
    ids = prepared.duplicates.ids
    skipped_ids = ids[np.isin(prepared.rows, list(skipped))]
    fresh = rows[~np.isin(ids[rows], skipped_ids)]
    return fresh if np.count_nonzero(prepared.duplicates.count(fresh)) >= n else rows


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
