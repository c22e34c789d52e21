"""95% intervals for scores measured on a few rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, chdtri, stdtrit

from fewlabel.core import Array

CV_INFLATION = 1.3
"""How much more a cross-validated score varies than one from as many independent rows.

Folds share training rows, so their errors are correlated (Bates, Hastie and Tibshirani, 2023).
The factor is a choice; the benchmarks measure the coverage that it gives.
"""


_BOOTSTRAP_DRAWS, _MANY_ROWS = 400, 5_000


@dataclass(frozen=True)
class Interval:
    """An estimate and the ends of its 95% interval."""

    estimate: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.estimate:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def effective_size(n: int, weights: Array | None) -> float:
    """How many equally weighted rows would be as informative (Kish, 1965)."""
    return n if weights is None else float(weights.sum() ** 2 / (weights**2).sum())


def proportion_interval(
    hits: Array, weights: Array | None = None, inflation: float = 1.0
) -> Interval:
    """The share of hits with Jeffreys' interval, on ``inflation`` times the variance.

    >>> f"{proportion_interval(np.arange(100) < 90):.0%}"
    '90% (83% to 95%)'
    """
    share = float(np.average(hits, weights=weights))
    n = effective_size(len(hits), weights) / inflation
    low, high = betaincinv(n * share + 0.5, n * (1 - share) + 0.5, [0.025, 0.975])
    # With no misses, or no hits, that is too narrow; the exact interval takes over.
    if share in (0.0, 1.0):
        low, high = sorted([share, abs(1 - share - 0.025 ** (1 / n))])
    return Interval(share, min(float(low), share), max(float(high), share))


def mean_interval(values: Array, weights: Array | None = None, inflation: float = 1.0) -> Interval:
    """The mean with Student's interval."""
    mean = float(np.average(values, weights=weights))
    spare = max(effective_size(len(values), weights) - 1, 1)
    variance = inflation * np.average((values - mean) ** 2, weights=weights) / spare
    margin = float(stdtrit(spare, 0.975) * np.sqrt(variance))
    return Interval(mean, mean - margin, mean + margin)


def rmse_interval(errors: Array, inflation: float = 1.0, weights: Array | None = None) -> Interval:
    """The root mean squared error, with a chi-squared interval that allows for heavy tails."""
    squares = errors**2
    if not squares.any():
        return Interval(0.0, 0.0, 0.0)
    n, mean_square = effective_size(len(errors), weights), np.average(squares, weights=weights)
    variance = np.average((squares - mean_square) ** 2, weights=weights)
    satterthwaite = 2 * n * mean_square**2 / max(variance, 1e-300)
    return rmse_of_moments(float(mean_square), min(n, satterthwaite) / inflation)


def rmse_of_moments(mean_square: float, freedom: float, tail: float = 0.025) -> Interval:
    """The root of a mean square that has a chi-squared distribution."""
    low, high = np.sqrt(mean_square * freedom / chdtri(freedom, [tail, 1 - tail]))
    return Interval(float(np.sqrt(mean_square)), float(low), float(high))


def bootstrap_interval(
    score: Callable[[Array], float], weights: Array, inflation: float = 1.0
) -> Interval:
    """Give any score of weighted rows its Bayesian bootstrap interval (Rubin, 1981).

    ``score`` takes two more weights than there are rows, for the worst and for the best row that
    could turn up. Each end of the interval is drawn with one of those added, as in the imprecise
    Dirichlet model (Walley, 1996). For a share of hits that is Clopper and Pearson's interval, so
    rows that are all right leave room for doubt.
    """
    rng, n_rows = np.random.default_rng(0), len(weights)
    n_draws = _BOOTSTRAP_DRAWS if n_rows <= _MANY_ROWS else _BOOTSTRAP_DRAWS // 4
    with_worst, with_best = [], []
    for _ in range(n_draws):
        drawn = weights * rng.gamma(1 / inflation, inflation, n_rows)
        added = inflation * weights.mean() * rng.exponential()
        with_worst.append(score(np.r_[drawn, added, 0]))
        with_best.append(score(np.r_[drawn, 0, added]))
    estimate = float(score(np.r_[weights, 0, 0]))
    ends = np.quantile([with_worst, with_best], [0.025, 0.975], axis=1)
    return Interval(estimate, min(float(ends.min()), estimate), max(float(ends.max()), estimate))
