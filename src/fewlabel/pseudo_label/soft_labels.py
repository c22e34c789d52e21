"""What the methods share that pass soft labels between two learners, for all rows at once."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from fewlabel.core import Array, Data, Labels, Matrix, SemiSupervisedClassifier, estimate_shares
from fewlabel.core.base import row_weights
from fewlabel.core.blanks import read_labels_among
from fewlabel.core.shares import checked_priors, matching_offsets, slack_for
from fewlabel.kernel.ridge import fit_log_odds

STARTING_DECAY = 0.7
"""That of the kernel whose log odds start the soft labels."""

_RIDGE = 3.0  # for rows of length about one; tuned with `fewlabel.blend.roster`


@dataclass(frozen=True)
class SoftLabeler:
    """Turns scores into soft labels that lean toward ``shares``, and keep the given labels."""

    labels: Labels
    weights: Array
    shares: Array
    slack: float

    def __call__(self, scores: Array, temperature: float = 1.0) -> Array:
        offsets = matching_offsets(scores, self.shares, self.slack)
        return self.clamped(softmax((scores + offsets) / temperature, axis=1))

    def clamped(self, probabilities: Array) -> Array:
        """Set the labeled rows to their labels, in place."""
        given = np.flatnonzero(self.labels.known)
        probabilities[given] = 0
        probabilities[given, self.labels.codes[given]] = 1
        return probabilities

    def row_weights(self, label_weight: float) -> Array:
        """A column in which a label weighs so many times as much as a blank row."""
        return np.where(self.labels.known, label_weight * self.weights, 1.0)[:, None]

    def kernel_log_odds(self, X: Matrix) -> Array:
        """The log odds of `KernelRidgeClassifier` for every row."""
        rows = self.labels.known & (self.weights > 0)
        indicators = self.labels.one_hot()[rows]
        return fit_log_odds(X[rows], indicators, self.weights[rows], STARTING_DECAY)(X)


class SoftLabelClassifier(SemiSupervisedClassifier):
    """A classifier that starts from some log odds for every row, and refines them in rounds."""

    def __init__(
        self,
        n_rounds: int = 3,
        *,
        class_prior: Data = None,
        slack: float | None = None,
        missing_label: object = "auto",
    ) -> None:
        self.n_rounds = n_rounds
        self.class_prior = class_prior
        self.slack = slack
        self.missing_label = missing_label

    def _soft_labeler(self, X: Matrix, y: Data, sample_weight: Data, classes: Data) -> SoftLabeler:
        if classes is None:
            labels = self._read_labels(X, y)
        else:
            self.classes_ = np.asarray(classes)
            labels = read_labels_among(y, self.classes_, self.missing_label)
        if self.class_prior is None:
            shares = estimate_shares(labels.counts)
        else:
            shares = checked_priors(self.class_prior, len(labels.classes))
        slack = slack_for(labels.known.sum()) if self.slack is None else self.slack
        return SoftLabeler(labels, row_weights(sample_weight, X.shape[0]), shares, slack)


class RidgeSmoother:
    """Ridge regression on fixed rows, which gives the fitted values for any targets."""

    def __init__(self, X: Array, weights: Array) -> None:
        self._X, self._weights = X, weights
        self._inverse = np.linalg.inv(X.T @ X + _RIDGE * np.eye(X.shape[1]))

    def __call__(self, targets: Array) -> Array:
        correlations = self._X.T @ (self._weights * centered(targets))
        return np.asarray(self._X @ (self._inverse @ correlations))


def centered(X: Array) -> Array:
    return np.asarray(X - X.mean(axis=0))
