"""The task of predicting classes."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from fewlabel.core import Array, Data, read_labels
from fewlabel.errors import Notice
from fewlabel.graph.neighbors import distance_to_nearest
from fewlabel.inference.estimator import Estimate, estimate_proportion
from fewlabel.inference.evidence import Evidence
from fewlabel.inference.outlook import NEXT_LABELS, accuracy_outlook
from fewlabel.inference.threshold import Threshold, find_threshold
from fewlabel.labels.class_shares import ClassShares
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import Origin
from fewlabel.messages import Message
from fewlabel.metrics import Interval, mean_interval, proportion_interval
from fewlabel.metrics.intervals import CV_INFLATION
from fewlabel.metrics.scores import ClassScores
from fewlabel.model.decision import decide
from fewlabel.tasks.class_stacking import ClassStacker
from fewlabel.tasks.held_out import HeldOut, MemberScores
from fewlabel.tasks.task import Findings, FindingsRequest, FittedBlend, Task
from fewlabel.tasks.tradeoffs import FEWEST_OF_A_CLASS, find_tradeoffs

_LEAST_CONTRAST = 0.1
_WRONG_PICKS = 0.05  # the share of the labels that a user picks which are taken to be wrong
_LIKELY_QUOTAS, _UNEVEN_SHARES = 0.5, 1.5  # at which the user hears of it


# `benchmarks.rounds` measures how many of the labels that these mark were in fact flipped.
_IMPLAUSIBLE, _CONFIDENT = 0.07, 0.8
_FEWEST_TO_CONTRADICT = 5  # a class with fewer labels is easily missed out of fold


class Classification(Task):
    """Predictions are class probabilities, and the score is their accuracy."""

    name = "classification"
    metric = "accuracy"
    higher_is_better = True
    has_classes = True

    def read(self, y: Data, missing_label: object) -> tuple[Array, Array]:
        labels = read_labels(y, missing_label)
        return labels.classes, np.where(labels.known, labels.codes, np.nan)

    def as_outputs(self, values: Array, n_classes: int) -> Array:
        return np.equal.outer(values, np.arange(n_classes)).astype(float)

    def decide(self, predictions: Array) -> Array:
        return np.asarray(predictions.argmax(axis=1))

    def fit_blend(self, scores: MemberScores, labels: LabelSet) -> FittedBlend:
        stacker = ClassStacker.of(scores, labels)
        splits = list(scores.splits())
        fold_blends = [stacker.weigh(train) for train, _ in splits]
        mixtures = np.empty(scores.held_out.shape[1:])
        for blend, (_, test) in zip(fold_blends, splits, strict=True):
            mixtures[test] = blend.mixture(scores.held_out[:, test])
        predicted = np.empty_like(mixtures)
        for blend, (train, test) in zip(fold_blends, splits, strict=True):
            calibrated, _ = stacker.calibrate(blend, mixtures, train)
            predicted[test] = calibrated.calibrate(mixtures[test])

        every_row = np.ones(len(mixtures), dtype=bool)
        blend, shares = stacker.calibrate(stacker.weigh(every_row), mixtures, every_row)
        quota_chance = ClassShares.of(labels).quota_chance
        notices = []
        if len(labels.classes) == 1:
            notices = [Notice("one_class", Message("one_class", classes=labels.classes.tolist()))]
        elif quota_chance > _LIKELY_QUOTAS and shares.max() > _UNEVEN_SHARES * shares.min():
            notices = [Notice("chosen_by_class", Message("chosen_by_class"))]
        return FittedBlend(
            blend,
            predicted,
            uncalibrated=softmax(mixtures, axis=1),
            weight_factors=_quota_factors(labels.take(scores.tested), shares, quota_chance),
            is_testable=stacker.is_teachable & (len(labels.classes) > 1),
            class_shares=shares,
            notices=notices,
        )

    def losses(self, predictions: Array, truth: Array) -> Array:
        return np.asarray(self.decide(predictions) != truth, dtype=float)

    def squared_errors(self, predictions: Array, truth: Array) -> Array:
        indicators = self.as_outputs(truth, predictions.shape[1])
        return np.asarray(((predictions - indicators) ** 2).sum(axis=1))

    def estimate_score(self, evidence: Evidence, costs: Array | None = None) -> Interval:
        return estimate_proportion(evidence, *_decisions(evidence, costs)).as_proportion()

    def estimate_means(self, evidence: Evidence) -> list[Interval]:
        shares = [_estimate_share(evidence, code) for code in range(evidence.predictions.shape[1])]
        total = sum(share.mean for share in shares)
        return [replace(share, mean=share.mean / total).as_proportion() for share in shares]

    def find_threshold(self, evidence: Evidence, costs: Array | None, goal: float) -> Threshold:
        """Find the lowest confidence above which the decisions reach the accuracy ``goal``."""
        return find_threshold(evidence, *_decisions(evidence, costs), goal)

    def examine(self, evidence: Evidence, request: FindingsRequest) -> Findings:
        names, costs, goal = request.class_names, request.costs, request.goal
        assert request.class_shares is not None
        accuracy = estimate_proportion(evidence, *_decisions(evidence, costs))
        scores = replace(
            _held_out_scores(evidence, names, costs), accuracy=accuracy.as_proportion()
        )
        tradeoffs, notices = find_tradeoffs(evidence, names, costs, request.class_shares)

        threshold = outlook = None
        if request.is_representative and goal:
            threshold = self.find_threshold(evidence, costs, goal)
        if request.is_representative and request.n_blanks > NEXT_LABELS:
            outlook = accuracy_outlook(
                accuracy, request.n_labels, len(names), request.n_blanks, goal
            )
        return Findings(scores, threshold, outlook, tradeoffs, notices)

    def score(self, losses: Array, weights: Array) -> Interval:
        return proportion_interval(1 - losses, weights, CV_INFLATION)

    def score_difference(self, losses: Array, other_losses: Array, weights: Array) -> Interval:
        gains = other_losses - losses
        # Half a row won by each side (Agresti and Min, 2005), or one lucky row would be proof.
        padded_gains = np.r_[gains, 1, -1]
        padded_weights = np.r_[weights / weights.mean(), 0.5, 0.5]
        interval = mean_interval(padded_gains, padded_weights, CV_INFLATION)
        return replace(interval, estimate=float(np.average(gains, weights=weights)))

    def uncertainty(self, predictions: Array, coordinates: Array, labels: LabelSet) -> Array:
        """One minus the margin between the two likeliest classes."""
        if len(labels.classes) == 1:
            return distance_to_nearest(coordinates, labels.known)
        runner_up, best = np.sort(predictions, axis=1)[:, -2:].T
        return np.asarray(1 - (best - runner_up))

    def contradicted(self, held_out: HeldOut) -> Array:
        codes = held_out.truth.astype(int)
        of_given_class = held_out.predicted[np.arange(len(codes)), codes]
        is_confident = held_out.predicted.max(axis=1) > _CONFIDENT
        is_well_known = np.bincount(codes, minlength=1)[codes] >= _FEWEST_TO_CONTRADICT
        return np.asarray((of_given_class < _IMPLAUSIBLE) & is_confident & is_well_known)


def _decisions(evidence: Evidence, costs: Array | None) -> tuple[Array, Array]:
    """The confidence in each row's decision, and whether it is known to be right.

    A corrected row was a mistake while it was blank, whatever the model has learned since. But the
    picks that are wrong themselves look like corrections too.
    """
    codes, confidence = decide(evidence.predictions, costs)
    is_corrected = evidence.sample.is_corrected
    n_wrong = _WRONG_PICKS * evidence.sample.is_picked.sum()
    chance_of_wrong_label = min(n_wrong / max(is_corrected.sum(), 1), 1)
    return confidence, np.where(is_corrected, chance_of_wrong_label, codes == evidence.truth)


def _estimate_share(evidence: Evidence, code: int) -> Estimate:
    """Estimate one class's share of the rows.

    Labels that are so many of each class show a share only through the predictions. Its variance
    is then that of the adjusted count (Rogan and Gladen, 1978), which divides by their contrast.
    """
    chances, is_of_class = evidence.predictions[:, code], evidence.truth == code
    share = estimate_proportion(evidence, chances, is_of_class, translation=0)
    is_of_other = ~is_of_class & ~np.isnan(evidence.truth)
    contrast = _LEAST_CONTRAST
    if is_of_class.any() and is_of_other.any():
        contrast = max(chances[is_of_class].mean() - chances[is_of_other].mean(), contrast)
    visibility = 1 - evidence.quota_chance * (1 - contrast)
    return replace(share, variance=share.variance / visibility**2)


def _held_out_scores(evidence: Evidence, names: list[str], costs: Array | None) -> ClassScores:
    """Score the random labels, beside the share of the class that is commonest on the blanks."""
    counted = evidence.counted()
    codes, _ = decide(counted.predictions, costs)
    scores = ClassScores.of(
        names,
        counted.truth.astype(int),
        codes,
        counted.predictions,
        counted.sample.weights,
        evidence.inflation,
        fewest=FEWEST_OF_A_CLASS,
    )
    commonest = int((evidence.population @ evidence.predictions).argmax())
    share = _estimate_share(evidence, commonest).as_proportion()
    return replace(scores, commonest_class=names[commonest], commonest_accuracy=share)


def _quota_factors(tested: LabelSet, shares: Array, quota_chance: float) -> Array:
    """As far as the given labels are quotas, a class counts by its share of the table."""
    factors, is_given = np.ones(len(tested.values)), tested.came_as(Origin.GIVEN)
    codes = tested.values[is_given].astype(int)
    to_shares = shares[codes] * len(codes) / np.bincount(codes, minlength=1)[codes]
    factors[is_given] += quota_chance * (to_shares - 1)
    return factors
