"""The hidden Markov model, whose states are the classes."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import OrdinalEncoder
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.core import (
    Array,
    Data,
    Labels,
    Matrix,
    Monitor,
    Seed,
    SemiSupervisedClassifier,
    is_missing,
)
from fewlabel.core.base import score_classes
from fewlabel.core.blanks import read_labels_among
from fewlabel.errors import InputError, unknown
from fewlabel.generative.base import GenerativeClassifier
from fewlabel.generative.chain import Chain, Posterior, first_steps
from fewlabel.generative.discrete import CategoricalNB, MultinomialNB
from fewlabel.generative.gaussian import GaussianNB
from fewlabel.messages import N_, Message

_ALGORITHMS = ("viterbi", "map")
_SYMBOL_SMOOTHING = 0.02  # most words of a vocabulary never come from most states


class HMMClassifier(SemiSupervisedClassifier):
    """A hidden Markov model, fitted by Baum-Welch with the given labels clamped (Merialdo, 1994).

    ``p(x, y) = p(y_1) Π_t p(y_t | y_t-1) Π_t p(x_t | y_t)``. The rows are the steps of sequences
    that lie end to end, and any of them may be blank. EM starts from the labeled rows. Its
    likelihood prefers states that explain the observations, which need not be the classes, so
    many blank rows can hurt: see ``unlabeled_weight``. A step costs ``n_rows * n_classes²``, or
    ``n_rows * n_classes³`` where a few long sequences are cut up to run side by side.

    Parameters
    ----------
    emissions : generative classifier, default=None
        The model of ``p(x | class)``, such as `GaussianNB`, `QuadraticDiscriminantAnalysis` or
        `MultinomialNB`. None means `CategoricalNB` for text and for one column of integers,
        `MultinomialNB` for a sparse matrix, and else `GaussianNB`.
    alpha : float, default=0.1
        A count that is added to every first state and transition.
    unlabeled_weight : float, default=0.1
        The weight of a blank row against a labeled one. At 1, this is plain Baum-Welch.
    algorithm : {"viterbi", "map"}, default="viterbi"
        Whether ``predict`` gives the likeliest path, or the likeliest class of each step.
    max_iter : int, default=200
    tol : float or None, default=1e-3
        EM stops when the posteriors move this little on average. None takes ``max_iter`` steps.
    random_state : int, RandomState or None, default=0
        For `sample`.
    missing_label : object, default="auto"

    Attributes
    ----------
    startprob_ : array of shape (n_classes,)
    transmat_ : array of shape (n_classes, n_classes)
        From the row's class to the column's.
    emissions_ : the fitted generative classifier
    monitor_ : Monitor
        The size of each EM step, and whether they converged.

    Examples
    --------
    The reading 5 could be of either class, and its neighbors decide.

    >>> X = np.array([[1, 2, 3, 5, 2, 1, 3, 2, 8, 9, 7, 8, 5, 9, 7, 8]], dtype=float).T
    >>> model = HMMClassifier().fit(X, ["low", *[None] * 14, "high"])
    >>> model.predict(X)[[3, 12]].tolist()
    ['low', 'high']
    """

    def __init__(
        self,
        emissions: GenerativeClassifier | None = None,
        *,
        alpha: float = 0.1,
        unlabeled_weight: float = 0.1,
        algorithm: str = "viterbi",
        max_iter: int = 200,
        tol: float | None = 1e-3,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.emissions = emissions
        self.alpha = alpha
        self.unlabeled_weight = unlabeled_weight
        self.algorithm = algorithm
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.missing_label = missing_label

    def fit(self, X: Data, y: Data, lengths: Data = None) -> Self:
        """Fit sequences of the given ``lengths``. None makes all rows one sequence."""
        self._check_options()
        X = self._numbers(X, reset=True)
        labels = self._read_labels(X, y)
        lengths = _checked_lengths(lengths, X.shape[0])
        weights = np.where(labels.known, 1.0, self.unlabeled_weight)
        self.emissions_: GenerativeClassifier = clone(self.emissions or self._default_emissions(X))
        X = self.emissions_.start_emissions(X, labels, weights)

        states = labels.one_hot()
        self._set_chain(states[first_steps(lengths)].sum(axis=0), _label_pairs(states, lengths))
        posterior = self._expect(X, labels, lengths, weights)
        self.monitor_ = Monitor(self.tol)
        for _ in range(self.max_iter):
            self._maximize(X, posterior, lengths, weights)
            previous, posterior = posterior, self._expect(X, labels, lengths, weights)
            change = weights @ np.abs(posterior.states - previous.states)
            if self.monitor_.report(change.sum() / weights.sum()):
                break
        self.monitor_.warn_unless_converged(type(self).__name__)
        self.n_iter_ = len(self.monitor_.history)
        self._set_transduction(labels, posterior.states)
        return self

    def _check_options(self) -> None:
        if self.alpha < 0 or self.unlabeled_weight < 0:
            raise InputError(Message("bad_hmm_options"))
        if self.algorithm not in _ALGORITHMS:
            raise unknown(N_("algorithm"), str(self.algorithm), _ALGORITHMS)
        if not isinstance(self.emissions, GenerativeClassifier | None):
            raise InputError(Message("bad_emissions", kind=type(self.emissions).__name__))

    def _numbers(self, X: Data, *, reset: bool) -> Matrix:
        """``X`` with codes for any text. A symbol that is new gets a code that none has."""
        if isinstance(X, list | tuple):  # in which NumPy would turn numbers beside text into text
            X = np.array(X, dtype=object) if np.asarray(X).dtype.kind == "U" else X
        X = validate_data(
            self, X, accept_sparse="csr", dtype=None, ensure_all_finite=False, reset=reset
        )
        if reset:
            self.symbols_ = self._fit_symbols(X) if X.dtype.kind in "OUT" else None
        return X if self.symbols_ is None else self.symbols_.transform(_as_symbols(X))

    def _fit_symbols(self, X: Array) -> OrdinalEncoder | None:
        is_text = [any(isinstance(cell, str) for cell in column) for column in X.T]
        if not any(is_text):
            return None
        if not all(is_text) or not isinstance(self.emissions, CategoricalNB | None):
            raise InputError(Message("text_needs_categories"))
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=X.size)
        return encoder.set_output(transform="default").fit(_as_symbols(X))

    def _default_emissions(self, X: Matrix) -> GenerativeClassifier:
        if sparse.issparse(X):
            return MultinomialNB(alpha=_SYMBOL_SMOOTHING)
        are_codes = X.dtype.kind in "iub" and X.shape[1] == 1 and X.min() >= 0
        if self.symbols_ or are_codes:
            return CategoricalNB(alpha=_SYMBOL_SMOOTHING)
        return GaussianNB()

    def _expect(self, X: Matrix, labels: Labels, lengths: Array, weights: Array) -> Posterior:
        log_emissions = self.emissions_.log_emissions(X)
        _clamp(log_emissions, labels.codes)
        return self.chain_.posterior(log_emissions, lengths, weights)

    def _maximize(self, X: Matrix, posterior: Posterior, lengths: Array, weights: Array) -> None:
        responsibilities = posterior.states * weights[:, None]
        self._set_chain(responsibilities[first_steps(lengths)].sum(axis=0), posterior.transitions)
        self.emissions_.update_emissions(X, responsibilities)

    def _set_chain(self, first_counts: Array, transition_counts: Array) -> None:
        counts = np.vstack([first_counts, transition_counts]) + self.alpha + 1e-300
        chances = counts / counts.sum(axis=1, keepdims=True)
        self.startprob_, self.transmat_ = chances[0], chances[1:]

    @property
    def chain_(self) -> Chain:
        return Chain(self.startprob_, self.transmat_)

    def _observed(self, X: Data, lengths: Data, y: Data = None) -> tuple[Array, Array]:
        """The log emissions of new rows, clamped to any labels, and the checked lengths."""
        check_is_fitted(self, "transmat_")
        log_joint = self.emissions_.predict_joint_log_proba(self._numbers(X, reset=False))
        log_emissions = log_joint - np.log(self.emissions_.class_prior_)
        if y is not None:
            codes = read_labels_among(y, self.classes_, self.missing_label).codes
            if len(codes) != len(log_emissions):
                raise InputError(
                    Message("y_length", n_labels=len(codes), n_rows=len(log_emissions))
                )
            _clamp(log_emissions, codes)
        return log_emissions, _checked_lengths(lengths, len(log_emissions))

    def predict_proba(self, X: Data, lengths: Data = None, *, y: Data = None) -> Array:
        """Each step's class probabilities given its whole sequence, and any labels in ``y``."""
        observed = self._observed(X, lengths, y)
        return self.chain_.posterior(*observed).states

    def predict_log_proba(self, X: Data, lengths: Data = None, *, y: Data = None) -> Array:
        """The log of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X, lengths, y=y))

    def decode(self, X: Data, lengths: Data = None, *, y: Data = None) -> tuple[float, Array]:
        """The log probability and the classes of the Viterbi path through any labels in ``y``."""
        observed = self._observed(X, lengths, y)
        log_probability, path = self.chain_.viterbi(*observed)
        return log_probability, self.classes_[path]

    def predict(self, X: Data, lengths: Data = None, *, y: Data = None) -> Array:
        """Each step's class, by ``algorithm``."""
        if self.algorithm == "viterbi":
            return self.decode(X, lengths, y=y)[1]
        likeliest = self.predict_proba(X, lengths, y=y).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def log_likelihood(self, X: Data, lengths: Data = None, *, y: Data = None) -> float:
        """``log p(x)``, which hmmlearn calls ``score``, or that of ``x`` with any labels."""
        observed = self._observed(X, lengths, y)
        return self.chain_.posterior(*observed).log_likelihood

    def score(self, X: Data, y: Data, sample_weight: Data = None, *, lengths: Data = None) -> float:
        """The accuracy on the rows that have a label, each predicted within its whole sequence."""
        return score_classes(self, X, y, sample_weight, predicted=self.predict(X, lengths))

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> tuple[Matrix, Array]:
        """Draw one sequence of so many steps. Returns its rows and their labels."""
        check_is_fitted(self, "transmat_")
        rng = check_random_state(self.random_state if random_state is None else random_state)
        path = self.chain_.sample(n_samples, rng)
        rows = self.emissions_.draw_emissions(path, rng)
        if self.symbols_:
            rows = self.symbols_.inverse_transform(rows)
        return rows, self.classes_[path]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.emissions, GenerativeClassifier):
            tags.input_tags = get_tags(self.emissions).input_tags
        else:
            tags.input_tags.sparse = True
        return tags


def _as_symbols(X: Array) -> Array:
    """The cells as text, in which a missing one is the empty symbol."""
    return np.where(is_missing(X.ravel()).reshape(X.shape), "", X).astype(str)


def _clamp(log_emissions: Array, codes: Array) -> None:
    """Rule out every class but the given one, on the rows whose code is not -1."""
    given = np.flatnonzero(codes >= 0)
    kept = log_emissions[given, codes[given]]
    log_emissions[given] = -np.inf
    log_emissions[given, codes[given]] = kept


def _label_pairs(one_hot: Array, lengths: Array) -> Array:
    """How often each class follows each other, where both steps have a label."""
    following = one_hot.copy()
    following[first_steps(lengths)] = 0
    return np.asarray(one_hot[:-1].T @ following[1:])


def _checked_lengths(lengths: Data, n_rows: int) -> Array:
    lengths = np.array([n_rows] if lengths is None else lengths)
    is_valid = lengths.ndim == 1 and lengths.dtype.kind in "iu" and (lengths >= 0).all()
    if not is_valid or lengths.sum() != n_rows:
        raise InputError(Message("bad_lengths", n_rows=n_rows))
    return np.asarray(lengths[lengths > 0], dtype=int)
