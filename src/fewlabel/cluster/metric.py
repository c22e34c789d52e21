"""Learning a distance from labels or pairs."""

from typing import Self

import numpy as np
from scipy import linalg
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.cluster.constraints import Constraints
from fewlabel.core import Array, Data, Seed
from fewlabel.errors import InputError
from fewlabel.messages import Message

_MOST_PAIRS = 2_000  # of each kind, drawn from what labels and chains of links imply


class MetricLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A Mahalanobis metric in which linked rows are near and separated rows are far.

    With ``d = (x - x')ᵀ A (x - x')`` and ``s = 1`` for a must-link, ``-1`` for a cannot-link, it
    minimizes ``mean log(1 + exp(s (d - b))) + λ (tr A - log det A)`` on standardized columns. The
    loss is that of Guillaumin, Verbeek and Schmid (2009), the pull toward the identity that of
    Davis et al. (2007). Both are convex in ``A``, so there is one minimum. One linear map cannot
    untangle classes that curl around each other. A step costs ``n_pairs * n_features²``, plus
    ``n_features³`` for a full matrix.

    Parameters
    ----------
    diagonal : bool, default=False
        Learn only a weight for each column, which suits very wide tables.
    regularization : float, default=1.0
        Scales ``λ``, which otherwise falls as the constrained rows grow in number.
    max_iter : int, default=200
    random_state : int, RandomState or None, default=0
        For sampling pairs, where labels or chains imply more than 2,000 of a kind.
    missing_label : object, default="auto"

    Attributes
    ----------
    components_ : array of shape (n_features, n_features)
        ``transform`` gives ``X @ components_.T``.
    metric_ : array of shape (n_features, n_features)
        The matrix ``A`` in the columns' own units.

    Examples
    --------
    >>> X = [[0, 0], [9, 0], [0, 1], [9, 1]]
    >>> points = MetricLearner().fit_transform(X, must_link=[(0, 1)], cannot_link=[(0, 2)])
    >>> bool(np.linalg.norm(points[2] - points[3]) < np.linalg.norm(points[1] - points[3]))
    True
    """

    def __init__(
        self,
        *,
        diagonal: bool = False,
        regularization: float = 1.0,
        max_iter: int = 200,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.diagonal = diagonal
        self.regularization = regularization
        self.max_iter = max_iter
        self.random_state = random_state
        self.missing_label = missing_label

    def fit(
        self, X: Data, y: Data = None, must_link: Data = None, cannot_link: Data = None
    ) -> Self:
        """Learn the metric. With nothing to learn from, it only standardizes the columns."""
        X = validate_data(self, X, dtype=np.float64)
        constraints = Constraints.of(len(X), y, must_link, cannot_link, self.missing_label)
        scales = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1.0)
        self.components_ = (self.learn(X / scales, constraints) / scales[:, None]).T
        self._n_features_out = X.shape[1]
        return self

    def learn(self, X: Array, constraints: Constraints) -> Array:
        """The map ``L`` with ``A = L Lᵀ``, pulled toward plain distances in ``X`` as it is."""
        if self.regularization <= 0:
            raise InputError(Message("bad_regularization", value=self.regularization))
        near, far = _training_pairs(constraints, len(X), check_random_state(self.random_state))
        self.n_iter_, width = 1, X.shape[1]
        if not len(constraints.rows):
            return np.eye(width)
        pairs, signs = np.vstack([near, far]), np.repeat([1.0, -1.0], [len(near), len(far)])
        # Typical rows start at a squared distance of 8, where the logistic loss is still curved.
        total_variance = X.var(axis=0).sum() or 1
        gaps = (X[pairs[:, 0]] - X[pairs[:, 1]]) * np.sqrt(4 / total_variance)
        n_of_its_kind = np.where(signs > 0, len(near), len(far))
        weights = 0.5 / n_of_its_kind
        pull = self.regularization / len(constraints.rows)
        start = np.ones(width) if self.diagonal else np.eye(width)

        def loss(point: Array) -> tuple[float, Array]:
            # Every minimum in the factor L is the one minimum in A (Burer and Monteiro, 2005).
            factor = point[:-1].reshape(start.shape)
            mapped = gaps * factor if self.diagonal else gaps @ factor
            margins = signs * ((mapped**2).sum(axis=1) - point[-1])
            slopes = weights * signs * expit(margins)
            if self.diagonal:
                volume, inverse = np.log(np.abs(factor)).sum(), 1 / factor
                gradient = slopes @ (gaps * mapped)
            else:
                volume, inverse = np.linalg.slogdet(factor)[1], linalg.pinv(factor).T
                gradient = gaps.T @ (slopes[:, None] * mapped)
            total = weights @ np.logaddexp(0, margins) + pull * ((factor**2).sum() - 2 * volume)
            return total, np.append(2 * (gradient + pull * (factor - inverse)), -slopes.sum())

        result = minimize(
            loss,
            np.append(start, 6.0),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": self.max_iter},
        )
        self.n_iter_, factor = max(result.nit, 1), result.x[:-1].reshape(start.shape)
        return np.diag(np.abs(factor)) if self.diagonal else np.asarray(factor)

    def transform(self, X: Data) -> Array:
        """Coordinates in which the Euclidean distance is the learned one."""
        check_is_fitted(self)
        return np.asarray(
            validate_data(self, X, dtype=np.float64, reset=False) @ self.components_.T
        )

    def fit_transform(
        self, X: Data, y: Data = None, must_link: Data = None, cannot_link: Data = None
    ) -> Array:
        """`fit`, then `transform`."""
        return self.fit(X, y, must_link, cannot_link).transform(X)

    @property
    def metric_(self) -> Array:
        return np.asarray(self.components_.T @ self.components_)


def _training_pairs(
    constraints: Constraints, n: int, rng: np.random.RandomState
) -> tuple[Array, Array]:
    """Samples of the pairs that belong together and of those that belong apart."""
    members, groups = constraints.members, constraints.groups
    sizes = np.diff(members.indptr)

    def one_of(chosen: Array) -> Array:
        return np.asarray(
            constraints.rows[members.indices[members.indptr[chosen] + rng.randint(sizes[chosen])]]
        )

    near, far = np.empty((0, 2), dtype=int), rng.randint(n, size=(_MOST_PAIRS, 2))  # mostly unlike
    if len(linked := constraints.rows[sizes[groups[constraints.rows]] > 1]):
        first = rng.choice(linked, 2 * _MOST_PAIRS)
        near = np.column_stack([first, one_of(groups[first])])
        near = near[near[:, 0] != near[:, 1]][:_MOST_PAIRS]
    if (edges := np.column_stack(constraints.apart.nonzero())).size:
        chances = np.sqrt(sizes[edges].prod(axis=1))
        far = one_of(edges[rng.choice(len(edges), _MOST_PAIRS, p=chances / chances.sum())])
    return near, far


def within_group_scatter(X: Array, constraints: Constraints) -> tuple[Array, int]:
    """The covariance of rows about their must-linked groups' means, and its degrees of freedom."""
    rows, members = constraints.rows, constraints.members
    means = members @ X[rows] / members.sum(axis=1)[:, None]
    gaps = X[rows] - means[constraints.groups[rows]]
    freedom = len(rows) - constraints.n_groups
    return gaps.T @ gaps / max(freedom, 1), freedom
