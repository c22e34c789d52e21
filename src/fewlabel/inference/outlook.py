"""What more labels are likely to buy.

The loss is taken to fall as a power of the number of labels. The further it already is below that
of a blind guess, the faster it falls: clear classes are soon learned, and noise never is. The
constants were fitted to rounds of asking on the tuning tables, and `benchmarks.rounds` measures
how often the forecast is right.
"""

from dataclasses import dataclass

import numpy as np

from fewlabel.inference.estimator import ASKED_WORTH, Estimate
from fewlabel.inference.threshold import LEVEL, rounded_up
from fewlabel.metrics import Interval

NEXT_LABELS = 100
_RATE, _RATE_POWER = 0.25, 1.2
_MOST_LOG_GAIN = 6.0
_ACCURACY_SPREAD = 0.75  # times 1/√labels, half of the likely range of arcsin √error
_RMSE_RANGE = 0.7  # of the logarithm of the present 95% interval
_QUESTION_WORTH = (1 + 3 * ASKED_WORTH) / 4  # of a random label; one question in four is random
_STEP = 10
_HORIZON_FACTOR, _HORIZON_LABELS = 4, 400  # how far the power law is trusted


@dataclass(frozen=True)
class AccuracyOutlook:
    """The accuracy after 100 more asked labels, and the ends of its likely range.

    Attributes
    ----------
    labels_needed : about how many more until every blank can be accepted at the wanted accuracy;
        None if none is wanted, or if even ``horizon`` more would not do
    """

    accuracy_with_100_more: float
    low: float
    high: float
    labels_needed: int | None
    horizon: int


@dataclass(frozen=True)
class RmseOutlook:
    """The RMSE after 100 more asked labels, and the ends of its likely range."""

    rmse_with_100_more: float
    low: float
    high: float


def accuracy_outlook(
    now: Estimate, n_labels: int, n_classes: int, n_blanks: int, wanted: float | None
) -> AccuracyOutlook:
    """Forecast the accuracy from its present estimate, and the labels that ``wanted`` takes."""

    def forecast(n_more: int) -> float:
        return _loss_after(1 - now.mean, 1 - 1 / n_classes, n_labels, n_more)

    def suffices(n_more: int, accuracy: float) -> bool:
        then = now.projected(_QUESTION_WORTH * n_more, 1 - forecast(n_more))
        return then.proportion_at_least(LEVEL) >= accuracy

    horizon = min(_HORIZON_FACTOR * n_labels + _HORIZON_LABELS, n_blanks)
    needed = None
    if wanted is not None:
        enough = (n_more for n_more in range(0, horizon + 1, _STEP) if suffices(n_more, wanted))
        needed = next((min(rounded_up(n_more), horizon) for n_more in enough), None)

    error = forecast(NEXT_LABELS)
    spread = _ACCURACY_SPREAD / np.sqrt(n_labels)
    angles = np.clip(np.arcsin(np.sqrt(error)) + np.array([spread, -spread]), 0, np.pi / 2)
    low, high = (np.cos(angles) ** 2).tolist()
    low, high = max(low - now.below, 0), min(high + now.above, 1)
    return AccuracyOutlook(1 - error, low, high, needed, horizon)


def rmse_outlook(now: Interval, n_labels: int, variance: float) -> RmseOutlook:
    """Forecast the RMSE from its present interval, and from the ``variance`` of the target."""
    rmse = float(np.sqrt(_loss_after(now.estimate**2, variance, n_labels, NEXT_LABELS)))
    if not rmse:
        return RmseOutlook(0.0, 0.0, 0.0)
    low, high = (rmse * (end / now.estimate) ** _RMSE_RANGE for end in (now.low, now.high))
    return RmseOutlook(rmse, low, high)


def _loss_after(loss: float, blind_loss: float, n_labels: int, n_more: int) -> float:
    if not 0 < loss < blind_loss:
        return loss
    exponent = _RATE * min(np.log(blind_loss / loss), _MOST_LOG_GAIN) ** _RATE_POWER
    return float(loss * (1 + n_more / n_labels) ** -exponent)
