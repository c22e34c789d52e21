"""Gaussian classes with full covariances: one for all, or one each."""

from typing import Self

import numpy as np
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from fewlabel.core import Array, Data, Labels, Seed
from fewlabel.errors import InputError
from fewlabel.generative.base import Statistics
from fewlabel.generative.gaussian import GaussianClassifier
from fewlabel.generative.mahalanobis import squared_mahalanobis
from fewlabel.messages import Message

_NEGLIGIBLE = 1e-9


def _by_component(values: Array) -> Array:
    """As in scikit-learn, two components have only their difference."""
    return np.diff(values, axis=0) if len(values) == 2 else values


class DiscriminantAnalysis(GaussianClassifier):
    """What LDA and QDA share."""

    covariance_estimator: BaseEstimator

    def _start(self, X: Array, labels: Labels, weights: Array) -> None:
        super()._start(X, labels, weights)
        self._fixed: Array | None = None
        if self.covariance_estimator is not None:
            classes = (X[labels.codes == code] for code in range(len(labels.classes)))
            own = [clone(self.covariance_estimator).fit(rows).covariance_ for rows in classes]
            self._fixed = np.repeat(own, self.components_per_class, axis=0)

    def _shrunk(self, covariances: Array, pooled: Array, shrinkage: Array) -> Array:
        """A stack of covariances, each moved toward the target by its own share."""
        target = np.diag(self._target(np.diag(pooled)))
        shrinkage = shrinkage[:, None, None]
        return np.asarray((1 - shrinkage) * covariances + shrinkage * target)

    def _whiten(self, covariance: Array) -> tuple[Array, Array]:
        """``W`` with ``Wᵀ Σ W = I``, and the log of the density's normalizing constant.

        It takes a stack of covariances too. The algebra is NumPy's, as are the products around
        it: SciPy's has a thread pool of its own, and switching between the two is slow.
        """
        # A trace of each column's variance keeps constant and dependent columns invertible.
        root = np.linalg.cholesky(covariance + np.diag(1e-12 * self._unit()), upper=True)
        log_volume = np.log(np.diagonal(root, axis1=-2, axis2=-1)).sum(axis=-1)
        return np.linalg.inv(root), -log_volume - root.shape[-1] * np.log(2 * np.pi) / 2

    def decision_function(self, X: Data) -> Array:
        """Each class's log score; for two classes, the log odds of the second."""
        scores = self.predict_joint_log_proba(X)
        return np.asarray(scores[:, 1] - scores[:, 0]) if scores.shape[1] == 2 else scores


