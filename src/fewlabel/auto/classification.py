"""The task of predicting classes."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from fewlabel.auto.class_shares import ClassShares
from fewlabel.auto.evidence import Design, Evidence, MeanLoss
from fewlabel.auto.held_out import HeldOut, MemberScores
from fewlabel.auto.label_set import LabelSet, Origin
from fewlabel.auto.questions import distance_to_labels
from fewlabel.auto.stacking import Stacking
from fewlabel.auto.task import FittedBlend, Task
from fewlabel.core import Array, Data, read_labels
from fewlabel.errors import Notice
from fewlabel.messages import Message
from fewlabel.metrics import Interval, mean_interval, proportion_interval
from fewlabel.metrics.intervals import CROSS_VALIDATED

_LABELS_TO_DOUBT_SHARES = 20  # random labels that weigh as much as the model, in a class's share
_SHARE_INFLATION = 0.85  # the variance of the residuals is already the larger of two estimates
_LEAST_CONTRAST = 0.1
_LIKELY_QUOTAS, _UNEVEN_SHARES = 0.5, 1.5  # at which the user hears of it


# `benchmarks.rounds` measures how many of the labels that these mark were in fact flipped.
_IMPLAUSIBLE, _CONFIDENT = 0.07, 0.8
_FEWEST_TO_CONTRADICT = 5  # a class with fewer labels is easily missed out of fold


class Classification(Task):
    """Predictions are class probabilities, and the score is their accuracy."""

    name = "classification"
    metric = "accuracy"
    higher_is_better = True
    expects_losses = True

    def read(self, y: Data, missing_label: object) -> tuple[Array, Array]:
        labels = read_labels(y, missing_label)
        return labels.classes, np.where(labels.known, labels.codes, np.nan)

    def as_outputs(self, values: Array, n_classes: int) -> Array:
        return np.equal.outer(values, np.arange(n_classes)).astype(float)

    def decide(self, predictions: Array) -> Array:
        return np.asarray(predictions.argmax(axis=1))

    def fit_blend(self, scores: MemberScores, labels: LabelSet) -> FittedBlend:
        stacking = Stacking.of(scores, labels)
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
        looseness = ClassShares.of(labels).looseness
        fitted = FittedBlend(
            blend,
            predicted,
            uncalibrated=softmax(mixtures, axis=1),
            row_weights=_row_weights(labels.take(scores.tested), shares, looseness),
            can_estimate=stacking.can_estimate,
            class_shares=shares,
        )
        if len(labels.classes) == 1:
            notice = Notice("one_class", Message("one_class", classes=labels.classes.tolist()))
            return replace(fitted, can_estimate=False, notices=[notice])
        is_uneven = shares.max() > _UNEVEN_SHARES * shares.min()
        if fitted.can_estimate and looseness > _LIKELY_QUOTAS and is_uneven:
            return replace(fitted, notices=[Notice("chosen_by_class", Message("chosen_by_class"))])
        return fitted

    def losses(self, predictions: Array, truth: Array) -> Array:
        return np.asarray(self.decide(predictions) != truth, dtype=float)

    def squared_errors(self, predictions: Array, truth: Array) -> Array:
        indicators = self.as_outputs(truth, predictions.shape[1])
        return np.asarray(((predictions - indicators) ** 2).sum(axis=1))

    def evidence(
        self, on_blanks: Array, predicted: Array, truth: Array, design: Design
    ) -> Evidence:
        hits = self.decide(predicted) == truth
        return Evidence.of_errors(on_blanks.max(axis=1), predicted.max(axis=1), hits, design)

    def means(
        self, on_blanks: Array, predicted: Array, truth: Array, design: Design, looseness: float
    ) -> Array:
        shares = []
        for code, (chances, expected) in enumerate(zip(on_blanks.T, predicted.T, strict=True)):
            is_of_it = truth == code
            variances = chances * (1 - chances)
            evidence = Evidence(
                chances,
                variances,
                expected,
                1.0 * is_of_it,
                design,
                most=1,
                labels_at_half_weight=_LABELS_TO_DOUBT_SHARES,
                inflation=_SHARE_INFLATION,
            )
            share = evidence.mean_outcome()
            # Quotas show a share only through the predictions, and as far as those tell the class.
            shown = 1 - looseness * (1 - _contrast(expected, is_of_it))
            shares.append(replace(share, variance=share.variance / shown**2))
        total = sum(share.mean for share in shares)
        ends = []
        for share in (replace(share, mean=share.mean / total) for share in shares):
            low, high = 1 - share.accuracy_quantile(0.975), 1 - share.accuracy_quantile(0.025)
            ends.append([share.mean, min(low, share.mean), max(high, share.mean)])
        return np.array(ends)

    def estimate(self, loss: MeanLoss) -> Interval:
        accuracy = 1 - loss.mean
        low, high = loss.accuracy_quantile(0.025), loss.accuracy_quantile(0.975)
        # Jeffreys' interval never reaches one, which an all but flawless model may.
        is_flawless = loss.mean * loss.n_labels < 0.5
        return Interval(accuracy, min(low, accuracy), 1.0 if is_flawless else max(high, accuracy))

    def score(self, losses: Array, weights: Array) -> Interval:
        return proportion_interval(1 - losses, weights, CROSS_VALIDATED)

    def chance_of_differing(self, predictions: Array) -> Array:
        return np.asarray(1 - predictions.max(axis=1))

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


def _contrast(probabilities: Array, is_of_class: Array) -> float:
    """How much likelier a class is found on its own rows than on the others."""
    if is_of_class.all() or not is_of_class.any():
        return _LEAST_CONTRAST
    contrast = probabilities[is_of_class].mean() - probabilities[~is_of_class].mean()
    return max(float(contrast), _LEAST_CONTRAST)


def _row_weights(tested: LabelSet, shares: Array, looseness: float) -> Array:
    """As far as the given labels are quotas, a class counts by its share of the table."""
    weights = tested.is_random.astype(float)
    is_given = tested.came_as(Origin.GIVEN)
    codes = tested.values[is_given].astype(int)
    to_shares = shares[codes] * len(codes) / np.bincount(codes, minlength=1)[codes]
    weights[is_given] += looseness * (to_shares - 1)
    return np.asarray(weights * tested.weights)
