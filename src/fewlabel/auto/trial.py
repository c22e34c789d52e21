"""Running the members: out of fold for the blend, and once on all labels for prediction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from math import ceil

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import BaseEnsemble

from fewlabel.auto.freeze import floored, freeze
from fewlabel.auto.members import Member
from fewlabel.auto.model import Step
from fewlabel.auto.views import Views
from fewlabel.core import Array, Matrix, blank_aware
from fewlabel.folds import Fold, out_of_fold, tested_rows
from fewlabel.generative.gaussian import GaussianClassifier

_GAUSSIAN_BLANKS = 8_000  # more blank rows only make a Gaussian's few parameters slower to fit
_PROBE_ROWS = 4_000


@dataclass(frozen=True)
class Outcome:
    """What one member did.

    Attributes
    ----------
    held_out : array of shape (n_tested, n_outputs), its scores for the folds' test rows
    probe : array of shape (n_probe, n_outputs), its final scores for a sample of blank rows
    steps : the fitted member; the last step has the member's name
    """

    held_out: Array
    probe: Array
    steps: list[Step]


@dataclass(frozen=True)
class Trial:
    """One table, one target and one set of folds, on which every member is tried.

    Attributes
    ----------
    y : the class codes as floats, or the numbers, with NaN for blanks
    classes : the class codes, or None for a numeric target
    """

    views: Views
    y: Array
    classes: Array | None
    folds: Sequence[Fold]

    @property
    def tested(self) -> Array:
        """The test rows, fold after fold."""
        return tested_rows(self.folds)

    def held_out(self, member: Member, folds: Sequence[Fold]) -> Array:
        """A member's scores for the test rows. Their features stay in the graph."""
        if not folds:
            return np.empty((0, 1 if self.classes is None else len(self.classes)))
        rows, X = self._input(member)
        folds = [
            (np.flatnonzero(np.isin(rows, train)), np.searchsorted(rows, test))
            for train, test in folds
        ]
        estimator = _lighter(member.estimator)
        scores = out_of_fold(
            estimator, X, self.y[rows], folds, classes=self.classes, transductive=True
        )
        return scores[:, None] if self.classes is None else floored(estimator, scores, member.floor)

    def learning_curve(self, member: Member, held_out: Array) -> dict[int, Array]:
        """Scores for the same test rows with fewer labels. Merging folds does that in few fits."""
        known, order = ~np.isnan(self.y), np.random.default_rng(0).random(len(self.y))
        curve = {round(np.mean([known[train].sum() for train, _ in self.folds])): held_out}
        for n_blocks, share in ((2, 0.4), (2, 1.0), (4, 1.0)):
            merged = []
            for block in np.array_split(np.arange(len(self.folds)), min(n_blocks, len(self.folds))):
                folds = [self.folds[number] for number in block]
                train = reduce(np.intersect1d, [train[known[train]] for train, _ in folds])
                merged.append(
                    (
                        train[np.argsort(order[train])[: ceil(share * len(train))]],
                        tested_rows(folds),
                    )
                )
            sizes = [len(train) for train, _ in merged]
            if min(sizes) >= 2 and round(np.mean(sizes)) not in curve:
                curve[round(np.mean(sizes))] = self.held_out(member, merged)
        return dict(sorted(curve.items()))

    def run(self, member: Member) -> Outcome:
        rows, X = self._input(member)
        operations = freeze(blank_aware(member.estimator).fit(X, self.y[rows]), member.floor)
        names = [
            member.view,
            *(f"{member.name}/{n}" for n in range(1, len(operations))),
            member.name,
        ]
        steps = [
            Step(names[n + 1], operation, (names[n],)) for n, operation in enumerate(operations)
        ]
        return Outcome(self.held_out(member, self.folds), self._probe(member, operations), steps)

    def _probe(self, member: Member, operations: Sequence[Callable[[Matrix], Array]]) -> Array:
        rows = (
            self._some_blanks(_PROBE_ROWS)
            if np.isnan(self.y).any()
            else np.arange(len(self.y))[:_PROBE_ROWS]
        )
        values = self.views[member.view][rows]
        if getattr(member.estimator, "metric", None) == "precomputed":
            values = sparse.eye_array(len(self.y), format="csr")[rows]
        for operation in operations:
            values = operation(values)
        return np.asarray(values)

    def _some_blanks(self, most: int) -> Array:
        blanks = np.flatnonzero(np.isnan(self.y))
        return np.random.default_rng(self.views.seed).permutation(blanks)[:most]

    def _input(self, member: Member) -> tuple[Array, Matrix]:
        X = self.views[member.view]
        if not isinstance(member.estimator, GaussianClassifier):
            return np.arange(len(self.y)), X
        n_classes = 1 if self.classes is None else len(self.classes)
        rows = np.union1d(
            np.flatnonzero(~np.isnan(self.y)),
            self._some_blanks(min(_GAUSSIAN_BLANKS, 400_000 // n_classes)),
        )
        return rows, X[rows]


def _lighter(estimator: BaseEstimator) -> BaseEstimator:
    """A forest with a quarter of its trees judges it nearly as well, and the folds are many."""
    if isinstance(estimator, BaseEnsemble) and estimator.n_estimators >= 160:
        return clone(estimator).set_params(n_estimators=estimator.n_estimators // 4)
    return estimator
