"""Co-EM, in which the words of the rows and vectors of them teach each other."""

from typing import Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.utils import Tags, check_array
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from fewlabel.core import Array, Data, Matrix
from fewlabel.core.rows import unit_rows
from fewlabel.errors import InputError
from fewlabel.generative.discrete import log_term_probabilities
from fewlabel.messages import Message
from fewlabel.pseudo_label.soft_labels import RidgeSmoother, SoftLabelClassifier, centered

# Tuned with the members in `fewlabel.blend.roster`.
WORD_SMOOTHING = 0.05
_LABEL_WEIGHT, _STUDENT_LABEL_WEIGHT = 10.0, 5.0  # against a blank row
_WORD_WEIGHT, _VECTOR_WEIGHT = 0.5, 4.0
_STUDENT_RIDGE, _STUDENT_TEMPERATURE, _STUDENT_STEPS = 5.0, 2.0, 12
_N_TOPICS = 30


class CoEMClassifier(SoftLabelClassifier):
    """Co-EM (Nigam and Ghani, 2000) of naive Bayes on words and ridge regression on vectors.

    `CoTrainingClassifier` commits to a few hard labels a round. Here both learners fit soft labels
    for all rows, and the sum of their scores and of the starting log odds gives the next ones. A
    last linear model of both views learns the result, which evens out what each got wrong. It
    gains most where the vectors come from a pretrained encoder, and fails where the classes are
    not topics. A round costs ``(n_nonzeros + n_rows * n_dimensions) * n_classes``.

    Parameters
    ----------
    n_rounds : int, default=3
    class_prior : array of shape (n_classes,), default=None
        The shares toward which the soft labels lean. None takes them from the labels.
    slack : float, default=None
        How loosely they lean; 0 holds the shares exactly. None is 30 over the number of labels.
    missing_label : object, default="auto"
        The label that marks a blank, beside None, NaN and empty strings.

    Attributes
    ----------
    word_coef_, vector_coef_, intercept_ : arrays with a last axis of n_classes
        The last linear model.

    Examples
    --------
    Only blank documents have the last word, and they tie it to the second class.

    >>> X = [[3, 0, 0], [0, 3, 0], [2, 0, 0], [0, 2, 2], [0, 1, 3], [4, 0, 0]]
    >>> CoEMClassifier().fit(X, [0, 1, -1, -1, -1, -1]).predict([[0, 0, 2]]).tolist()
    [1]
    """

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        vectors: Data = None,
        log_odds: Array | None = None,
        classes: Data = None,
    ) -> Self:
        """Fit on word counts or TF-IDF.

        Parameters
        ----------
        vectors : array of shape (n_rows, n_dimensions), default=None
            The second view, in rows of length about one. None takes the leading topics of ``X``.
        log_odds : array of shape (n_rows, n_classes), default=None
            Where to start. None takes `KernelRidgeClassifier` on the vectors.
        classes : array, default=None
            The classes of those columns, if some have no label.
        """
        words, self._topics = self._validate(X, reset=True), None
        soft_labels = self._soft_labeler(words, y, sample_weight, classes)
        if vectors is None:
            self._topics = randomized_svd(words, min(_N_TOPICS, *words.shape), random_state=0)[2].T
        vectors = self._second_view(words, vectors)
        scores = start = soft_labels.kernel_log_odds(vectors) if log_odds is None else log_odds

        weights = soft_labels.row_weights(_LABEL_WEIGHT)
        by_vectors = RidgeSmoother(vectors, weights)
        for _ in range(self.n_rounds):
            targets = soft_labels(scores)
            counts = (words.T @ (weights * targets)).T
            by_words = words @ log_term_probabilities(counts, WORD_SMOOTHING).T
            scores = start + _WORD_WEIGHT * by_words + _VECTOR_WEIGHT * by_vectors(targets)

        targets = soft_labels(scores, _STUDENT_TEMPERATURE)
        weights = soft_labels.row_weights(_STUDENT_LABEL_WEIGHT)
        self.word_coef_, self.vector_coef_ = _fit_student(words, vectors, targets, weights)
        fitted = words @ self.word_coef_ + vectors @ self.vector_coef_
        self.intercept_ = (targets - fitted).mean(axis=0)
        self._set_transduction(soft_labels.labels, _as_probabilities(fitted + self.intercept_))
        return self

    def predict_proba(self, X: Data, vectors: Data = None) -> Array:
        """The probability of each class. Pass ``vectors`` if ``fit`` had them."""
        check_is_fitted(self)
        words = self._validate(X, reset=False)
        fitted = words @ self.word_coef_ + self._second_view(words, vectors) @ self.vector_coef_
        return _as_probabilities(fitted + self.intercept_)

    def predict(self, X: Data, vectors: Data = None) -> Array:
        """The most probable class of each row."""
        best = self.predict_proba(X, vectors).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _validate(self, X: Data, *, reset: bool) -> Matrix:
        options = {"accept_sparse": "csr", "dtype": float, "ensure_non_negative": True}
        return validate_data(self, X, reset=reset, **options)

    def _second_view(self, words: Matrix, vectors: Data) -> Array:
        if self._topics is not None:
            return np.asarray(unit_rows(words @ self._topics))
        if vectors is None:
            raise InputError(Message("vectors_missing"))
        check_consistent_length(words, vectors)
        return np.asarray(check_array(vectors))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True
        return tags


def _as_probabilities(fitted: Array) -> Array:
    """A linear model's fit to soft labels, made positive and to sum to one."""
    positive = np.maximum(fitted, 1e-6)
    return np.asarray(positive / positive.sum(axis=1, keepdims=True))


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
