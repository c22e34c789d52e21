"""The one estimator of a mean over the blank rows, such as their accuracy or a class's share.

It is the difference estimator of survey sampling (Särndal, Swensson and Wretman, 1992), also known
as prediction-powered inference (Angelopoulos et al., 2023)::

    mean = mean expected outcome on the blank rows + weighted mean residual of the random labels

That is unbiased whatever the model, and its variance is that of a residual over the effective
number of labels.

**The one assumption.** Where the probabilities were calibrated on these labels, their error is
taken to be that of a sample of as many labels. So an asked label counts, as `ASKED_WORTH` of a
random one with no residual. And the calibration has absorbed most of what the random labels say of
the accuracy, so its correction is soft-thresholded: a limited translation estimator (Efron and
Morris, 1971), whose bias is bounded however wrong the assumption is about those labels.

What no label can show is not estimated but bounded (Manski, 1989): skipped rows, rows that no draw
could reach, rows of unknown classes, and what the user's own picks took out of the blanks. The
interval covers every value within those bounds (Imbens and Manski, 2004).
"""

from dataclasses import dataclass, replace
from math import ceil, floor
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, ndtr, ndtri, stdtrit

from fewlabel.core import Array
from fewlabel.inference.evidence import Evidence
from fewlabel.metrics import Interval
from fewlabel.metrics.intervals import CV_INFLATION, effective_size

# These three were tuned on `benchmarks.protocol.TUNING`; `benchmarks.estimates` has the coverage.
ASKED_WORTH = 0.4
_MOST_TRANSLATION = 2 / 3  # standard errors, by which the correction is drawn toward zero
_CALIBRATED_INFLATION = 1.1  # in place of `CV_INFLATION`

_LEAST_ERRORS = 0.1  # no model is flawless: it is as if so much of one label had gone against it
_FEWEST_FREE_CLUSTERS = 0.5


@dataclass(frozen=True)
class Estimate:
    """An estimated mean.

    Attributes
    ----------
    variance : its sampling variance
    n_labels : how many random labels the evidence is worth
    n_rows : how many rows it is the mean of
    below, above : bounds on its bias, from the rows that no label covers
    """

    mean: float
    variance: float
    n_labels: float
    n_rows: float
    below: float = 0.0
    above: float = 0.0

    @property
    def tail(self) -> float:
        """The probability to leave out at each end of a 95% interval: from 2.5% to 5%.

        The truth cannot lie at both bounds at once, so wide bounds need less (Imbens and Manski).
        """
        if not (self.variance and self.below + self.above):
            return 0.025
        spread = (self.below + self.above) / np.sqrt(self.variance)
        z = brentq(lambda z: ndtr(z + spread) - ndtr(-z) - 0.95, 1.6, 2)
        return float(ndtr(-z))

    def proportion_at_least(self, risk: float) -> float:
        """The lower confidence bound of a proportion that is wrong with a chance of ``risk``."""
        return max(self._jeffreys_quantile(risk) - self.below, 0)

    def as_proportion(self) -> Interval:
        """Jeffreys' interval (Brown, Cai and DasGupta, 2001), widened by the bounds."""
        low = self.proportion_at_least(self.tail)
        high = min(self._jeffreys_quantile(1 - self.tail) + self.above, 1)
        # Jeffreys' interval never reaches zero or one, where the truth may well be.
        low = 0.0 if self.mean * self.n_labels < 0.5 else min(low, self.mean)
        high = 1.0 if (1 - self.mean) * self.n_labels < 0.5 else max(high, self.mean)
        if self.n_rows < np.inf:  # the truth is a whole number of rows
            low = floor(low * self.n_rows) / self.n_rows
            high = min(ceil(high * self.n_rows) / self.n_rows, 1)
        return Interval(self.mean, low, high)

    def projected(self, n_more: float, proportion: float) -> Self:
        """The estimate of another proportion, from evidence worth so many more random labels."""
        n_labels = self.n_labels + n_more
        n_trials = self._n_trials * n_labels / self.n_labels
        variance = proportion * (1 - proportion) / n_trials
        return replace(self, mean=proportion, variance=variance, n_labels=n_labels)

    @property
    def _n_trials(self) -> float:
        """The size of the binomial sample whose proportion has this variance."""
        return self.mean * (1 - self.mean) / self.variance

    def _jeffreys_quantile(self, level: float) -> float:
        successes, failures = self._n_trials * self.mean, self._n_trials * (1 - self.mean)
        return float(betaincinv(successes + 0.5, failures + 0.5, level))


def estimate_proportion(
    evidence: Evidence, chances: Array, happened: Array, translation: float = _MOST_TRANSLATION
) -> Estimate:
    """Estimate the share of rows on which something happens, given the model's chance for each.

    ``translation`` is zero for an outcome that the calibration was not fitted to.
    """
    variances = chances * (1 - chances)
    residuals = happened - chances
    found = _estimate(evidence, chances, residuals, variances, chances, 1 - chances, translation)

    # A region whose random rows were skipped looks novel too, and is bounded already.
    novel = float(np.average(evidence.novelty, weights=evidence.population))
    novel = max(novel - found.below - found.above, 0)
    least = _LEAST_ERRORS / (found.n_labels + 1)
    mean = float(np.clip(found.mean, least, 1 - least))
    # The variance is that of the expected proportion. One that is nearer to an end varies less.
    expected = float(np.clip(np.average(chances, weights=evidence.population), least, 1 - least))
    variance = found.variance * min(mean * (1 - mean) / (expected * (1 - expected)), 1)
    return replace(
        found,
        mean=mean,
        variance=max(variance, least / (found.n_labels + 1)),
        below=found.below + novel / 2,
        above=found.above + novel / 2,
    )


