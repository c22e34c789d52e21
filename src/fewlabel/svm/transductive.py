"""The S3VM as an estimator."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import LinearSVC
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.core import (
    Array,
    Data,
    Labels,
    Matrix,
    Seed,
    SemiSupervisedClassifier,
    estimate_shares,
)
from fewlabel.core.base import row_weights
from fewlabel.core.rows import fingerprints
from fewlabel.core.shares import checked_priors
from fewlabel.errors import InputError, unknown
from fewlabel.messages import N_, Message
from fewlabel.svm.annealing import MarginProblem


class TransductiveSVC(SemiSupervisedClassifier):
    """A support vector machine whose margin avoids the blank rows (Chapelle and Zien, 2005).

    It minimizes ``½|w|² + C Σ_labeled max(0, 1 - y f)² + C* Σ_blank exp(-3 f²)``, raising ``C*``
    in stages, while the blank rows' mean score is held to the class balance. Several classes are
    split one against the rest. It assumes a gap between the classes, and follows the wrong gap
    where clusters cut across them. A step costs ``n_nonzeros`` for each class. With no blanks it
    is scikit-learn's ``LinearSVC``.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a labeled row inside the margin.
    kernel : {"linear", "rbf"}, default="linear"
    gamma : float or "scale", default="scale"
        For ``"rbf"``. ``"scale"`` is one over the summed variance of the columns.
    n_components : int, default=500
        The rank of the Nyström approximation of ``"rbf"``.
    unlabeled_weight : float, default=1.0
        The final cost of all blank rows together, against all labeled rows together.
    n_stages : int, default=8
    priors : array of shape (n_classes,), default=None
        The class shares among the blank rows. None estimates them from the labels.
    class_weight : dict or "balanced", default=None
    max_iter : int, default=500
        The most steps in one stage.
    tol : float, default=1e-6
    random_state : int, RandomState or None, default=0
    missing_label : object, default="auto"

    Attributes
    ----------
    coef_, intercept_ : arrays of shape (n_problems, n_features) and (n_problems,)
        One problem for two classes, else one for each. For ``"rbf"``, in Nyström features.

    Examples
    --------
    The labels alone would put the boundary at 3. The blank rows move it to the gap.

    >>> X = [[0.0], [6.0], [1.0], [2.0], [3.2], [3.4], [6.5], [7.0], [7.5], [8.0]]
    >>> TransductiveSVC().fit(X, [0, 1, *[-1] * 8]).predict([[3.4]]).tolist()
    [0]
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        kernel: str = "linear",
        gamma: float | str = "scale",
        n_components: int = 500,
        unlabeled_weight: float = 1.0,
        n_stages: int = 8,
        priors: Data = None,
        class_weight: dict[object, float] | str | None = None,
        max_iter: int = 500,
        tol: float = 1e-6,
        random_state: Seed = 0,
        missing_label: object = "auto",
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.n_components = n_components
        self.unlabeled_weight = unlabeled_weight
        self.n_stages = n_stages
        self.priors = priors
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.missing_label = missing_label

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit the margin. ``sample_weight`` counts on the labeled rows."""
        if self.C <= 0 or self.unlabeled_weight < 0:
            raise InputError(Message("bad_svm_options"))
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        labels = self._read_labels(X, y)
        known, codes = labels.known, labels.codes[labels.known]
        weights = np.where(known, row_weights(sample_weight, len(known)), 1)
        costs = (
            self.C * weights[known] * compute_sample_weight(self.class_weight, self.classes_[codes])
        )
        self.feature_map_ = self._fit_feature_map(X, weights)
        features = self._features(X)
        if known.all() or not self.unlabeled_weight:
            plain = LinearSVC(dual=False, tol=1e-10).fit(features[known], codes, costs)
            self.coef_ = plain.coef_
            self.intercept_ = plain.intercept_
            self.n_iter_ = max(plain.n_iter_, 1)
        else:
            self._anneal(features[known], features[~known], labels, weights, costs)
        self._set_transduction(labels, _probabilities(features @ self.coef_.T + self.intercept_))
        return self

    def _anneal(
        self, labeled: Matrix, blank: Matrix, labels: Labels, weights: Array, costs: Array
    ) -> None:
        shares = estimate_shares(weights @ labels.one_hot())
        shares = shares if self.priors is None else checked_priors(self.priors, len(shares))
        center, codes, solutions = np.ravel(blank.mean(axis=0)), labels.codes[labels.known], []
        cost = self.unlabeled_weight * costs.sum() / blank.shape[0]
        for code in [1] if len(shares) == 2 else range(len(shares)):
            signs, balance = np.where(codes == code, 1, -1), 2 * shares[code] - 1
            problem = MarginProblem(labeled, signs, costs, blank, center, balance)
            solutions.append(problem.anneal(cost, self.n_stages, self.max_iter, self.tol))
        self.coef_, self.intercept_, steps = map(np.array, zip(*solutions, strict=True))
        self.n_iter_ = int(steps.max())

    def _fit_feature_map(self, X: Matrix, weights: Array) -> Nystroem | None:
        if self.kernel not in ("linear", "rbf"):
            raise unknown(N_("kernel"), str(self.kernel), ("linear", "rbf"))
        if self.kernel == "linear":
            return None
        squares = X.power(2) if sparse.issparse(X) else X**2
        shares = weights / weights.sum()
        spread = (shares @ squares).sum() - np.square(shares @ X).sum()
        gamma = 1 / max(spread, 1e-12) if self.gamma == "scale" else self.gamma
        # Distinct rows in an order of their own, so that a weight is the same as repeating a row.
        candidates = X[weights > 0]
        _, distinct = np.unique(fingerprints(candidates), return_index=True)
        rank = min(self.n_components, len(distinct))
        feature_map = Nystroem(gamma=gamma, n_components=rank, random_state=self.random_state)
        return feature_map.set_output(transform="default").fit(candidates[distinct])

    def _features(self, X: Matrix) -> Matrix:
        return X if self.feature_map_ is None else self.feature_map_.transform(X)

    def _scores(self, X: Data) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return np.asarray(self._features(X) @ self.coef_.T + self.intercept_)

    def decision_function(self, X: Data) -> Array:
        """Each class's margin; for two classes, that of the second."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_proba(self, X: Data) -> Array:
        """A softmax of the margins. Wrap it in `CalibratedClassifierCV` for true frequencies."""
        return _probabilities(self._scores(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _probabilities(scores: Array) -> Array:
    return np.asarray(
        softmax(np.hstack([-scores, scores]) if scores.shape[1] == 1 else 2 * scores, axis=1)
    )
