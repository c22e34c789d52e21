"""The task of predicting numbers."""

import numpy as np

from fewlabel.auto.blend import NumberBlend
from fewlabel.auto.held_out import FEWEST_TO_ESTIMATE, HeldOut, MemberScores
from fewlabel.auto.label_set import LabelSet
from fewlabel.auto.questions import distance_to_labels
from fewlabel.auto.task import FittedBlend, Task
from fewlabel.core import Array, Data
from fewlabel.core.blanks import read_numbers
from fewlabel.metrics import Interval, bootstrap_interval, rmse_interval
from fewlabel.metrics.intervals import CROSS_VALIDATED

COVERAGE = 0.9
_CONTRADICTING_MARGINS = 3


class Regression(Task):
    """Predictions are numbers, and the score is their root mean squared error."""

    name = "regression"
    metric = "rmse"

    def read(self, y: Data, missing_label: object) -> tuple[Array, Array]:
        return np.empty(0), read_numbers(y, missing_label)

    def as_outputs(self, values: Array, n_classes: int) -> Array:
        return values[:, None]

    def decide(self, predictions: Array) -> Array:
        return predictions

    def fit_blend(self, scores: MemberScores, labels: LabelSet) -> FittedBlend:
        truth = labels.values[scores.tested]
        is_random = labels.is_random[scores.tested]
        predicted = np.empty(len(truth))
        for train, test in scores.splits():
            blend = NumberBlend.fit(scores.held_out[:, train], truth[train], scores.priors)
            predicted[test] = blend(scores.held_out[:, test])
        return FittedBlend(
            NumberBlend.fit(scores.held_out, truth, scores.priors),
            predicted,
            uncalibrated=predicted,
            row_weights=is_random.astype(float),
            can_estimate=bool(is_random.sum() >= FEWEST_TO_ESTIMATE),
        )

    def losses(self, predictions: Array, truth: Array) -> Array:
        return self.squared_errors(predictions, truth)

    def squared_errors(self, predictions: Array, truth: Array) -> Array:
        return np.asarray((predictions - truth) ** 2)

    def score(self, losses: Array, weights: Array, inflation: float) -> Interval:
        return rmse_interval(np.sqrt(losses[weights > 0]), inflation)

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
        return np.asarray(errors > _CONTRADICTING_MARGINS * conformal_margin(held_out))


def conformal_margin(held_out: HeldOut) -> float:
    """The smallest margin that a new row's error stays within, with the chance `COVERAGE`."""
    counted = held_out.counted()
    errors = np.sort(np.abs(counted.predicted - counted.truth))
    rank = int(np.ceil(COVERAGE * (len(errors) + 1) - 1e-9))
    return float(errors[rank - 1]) if rank <= len(errors) else np.inf
