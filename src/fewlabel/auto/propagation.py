"""The member that spreads a kernel's probabilities over the graph of the vectors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from fewlabel.auto.label_set import LabelSet
from fewlabel.auto.members import FittedMember
from fewlabel.auto.model import Step
from fewlabel.auto.operations import Linear, LogProbability
from fewlabel.auto.transductive import (
    RidgeSmoother,
    ShareMatching,
    TransductiveMember,
    kernel_log_odds,
)
from fewlabel.core import Array, Matrix

# Tuned with the members in `fewlabel.auto.roster`.
_ROUNDS, _WALK_STEPS = 3, 5
_LABEL_WEIGHT = 3.0  # against a blank row
_SHARPENING = 2.0
_LINEAR_WEIGHT, _KERNEL_WEIGHT, _LAST_ROUND_WEIGHT = 3.0, 0.25, 0.7
_LEAST_SLACK, _CLASSES_AT_UNIT_SLACK = 0.25, 4  # many classes are seldom as uneven as two can be
_LOGARITHM = LogProbability(1e-3, logits=False)


@dataclass(frozen=True, kw_only=True)
class PropagationMember(TransductiveMember):
    """A kernel's probabilities, averaged over a graph with the labels held fixed.

    That is the smoothing of Huang et al. (2021). In each further round, a linear model learns
    from the sharpened result, as in self-training. A new row takes the mean of its neighbors.

    Attributes
    ----------
    graph : the name of that view
    hints : the log odds from the class list, for the classes of this member
    phrases : the descriptions of those classes, as rows of the view
    """

    graph: str
    hints: Array | None
    phrases: Array | None

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        duplicates, walk = self.views.duplicates, self.views.walk(self.graph)
        labeled_nodes, targets = duplicates.ids[labels.known], labels.targets()
        most_slack = _LEAST_SLACK + (_CLASSES_AT_UNIT_SLACK / len(labels.classes)) ** 2
        matching = ShareMatching.of(labels, most_slack)

        def soft_labels(scores: Array) -> Array:
            probabilities = softmax(scores + matching.offsets(scores), axis=1)
            probabilities[labeled_nodes] = targets
            return np.asarray(probabilities)

        def propagated(scores: Array) -> Array:
            probabilities = soft_labels(scores).astype(np.float32)
            for _ in range(_WALK_STEPS):
                probabilities[labeled_nodes] = targets
                probabilities = walk @ probabilities
            return probabilities

        weights = np.ones((len(duplicates.first_rows), 1))
        weights[labeled_nodes] = _LABEL_WEIGHT * labels.weights[labels.known, None]
        linear = RidgeSmoother(X[duplicates.first_rows], weights)
        kernel = kernel_log_odds(X, labels, duplicates.first_rows, self.hints, self.phrases)
        by_node = propagated(kernel)
        for _ in range(_ROUNDS):
            last_round = _LOGARITHM(by_node)
            learned = linear(soft_labels(_SHARPENING * last_round))
            by_node = propagated(
                _LINEAR_WEIGHT * learned + _KERNEL_WEIGHT * kernel + _LAST_ROUND_WEIGHT * last_round
            )

        lookup = Step(f"{self.id}/1", Linear.through_origin(by_node), (self.graph,))
        steps = [lookup, Step(self.id, _LOGARITHM, (lookup.name,))]
        return FittedMember(steps=steps, scores=_LOGARITHM(by_node.astype(float))[duplicates.ids])
