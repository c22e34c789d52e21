"""Predicted classes beside the true ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fewlabel.core import Array
from fewlabel.metrics import Reliability, reliability
from fewlabel.metrics.scores import ClassScores
from fewlabel.model.decision import decide


@dataclass(frozen=True)
class ClassPredictions:
    """Class codes, with as much as is known of how sure they are.

    Attributes
    ----------
    confidence : the probability that each predicted class is right
    probabilities : array of shape (n_rows, n_classes)
    weights : each row's weight in the scores
    """

    classes: Sequence[str]
    truth: Array
    predicted: Array
    confidence: Array | None = None
    probabilities: Array | None = None
    weights: Array | None = None

    @classmethod
    def of(
        cls,
        classes: Sequence[str],
        truth: Array,
        probabilities: Array,
        weights: Array | None = None,
        costs: Array | None = None,
    ) -> Self:
        """From probabilities, by `decide`."""
        return cls(classes, truth, *decide(probabilities, costs), probabilities, weights)

    @property
    def hits(self) -> Array:
        return np.asarray(self.predicted == self.truth)

    def scores(self, inflation: float = 1.0) -> ClassScores:
        return ClassScores.of(
            self.classes, self.truth, self.predicted, self.probabilities, self.weights, inflation
        )

    def reliability(self) -> Reliability:
        """Whether the predicted class is right as often as its confidence says.

        The Brier score and the log loss are over all classes, where their probabilities are known.
        """
        n_bins = int(np.clip(len(self.truth) // 20, 2, 10))
        found = reliability(self.hits, self.confidence, classes=[False, True], n_bins=n_bins)
        if self.probabilities is None:
            return found
        whole = reliability(self.truth, self.probabilities, classes=range(len(self.classes)))
        return replace(found, brier_score=whole.brier_score, log_loss=whole.log_loss)
