"""The task of predicting classes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import softmax

from fewlabel.auto.blend import ClassBlend
from fewlabel.auto.class_shares import ClassShares
from fewlabel.auto.held_out import FEWEST_TO_ESTIMATE, HeldOut, MemberScores
from fewlabel.auto.label_set import LabelSet
from fewlabel.auto.questions import distance_to_labels
from fewlabel.auto.task import FittedBlend, Task
from fewlabel.calibration import fit_sharpness
from fewlabel.core import Array, Data, read_labels, share_offsets
from fewlabel.core.shares import shares_of_blanks
from fewlabel.errors import Notice
from fewlabel.folds import teachable
from fewlabel.messages import Message
from fewlabel.metrics import Interval, mean_interval, proportion_interval
from fewlabel.metrics.intervals import CROSS_VALIDATED

# A mean of probabilities is timid, so the last temperature expects to sharpen it.
_fit_last_sharpness = partial(fit_sharpness, prior=1.25, strength=5.0, smoothing=0.2)
_LABELS_AT_UNIT_SLACK = 100  # so many random labels move the predictions halfway to their shares
_LEAST_SLACK = 0.2
_LEVELING_SLACK = 0.3
_BY_CLASS_INFLATION = 2.0  # estimated shares are a source of error that the rows cannot show

# Checked on five benchmark tables with 5% of the labels flipped.
_IMPLAUSIBLE, _CONFIDENT = 0.07, 0.8
_FEWEST_TO_CONTRADICT = 5  # a class with fewer labels is easily missed out of fold


class Classification(Task):
    """Predictions are class probabilities, and the score is their accuracy."""

    name = "classification"
    metric = "accuracy"

    def read(self, y: Data, missing_label: object) -> tuple[Array, Array]:
        labels = read_labels(y, missing_label)
        return labels.classes, np.where(labels.known, labels.codes, np.nan)

    def as_outputs(self, values: Array, n_classes: int) -> Array:
        return np.equal.outer(values, np.arange(n_classes)).astype(float)

    def decide(self, predictions: Array) -> Array:
        return np.asarray(predictions.argmax(axis=1))

    def fit_blend(self, scores: MemberScores, labels: LabelSet) -> FittedBlend:
        stacking = _Stacking.of(scores, labels)
        splits = list(scores.splits())
        fold_blends = [stacking.weigh(train) for train, _ in splits]
        mixtures = np.empty(scores.held_out.shape[1:])
        for blend, (_, test) in zip(fold_blends, splits, strict=True):
            mixtures[test] = blend.mixture(scores.held_out[:, test])
        predicted = np.empty_like(mixtures)
        for blend, (train, test) in zip(fold_blends, splits, strict=True):
            calibrated, _ = stacking.calibrate(blend, mixtures, train)
            predicted[test] = calibrated.calibrate(mixtures[test])

        every_row = np.ones(len(mixtures), dtype=bool)
        blend, shares = stacking.calibrate(stacking.weigh(every_row), mixtures, every_row)
        fitted = FittedBlend(
            blend,
            predicted,
            uncalibrated=softmax(mixtures, axis=1),
            row_weights=stacking.is_random.astype(float),
            can_estimate=stacking.can_estimate,
            class_shares=shares,
        )
        if len(labels.classes) == 1:
            notice = Notice(
                "one_class",
                Message("one_class", classes=list(labels.classes)),
            )
            return replace(fitted, can_estimate=False, notices=[notice])
        if stacking.chosen_by_class and fitted.can_estimate:
            return _weighted_by_class(fitted, stacking.codes, shares)
        return fitted

    def losses(self, predictions: Array, truth: Array) -> Array:
        return np.asarray(self.decide(predictions) != truth, dtype=float)

    def squared_errors(self, predictions: Array, truth: Array) -> Array:
        indicators = self.as_outputs(truth, predictions.shape[1])
        return np.asarray(((predictions - indicators) ** 2).sum(axis=1))

    def score(self, losses: Array, weights: Array, inflation: float) -> Interval:
        return proportion_interval(1 - losses, weights, inflation)

    def score_difference(self, losses: Array, other_losses: Array, weights: Array) -> Interval:
        gains = other_losses - losses
        # Half a row won by each side (Agresti and Min, 2005), or one lucky row would be proof.
        padded_gains = np.r_[gains, 1, -1]
        padded_weights = np.r_[weights / weights.mean(), 0.5, 0.5]
        interval = mean_interval(padded_gains, padded_weights, CROSS_VALIDATED)
        return replace(interval, estimate=float(np.average(gains, weights=weights)))

    def uncertainty(self, predictions: Array, coordinates: Array, labels: LabelSet) -> Array:
        """One minus the margin between the two likeliest classes."""
        if len(labels.classes) == 1:
            return distance_to_labels(coordinates, labels.known)
        runner_up, best = np.sort(predictions, axis=1)[:, -2:].T
        return np.asarray(1 - (best - runner_up))

    def contradicted(self, held_out: HeldOut) -> Array:
        codes = held_out.truth.astype(int)
        of_given_class = held_out.predicted[np.arange(len(codes)), codes]
        is_confident = held_out.predicted.max(axis=1) > _CONFIDENT
        is_well_known = np.bincount(codes, minlength=1)[codes] >= _FEWEST_TO_CONTRADICT
        return np.asarray((of_given_class < _IMPLAUSIBLE) & is_confident & is_well_known)


@dataclass(frozen=True)
class _Stacking:
    """Weighs and calibrates the members on any part of the tested rows (Wolpert, 1992).

    Attributes
    ----------
    codes, is_random : the class of each tested row, and whether it was drawn at random
    is_teachable : whether its fold had seen its class
    spreads : the usual size of each member's scores
    """

    scores: MemberScores
    labels: LabelSet
    codes: Array
    is_random: Array
    is_teachable: Array
    spreads: Array
    chosen_by_class: bool

    @classmethod
    def of(cls, scores: MemberScores, labels: LabelSet) -> "_Stacking":
        centered = scores.on_blanks - scores.on_blanks.mean(axis=2, keepdims=True)
        return cls(
            scores,
            labels,
            codes=labels.values[scores.tested].astype(int),
            is_random=labels.is_random[scores.tested],
            is_teachable=teachable(labels.values, scores.folds),
            spreads=np.sqrt((centered**2).mean(axis=(1, 2))) + 1e-6,
            chosen_by_class=ClassShares.of(labels).chosen_by_class,
        )

    @property
    def can_estimate(self) -> bool:
        n_useful = (self.is_teachable & self.is_random).sum()
        return bool(n_useful >= max(FEWEST_TO_ESTIMATE, self.is_random.sum() / 2))

    def weigh(self, train: Array) -> ClassBlend:
        """The members' temperatures and weights, from the tested rows under a mask."""
        rows = train & self.is_teachable
        held_out = self.scores.held_out[:, rows]
        return ClassBlend.fit(held_out, self.codes[rows], self.scores.priors, self.spreads)

    def calibrate(
        self, blend: ClassBlend, mixtures: Array, train: Array
    ) -> tuple[ClassBlend, Array]:
        """The blend with its last temperature and offsets, and the class shares behind them."""
        rows = train & self.is_teachable & self.is_random
        mixtures, codes = mixtures[rows], self.codes[rows]
        sharpness = float(_fit_last_sharpness(mixtures, codes))
        blend = replace(blend, final=sharpness)
        shares = self._shares_without(self.scores.tested[~train])
        if len(codes) < FEWEST_TO_ESTIMATE:
            return blend, shares

        blank_scores = sharpness * blend.mixture(self.scores.on_blanks)
        if self.chosen_by_class:
            # Level the blend on the evenly labeled rows, then let the blank rows tilt it.
            leveling = share_offsets(sharpness * mixtures, shares, slack=_LEVELING_SLACK)
            shares = shares_of_blanks(blank_scores + leveling, _share_shrinkage(mixtures, codes))
            return replace(blend, offsets=leveling + np.log(shares)), shares
        # Lean toward the shares of the random labels, the more firmly the more there are.
        slack = max(_LABELS_AT_UNIT_SLACK / len(codes), _LEAST_SLACK)
        return replace(blend, offsets=share_offsets(blank_scores, shares, slack=slack)), shares

    def _shares_without(self, hidden: Array) -> Array:
        shown = np.setdiff1d(np.flatnonzero(self.labels.known), hidden)
        return ClassShares.of(self.labels.take(shown)).values


def _share_shrinkage(mixtures: Array, codes: Array) -> float:
    """Shares drawn from predictions run wild where those are weak, or rest on few labels."""
    n_labels, n_classes = mixtures.shape
    error_rate = np.mean(mixtures.argmax(axis=1) != codes)
    weakness = error_rate / (1 - 1 / n_classes)
    return float(min(1, n_classes / n_labels + weakness**3))


def _weighted_by_class(fitted: FittedBlend, codes: Array, shares: Array) -> FittedBlend:
    """Make each class count in the estimate by its share of the table, not of the labels."""
    n_labels = np.bincount(codes, fitted.row_weights, minlength=len(shares))
    class_weights = shares / np.maximum(n_labels, 1)
    notice = Notice(
        "chosen_by_class",
        Message("chosen_by_class"),
    )
    return replace(
        fitted,
        row_weights=fitted.row_weights * class_weights[codes],
        inflation=_BY_CLASS_INFLATION,
        notices=[notice],
    )
