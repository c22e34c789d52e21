"""The confidence above which predictions are accurate enough."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betaincinv

from fewlabel.core import Array

# Each threshold is tested at 2%, not 10%, to pay for taking the lowest that passes and for the
# correlation between folds. The benchmark checks the promise of 90% that results.
_LEVEL = 0.02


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
        """For want of any random labels: twice as many as a flawless run would have to be."""
        return cls(accuracy, None, _rounded(2 * np.log(_LEVEL) / np.log(accuracy)))


def find_threshold(
    confidences: Array, hits: Array, accuracy: float, weights: Array | None = None
) -> Threshold:
    """The lowest threshold at which the exact binomial bound on held-out rows meets ``accuracy``.

    >>> find_threshold(np.linspace(0.5, 1, 200), np.arange(200) >= 100, 0.9).confidence > 0.7
    True
    """
    order = np.argsort(-confidences, kind="stable")
    ends = np.flatnonzero(np.diff(confidences[order], append=-1))  # ties are accepted together
    weights = np.ones(len(hits)) if weights is None else weights[order]
    mass = np.cumsum(weights)[ends]
    accepted = mass**2 / np.cumsum(weights**2)[ends]  # as many equally weighted rows
    right = accepted * np.cumsum(weights * hits[order])[ends] / mass
    if (passing := _passes(right, accepted, accuracy)).any():
        return Threshold(accuracy, float(confidences[order][ends[passing].max()]))
    # Take the rows so far as typical, but not a short unbroken run as perfect.
    expected = right - np.minimum(0.5, np.cumsum(1 - confidences[order])[ends]).clip(max=right)
    fewest = np.log(_LEVEL) / np.log(accuracy)
    for growth in 1.2 ** np.arange(1, 26):
        if _passes(expected * growth, accepted * growth, accuracy).any():
            return Threshold(accuracy, None, _rounded(len(hits) * (growth - 1)))
    return Threshold(accuracy, None, _rounded(max(fewest, 3 * len(hits))))  # the model must improve


def _passes(right: Array, accepted: Array, accuracy: float) -> Array:
    return np.asarray(betaincinv(right + 1e-9, accepted - right + 1, _LEVEL) >= accuracy)


def _rounded(count: float) -> int:
    step = max(10, 10 ** int(np.log10(count)) // 2)
    return int(np.ceil(count / step) * step)
