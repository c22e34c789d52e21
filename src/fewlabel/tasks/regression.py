"""The task of predicting numbers."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from fewlabel.core import Array, Data
from fewlabel.core.blanks import read_numbers
from fewlabel.errors import Notice
from fewlabel.graph.neighbors import distance_to_nearest
from fewlabel.inference.estimator import estimate_mean
from fewlabel.inference.evidence import Evidence
from fewlabel.inference.outlook import NEXT_LABELS, rmse_outlook
from fewlabel.labels.label_set import LabelSet
from fewlabel.messages import Message
from fewlabel.metrics import Interval, bootstrap_interval, rmse_interval
from fewlabel.metrics.intervals import CV_INFLATION, rmse_of_moments
from fewlabel.metrics.scores import NumberScores, squared
from fewlabel.model.pooling import NumberBlend
from fewlabel.tasks.held_out import HeldOut, MemberScores
from fewlabel.tasks.task import Findings, FindingsRequest, FittedBlend, Task

COVERAGE = 0.9
_CONTRADICTING_MARGINS = 3

# `benchmarks.estimates` and `benchmarks.answers` measure the coverage that these four give.
_TAIL_DOUBT = 2  # the factor by which a sample is taken to understate the skewness
_WORST_ERROR = 2  # of a row that no label covers, over the largest error that was seen
_LEAST_LEFT = 0.25  # of the mean squared error, once the user has corrected the largest errors
# The least variance of a squared error, over its squared mean. Normal errors have 2, and a few
# labels seldom show how much heavier the tails are.
_LOSS_VARIANCE = 4.0


class Regression(Task):
    """Predictions are numbers, and the score is their root mean squared error."""

    name = "regression"
    metric = "rmse"
    higher_is_better = False
    has_classes = False

    def read(self, y: Data, missing_label: object) -> tuple[Array, Array]:
        return np.empty(0), read_numbers(y, missing_label)

    def as_outputs(self, values: Array, n_classes: int) -> Array:
        return values[:, None]

    def decide(self, predictions: Array) -> Array:
        return predictions

    def fit_blend(self, scores: MemberScores, labels: LabelSet) -> FittedBlend:
        truth = labels.values[scores.tested]
        can_weigh = labels.can_weigh_members[scores.tested]
        weights = labels.weights[scores.tested]

        def fit(train: Array) -> NumberBlend:
            rows = train & can_weigh
            return NumberBlend.fit(
                scores.held_out[:, rows], truth[rows], scores.priors, weights[rows]
            )

        predicted = np.empty(len(truth))
        for train, test in scores.splits():
            predicted[test] = fit(train)(scores.held_out[:, test])
        notices = []
        if not labels.varies:
            value = float(np.nanmax(labels.values))
            notices = [Notice("one_value", Message("one_value", value=value))]
        every_row = np.ones(len(truth), dtype=bool)
        is_testable = every_row & labels.varies
        return FittedBlend(
            fit(every_row), predicted, predicted, 1.0 * is_testable, is_testable, notices=notices
        )

    def losses(self, predictions: Array, truth: Array) -> Array:
        return self.squared_errors(predictions, truth)

    def squared_errors(self, predictions: Array, truth: Array) -> Array:
        return np.asarray((predictions - truth) ** 2)

    def estimate_score(self, evidence: Evidence, costs: Array | None = None) -> Interval:
        """The RMSE, whose square is taken to have a chi-squared distribution (Satterthwaite)."""
        losses = self.losses(evidence.predictions, evidence.truth)
        is_counted = evidence.sample.is_counted
        typical = float(np.average(losses[is_counted], weights=evidence.sample.weights[is_counted]))
        if not typical:
            return Interval(0.0, 0.0, 0.0)
        # A row that no label covers may have no error, or twice the largest, which squares to four.
        found = estimate_mean(
            evidence,
            np.full(len(losses), typical),
            losses,
            bounds=(typical, _WORST_ERROR**2 * losses[is_counted].max()),
            least_variance=_LOSS_VARIANCE * typical**2,
        )
        mean_square = max(found.mean, _LEAST_LEFT * typical)
        freedom = max(2 * mean_square**2 / found.variance, 1)
        rmse = rmse_of_moments(mean_square, freedom, found.tail)
        low, high = max(rmse.low**2 - found.below, 0), rmse.high**2 + found.above
        return Interval(rmse.estimate, low**0.5, high**0.5)

    def estimate_means(self, evidence: Evidence) -> list[Interval]:
        """The mean, with Student's interval, which is widened on the side of a long tail.

        A sample tends to miss the far end of such a tail. That side gains twice the first term of
        the Edgeworth expansion (Hall, 1992), whose skewness the sample also understates.
        """
        residuals = (evidence.truth - evidence.predictions)[evidence.sample.is_counted]
        worst = _WORST_ERROR * float(np.abs(residuals).max())
        found = estimate_mean(evidence, evidence.predictions, evidence.truth, bounds=(worst, worst))
        t = stdtrit(max(found.n_labels - 1, 1), 1 - found.tail)
        deviations = residuals - residuals.mean()
        skewness = np.mean(deviations**3) / (deviations.std() ** 3 or 1)
        skew_term = _TAIL_DOUBT * skewness * (2 * t**2 + 1) / (6 * np.sqrt(found.n_labels))
        low = found.mean - found.below - (t - min(skew_term, 0)) * np.sqrt(found.variance)
        high = found.mean + found.above + (t + max(skew_term, 0)) * np.sqrt(found.variance)
        if np.nanmin(evidence.truth) >= 0:
            low = max(low, min(found.mean, 0))
        return [Interval(found.mean, float(low), float(high))]

    def examine(self, evidence: Evidence, request: FindingsRequest) -> Findings:
        counted, rmse = evidence.counted(), self.estimate_score(evidence)
        scores = NumberScores.of(
            counted.truth, counted.predictions, counted.sample.weights, evidence.inflation
        )
        outlook = None
        if request.is_representative and request.n_blanks > NEXT_LABELS:
            outlook = rmse_outlook(rmse, request.n_labels, scores.mean_rmse.estimate**2)
        return Findings(replace(scores, rmse=rmse, mse=squared(rmse)), outlook=outlook)

    def score(self, losses: Array, weights: Array) -> Interval:
        return rmse_interval(np.sqrt(losses), CV_INFLATION, weights)

    def score_difference(self, losses: Array, other_losses: Array, weights: Array) -> Interval:
        # The worst row that could turn up has an ordinary loss here and none there, and the best
        # the reverse.
        ordinary = max(losses.mean(), other_losses.mean())
        both = np.array([np.r_[losses, ordinary, 0], np.r_[other_losses, 0, ordinary]])

        def rmse_gap(weights: Array) -> float:
            rmse, other_rmse = np.sqrt(both @ weights / weights.sum())
            return float(rmse - other_rmse)

        return bootstrap_interval(rmse_gap, weights, CV_INFLATION)

    def uncertainty(self, predictions: Array, coordinates: Array, labels: LabelSet) -> Array:
        return distance_to_nearest(coordinates, labels.known)

    def contradicted(self, held_out: HeldOut) -> Array:
        errors = np.abs(held_out.predicted - held_out.truth)
        return np.asarray(errors > _CONTRADICTING_MARGINS * interval_margin(held_out))


def interval_margin(held_out: HeldOut) -> float:
    """The quantile of the held-out errors that a new one stays within, by about `COVERAGE`."""
    counted = held_out.counted()
    errors = np.sort(np.abs(counted.predicted - counted.truth))
    rank = int(np.ceil(COVERAGE * (len(errors) + 1) - 1e-9))
    return float(errors[rank - 1]) if rank <= len(errors) else np.inf
