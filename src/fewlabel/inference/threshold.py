"""The confidence above which predictions are accurate enough."""

from dataclasses import dataclass
from math import ceil, floor, log, log10
from typing import Self

import numpy as np

from fewlabel.core import Array
from fewlabel.inference.estimator import Estimate, estimate_proportion
from fewlabel.inference.evidence import Evidence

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
        """No threshold. It asks for twice the labels that would do if none showed a mistake."""
        return cls(accuracy, None, rounded_up(2 * log(LEVEL) / log(accuracy)))


def find_threshold(
    evidence: Evidence, confidence: Array, hits: Array, accuracy: float
) -> Threshold:
    """Find the lowest confidence above which the accuracy's lower bound meets ``accuracy``.

    ``confidence`` and ``hits`` are those of the decision on each row of the evidence.
    """

    def estimate_surest(share: float) -> tuple[float, Estimate]:
        least = np.quantile(confidence[evidence.population > 0], 1 - share, method="lower")
        rows = confidence >= least
        return least, estimate_proportion(evidence.take(rows), confidence[rows], hits[rows])

    for share in _ACCEPTED_SHARES:
        least, estimate = estimate_surest(share)
        if estimate.proportion_at_least(LEVEL) >= accuracy:
            return Threshold(accuracy, floor(least * _WRITTEN) / _WRITTEN)

    # Take the surest rows as they are, and let only the evidence on them grow.
    _, surest = estimate_surest(_SUREST_SHARE)
    for growth in _GROWTHS if surest.n_labels else ():
        projected = surest.projected(surest.n_labels * (growth - 1), surest.mean)
        if projected.proportion_at_least(LEVEL) >= accuracy:
            return Threshold(accuracy, None, rounded_up(evidence.n_scored * (growth - 1)))
    fewest = Threshold.unsupported(accuracy).labels_needed
    # No evidence would do, so the model itself must improve.
    return Threshold(accuracy, None, max(fewest, rounded_up(3 * evidence.n_scored)))


def rounded_up(count: float) -> int:
    """A number of labels with no more digits than a guess deserves.

    >>> rounded_up(3), rounded_up(133), rounded_up(2210)
    (10, 150, 2500)
    """
    step = max(10, 10 ** int(log10(max(count, 1))) // 2)
    return int(ceil(count / step) * step)
