"""Co-training for a numeric target."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.neighbors import KNeighborsRegressor
from sklearn.utils import check_array

from fewlabel.core import Array, BlankAwareRegressor, Data, Seed, take_rows
from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.pseudo_label.loop import Lesson, PseudoLabeler


class CoTrainingRegressor(BlankAwareRegressor, PseudoLabeler):
    """COREG: two regressors label rows for each other (Zhou and Li, 2005).

    A guess ``ŷ`` for a blank row is trusted as far as adding it lowers the teacher's squared error
    on the given values: ``Δ = Σ (y - h(x))² - (y - h'(x))²``. Each round, each regressor passes
    its best row with ``Δ > 0`` to the other, and the prediction is their mean. Gains are small,
    and vanish when the two are alike. For nearest-neighbor regressors ``Δ`` has a closed form; any
    other estimator is refitted for every row in the pool, so keep the pool small.

    Parameters
    ----------
    estimator : regressor, or a list of two, default=None
        None means nearest neighbors under the Manhattan and the Euclidean distance. A single one
        is copied with different seeds.
    n_neighbors : int, default=3
        For the default regressors.
    pool_size : int, default=100
        The blank rows that are drawn and considered in a round.
    max_iter : int or None, default=100
    random_state : int, RandomState or None, default=0
    missing_label : object, default="auto"

    Attributes
    ----------
    transduction_ : array of shape (n_rows,)
        The given value of each training row, else its prediction.
    estimators_, labeled_iter_, termination_condition_
        As for `SelfTrainingClassifier`.

    Examples
    --------
    >>> X = np.linspace(0, 1, 101)[:, None]
    >>> model = CoTrainingRegressor().fit(X, np.where(np.arange(101) % 10, np.nan, X[:, 0]))
    >>> model.predict([[0.5]]).round(1).tolist()
    [0.5]
    """

    def __init__(
        self,
        estimator: BaseEstimator | Sequence[BaseEstimator] = None,
        *,
        n_neighbors: int = 3,
        pool_size: int = 100,
        max_iter: int | None = 100,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.estimator = estimator
        self.n_neighbors = n_neighbors
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.random_state = random_state
        self.missing_label = missing_label

    def _learners(self) -> list[BaseEstimator]:
        if self.estimator is None:
            n_neighbors = getattr(self, "n_neighbors_", self.n_neighbors)
            return [KNeighborsRegressor(n_neighbors, p=p) for p in (1, 2)]
        return (
            list(self.estimator)
            if isinstance(self.estimator, list | tuple)
            else [self.estimator] * 2
        )

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit on the rows with a value, then on the guesses that improve the fit to those."""
        targets, weights = self._read_weighted_targets(X, y, sample_weight)
        known = ~np.isnan(targets)
        self.n_neighbors_ = min(self.n_neighbors, int(known.sum()))
        if len(self._learners()) != 2:
            raise InputError(Message("bad_coreg_estimators"))
        self._teach(X, targets, known, weights)
        self._describe_input_like(self.estimators_[0])
        self.transduction_ = np.where(known, targets, self.predict(X))
        return self

    def _view(self, learner: int, X: Data) -> Data:
        if self.estimator is None and sparse.issparse(X):  # as the Manhattan distance needs it
            return check_array(X, accept_sparse="csr", accept_large_sparse=False)
        return X

    def predict(self, X: Data) -> Array:
        """The mean of the two regressors."""
        return np.asarray(self._answers("predict", X).mean(axis=0))

    def _propose(
        self, X: Data, given: Lesson, blank: Array, lessons: list[Lesson]
    ) -> dict[int, Lesson]:
        pool = self._rng.permutation(blank[self.labeled_iter_[blank] < 0])[: self.pool_size]
        changed = {}
        for teacher, learner in enumerate(self.estimators_):
            if not len(pool):
                break
            guesses = learner.predict(take_rows(X, pool))
            measure = _neighbor_gains if _is_plain_neighbors(learner) else _refit_gains
            gains = measure(learner, X, given, lessons[teacher], Lesson(pool, guesses))
            if gains[best := gains.argmax()] > 1e-12 * given.targets.var():
                changed[1 - teacher] = lessons[1 - teacher].plus(pool[[best]], guesses[[best]])
                pool = np.delete(pool, best)
        return changed


def _is_plain_neighbors(learner: BaseEstimator) -> bool:
    return type(learner) is KNeighborsRegressor and learner.weights == "uniform"


def _refit_gains(
    learner: BaseEstimator, X: Data, given: Lesson, lesson: Lesson, pool: Lesson
) -> Array:
    """``Δ`` for each row of the pool, by its definition."""
    X_given = take_rows(X, given.rows)
    trials = (lesson.plus(pool.rows[[n]], pool.targets[[n]]) for n in range(len(pool.rows)))
    after = [clone(learner).fit(take_rows(X, t.rows), t.targets).predict(X_given) for t in trials]
    before = learner.predict(X_given)
    return np.asarray(((given.targets - before) ** 2 - (given.targets - after) ** 2).sum(axis=1))


def _neighbor_gains(
    learner: BaseEstimator, X: Data, given: Lesson, lesson: Lesson, pool: Lesson
) -> Array:
    """``Δ`` without refitting: a new row only displaces the farthest neighbor of some rows."""
    X_given = take_rows(X, given.rows)
    distances, neighbors = learner.kneighbors(X_given)
    values = lesson.targets[neighbors]
    residuals = given.targets - values.mean(axis=1)
    in_pool = clone(learner).fit(take_rows(X, pool.rows), pool.targets)
    apart, candidates = in_pool.kneighbors(X_given, len(pool.rows))
    displaces = apart < distances[:, -1:]
    changes = pool.targets[candidates] - values[:, -1:]
    moves = displaces * changes / values.shape[1]
    gains = residuals[:, None] ** 2 - (residuals[:, None] - moves) ** 2
    return np.bincount(candidates.ravel(), gains.ravel(), len(pool.rows))
