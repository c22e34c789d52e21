"""The default regressor."""

from typing import Self

import numpy as np

from fewlabel.auto.base import (
    FEWEST_TO_ESTIMATE,
    AutoEstimator,
    HeldOut,
    Progress,
    Results,
    Verdict,
    verdict,
)
from fewlabel.auto.blend import NumberBlend
from fewlabel.auto.members import Roster
from fewlabel.core import Array, BlankAwareRegressor, Data
from fewlabel.errors import InputError
from fewlabel.graph import NeighborIndex
from fewlabel.metrics import Interval, rmse_interval

COVERAGE = 0.9


class AutoRegressor(BlankAwareRegressor, AutoEstimator):
    """A blend of regressors with 90% prediction intervals, built as `AutoClassifier` is.

    An interval is the prediction plus or minus a quantile of the cross-validated absolute errors
    (cross-conformal prediction; Vovk, 2015). It covers 90% of rows like the labeled ones on
    average, not in every region, and needs at least nine labels.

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

    def fit(
        self,
        X: Data,
        y: Data,
        *,
        groups: Data = None,
        times: Data = None,
        picked: Data = None,
        progress: Progress | None = None,
    ) -> Self:
        """Fit on a table whose target has blanks. See `AutoClassifier.fit` for the options."""
        X = self._read(X, reset=True)
        targets = self._read_targets(X, y)
        self._note_target(y)
        known = ~np.isnan(targets)
        if known.sum() < 2:
            raise InputError("Only one sample has a value; give the target for a few more rows.")
        at_random = known if picked is None else known & ~np.asarray(picked, bool)
        self._blend(self._try_members(X, targets, Roster, at_random, groups, times, progress))
        self.transduction_ = np.where(known, targets, self.model_.predict(X, self.n_jobs))
        return self

    def predict(self, X: Data) -> Array:
        """The predicted value of each row."""
        return self._predict(X)

    def predict_interval(self, X: Data) -> Array:
        """The low and high ends of each row's 90% prediction interval, shape (n_rows, 2)."""
        predicted = self.predict(X)
        return np.column_stack([predicted - self.margin_, predicted + self.margin_])

    def _doubt(self, known: Array) -> Array:
        distances, _ = NeighborIndex.build(self.coordinates_[known]).query(self.coordinates_, 1)
        return np.asarray(np.minimum(distances[:, 0], np.quantile(distances, 0.9)))  # not outliers

    def _contradicted(self) -> Array:
        held = self.held_out_
        return np.asarray(
            np.unique(held.rows[np.abs(held.predicted - held.truth) > 3 * self.margin_])
        )

    def _blend(self, results: Results) -> None:
        truth, fair = results.trial.y[results.trial.tested], results.at_random
        everyone, alone = self._teams(results.members)
        baseline = _fit_team(results, alone, truth)
        same = np.array_equal(everyone, alone)
        blend, predicted = baseline if same else _fit_team(results, everyone, truth)
        can_estimate = fair.sum() >= FEWEST_TO_ESTIMATE
        self.unlabeled_helped_: Verdict = "no" if same else "unclear"
        if can_estimate and not same:
            gains = (baseline[1] - truth) ** 2 - (predicted - truth) ** 2
            self.unlabeled_helped_ = verdict(gains, fair.astype(float))
        if self.unlabeled_helped_ == "no" and self.estimator is None:
            everyone, (blend, predicted) = alone, baseline
        self._keep(results, everyone, blend)

        rows = self.rows_[results.trial.tested]
        self.held_out_ = HeldOut(rows, truth, predicted, predicted, baseline[1], fair.astype(float))
        self.margin_ = conformal_margin((predicted - truth)[fair])
        self.inflation_ = results.inflation
        self.rmse_: Interval | None = None
        self.labels_only_rmse_: Interval | None = None
        if can_estimate:
            self.rmse_, self.labels_only_rmse_ = (
                rmse_interval((p - truth)[fair], self.inflation_) for p in (predicted, baseline[1])
            )


def _fit_team(results: Results, team: Array, truth: Array) -> tuple[NumberBlend, Array]:
    scores, prior = results.held_out(team), results.prior(team)

    def fit(rows: Array) -> NumberBlend:
        return NumberBlend.fit(scores[:, rows], truth[rows], prior)

    return fit(np.ones(len(truth), dtype=bool)), results.cross_validated(team, fit)


def conformal_margin(errors: Array, coverage: float = COVERAGE) -> float:
    """The smallest margin that a new error stays within, with the chance ``coverage``."""
    rank = int(np.ceil(coverage * (len(errors) + 1) - 1e-9))
    return float(np.sort(np.abs(errors))[rank - 1]) if rank <= len(errors) else np.inf
