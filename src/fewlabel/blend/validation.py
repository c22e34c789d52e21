"""How the labels are held out."""

from dataclasses import dataclass
from functools import reduce
from math import ceil
from typing import Self

import numpy as np
from sklearn.model_selection import BaseCrossValidator, TimeSeriesSplit

from fewlabel.blend.members import FittedMember, Member
from fewlabel.blend.sequence_folds import Stretches
from fewlabel.core import Array, Matrix
from fewlabel.errors import InputError, Notice
from fewlabel.folds import Fold, labeled_folds, tested_rows
from fewlabel.labels.label_set import LabelSet
from fewlabel.messages import Message
from fewlabel.preparation.prepared import Prepared

_FEWEST_TO_SPLIT = 3
_MOST_TIME_SPLITS = 5
_CURVE_POINTS = ((2, 0.4), (2, 1.0), (4, 1.0))  # merged folds, and the share of labels kept


@dataclass(frozen=True)
class Splitting:
    """What the user said about the folds. ``groups`` and ``times`` cover the whole table."""

    cv: int | BaseCrossValidator | None = None
    groups: Array | None = None
    times: Array | None = None


@dataclass(frozen=True)
class Validation:
    """Folds over the labeled rows. A held-out row loses its label, and keeps its features.

    Attributes
    ----------
    folds : none where the labels are too few to split
    rows_are_independent : whether leaving out one row at a time is as honest as the folds
    clusters : each prepared row's group or stretch of a sequence, whose rows may err together
    """

    folds: list[Fold]
    rows_are_independent: bool
    clusters: Array | None = None
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(cls, prepared: Prepared, labels: LabelSet, splitting: Splitting) -> Self:
        n_labels, seed = int(labels.known.sum()), prepared.views.seed
        groups = None if splitting.groups is None else splitting.groups[prepared.rows]
        if n_labels < _FEWEST_TO_SPLIT:
            return cls([], rows_are_independent=False, clusters=groups)
        cv = _n_folds(n_labels) if splitting.cv is None else splitting.cv
        if splitting.times is not None:
            if groups is not None or not isinstance(cv, int):
                raise InputError(Message("time_and_groups"))
            folds = _time_folds(labels.values, splitting.times[prepared.rows], cv)
            return cls(folds, rows_are_independent=False)
        stretches = _stretches(prepared, labels) if groups is None else None
        clusters = stretches.ids[prepared.rows] if stretches else groups
        if clusters is not None and len(set(clusters[labels.known].tolist())) == 1:
            notice = Notice(
                "one_group", Message("one_sequence") if stretches else Message("one_group")
            )
            return cls([], rows_are_independent=False, clusters=clusters, notices=(notice,))

        is_default, together = clusters is None and splitting.cv is None, clusters
        if is_default and prepared.duplicates.flatter_the_estimate(labels.known):
            together = prepared.duplicates.ids
        folds = labeled_folds(cv, labels.values, labels.values, together, seed)
        if stretches:
            folds = [stretches.with_margins(fold, prepared.rows, labels.known) for fold in folds]
        return cls(folds, rows_are_independent=is_default and together is None, clusters=clusters)

    @property
    def tested(self) -> Array:
        """The test rows, fold after fold."""
        return tested_rows(self.folds)

    def held_out(self, member: Member, fitted: FittedMember, X: Matrix, labels: LabelSet) -> Array:
        """A member's scores for the `tested` rows: in closed form if it can, or fold by fold."""
        if not self.folds:
            return labels.targets()[:0]
        if fitted.left_out is not None and self.rows_are_independent:
            return fitted.left_out[np.searchsorted(np.flatnonzero(labels.known), self.tested)]
        return _score_folds(member, X, labels, self.folds)

    def learning_curve(self, member: Member, X: Matrix, labels: LabelSet) -> dict[int, Array]:
        """A member's scores for the `tested` rows, by the number of labels that it learned from."""
        curve: dict[int, Array] = {}
        for n_merged, share in ((len(self.folds), 1.0), *_CURVE_POINTS):
            folds = self._merged_folds(labels.known, n_merged, share)
            sizes = [len(train) for train, _ in folds]
            size = round(np.mean(sizes))
            if size not in curve and (min(sizes) >= 2 or not curve):
                curve[size] = _score_folds(member, X, labels, folds)
        return dict(sorted(curve.items()))

    def _merged_folds(self, known: Array, n_merged: int, share: float) -> list[Fold]:
        """Fewer and larger folds, each of which keeps a ``share`` of its training labels."""
        draws = np.random.default_rng(0).random(len(known))
        merged = []
        for block in np.array_split(np.arange(len(self.folds)), min(n_merged, len(self.folds))):
            folds = [self.folds[number] for number in block]
            train = reduce(np.intersect1d, [train[known[train]] for train, _ in folds])
            kept = np.argsort(draws[train])[: ceil(share * len(train))]
            merged.append((train[kept], tested_rows(folds)))
        return merged


def _stretches(prepared: Prepared, labels: LabelSet) -> Stretches | None:
    if prepared.sequence_views is None:
        return None
    sequences = prepared.sequence_views.sequences
    known = np.zeros(len(sequences.order), dtype=bool)
    known[prepared.rows] = labels.known
    return Stretches.of(sequences, known)


def _score_folds(member: Member, X: Matrix, labels: LabelSet, folds: list[Fold]) -> Array:
    return np.concatenate([member.score_fold(X, labels, fold) for fold in folds])


def _n_folds(n_labels: int) -> int:
    """More folds waste fewer labels, which matters most where they are few."""
    if n_labels <= 60:
        return 10
    return 5 if n_labels <= 5_000 else 3


def _time_folds(values: Array, times: Array, n_folds: int) -> list[Fold]:
    """Folds that test only on rows later than their training rows."""
    known = ~np.isnan(values)
    order = np.argsort(times, kind="stable")
    splitter = TimeSeriesSplit(min(n_folds, known.sum() - 1, _MOST_TIME_SPLITS))
    folds = []
    for train, test in labeled_folds(splitter, values, values[order]):
        train, test = order[train], order[test]
        train = train[times[train] < times[test[0]]]  # rows of one moment must not teach each other
        if known[train].any():
            folds.append((train, test))
    return folds
