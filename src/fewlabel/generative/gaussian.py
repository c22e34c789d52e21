"""Gaussian classes: the shared parts, and naive Bayes."""

from numbers import Real

import numpy as np
from sklearn.utils.validation import validate_data

from fewlabel.core import Array, Data, Labels, Seed
from fewlabel.errors import InputError
from fewlabel.generative.base import GenerativeClassifier, Statistics
from fewlabel.generative.incremental import IncrementalClassifier
from fewlabel.messages import Message


class GaussianClassifier(GenerativeClassifier):
    """Means, and covariances that shrink toward each column's pooled variance.

    The target is in each column's own units, so shrinkage does not depend on their scales.
    """

    priors: Data
    shrinkage: float | str | None

    def _fixed_priors(self) -> Data:
        return self.priors

    def _validate(self, X: Data, *, reset: bool) -> Array:
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=reset))

    def _start(self, X: Array, labels: Labels, weights: Array) -> None:
        valid = isinstance(self.shrinkage, Real) and 0 <= float(self.shrinkage) <= 1
        if not (valid or self.shrinkage in (None, "auto")):
            raise InputError(Message("bad_shrinkage", value=self.shrinkage))
        # Moments are summed about the mean: about zero, they would cancel catastrophically.
        shares, first_row = weights / weights.sum(), X[np.argmax(weights > 0)]
        deviations = X - first_row  # which are exactly zero in a constant column
        shift = shares @ deviations
        deviations -= shift
        self._origin = first_row + shift
        self._variances = shares @ np.square(deviations, out=deviations)
        self._has_blanks = bool(weights[~labels.known].any())

    def _moments(self, statistics: Statistics) -> tuple[Array, Array]:
        """Each component's weight, and its mean relative to the origin."""
        counts = statistics[0] + 1e-300
        centers = statistics[1] / counts[:, None]
        self.means_ = centers + self._origin
        return counts, centers

    def _shrinkage(self, counts: Array, n_dimensions: int) -> Array:
        """The share of each covariance that comes from the target."""
        if self.shrinkage != "auto":
            return np.full(len(counts), float(self.shrinkage or 0))
        if not self._has_blanks and counts.min() >= 5 * n_dimensions:
            return np.zeros(len(counts))
        # The target counts as a prior of so many rows, and blank rows never quite outweigh it.
        prior = n_dimensions + 1
        return np.asarray(np.maximum(prior / (prior + counts), 0.05 * self._has_blanks))

    def _target(self, pooled: Array) -> Array:
        """The pooled variances, kept from zero by a share of each column's total variance."""
        return np.asarray(0.9 * pooled + 0.1 * self._unit())

    def _unit(self) -> Array:
        return np.where(self._variances > 0, self._variances, 1.0)


class GaussianNB(GaussianClassifier, IncrementalClassifier):
    """Naive Bayes with a normal distribution for each column and class, fitted by EM.

    ``p(x | c) = Π_j N(x_j; θ_cj, σ²_cj)``. An EM step costs ``n_rows * n_features * n_classes``.
    Blank rows help where classes are separate, roughly normal clumps. They hurt where they are
    not, and more so the more there are (Cozman, Cohen and Cirelo, 2003): lower
    ``unlabeled_weight`` or add components. With no blanks this is scikit-learn's ``GaussianNB``.

    Parameters
    ----------
    priors : array of shape (n_classes,), default=None
        The class shares. None estimates them.
    var_smoothing : float, default=1e-9
        The share of the largest variance that is added to every variance.
    shrinkage : float, "auto" or None, default="auto"
        How far, from 0 to 1, each covariance moves toward the columns' pooled variances.
        ``"auto"`` shrinks where there are blanks or few rows, and otherwise not at all.
    unlabeled_weight : float, default=0.3
        The weight of a blank row against a labeled one.
    components_per_class : int, default=1
    hold_shares : bool, float or "auto", default="auto"
        How firmly, from 0 to 1, each E-step holds the blank rows to the class shares, where
        they outnumber the labels. With no ``priors``, ``"auto"`` loosens as the classes' counts
        get too even for a random draw.
    max_iter : int, default=200
    tol : float or None, default=1e-3
        EM stops when the responsibilities move this little on average. None takes ``max_iter``
        steps, with no warning: stopping early limits what a wrong model learns from blank rows.
    random_state : int, RandomState or None, default=0
        For splitting a class into components, and for `sample`.
    missing_label : object, default="auto"
        The label that marks a blank, beside None, NaN and empty strings.

    Attributes
    ----------
    theta_, var_ : arrays of shape (n_components, n_features)
    class_prior_, class_count_ : arrays of shape (n_classes,)
    weights_ : array of shape (n_components,)
    monitor_ : Monitor
        The size of each EM step, and whether they converged.

    Examples
    --------
    >>> X = [[0.0], [0.5], [1.0], [9.0], [9.5], [10.0]]
    >>> model = GaussianNB().fit(X, ["a", None, None, None, None, "b"])
    >>> model.transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    >>> rows, _ = model.sample(3, label="b")
    >>> rows.shape
    (3, 1)
    """

    def __init__(
        self,
        *,
        priors: Data = None,
        var_smoothing: float = 1e-9,
        shrinkage: float | str | None = "auto",
        unlabeled_weight: float = 0.3,
        components_per_class: int = 1,
        hold_shares: float | str = "auto",
        max_iter: int = 200,
        tol: float | None = 1e-3,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing
        self.shrinkage = shrinkage
        self.unlabeled_weight = unlabeled_weight
        self.components_per_class = components_per_class
        self.hold_shares = hold_shares
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.missing_label = missing_label

    def _statistics(self, X: Array, responsibilities: Array) -> Statistics:
        X = X - self._origin
        sums = responsibilities.T @ X
        return responsibilities.sum(axis=0), sums, responsibilities.T @ np.square(X, out=X)

    def _update(self, statistics: Statistics) -> None:
        counts, centers = self._moments(statistics)
        variances = np.maximum(statistics[2] / counts[:, None] - centers**2, 0)
        shrinkage = self._shrinkage(counts, 1)[:, None]
        target = self._target(np.average(variances, axis=0, weights=counts))
        self.epsilon_ = self.var_smoothing * self._variances.max()
        # Sized by the widest column, this would drown narrow ones; shrinkage does its job then.
        smoothing = self.var_smoothing * self._unit() if shrinkage.any() else self.epsilon_
        self.theta_ = self.means_
        self.var_ = np.maximum(
            (1 - shrinkage) * variances + shrinkage * target + smoothing, 1e-12 * self._unit()
        )

    def _log_likelihood(self, X: Array) -> Array:
        scores = np.empty((len(X), len(self.theta_)))
        for component, (mean, variance) in enumerate(zip(self.theta_, self.var_, strict=True)):
            scores[:, component] = (X - mean) ** 2 @ (1 / variance)
        return np.asarray(-0.5 * (scores + np.log(2 * np.pi * self.var_).sum(axis=1)))

    def _draw(self, components: Array, rng: np.random.RandomState) -> Array:
        return np.asarray(rng.normal(self.theta_[components], np.sqrt(self.var_[components])))
