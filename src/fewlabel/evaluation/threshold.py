"""The confidence above which predictions are accurate enough."""

from dataclasses import dataclass
from math import ceil, floor, log, log10
from typing import Self

import numpy as np

from fewlabel.auto.evidence import Evidence, MeanLoss

# Each threshold is tested at a little under 10%, to pay for taking the lowest that passes.
# `benchmarks.estimates` checks the promise of 90% that results.
LEVEL = 0.07
_ACCEPTED_SHARES = np.linspace(1, 0.05, 39)
_WRITTEN = 10_000  # a confidence is written with four decimals
_SUREST_SHARE = 0.25
_GROWTHS = 1.2 ** np.arange(1, 26)


@dataclass(frozen=True)
class Threshold:
    """Predictions at or above ``confidence`` reach ``accuracy``, with 90% confidence.

    Where no threshold can promise that, ``confidence`` is None, and ``labels_needed`` is about how
    many more random labels might.
    """

    accuracy: float
    confidence: float | None
    labels_needed: int = 0

    @classmethod
    def unsupported(cls, accuracy: float) -> Self:
        """For want of evidence: twice as many labels as a flawless run would have to be."""
        return cls(accuracy, None, rounded_up(2 * log(LEVEL) / log(accuracy)))


def find_threshold(evidence: Evidence, accuracy: float) -> Threshold:
    """The lowest confidence at which the estimate's lower bound meets ``accuracy``."""
    for error in np.quantile(evidence.on_blanks, _ACCEPTED_SHARES, method="higher"):
        if _promises(evidence.up_to(error).mean_loss(), accuracy):
            return Threshold(accuracy, floor((1 - error) * _WRITTEN) / _WRITTEN)

    # Take the surest rows as they are, and let only the evidence on them grow.
    n_labels = evidence.design.n_scored
    surest = evidence.up_to(np.quantile(evidence.on_blanks, _SUREST_SHARE)).mean_loss()
    for growth in _GROWTHS:
        if surest.n_labels and _promises(
            surest.after(surest.n_labels * (growth - 1), surest.mean), accuracy
        ):
            return Threshold(accuracy, None, rounded_up(n_labels * (growth - 1)))
    fewest = Threshold.unsupported(accuracy).labels_needed
    return Threshold(accuracy, None, max(fewest, rounded_up(3 * n_labels)))  # it must learn more


def _promises(error_rate: MeanLoss, accuracy: float) -> bool:
    return error_rate.accuracy_quantile(LEVEL) >= accuracy


def rounded_up(count: float) -> int:
    """A number of labels with no more digits than a guess deserves.

    >>> rounded_up(3), rounded_up(133), rounded_up(2210)
    (10, 150, 2500)
    """
    step = max(10, 10 ** int(log10(max(count, 1))) // 2)
    return int(ceil(count / step) * step)
