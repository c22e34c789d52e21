"""Naive Bayes for counts, presence and categories. Sparse input is never made dense."""

from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import binarize
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from fewlabel.core import Array, Data, Labels, Matrix, Seed
from fewlabel.errors import InputError
from fewlabel.generative.base import Statistics
from fewlabel.generative.incremental import IncrementalClassifier
from fewlabel.messages import Message


class DiscreteNB(IncrementalClassifier):
    """Naive Bayes whose statistics are weighted column sums, with additive smoothing."""

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        fit_prior: bool = True,
        class_prior: Data = None,
        force_alpha: bool = True,
        unlabeled_weight: float = 0.3,
        components_per_class: int = 1,
        hold_shares: float | str = "auto",
        max_iter: int = 200,
        tol: float | None = 1e-3,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.alpha = alpha
        self.fit_prior = fit_prior
        self.class_prior = class_prior
        self.force_alpha = force_alpha
        self.unlabeled_weight = unlabeled_weight
        self.components_per_class = components_per_class
        self.hold_shares = hold_shares
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.missing_label = missing_label

    def _fixed_priors(self) -> Data:
        if self.class_prior is None and not self.fit_prior:
            return np.ones(len(self.classes_))
        return self.class_prior

    def _validate(self, X: Data, *, reset: bool) -> Matrix:
        return validate_data(
            self,
            X,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_non_negative=self.__sklearn_tags__().input_tags.positive_only,
            reset=reset,
        )

    def _smoothing(self) -> Array:
        if np.min(self.alpha) < 0:
            raise InputError(Message("negative_alpha", value=self.alpha))
        return np.asarray(np.maximum(self.alpha, 1e-10))  # zero would make the logarithms infinite

    def _statistics(self, X: Matrix, responsibilities: Array) -> Statistics:
        return responsibilities.sum(axis=0), np.asarray(X.T @ responsibilities).T

    @property
    def class_log_prior_(self) -> Array:
        return np.asarray(np.log(self.class_prior_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True
        return tags


class MultinomialNB(DiscreteNB):
    """Naive Bayes for word counts or TF-IDF, fitted by EM (Nigam et al., 2000).

    ``log p(x | c) = Σ_j x_j log θ_cj`` with ``θ_cj ∝ alpha + Σ_i r_ic x_ij``. Blank documents teach
    it the words that no labeled one has. It fails where the classes are not the main topics of
    the text. A step costs ``n_nonzeros * n_classes``. With no blanks it equals scikit-learn's.

    Parameters
    ----------
    alpha : float, default=1.0
        Laplace smoothing. On TF-IDF rows, which sum to far less than counts, try 0.03.
    fit_prior, class_prior, force_alpha
        As in scikit-learn, except that ``alpha`` is always at least 1e-10.
    unlabeled_weight, components_per_class, hold_shares, max_iter, tol, random_state, missing_label
        As for `GaussianNB`.

    Attributes
    ----------
    feature_count_, feature_log_prob_ : arrays of shape (n_components, n_features)
    class_count_, class_log_prior_ : arrays of shape (n_classes,)

    Examples
    --------
    Only blank documents have the last word, and they tie it to the second class.

    >>> X = [[3, 0, 0], [0, 3, 0], [2, 0, 0], [0, 2, 2], [0, 1, 3], [4, 0, 0]]
    >>> MultinomialNB().fit(X, [0, 1, -1, -1, -1, -1]).predict([[0, 0, 2]]).tolist()
    [1]
    """

    def _update(self, statistics: Statistics) -> None:
        self.feature_count_ = statistics[1]
        self.feature_log_prob_ = log_term_probabilities(self.feature_count_, self._smoothing())

    def _log_likelihood(self, X: Matrix) -> Array:
        return np.asarray(X @ self.feature_log_prob_.T)

    def _draw(self, components: Array, rng: np.random.RandomState) -> Array:
        lengths = self.feature_count_.sum(axis=1) / np.maximum(self._totals[0], 1e-300)
        chances = np.exp(self.feature_log_prob_)
        return np.array(
            [rng.multinomial(max(1, round(lengths[c])), chances[c]) for c in components]
        )


def log_term_probabilities(counts: Array, alpha: Array | float) -> Array:
    """The M-step of `MultinomialNB`, from (n_classes, n_terms) weighted counts."""
    smoothed = counts + alpha
    return np.asarray(np.log(smoothed / smoothed.sum(axis=1, keepdims=True)))


class BernoulliNB(DiscreteNB):
    """Naive Bayes for columns that are present or absent, fitted by EM.

    ``p(x | c) = Π_j θ_cj^x_j (1 - θ_cj)^(1 - x_j)``. Absence counts as evidence, which suits short
    texts and yes-or-no answers; on long texts EM tends to split them by length. A step costs
    ``n_nonzeros * n_classes``. With no blanks it equals scikit-learn's.

    Parameters and attributes are those of `MultinomialNB`, and:

    Parameters
    ----------
    binarize : float or None, default=0.0
        A value above this is present. None means that ``X`` is already 0 or 1.

    Examples
    --------
    >>> X = [[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0], [0, 0, 0, 1]]
    >>> BernoulliNB().fit(X, ["a", "b", None, None]).transduction_.tolist()
    ['a', 'b', 'a', 'b']
    """

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        binarize: float | None = 0.0,
        fit_prior: bool = True,
        class_prior: Data = None,
        force_alpha: bool = True,
        unlabeled_weight: float = 0.3,
        components_per_class: int = 1,
        hold_shares: float | str = "auto",
        max_iter: int = 200,
        tol: float | None = 1e-3,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        super().__init__(
            alpha=alpha,
            fit_prior=fit_prior,
            class_prior=class_prior,
            force_alpha=force_alpha,
            unlabeled_weight=unlabeled_weight,
            components_per_class=components_per_class,
            hold_shares=hold_shares,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
            missing_label=missing_label,
        )
        self.binarize = binarize

    def _validate(self, X: Data, *, reset: bool) -> Matrix:
        X = super()._validate(X, reset=reset)
        return X if self.binarize is None else binarize(X, threshold=self.binarize)

    def _update(self, statistics: Statistics) -> None:
        counts, self.feature_count_ = statistics
        alpha = self._smoothing()
        totals = counts[:, None] + 2 * alpha
        absent = np.maximum(counts[:, None] - self.feature_count_, 0)
        self.feature_log_prob_ = np.log((self.feature_count_ + alpha) / totals)
        self._log_absent = np.log((absent + alpha) / totals)

    def _log_likelihood(self, X: Matrix) -> Array:
        log_odds = self.feature_log_prob_ - self._log_absent
        return np.asarray(X @ log_odds.T + self._log_absent.sum(axis=1))

    def _draw(self, components: Array, rng: np.random.RandomState) -> Array:
        return np.asarray(rng.binomial(1, np.exp(self.feature_log_prob_[components])))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = False
        return tags


class CategoricalNB(DiscreteNB):
    """Naive Bayes for columns of category codes 0, 1, 2, ..., fitted by EM.

    ``p(x | c) = Π_j θ_cj[x_j]``: a latent class model (Lazarsfeld, 1950) whose classes the labels
    name. A code first seen at prediction has the smoothed probability of a count of zero. Columns
    that repeat each other mislead it. A step costs ``n_nonzeros * n_classes``. With no blanks it
    equals scikit-learn's.

    Parameters are those of `MultinomialNB`, and:

    Parameters
    ----------
    min_categories : int or array of shape (n_features,), default=None
        The least number of categories that each column is taken to have.

    Attributes
    ----------
    category_count_, feature_log_prob_ : lists of arrays of shape (n_components, n_categories)
    n_categories_ : array of shape (n_features,)

    Examples
    --------
    >>> model = CategoricalNB().fit([[0, 0], [1, 2], [0, 1], [1, 2]], ["a", "b", None, None])
    >>> model.predict([[0, 9]]).tolist()
    ['a']
    """

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        min_categories: Data = None,
        fit_prior: bool = True,
        class_prior: Data = None,
        force_alpha: bool = True,
        unlabeled_weight: float = 0.3,
        components_per_class: int = 1,
        hold_shares: float | str = "auto",
        max_iter: int = 200,
        tol: float | None = 1e-3,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        super().__init__(
            alpha=alpha,
            fit_prior=fit_prior,
            class_prior=class_prior,
            force_alpha=force_alpha,
            unlabeled_weight=unlabeled_weight,
            components_per_class=components_per_class,
            hold_shares=hold_shares,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
            missing_label=missing_label,
        )
        self.min_categories = min_categories

    def _validate(self, X: Data, *, reset: bool) -> Matrix:
        # Code 0 may stay implicit: its count is whatever the stored codes leave over.
        X = super()._validate(X, reset=reset)
        if sparse.issparse(X):
            return sparse.csr_array(X)
        n_rows, n_features = X.shape
        columns, starts = np.tile(np.arange(n_features), n_rows), np.arange(n_rows + 1) * n_features
        return sparse.csr_array((X.ravel(), columns, starts), X.shape)

    def _start(self, X: Matrix, labels: Labels, weights: Array) -> None:
        least = 1 if self.min_categories is None else self.min_categories
        self.n_categories_ = np.broadcast_to(least, X.shape[1]).astype(int)
        self.n_categories_ = self._categories_with(X[weights > 0])

    def _categories_with(self, X: Matrix) -> Array:
        n_categories = np.array(self.n_categories_)
        np.maximum.at(n_categories, X.indices, X.data.astype(int) + 1)
        return n_categories

    def _indicators(self, X: Matrix) -> Matrix:
        """One column for each code of each feature, and one more for its unseen codes."""
        starts = np.r_[0, np.cumsum(self.n_categories_ + 1)]
        columns = starts[X.indices] + np.minimum(X.data, self.n_categories_[X.indices]).astype(int)
        return sparse.csr_array((np.ones(X.nnz), columns, X.indptr), (X.shape[0], starts[-1]))

    def _statistics(self, X: Matrix, responsibilities: Array) -> Statistics:
        grown = self._categories_with(X)
        if (grown > self.n_categories_).any():  # unless only on rows without weight
            grown = self._categories_with(X[responsibilities.any(axis=1)])
        if hasattr(self, "_totals") and (grown > self.n_categories_).any():  # by a later batch
            ends = np.repeat(np.cumsum(self.n_categories_ + 1), grown - self.n_categories_)
            self._totals = (self._totals[0], np.insert(self._totals[1], ends, 0, axis=1))
        self.n_categories_ = grown
        return super()._statistics(self._indicators(X), responsibilities)

    def _update(self, statistics: Statistics) -> None:
        totals, counts = statistics[0], statistics[1].copy()
        sizes, alpha = self.n_categories_ + 1, self._smoothing()
        starts = np.r_[0, np.cumsum(sizes)]
        zeros = totals[:, None] - np.add.reduceat(counts, starts[:-1], axis=1)
        counts[:, starts[:-1]] += np.maximum(zeros, 0)
        smoothed_totals = totals[:, None] + alpha * np.repeat(self.n_categories_, sizes)
        log_probabilities = np.log((counts + alpha) / smoothed_totals)
        self._log_zero = log_probabilities[:, starts[:-1]]
        self._log_ratios = log_probabilities - np.repeat(self._log_zero, sizes, axis=1)
        self.category_count_ = [counts[:, a : b - 1] for a, b in pairwise(starts)]
        self.feature_log_prob_ = [log_probabilities[:, a : b - 1] for a, b in pairwise(starts)]

    def _log_likelihood(self, X: Matrix) -> Array:
        scores = np.asarray(self._indicators(X) @ self._log_ratios.T)
        scores += self._log_zero.sum(axis=1)
        return scores

    def _draw(self, components: Array, rng: np.random.RandomState) -> Array:
        codes = np.empty((len(components), len(self.n_categories_)), dtype=int)
        for component in np.unique(components):
            rows = np.flatnonzero(components == component)
            for column, table in enumerate(self.feature_log_prob_):
                chances = softmax(table[component])
                codes[rows, column] = rng.choice(len(chances), len(rows), p=chances)
        return codes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags
