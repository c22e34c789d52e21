"""Rows that are unlike every labeled class.

If ``n`` labels fell at random among ``m`` other rows, a row has ``r`` of those nearer than any
label with a chance of about ``(m / (m + n))ʳ``, whatever the table. A class without a label is a
region of rows with far smaller chances. Nearness is by diffusion over the graph, which draws each
such region together. The constants were tuned with the members in `fewlabel.blend.roster`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.core import Array
from fewlabel.graph.distances import pairwise_distances
from fewlabel.labels.class_shares import ClassShares
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import Origin
from fewlabel.labels.sampling import FEWEST_TO_ESTIMATE
from fewlabel.model.operations import Linear, Remoteness
from fewlabel.model.steps import NOVELTY, NOVELTY_RULE, REMOTENESS, Step, batch_slices
from fewlabel.preparation.prepared import Prepared

_WALK_STEPS = 90
_REFERENCE_ROWS, _FEWEST_BLANKS = 1_000, 100
_MOST_LABELS = 2_000
# Surprise is minus the log of that chance. Its mean excess over 4 is 0.02 where nothing is amiss.
_USUAL_SURPRISE, _MOST_EXCESS = 4.0, 0.12
_SURPRISES = (1.5, 5.0)
_NOVELTIES = (0.0, NOVELTY_RULE.most)
_THINNING_POWER = 0.6  # under one, since an unlabeled class also swells its nearest labeled one
_ANCHORS, _CALIBRATING_ROWS = 500, 1_000


@dataclass(frozen=True)
class Novelty:
    """Each prepared row's chance of being of no labeled class, and the steps for new rows.

    The chances are all zero unless the table as a whole shows that some are.
    """

    values: Array
    steps: list[Step]

    @classmethod
    def none(cls, prepared: Prepared) -> Self:
        return cls(np.zeros(len(prepared.rows)), [])

    @classmethod
    def of(cls, prepared: Prepared, labels: LabelSet) -> Self:
        views, duplicates = prepared.views, prepared.duplicates
        blanks = prepared.shuffled[~labels.known[prepared.shuffled]]
        # Where the class list has a class without labels, that accounts for such a region.
        if len(blanks) < _FEWEST_BLANKS or labels.unlabeled_classes:
            return cls.none(prepared)
        graph = views.graph(prepared.coordinates(len(labels.classes)))
        points = views[diffusion_view(prepared, len(labels.classes))]
        test = _GapTest.of(points, blanks[:_REFERENCE_ROWS], labels)
        if np.maximum(test.surprise(test.reference) - _USUAL_SURPRISE, 0).mean() < _MOST_EXCESS:
            return cls.none(prepared)

        nodes = points[duplicates.first_rows]
        batches = batch_slices(len(nodes), _REFERENCE_ROWS)
        surprises = np.concatenate([test.surprise(nodes[rows]) for rows in batches])
        by_node = np.interp(surprises, _SURPRISES, _NOVELTIES)
        by_node[duplicates.ids[labels.known]] = 0
        step = Step(NOVELTY, Linear.through_origin(by_node[:, None]), (graph,))
        return cls(by_node[duplicates.ids], [step])


@dataclass(frozen=True)
class _GapTest:
    """``rates`` are the random labels for each ``reference`` row, near each ``labeled`` one."""

    reference: Array
    labeled: Array
    rates: Array

    @classmethod
    def of(cls, points: Array, reference: Array, labels: LabelSet) -> Self:
        rows = np.random.default_rng(0).permutation(np.flatnonzero(labels.known))[:_MOST_LABELS]
        is_spread = labels.came_as(Origin.GIVEN, Origin.RANDOM, Origin.START)[rows]
        n_spread = labels.counted_worth[rows] @ is_spread
        if n_spread < FEWEST_TO_ESTIMATE:  # with no sample yet, all that lies far is in doubt
            n_spread = is_spread.sum()
        # With so many labels of each class, those of a large class lie further apart.
        codes, n_classes = labels.values[rows].astype(int), len(labels.classes)
        nearest = pairwise_distances(points[reference], points[rows]).argmin(axis=1)
        label_shares = np.bincount(codes, minlength=n_classes) / len(rows)
        row_shares = np.bincount(codes[nearest], minlength=n_classes) / len(reference)
        thinning = np.minimum(label_shares / (row_shares + 1e-9), 1)
        thinning **= _THINNING_POWER * ClassShares.of(labels).quota_chance
        rates = thinning[codes] * n_spread / len(reference)
        return cls(points[reference], points[rows], rates)

    def surprise(self, points: Array) -> Array:
        to_labels = pairwise_distances(points, self.labeled)
        to_reference = pairwise_distances(points, self.reference)
        is_nearer = to_reference < to_labels.min(axis=1, keepdims=True) - 1e-9
        n_nearer = np.maximum(is_nearer.sum(axis=1) - 1, 0)  # one of them may be the row itself
        return np.asarray(n_nearer * np.log1p(self.rates[to_labels.argmin(axis=1)]))


def diffusion_view(prepared: Prepared, n_classes: int) -> str:
    graph = prepared.views.graph(prepared.coordinates(n_classes))
    return prepared.views.regions(graph, _WALK_STEPS)


def remoteness_step(prepared: Prepared, n_classes: int) -> Step:
    """How far a new row is from all rows of this table, where only a few of those are over 1."""
    view = prepared.coordinates(n_classes)
    n_anchors = min(_ANCHORS, (len(prepared.rows) + 1) // 2)
    anchors, others = np.split(prepared.shuffled[: n_anchors + _CALIBRATING_ROWS], [n_anchors])
    points = prepared.views[view]
    unscaled = Remoteness(points[anchors].astype(np.float32), 1.0)
    radius = (
        np.quantile(unscaled(points[others]), 1 - NOVELTY_RULE.remote_share)
        if others.size
        else np.inf
    )
    return Step(REMOTENESS, Remoteness(unscaled.anchors, max(float(radius), 1e-3)), (view,))
