"""The EM loop that every generative classifier shares."""

from abc import abstractmethod
from typing import Self, TypeAlias

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel.core import (
    Array,
    Data,
    Labels,
    Matrix,
    Monitor,
    Seed,
    SemiSupervisedClassifier,
    chance_of_quotas,
    estimate_shares,
    share_offsets,
)
from fewlabel.core.base import row_weights
from fewlabel.core.shares import checked_priors
from fewlabel.errors import InputError, unknown
from fewlabel.messages import N_, Message

_FIRM = 0.999  # looser shares are worth the cost of finding where the blank rows would put them

Statistics: TypeAlias = tuple[Array, ...]
"""Sums over rows from which the parameters follow. The first is each component's total weight."""


class GenerativeClassifier(SemiSupervisedClassifier):
    """A mixture model whose components belong to classes, fitted by EM with the labels fixed.

    It maximizes ``Σ_labeled log p(x, y) + unlabeled_weight · Σ_blank log p(x)`` (Nigam, McCallum,
    Thrun and Mitchell, 2000). Components are stored class by class, so component ``j`` belongs
    to class ``j // components_per_class``.
    """

    unlabeled_weight: float
    components_per_class: int
    hold_shares: float | str
    max_iter: int
    tol: float | None
    random_state: Seed

    @abstractmethod
    def _validate(self, X: Data, *, reset: bool) -> Matrix:
        """``X`` in the form that the other hooks expect."""

    @abstractmethod
    def _fixed_priors(self) -> Data:
        """The class shares that the user gave, if any."""

    def _start(self, X: Matrix, labels: Labels, weights: Array) -> None:
        """Note whatever the model needs to know about the first rows it sees."""

    @abstractmethod
    def _statistics(self, X: Matrix, responsibilities: Array) -> Statistics:
        """The sufficient statistics of rows weighted by (n_rows, n_components)."""

    @abstractmethod
    def _update(self, statistics: Statistics) -> None:
        """Set the components' parameters."""

    @abstractmethod
    def _log_likelihood(self, X: Matrix) -> Array:
        """``log p(x | component)``, shape (n_rows, n_components)."""

    @abstractmethod
    def _draw(self, components: Array, rng: np.random.RandomState) -> Matrix:
        """One new row from each of the given components."""

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit the labeled rows, then refine the model with the blank ones."""
        if self.unlabeled_weight < 0 or self.components_per_class < 1:
            raise InputError(Message("bad_mixture_options"))
        X = self._validate(X, reset=True)
        labels = self._read_labels(X, y)
        weights = self._row_weights(labels, sample_weight)
        self._start(X, labels, weights)
        self._choose_shares(labels, weights)

        responsibilities = self._initial_responsibilities(X, labels)
        self._maximize(self._statistics(X, responsibilities * weights[:, None]))
        self.monitor_ = Monitor(self.tol)
        if labels.known.all() and self.components_per_class == 1:  # nothing is hidden
            self.monitor_.report(0)
            self.n_iter_ = 1
            self._set_transduction(labels, responsibilities)
            return self
        for _ in range(self.max_iter):
            previous, responsibilities = responsibilities, self._expect(X, labels, weights)
            change = np.average(np.abs(responsibilities - previous).sum(axis=1), weights=weights)
            if change > 0:
                self._maximize(self._statistics(X, responsibilities * weights[:, None]))
            if self.monitor_.report(change):
                break
        self.monitor_.warn_unless_converged(type(self).__name__)
        self.n_iter_ = len(self.monitor_.history)
        self._expect(X, labels, weights)  # brings the offsets up to date with the last M-step
        self._set_transduction(labels, softmax(self._class_scores(X), axis=1))
        return self

    def _row_weights(self, labels: Labels, sample_weight: Data) -> Array:
        weights = row_weights(sample_weight, len(labels.codes))
        if labels.known.any() and not weights[labels.known].any():
            raise InputError(Message("labels_weigh_nothing"))
        return np.where(labels.known, weights, weights * self.unlabeled_weight)

    def _choose_shares(self, labels: Labels, weights: Array) -> None:
        """Decide whether the class shares are fixed, or follow the blank rows."""
        self._offsets = np.zeros(len(self.classes_))
        self._held_shares: Array | None = None
        if self.hold_shares != "auto":
            self._firmness = float(self.hold_shares)
        elif self._fixed_priors() is None:
            self._firmness = 1 - chance_of_quotas(labels.counts)
        else:
            self._firmness = 1.0
        if not 0 <= self._firmness <= 1:
            raise InputError(Message("bad_hold_shares", value=self.hold_shares))
        # A few blank rows cannot lead EM astray, and need not have the shares of the labels.
        n_blanks = np.count_nonzero(weights[~labels.known])
        if self._firmness and n_blanks > labels.known.sum():
            counts = weights @ labels.one_hot()
            self._held_shares = self._given_priors(estimate_shares(counts))

    def _start_freely(self, X: Matrix, labels: Labels, weights: Array) -> Array:
        """Begin with no shares to hold, and give the first responsibilities."""
        self.classes_ = labels.classes
        self._offsets, self._held_shares = np.zeros(len(self.classes_)), None
        self._start(X, labels, weights)
        return self._initial_responsibilities(X, labels)

    def _loosely_held(self, held: Array, free: Array) -> Array:
        return self._firmness * held + (1 - self._firmness) * free

    def _given_priors(self, otherwise: Array) -> Array:
        priors = self._fixed_priors()
        return otherwise if priors is None else checked_priors(priors, len(otherwise))

    def _initial_responsibilities(self, X: Matrix, labels: Labels) -> Array:
        """Each labeled row in its class, split among the components by k-means."""
        m = self.components_per_class
        if m == 1:
            return labels.one_hot()
        rng = check_random_state(self.random_state)
        responsibilities = np.zeros((X.shape[0], len(self.classes_), m))
        for code in np.flatnonzero(labels.counts):
            rows = np.flatnonzero(labels.codes == code)
            # A little of every row in every component, so that none starts empty or as a twin.
            responsibilities[rows, code] = 0.1 * rng.dirichlet(np.ones(m), len(rows))
            groups = np.arange(len(rows))
            if len(rows) > m:
                groups = KMeans(m, n_init=1, random_state=rng).fit_predict(X[rows])
            responsibilities[rows, code, groups] += 0.9
        return responsibilities.reshape(X.shape[0], -1)

    def _maximize(self, statistics: Statistics) -> None:
        self._totals = statistics
        mass = statistics[0].reshape(len(self.classes_), -1) + 1e-300
        self.class_count_ = mass.sum(axis=1)
        shares = self.class_count_ / mass.sum()
        if self._held_shares is None:
            self.class_prior_ = self._given_priors(shares)
        else:
            self.class_prior_ = self._loosely_held(self._held_shares, shares)
        self.weights_ = (self.class_prior_[:, None] * (mass / self.class_count_[:, None])).ravel()
        self._update(statistics)

    def _expect(self, X: Matrix, labels: Labels, weights: Array) -> Array:
        """Each row's posterior over the components: all of them, or those of its given class."""
        joint = self._log_joint(X)
        blank = ~labels.known & (weights > 0)
        if self._held_shares is not None and blank.any():
            # A wrong model lets one class swallow the others. Holding the shares prevents that.
            scores, shares = self._by_class(joint), self._held_shares
            if self._firmness < _FIRM:
                shares = self._loosely_held(shares, blank @ softmax(scores, axis=1) / blank.sum())
            self._offsets += share_offsets(scores + self._offsets, shares, weights=blank, n_iter=2)
        joint += np.repeat(self._offsets, self.components_per_class)
        given = np.flatnonzero(labels.known)
        owners = np.arange(joint.shape[1]) // self.components_per_class
        joint[given] = np.where(labels.codes[given, None] == owners, joint[given], -np.inf)
        return np.asarray(softmax(joint, axis=1))

    def _log_joint(self, X: Matrix) -> Array:
        """``log p(x, component)``, stored by column: sums over a few classes are then fast."""
        return np.asarray(np.asfortranarray(self._log_likelihood(X)) + np.log(self.weights_))

    def _by_class(self, joint: Array) -> Array:
        if self.components_per_class == 1:
            return joint
        return np.asarray(logsumexp(joint.reshape(len(joint), len(self.classes_), -1), axis=2))

    def _class_scores(self, X: Matrix) -> Array:
        return np.asarray(self._by_class(self._log_joint(X)) + self._offsets)

    def start_emissions(self, X: Data, labels: Labels, weights: Array) -> Matrix:
        """Fit the labeled rows, for a model that has its own EM, such as `HMMClassifier`.

        Returns ``X`` as `log_emissions` and `update_emissions` take it.
        """
        X = self._validate(X, reset=True)
        responsibilities = self._start_freely(X, labels, weights)
        self._maximize(self._statistics(X, responsibilities * weights[:, None]))
        return X

    def log_emissions(self, X: Matrix) -> Array:
        """``log p(x | class)``, up to a term that all classes share."""
        if self.components_per_class == 1:
            return self._log_likelihood(X)
        return np.asarray(self._by_class(self._log_joint(X)) - np.log(self.class_prior_))

    def update_emissions(self, X: Matrix, by_class: Array) -> None:
        """One M-step, from each row's weight in each class."""
        responsibilities = by_class
        if self.components_per_class > 1:
            within = softmax(self._log_joint(X).reshape(*by_class.shape, -1), axis=2)
            responsibilities = (by_class[:, :, None] * within).reshape(len(within), -1)
        self._maximize(self._statistics(X, responsibilities))

    def draw_emissions(self, codes: Array, rng: np.random.RandomState) -> Matrix:
        """One new row of each of the given classes."""
        log_weights = np.log(self.weights_).reshape(len(self.classes_), -1)[codes]
        within = (log_weights + rng.gumbel(size=log_weights.shape)).argmax(axis=1)
        return self._draw(codes * self.components_per_class + within, rng)

    @property
    def component_offsets_(self) -> Array:
        """What prediction adds to each component's log-likelihood."""
        offsets = np.repeat(self._offsets, self.components_per_class)
        return np.asarray(np.log(self.weights_) + offsets)

    def predict_joint_log_proba(self, X: Data) -> Array:
        """``log p(x, class)``, shape (n_rows, n_classes)."""
        check_is_fitted(self)
        return self._class_scores(self._validate(X, reset=False))

    def predict_log_proba(self, X: Data) -> Array:
        """The log of each class's probability."""
        return np.asarray(log_softmax(self.predict_joint_log_proba(X), axis=1))

    def predict_proba(self, X: Data) -> Array:
        """The probability of each class, shape (n_rows, n_classes)."""
        return np.asarray(np.exp(self.predict_log_proba(X)))

    def predict(self, X: Data) -> Array:
        """The most probable class of each row."""
        if self.components_per_class > 1:
            return super().predict(X)
        check_is_fitted(self)
        scores = self._log_likelihood(self._validate(X, reset=False))
        scores += self.component_offsets_
        return np.asarray(self.classes_[scores.argmax(axis=1)])

    def sample(
        self, n_samples: int = 1, label: object = None, random_state: Seed = None
    ) -> tuple[Matrix, Array]:
        """Draw new rows of the class ``label``, or of all classes by their priors.

        Returns the rows and their labels, as `sklearn.mixture.GaussianMixture.sample` does.
        """
        check_is_fitted(self)
        rng = check_random_state(self.random_state if random_state is None else random_state)
        owners = np.repeat(self.classes_, self.components_per_class)
        chances = self.weights_ if label is None else self.weights_ * (owners == label)
        if not chances.any():
            raise unknown(N_("class"), str(label), map(str, self.classes_))
        components = rng.choice(len(chances), n_samples, p=chances / chances.sum())
        return self._draw(components, rng), owners[components]
