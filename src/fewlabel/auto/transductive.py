"""What the members share that solve for all prepared rows at once.

Their constants were tuned with the members in `fewlabel.auto.roster`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from fewlabel.auto.class_shares import ClassShares
from fewlabel.auto.kernel_ridge import fit_kernel_ridge
from fewlabel.auto.label_set import LabelSet
from fewlabel.auto.members import FittedMember, Member
from fewlabel.auto.model import Step, in_batches
from fewlabel.auto.operations import Linear, Summed
from fewlabel.auto.views import Views
from fewlabel.calibration import fit_sharpness
from fewlabel.core import Array, Matrix, share_offsets
from fewlabel.folds import Fold

_HINT_WEIGHT = 0.5
"""The weight of the hints' log odds beside what is learned from the rows."""

_TRUST_STRENGTH = 8.0
_TRUSTED = 0.3  # from which a class's phrase counts as a labeled row
_KERNEL_DECAY, _KERNEL_SHARPNESS, _SHARPNESS_STRENGTH = 0.7, 4.0, 0.05
_WORD_SMOOTHING = 0.05
_RIDGE = 3.0
_LABELS_AT_UNIT_SLACK = 30
_ROWS_FOR_SHARES = 2_000


@dataclass(frozen=True, kw_only=True)
class TransductiveMember(Member):
    """It reads several ``views``, and has the scores of the prepared rows once it is fitted."""

    views: Views

    def score_fold(self, X: Matrix, labels: LabelSet, fold: Fold) -> Array:
        train, test = fold
        return np.asarray(self.fit(X, labels.hide_all_but(train)).on_rows(X)[test])

    def sum_of(self, parts: dict[str, Linear]) -> FittedMember:
        """The fitted member whose scores add up a linear function of each of some views."""
        steps = [Step(f"{self.id}/{name}", part, (name,)) for name, part in parts.items()]
        total = Step(self.id, Summed(), tuple(step.name for step in steps))
        scores = total.operation(*(part(self.views[name]) for name, part in parts.items()))
        return FittedMember(steps=[*steps, total], scores=scores)


def named_hints(hints: Array, labels: LabelSet) -> Array:
    """The hints, in which a class that only a hidden label names is never favored."""
    is_named = labels.is_named_class
    if is_named.all():
        return hints
    return np.where(is_named, hints, hints[:, is_named].min(axis=1, keepdims=True))


def trust_in(hints: Array, labels: LabelSet) -> float:
    """The factor on the hints' log odds that the labels bear out: one at first, zero if wrong."""
    rows = labels.weigh_members
    codes = labels.values[rows].astype(int)
    fitted = fit_sharpness(hints[rows], codes, prior=1.0, strength=_TRUST_STRENGTH)
    return min(float(fitted), 1.0)


def kernel_log_odds(
    X: Array, labels: LabelSet, rows: Array, hints: Array | None, phrases: Array | None = None
) -> Array:
    """For some rows: from a kernel that is calibrated by leave-one-out, and from the hints."""
    points, targets = X[labels.known], labels.targets()
    codes, weights = targets.argmax(axis=1), labels.weights[labels.known]
    hints = None if hints is None else named_hints(hints, labels)
    trust = 0.0 if hints is None else trust_in(hints, labels)
    if phrases is not None and trust >= _TRUSTED:
        is_named = labels.is_named_class
        points = np.vstack([points, phrases[is_named]])
        targets = np.vstack([targets, np.eye(len(phrases))[is_named]])
        weights = np.r_[weights, np.ones(is_named.sum())]
    kernel, left_out = fit_kernel_ridge(points, targets, _KERNEL_DECAY, weights=weights)
    sharpness = fit_sharpness(
        left_out[: len(codes)], codes, prior=_KERNEL_SHARPNESS, strength=_SHARPNESS_STRENGTH
    )
    log_odds = sharpness * in_batches(kernel, X[rows], n_jobs=1)
    if hints is not None:
        log_odds += _HINT_WEIGHT * trust * hints[rows]
    return np.asarray(log_odds)


def word_log_probabilities(words: Matrix, responsibilities: Array) -> Array:
    """The M-step of multinomial naive Bayes, shape (n_terms, n_classes)."""
    counts = words.T @ responsibilities + _WORD_SMOOTHING
    return np.asarray(np.log(counts / counts.sum(axis=0)))


def centered(X: Array) -> Array:
    return np.asarray(X - X.mean(axis=0))


class RidgeSmoother:
    """What ridge regression on fixed rows makes of any targets for them."""

    def __init__(self, X: Array, weights: Array) -> None:
        self._X, self._weights = X, weights
        self._inverse = np.linalg.inv(X.T @ X + _RIDGE * np.eye(X.shape[1]))

    def __call__(self, targets: Array) -> Array:
        correlations = self._X.T @ (self._weights * centered(targets))
        return np.asarray(self._X @ (self._inverse @ correlations))


@dataclass(frozen=True)
class ShareMatching:
    """Moves scores toward the class shares among the random labels, as firmly as those are many."""

    counted: ClassShares
    is_labeled_class: Array
    slack: float

    @classmethod
    def of(cls, labels: LabelSet, most_slack: float = np.inf) -> "ShareMatching":
        counted = ClassShares.of(labels)
        slack = _LABELS_AT_UNIT_SLACK / (counted.n_labels + 1e-9) + counted.looseness
        return cls(counted, labels.is_labeled_class, min(slack, most_slack))

    def offsets(self, scores: Array) -> Array:
        scores = scores[:: len(scores) // _ROWS_FOR_SHARES + 1]
        shares = softmax(scores, axis=1).mean(axis=0) + 1e-9
        shares[self.is_labeled_class] = self.counted.values * shares[self.is_labeled_class].sum()
        return share_offsets(scores, shares, slack=self.slack, n_iter=2)
