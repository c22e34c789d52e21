"""What the kernel regressors share: a target of one or more columns, with blank rows."""

from abc import abstractmethod
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, get_tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from fewlabel.core import Array, BlankAwareRegressor, Data, Matrix
from fewlabel.core.base import row_weights
from fewlabel.errors import InputError
from fewlabel.kernel.expansion import KernelExpansion
from fewlabel.messages import Message


class KernelRegressor(BlankAwareRegressor):
    """A weighted sum of kernels that are centered on the labeled rows.

    Attributes
    ----------
    expansion_ : KernelExpansion
        The fitted function, as plain arrays.
    """

    @abstractmethod
    def _fit_expansion(self, X: Matrix, targets: Array, weights: Array) -> KernelExpansion:
        """Fit labeled rows to their (n_rows, n_outputs) targets."""

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit the rows that have a value. A row's noise variance is divided by its weight."""
        X = validate_rows(self, X, reset=True)
        self._is_flat = y is None or np.asarray(y, dtype=object).ndim == 1
        if self._is_flat:
            targets = self._read_targets(X, y)[:, None]
        else:
            targets = check_array(y, dtype=float, ensure_all_finite="allow-nan")
            check_consistent_length(X, targets)
        weights = row_weights(sample_weight, len(targets))
        rows = ~np.isnan(targets).any(axis=1) & (weights > 0)
        if not rows.any():
            raise InputError(Message("labels_weigh_nothing"))
        self.expansion_ = self._fit_expansion(X[rows], targets[rows], weights[rows])
        return self

    def predict(self, X: Data) -> Array:
        """The predicted values, with as many columns as the target had."""
        check_is_fitted(self)
        predicted = self.expansion_(validate_rows(self, X, reset=False))
        return predicted[:, 0] if self._is_flat else predicted

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def validate_rows(estimator: BaseEstimator, X: Data, *, reset: bool) -> Matrix:
    """Check ``X``, and give it as floats: dense, or sparse if the estimator was fitted so."""
    accepts = get_tags(estimator).input_tags.sparse and "csr"
    X = validate_data(estimator, X, accept_sparse=accepts, dtype=[float, np.float32], reset=reset)
    if sparse.issparse(X if reset else estimator.expansion_.centers):
        return sparse.csr_array(X)
    return X.toarray() if sparse.issparse(X) else X
