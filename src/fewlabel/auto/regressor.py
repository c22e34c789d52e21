"""The default regressor."""

import numpy as np

from fewlabel.auto.base import ALL_DECIMALS, AutoEstimator
from fewlabel.blend.assessment import Assessment
from fewlabel.core import Array, BlankAwareRegressor, Data
from fewlabel.labels.label_set import LabelSet
from fewlabel.metrics import Interval
from fewlabel.tasks.regression import Regression, interval_margin

_DECIMALS_BELOW_MARGIN = 4


class AutoRegressor(BlankAwareRegressor, AutoEstimator):
    """A blend of regressors with 90% prediction intervals, built as `AutoClassifier` is.

    An interval is the prediction plus or minus a quantile of the cross-validated absolute errors
    on the random labels: the jackknife interval of Barber, Candès, Ramdas and Tibshirani (2021),
    not their jackknife+, so it has no guarantee in small samples. It covers about 90% of rows like
    the labeled ones on average, not in every region, and needs at least nine labels.

    The parameters are those of `AutoClassifier`, and so are the attributes, except:

    Attributes
    ----------
    rmse_, labels_only_rmse_ : Interval or None
    transduction_ : array of shape (n_rows,)
        The given value of each training row, else its prediction.
    margin_ : float
        Half the width of a prediction interval; infinite with too few labels.

    Examples
    --------
    >>> X = np.linspace(0, 1, 200)[:, None]
    >>> model = AutoRegressor().fit(X, np.where(np.arange(200) % 10, np.nan, 5 * X[:, 0]))
    >>> model.predict([[0.4]]).round(1).tolist()
    [2.0]
    """

    task = Regression()

    def predict(self, X: Data) -> Array:
        """The predicted value of each row."""
        return self._predict(X)

    def predict_interval(self, X: Data) -> Array:
        """The low and high ends of each row's 90% prediction interval, shape (n_rows, 2)."""
        predicted = self.predict(X)
        return np.column_stack([predicted - self.margin_, predicted + self.margin_])

    def decimals(self) -> int:
        finest = min(self.margin_, float(np.nanstd(self.fit_.labels.values)))
        if not finest:
            return ALL_DECIMALS
        return int(np.clip(_DECIMALS_BELOW_MARGIN - np.log10(finest), 0, ALL_DECIMALS))

    def estimates(self) -> tuple[Interval | None, Interval | None]:
        return self.rmse_, self.labels_only_rmse_

    def _set_results(self, labels: LabelSet, assessment: Assessment, predictions: Array) -> None:
        self.rmse_ = assessment.delivered.score
        self.labels_only_rmse_ = assessment.labels_only.score
        self.margin_ = interval_margin(assessment.held_out)
        self.transduction_ = np.where(labels.known, labels.values, predictions)
