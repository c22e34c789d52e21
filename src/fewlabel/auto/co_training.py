"""The member in which the words and the vectors of the rows teach each other."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import softmax

from fewlabel.auto.label_set import LabelSet
from fewlabel.auto.members import FittedMember
from fewlabel.auto.operations import Linear
from fewlabel.auto.transductive import (
    RidgeSmoother,
    ShareMatching,
    TransductiveMember,
    centered,
    kernel_log_odds,
    word_log_probabilities,
)
from fewlabel.core import Array, Matrix

# Tuned with the members in `fewlabel.auto.roster`.
_ROUNDS = 3
_LABEL_WEIGHT, _STUDENT_LABEL_WEIGHT = 10.0, 5.0  # against a blank row
_WORD_WEIGHT, _VECTOR_WEIGHT = 0.5, 4.0
_STUDENT_RIDGE, _STUDENT_TEMPERATURE, _STUDENT_STEPS = 5.0, 2.0, 12


@dataclass(frozen=True, kw_only=True)
class CoTrainingMember(TransductiveMember):
    """Co-EM (Nigam and Ghani, 2000) of naive Bayes on words and ridge regression on vectors.

    A kernel on its ``view`` starts them, and keeps them near the labels. A last linear model of
    both blocks learns their soft labels for all rows, and so evens out what each got wrong.

    Attributes
    ----------
    words, vectors : the names of those views
    blanks : the rows that it may learn from while they are blank
    hints : the log odds from the class list, for the classes of this member
    """

    words: str
    vectors: str
    blanks: Array
    hints: Array | None

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        rows = np.union1d(self.blanks, np.flatnonzero(labels.known))
        scores = kernel = kernel_log_odds(X, labels, rows, self.hints)
        words, vectors = self.views[self.words][rows], self.views[self.vectors][rows]
        known, targets, matching = labels.known[rows], labels.targets(), ShareMatching.of(labels)

        def soft_labels(scores: Array, temperature: float = 1.0) -> Array:
            probabilities = softmax((scores + matching.offsets(scores)) / temperature, axis=1)
            probabilities[known] = targets
            return np.asarray(probabilities)

        weights = np.where(known, _LABEL_WEIGHT * labels.weights[rows], 1.0)[:, None]
        by_vectors = RidgeSmoother(vectors, weights)
        for _ in range(_ROUNDS):
            pseudo_labels = soft_labels(scores)
            by_words = words @ word_log_probabilities(words, weights * pseudo_labels)
            scores = kernel + _WORD_WEIGHT * by_words + _VECTOR_WEIGHT * by_vectors(pseudo_labels)

        pseudo_labels = soft_labels(scores, _STUDENT_TEMPERATURE)
        weights = np.where(known, _STUDENT_LABEL_WEIGHT * labels.weights[rows], 1.0)[:, None]
        on_words, on_vectors = _fit_student(words, vectors, pseudo_labels, weights)
        intercept = (pseudo_labels - words @ on_words - vectors @ on_vectors).mean(axis=0)
        parts = Linear.through_origin(on_words), Linear(on_vectors, intercept)
        return self.sum_of(dict(zip((self.words, self.vectors), parts, strict=True)))


def _fit_student(words: Matrix, vectors: Array, targets: Array, weights: Array) -> list[Array]:
    """Ridge regression on both blocks: a few conjugate gradient steps, for all classes at once."""
    n_words, n_classes = words.shape[1], targets.shape[1]

    def correlate(residuals: Array) -> Array:
        weighted = centered(weights * centered(residuals))
        return np.vstack([words.T @ weighted, vectors.T @ weighted]).ravel()

    def normal_matrix_times(coefs: Array) -> Array:
        on_words, on_vectors = np.split(coefs.reshape(-1, n_classes), [n_words])
        fitted = words @ on_words + vectors @ on_vectors
        return np.asarray(correlate(fitted) + _STUDENT_RIDGE * coefs)

    size = (n_words + vectors.shape[1]) * n_classes
    normal_matrix = LinearOperator((size, size), normal_matrix_times, dtype=float)
    coefs, _ = cg(normal_matrix, correlate(targets), maxiter=_STUDENT_STEPS)
    return np.split(coefs.reshape(-1, n_classes), [n_words])
