"""Self-training whose pseudo-labels are propagated over the neighbor graph."""

from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.core import Array, Data, Matrix
from fewlabel.core.rows import unit_rows
from fewlabel.graph.neighborhoods import Neighborhoods
from fewlabel.graph.smoother import random_walk
from fewlabel.pseudo_label.soft_labels import RidgeSmoother, SoftLabelClassifier

# Tuned with the members in `fewlabel.blend.roster`.
PROBABILITY_FLOOR = 1e-3
_N_NEIGHBORS, _WALK_STEPS = 10, 5
_LABEL_WEIGHT = 3.0  # against a blank row
_SHARPENING = 2.0
_LINEAR_WEIGHT, _START_WEIGHT, _LAST_ROUND_WEIGHT = 3.0, 0.25, 0.7


class GraphSelfTrainingClassifier(SoftLabelClassifier):
    """Label propagation in turns with a linear model, for vectors from a pretrained encoder.

    `LabelPropagation` starts from the labels alone. This starts from a classifier's probabilities,
    and averages them over the graph with the labels held fixed (Huang et al., 2021). In each round
    a linear model learns from the sharpened result, and is smoothed in turn (Iscen et al., 2019).
    A new row takes the mean of its neighbors. Only the direction of a row counts, so it fails
    where the length tells the class. A round costs ``n_rows * n_features * n_classes``.

    Parameters
    ----------
    n_rounds, class_prior, slack, missing_label
        As for `CoEMClassifier`.

    Attributes
    ----------
    propagated_ : array of shape (n_rows, n_classes)
        The probabilities of the training rows, on which the given labels are smoothed too.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(np.repeat(np.eye(2), 30, axis=0), 0.1)
    >>> y = np.r_[0, np.full(58, -1), 1]
    >>> np.bincount(GraphSelfTrainingClassifier().fit(X, y).transduction_).tolist()
    [30, 30]
    """

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        walk: Matrix = None,
        log_odds: Array | None = None,
        classes: Data = None,
    ) -> Self:
        """Fit on vectors.

        Parameters
        ----------
        walk : sparse matrix of shape (n_rows, n_rows), default=None
            The transition matrix of a graph that is already built. New rows cannot then be
            predicted. None joins each row to its ten nearest.
        log_odds, classes
            As for `CoEMClassifier.fit`.
        """
        X = unit_rows(validate_data(self, X, dtype=float))
        soft_labels = self._soft_labeler(X, y, sample_weight, classes)
        if walk is None:
            self.neighborhoods_ = rule = Neighborhoods.build(X, _N_NEIGHBORS)
            walk = random_walk(rule.graph(*rule.nearest_others()))

        def propagate(scores: Array) -> Array:
            probabilities = soft_labels(scores).astype(walk.dtype)
            for _ in range(_WALK_STEPS):
                probabilities = walk @ soft_labels.clamped(probabilities)
            return probabilities

        start = soft_labels.kernel_log_odds(X) if log_odds is None else log_odds
        linear = RidgeSmoother(X, soft_labels.row_weights(_LABEL_WEIGHT))
        probabilities = propagate(start)
        for _ in range(self.n_rounds):
            last_round = np.log(probabilities + PROBABILITY_FLOOR)
            learned = linear(soft_labels(_SHARPENING * last_round))
            probabilities = propagate(
                _LINEAR_WEIGHT * learned + _START_WEIGHT * start + _LAST_ROUND_WEIGHT * last_round
            )
        self.propagated_ = probabilities
        self._set_transduction(soft_labels.labels, probabilities.astype(float))
        return self

    def predict_proba(self, X: Data) -> Array:
        """The mean probabilities of each row's neighbors, shape (n_rows, n_classes)."""
        check_is_fitted(self, "neighborhoods_")
        X = unit_rows(validate_data(self, X, dtype=float, reset=False))
        return np.asarray(self.neighborhoods_(X) @ self.propagated_)
