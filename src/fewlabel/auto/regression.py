"""The task of predicting numbers."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from fewlabel.auto.blend import NumberBlend
from fewlabel.auto.evidence import Design, Evidence, MeanLoss
from fewlabel.auto.held_out import FEWEST_TO_ESTIMATE, HeldOut, MemberScores
from fewlabel.auto.label_set import LabelSet
from fewlabel.auto.questions import distance_to_labels
from fewlabel.auto.task import FittedBlend, Task
from fewlabel.core import Array, Data
from fewlabel.core.blanks import read_numbers
from fewlabel.errors import Notice
from fewlabel.messages import Message
from fewlabel.metrics import Interval, bootstrap_interval, rmse_interval
from fewlabel.metrics.intervals import CROSS_VALIDATED, rmse_of_moments

COVERAGE = 0.9
_TAIL_DOUBT = 2
_CONTRADICTING_MARGINS = 3
# The least variance of a squared error, over its squared mean. Normal errors have 2, and a few
# labels seldom show how much heavier the tails are.
_LOSS_VARIANCE = 4.0


class Regression(Task):
    """Predictions are numbers, and the score is their root mean squared error."""

    name = "regression"
    metric = "rmse"
    higher_is_better = False
    expects_losses = False

    def read(self, y: Data, missing_label: object) -> tuple[Array, Array]:
        return np.empty(0), read_numbers(y, missing_label)

    def as_outputs(self, values: Array, n_classes: int) -> Array:
        return values[:, None]

    def decide(self, predictions: Array) -> Array:
        return predictions

    def fit_blend(self, scores: MemberScores, labels: LabelSet) -> FittedBlend:
        truth = labels.values[scores.tested]
        is_random = labels.is_random[scores.tested]
        is_judge = labels.weigh_members[scores.tested]
        weights = labels.weights[scores.tested]

        def fit(train: Array) -> NumberBlend:
            rows = train & is_judge
            return NumberBlend.fit(
                scores.held_out[:, rows], truth[rows], scores.priors, weights[rows]
            )

        predicted = np.empty(len(truth))
        for train, test in scores.splits():
            predicted[test] = fit(train)(scores.held_out[:, test])
        fitted = FittedBlend(
            fit(np.ones(len(truth), dtype=bool)),
            predicted,
            uncalibrated=predicted,
            row_weights=is_random * weights,
            can_estimate=bool(is_random.sum() >= FEWEST_TO_ESTIMATE),
        )
        if labels.varies:
            return fitted
        notice = Notice("one_value", Message("one_value", value=float(np.nanmax(labels.values))))
        return replace(
            fitted, row_weights=np.zeros(len(truth)), can_estimate=False, notices=[notice]
        )

    def losses(self, predictions: Array, truth: Array) -> Array:
        return self.squared_errors(predictions, truth)

    def squared_errors(self, predictions: Array, truth: Array) -> Array:
        return np.asarray((predictions - truth) ** 2)

    def evidence(
        self, on_blanks: Array, predicted: Array, truth: Array, design: Design
    ) -> Evidence:
        losses = self.losses(predicted, truth)
        typical = np.average(losses, weights=design.weights)
        expected, variance = np.array([typical]), np.array([_LOSS_VARIANCE * typical**2])
        return Evidence(expected, variance, np.full(len(losses), typical), losses, design, np.inf)

    def means(
        self, on_blanks: Array, predicted: Array, truth: Array, design: Design, looseness: float
    ) -> Array:
        variance = np.average(self.losses(predicted, truth), weights=design.weights)
        evidence = Evidence(on_blanks[:, 0], np.array([variance]), predicted, truth, design, np.inf)
        found = evidence.mean_outcome()
        t, standard_error = stdtrit(max(found.n_labels - 1, 1), 0.975), np.sqrt(found.variance)
        # A sample tends to miss the far end of a long tail, so that side is widened by twice the
        # first term of the Edgeworth expansion (Hall, 1992), whose skewness it also understates.
        residuals = (truth - predicted)[design.weights > 0]
        deviations = residuals - residuals.mean()
        skewness = np.mean(deviations**3) / (deviations.std() ** 3 or 1)
        reach = _TAIL_DOUBT * skewness * (2 * t**2 + 1) / (6 * np.sqrt(found.n_labels))
        low = found.mean - (t - min(reach, 0)) * standard_error
        high = found.mean + (t + max(reach, 0)) * standard_error
        if truth.min() >= 0:
            low = max(low, min(found.mean, 0))
        return np.array([[found.mean, low, high]])

    def estimate(self, loss: MeanLoss) -> Interval:
        if not loss.mean:
            return Interval(0.0, 0.0, 0.0)
        return rmse_of_moments(loss.mean, freedom=max(2 * loss.mean**2 / loss.variance, 1))

    def score(self, losses: Array, weights: Array) -> Interval:
        return rmse_interval(np.sqrt(losses[weights > 0]), CROSS_VALIDATED)

    def chance_of_differing(self, predictions: Array) -> Array:
        return np.ones(len(predictions))

    def score_difference(self, losses: Array, other_losses: Array, weights: Array) -> Interval:
        def rmse_gap(draw: Array) -> float:
            rmse = np.sqrt(np.average(losses, weights=draw * weights))
            other_rmse = np.sqrt(np.average(other_losses, weights=draw * weights))
            return float(rmse - other_rmse)

        return bootstrap_interval(rmse_gap, len(losses), CROSS_VALIDATED)

    def uncertainty(self, predictions: Array, coordinates: Array, labels: LabelSet) -> Array:
        return distance_to_labels(coordinates, labels.known)

    def contradicted(self, held_out: HeldOut) -> Array:
        errors = np.abs(held_out.predicted - held_out.truth)
        return np.asarray(errors > _CONTRADICTING_MARGINS * interval_margin(held_out))


def interval_margin(held_out: HeldOut) -> float:
    """The quantile of the held-out errors that a new one stays within, by about `COVERAGE`."""
    counted = held_out.counted()
    errors = np.sort(np.abs(counted.predicted - counted.truth))
    rank = int(np.ceil(COVERAGE * (len(errors) + 1) - 1e-9))
    return float(errors[rank - 1]) if rank <= len(errors) else np.inf