def estimate_mean(
    evidence: Evidence,
    expected: Array,
    observed: Array,
    bounds: tuple[float, float],
    least_variance: float = 0.0,
) -> Estimate:
    """Estimate the mean of a number, given the model's expectation for each row.

    ``bounds`` are how far below and above that a row may lie which no label covers.
    ``least_variance`` is that of a residual, which a few labels may understate.
    """
    residuals, is_counted = observed - expected, evidence.sample.is_counted
    weights = evidence.sample.weights[is_counted]
    variance = max(float(np.average(residuals[is_counted] ** 2, weights=weights)), least_variance)
    variances, most_below, most_above = (np.full(len(expected), x) for x in (variance, *bounds))
    return _estimate(evidence, expected, residuals, variances, most_below, most_above)


def _estimate(
    evidence: Evidence,
    expected: Array,
    residuals: Array,
    variances: Array,
    most_below: Array,
    most_above: Array,
    translation: float = 0.0,
) -> Estimate:
    """The difference estimator. Each array has one entry for each row of the evidence.

    ``variances`` are those that the model expects of the residuals. ``most_below`` and
    ``most_above`` are the largest residuals that there can be on either side.
    """
    sample, population = evidence.sample, evidence.population / evidence.population.sum()
    model_variance = float(population @ variances)
    correction, variance, n_labels = _correction(evidence, residuals, variances, model_variance)
    if evidence.is_calibrated:
        most = translation * np.sqrt(variance / _CALIBRATED_INFLATION)
        correction -= float(np.clip(correction, -most, most))

    # Each row's share of the population for which it stands without a label.
    unreached = population * sample.is_unreached
    reached_share, total_weight = 1 - unreached.sum(), sample.weights.sum() or 1
    skipped = reached_share * sample.weights * sample.is_skipped / total_weight
    unknown = unreached + skipped
    covered = 1 - unknown.sum()
    worst = np.maximum(most_below, most_above)
    n_drawn = max(sample.effective_size(sample.weights > 0), 1)
    variance_of_bounds = (skipped @ worst**2 - (skipped @ worst) ** 2) / n_drawn

    n_seen = np.count_nonzero(population)
    model_mean = float(population @ expected)
    spread = float(population @ (expected - model_mean) ** 2)
    variance_of_population = model_variance / evidence.n_population
    variance_of_population += spread / n_seen * max(1 - n_seen / evidence.n_population, 0)

    taken = _taken_by_picks(evidence, residuals)
    return Estimate(
        mean=model_mean + covered * correction - taken,
        variance=float(covered**2 * variance + variance_of_bounds + variance_of_population),
        n_labels=n_labels,
        n_rows=evidence.n_population,
        below=float(unknown @ most_below) + abs(taken),
        above=float(unknown @ most_above) + abs(taken),
    )


def _correction(
    evidence: Evidence, residuals: Array, variances: Array, model_variance: float
) -> tuple[float, float, float]:
    """The mean residual of the random labels, its variance, and the effective number of labels."""
    sample, is_counted = evidence.sample, evidence.sample.is_counted
    n_asked = ASKED_WORTH * sample.is_asked.sum() if evidence.is_calibrated else 0.0
    if not is_counted.any():
        return 0.0, model_variance / max(n_asked, 1), float(n_asked)

    weights, residuals = sample.weights[is_counted], residuals[is_counted]
    n_random = sample.effective_size(is_counted)
    if evidence.clusters is not None:
        n_random /= _cluster_effect(evidence.clusters[is_counted], weights, residuals)
    n_labels = float(n_random + n_asked)

    overdispersion = np.average(residuals**2 - variances[is_counted], weights=weights**2)
    variance = (model_variance + max(float(overdispersion), 0)) / n_labels
    correction = float(np.average(residuals, weights=weights)) * n_random / n_labels
    inflation = _CALIBRATED_INFLATION if evidence.is_calibrated else CV_INFLATION
    return correction, inflation * variance, n_labels


def _cluster_effect(clusters: Array, weights: Array, residuals: Array) -> float:
    """The factor by which clusters raise the variance of the residuals' mean (Kish, 1965).

    It includes Student's allowance for a variance that is judged from few of them.
    """
    _, ids = np.unique(clusters.astype(str), return_inverse=True)
    deviations = weights * (residuals - np.average(residuals, weights=weights))
    sums, sizes = np.bincount(ids, deviations), np.bincount(ids, weights)
    freedom = effective_size(len(sizes), sizes) - 1
    rows_per_cluster = len(residuals) / (freedom + 1)
    if freedom < _FEWEST_FREE_CLUSTERS:  # then each is no better than one row
        return rows_per_cluster
    ratio = (sums @ sums) / (deviations @ deviations + 1e-300) * (freedom + 1) / freedom
    allowance = (stdtrit(freedom, 0.975) / ndtri(0.975)) ** 2
    return float(min(max(ratio, 1) * allowance, rows_per_cluster))


def _taken_by_picks(evidence: Evidence, residuals: Array) -> float:
    """The part of the mean residual that left the blank rows with those that the user picked.

    People pick the model's mistakes, which are then no longer among the blanks. But labels that
    are given in bulk may be wrong themselves, so this is known only to within its own size.
    """
    picked = residuals[evidence.sample.is_picked & (evidence.population == 0)]
    return float(picked.sum() / (evidence.n_population + len(picked)))