class LinearDiscriminantAnalysis(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    DiscriminantAnalysis,
):
    """Normal classes that share one covariance, fitted by EM (Fisher, 1936; McLachlan, 1977).

    ``p(x | c) = N(x; μ_c, Σ)``, so the boundaries are flat. The blank rows pin down ``Σ``, which
    a few labels cannot. It fails where a class is several clumps; add components. The fit costs
    ``n_rows * n_features²`` once, and ``n_rows * n_features * n_classes + n_features³`` a step.
    With no blanks and no shrinkage it equals scikit-learn's.

    Parameters
    ----------
    n_components : int, default=None
        How many discriminant directions `transform` keeps. None keeps all.
    covariance_estimator : estimator, default=None
        Such as ``OAS()``. It is fitted on each class's labeled rows, and EM then moves the means.
    solver, store_covariance
        Accepted so that code for scikit-learn runs. They change nothing.
    priors, shrinkage, unlabeled_weight, components_per_class, hold_shares, max_iter, tol, \
random_state, missing_label
        As for `GaussianNB`.

    Attributes
    ----------
    means_ : array of shape (n_components, n_features)
    covariance_ : array of shape (n_features, n_features)
    coef_, intercept_ : arrays
        Each component's linear score; for two classes of one component, their difference.
    scalings_, explained_variance_ratio_ : arrays
        The discriminant directions, and the share of between-class variance along each.

    Examples
    --------
    >>> X = [[0, 1], [1, 0], [1, 1], [8, 9], [9, 8], [9, 9]]
    >>> model = LinearDiscriminantAnalysis().fit(X, [3, -1, -1, -1, -1, 5])
    >>> model.predict([[2, 2], [7, 7]]).tolist()
    [3, 5]
    """

    def __init__(
        self,
        solver: str = "svd",
        shrinkage: float | str | None = "auto",
        priors: Data = None,
        n_components: int | None = None,
        store_covariance: bool = True,
        *,
        covariance_estimator: BaseEstimator = None,
        unlabeled_weight: float = 0.3,
        components_per_class: int = 1,
        hold_shares: float | str = "auto",
        max_iter: int = 200,
        tol: float | None = 1e-3,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.solver = solver
        self.shrinkage = shrinkage
        self.priors = priors
        self.n_components = n_components
        self.store_covariance = store_covariance
        self.covariance_estimator = covariance_estimator
        self.unlabeled_weight = unlabeled_weight
        self.components_per_class = components_per_class
        self.hold_shares = hold_shares
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.missing_label = missing_label

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit by EM, then find the directions that separate the classes best."""
        super().fit(X, y, sample_weight)
        most = min(len(self.means_) - 1, self.n_features_in_)
        if self.n_components is not None and self.n_components > most:
            raise InputError(Message("too_many_components", most=most))
        self._n_features_out = self.n_components or most
        self.priors_, self.xbar_ = self.class_prior_, self.weights_ @ self.means_
        between = np.sqrt(self.weights_)[:, None] * (self.means_ - self.xbar_) @ self._whitening
        _, lengths, directions = np.linalg.svd(between, full_matrices=False)
        scalings = self._whitening @ directions[:most].T
        # A direction's sign is arbitrary; fix it so that equal fits give equal projections.
        last_mean = (self.means_[-1] - self.xbar_) @ scalings
        self.scalings_ = scalings * np.where(last_mean < 0, -1, 1)
        shares = lengths**2 / max((lengths**2).sum(), 1e-300)
        self.explained_variance_ratio_ = shares[: self._n_features_out]
        return self

    @property
    def coef_(self) -> Array:
        return _by_component(self._slopes.T)

    @property
    def intercept_(self) -> Array:
        at_zero = self._intercepts - self._origin @ self._slopes
        return _by_component(at_zero + self.component_offsets_)

    def transform(self, X: Data) -> Array:
        """Project the rows on the discriminant directions."""
        check_is_fitted(self)
        X = self._validate(X, reset=False)
        return np.asarray((X - self.xbar_) @ self.scalings_[:, : self._n_features_out])

    def _start(self, X: Array, labels: Labels, weights: Array) -> None:
        super()._start(X, labels, weights)
        self._scatter = (-1.0, np.empty(0))

    def _statistics(self, X: Array, responsibilities: Array) -> Statistics:
        counts, weights = responsibilities.sum(axis=0), responsibilities.sum(axis=1)
        # The total scatter depends only on which rows take part, so EM need not redo it.
        if not np.isclose(self._scatter[0], counts.sum(), rtol=1e-12, atol=0):
            weighted = (X - self._origin) * np.sqrt(weights)[:, None]
            self._scatter = (counts.sum(), weighted.T @ weighted)
        return counts, responsibilities.T @ X - np.outer(counts, self._origin), self._scatter[1]

    def _update(self, statistics: Statistics) -> None:
        counts, centers = self._moments(statistics)
        pooled = (statistics[2] - (centers.T * counts) @ centers) / counts.sum()
        spare_rows = np.array([max(counts.sum() - len(counts), 0)])
        (self.covariance_,) = self._shrunk(pooled, pooled, self._shrinkage(spare_rows, len(pooled)))
        if self._fixed is not None:
            self.covariance_ = np.average(self._fixed, axis=0, weights=self.weights_)
        self._whitening, self._constant = self._whiten(self.covariance_)
        whitened = centers @ self._whitening
        self._slopes = self._whitening @ whitened.T
        self._intercepts = -0.5 * (whitened**2).sum(axis=1)

    def _log_likelihood(self, X: Array) -> Array:
        # The term in x² is the same for every component, and is left out.
        return np.asarray(X @ self._slopes + (self._intercepts - self._origin @ self._slopes))

    def predict_joint_log_proba(self, X: Data) -> Array:
        """``log p(x, class)``, shape (n_rows, n_classes)."""
        scores = super().predict_joint_log_proba(X)
        whitened = (self._validate(X, reset=False) - self._origin) @ self._whitening
        return np.asarray(scores + (self._constant - 0.5 * (whitened**2).sum(axis=1))[:, None])

    def decision_function(self, X: Data) -> Array:
        """Each class's linear score; for two classes, the log odds of the second."""
        scores = super().predict_joint_log_proba(X)
        return np.asarray(scores[:, 1] - scores[:, 0]) if scores.shape[1] == 2 else scores

    def predict_log_proba(self, X: Data) -> Array:
        """The log of each class's probability."""
        return np.asarray(log_softmax(super().predict_joint_log_proba(X), axis=1))

    def _draw(self, components: Array, rng: np.random.RandomState) -> Array:
        noise = rng.standard_normal((len(components), self.n_features_in_))
        return np.asarray(self.means_[components] + noise @ np.linalg.inv(self._whitening))


class QuadraticDiscriminantAnalysis(DiscriminantAnalysis):
    """Normal classes with a covariance each, fitted by EM.

    ``p(x | c) = N(x; μ_c, Σ_c)``, so the boundaries curve. It needs many more rows than
    `LinearDiscriminantAnalysis`, which blank rows can supply; reduce a wide table first. A step
    costs ``n_rows * n_features² * n_classes``. With no blanks and no shrinkage it equals
    scikit-learn's.

    Parameters
    ----------
    reg_param : float, default=0.0
        Moves each covariance toward the identity, as in scikit-learn.
    covariance_estimator : estimator, default=None
        Such as ``OAS()``. It is fitted on each class's labeled rows, and EM then moves the means.
    solver, store_covariance
        Accepted so that code for scikit-learn runs. They change nothing.
    priors, shrinkage, unlabeled_weight, components_per_class, hold_shares, max_iter, tol, \
random_state, missing_label
        As for `GaussianNB`.

    Attributes
    ----------
    means_ : array of shape (n_components, n_features)
    covariance_, whitening_ : arrays of shape (n_components, n_features, n_features)

    Examples
    --------
    >>> X = [[0, 1], [1, 0], [1, 1], [8, 9], [9, 8], [9, 9]]
    >>> QuadraticDiscriminantAnalysis().fit(X, [3, -1, -1, -1, -1, 5]).transduction_.tolist()
    [3, 3, 3, 5, 5, 5]
    """

    def __init__(
        self,
        *,
        priors: Data = None,
        shrinkage: float | str | None = "auto",
        reg_param: float = 0.0,
        solver: str = "svd",
        store_covariance: bool = True,
        covariance_estimator: BaseEstimator = None,
        unlabeled_weight: float = 0.3,
        components_per_class: int = 1,
        hold_shares: float | str = "auto",
        max_iter: int = 200,
        tol: float | None = 1e-3,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.priors = priors
        self.shrinkage = shrinkage
        self.reg_param = reg_param
        self.solver = solver
        self.store_covariance = store_covariance
        self.covariance_estimator = covariance_estimator
        self.unlabeled_weight = unlabeled_weight
        self.components_per_class = components_per_class
        self.hold_shares = hold_shares
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.missing_label = missing_label

    def _statistics(self, X: Array, responsibilities: Array) -> Statistics:
        X = X - self._origin
        scatters = []
        for weights in responsibilities.T:
            rows = np.flatnonzero(weights > _NEGLIGIBLE)  # most rows have no part in most
            weighted = X.take(rows, axis=0)
            weighted *= np.sqrt(weights.take(rows))[:, None]
            scatters.append(weighted.T @ weighted)
        return responsibilities.sum(axis=0), responsibilities.T @ X, np.array(scatters)

    def _update(self, statistics: Statistics) -> None:
        counts, centers = self._moments(statistics)
        width = centers.shape[1]
        own = statistics[2] / counts[:, None, None] - centers[:, :, None] * centers[:, None, :]
        pooled = np.average(own, axis=0, weights=counts)
        shrunk = self._shrunk(own, pooled, self._shrinkage(counts, width))
        shrunk = shrunk if self._fixed is None else self._fixed
        self.covariance_ = (1 - self.reg_param) * shrunk + self.reg_param * np.eye(width)
        self.whitening_, self._constants = self._whiten(self.covariance_)
        self.priors_ = self.class_prior_

    def _log_likelihood(self, X: Array) -> Array:
        return self._constants - 0.5 * squared_mahalanobis(X, self.means_, self.whitening_)

    def _draw(self, components: Array, rng: np.random.RandomState) -> Array:
        rows = rng.standard_normal((len(components), self.n_features_in_))
        for component in np.unique(components):
            chosen = components == component
            rows[chosen] = rows[chosen] @ np.linalg.inv(self.whitening_[component])
        return np.asarray(rows + self.means_[components])
