"""The one estimator of a mean loss on the blank rows, from the model and the labels together.

The model says what loss it expects on each blank row. The random labels show how far it is off,
as in prediction-powered inference (Angelopoulos et al., 2023)::

    mean loss = mean expected loss + λ · mean (observed - expected) on the held-out rows

At ``λ = 1`` that is unbiased whatever the model. The default blend's confidence was itself fitted
to the held-out labels, asked ones included, so it already holds most of what they say, and
``λ`` starts near zero and grows to one with the random labels. The constants were tuned with the
members in `fewlabel.auto.roster`, and `benchmarks.estimates` measures the coverage.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from fewlabel.core import Array
from fewlabel.metrics.intervals import CROSS_VALIDATED, effective_size

FEWEST_BLANKS = 30
"""With fewer blank rows, an estimate is for rows like the labeled ones."""

_LABELS_AT_HALF_WEIGHT = 300  # random labels at which λ is one half
_ASKED_WORTH = 0.65  # of a random label, in calibrating the model
_PRIOR_WORTH = 6  # random labels that the calibration's priors are as good as
_CALIBRATED = 0.92  # a calibrated confidence varies less than the hits that it was fitted to
_MOST_DISTORTION = 0.27  # of the loss, by labels that the user picked
_LEAST_LEFT = 0.25  # of the loss, once the user has corrected mistakes
_NOVELTY_DOUBT = 0.4  # novel rows may be of a labeled class after all, or more than were found
_LEAST_ERRORS = 0.1
_FEWEST_FREE_CLUSTERS = 0.5
_BY_CHANCE = 2  # times its variance, the squared mean residual that chance explains


@dataclass(frozen=True)
class Design:
    """How the tested rows were labeled, and what the estimate is for.

    Attributes
    ----------
    weights : each tested row's weight as a sample of the table; zero unless it is random
    is_asked, is_chosen : whether we picked it for its features, or the user for any reason
    n_blanks : the rows that the estimate is for; infinite for rows like the labeled ones
    novelty : each sampled blank row's chance of being of no labeled class
    trusts_model : whether the model's expectations are known to be nearly right
    clusters : each tested row's group, if the rows of one may err together
    """

    weights: Array
    is_asked: Array
    is_chosen: Array
    n_blanks: float
    novelty: Array
    trusts_model: bool
    clusters: Array | None = None

    @property
    def n_scored(self) -> int:
        """How many labels stand behind the estimate."""
        n_asked = int(self.is_asked.sum()) if self.trusts_model else 0
        return int(np.count_nonzero(self.weights)) + n_asked

    def within(self, tested: Array, blanks: Array) -> Self:
        return replace(
            self,
            weights=self.weights[tested],
            is_asked=self.is_asked[tested],
            is_chosen=self.is_chosen[tested],
            n_blanks=self.n_blanks * blanks.mean(),
            novelty=self.novelty[blanks] if self.novelty.any() else self.novelty,
            clusters=None if self.clusters is None else self.clusters[tested],
        )

    def effect(self, residuals: Array) -> float:
        """The factor by which clusters raise the variance of the residuals' mean (Kish, 1965).

        It includes Student's allowance for a variance that is judged from few of them.
        """
        if self.clusters is None:
            return 1.0
        is_counted = self.weights > 0
        weights, residuals = self.weights[is_counted], residuals[is_counted]
        _, ids = np.unique(self.clusters[is_counted].astype(str), return_inverse=True)
        deviations = weights * (residuals - np.average(residuals, weights=weights))
        sums, sizes = np.bincount(ids, deviations), np.bincount(ids, weights)
        freedom = effective_size(len(sizes), sizes) - 1
        if freedom < _FEWEST_FREE_CLUSTERS:  # then each is no better than one row
            return len(residuals) / (freedom + 1)
        ratio = (sums @ sums) / (deviations @ deviations + 1e-300) * (freedom + 1) / freedom
        allowance = (stdtrit(freedom, 0.975) / ndtri(0.975)) ** 2
        return float(min(max(ratio, 1) * allowance, len(residuals) / (freedom + 1)))


@dataclass(frozen=True)
class MeanLoss:
    """An estimate, its variance, and how many random labels the evidence is worth."""

    mean: float
    variance: float
    n_labels: float

    def after(self, n_more: float, mean: float) -> "MeanLoss":
        """The error rate as it would be known with evidence worth so many more random labels."""
        n_labels = self.n_labels + n_more
        spread = mean * (1 - mean) / (self.mean * (1 - self.mean))
        return MeanLoss(mean, self.variance * spread * self.n_labels / n_labels, n_labels)

    def accuracy_quantile(self, level: float) -> float:
        """For an error rate: Jeffreys' posterior, from as many trials as have this variance."""
        n_trials = self.mean * (1 - self.mean) / self.variance
        return float(
            betaincinv(n_trials * (1 - self.mean) + 0.5, n_trials * self.mean + 0.5, level)
        )


@dataclass(frozen=True)
class Evidence:
    """Losses as the model expects them, and as they were observed.

    Attributes
    ----------
    on_blanks, variances : the mean and the variance of the loss on each of a sample of blank rows
    expected, observed : the loss on each tested row, with its label held out
    most : the largest loss that there can be
    labels_at_half_weight : the random labels at which λ is one half, if the model is trusted
    inflation : the variance of a mean of held-out residuals, over that of independent ones
    """

    on_blanks: Array
    variances: Array
    expected: Array
    observed: Array
    design: Design
    most: float
    labels_at_half_weight: float = _LABELS_AT_HALF_WEIGHT
    inflation: float = CROSS_VALIDATED

    @classmethod
    def of_errors(cls, on_blanks: Array, confidence: Array, hits: Array, design: Design) -> Self:
        """For classes, from the confidence on the blank rows and on the tested ones."""
        if np.isinf(design.n_blanks):
            on_blanks = confidence[design.weights > 0]
        variances = on_blanks * (1 - on_blanks)
        return cls(1 - on_blanks, variances, 1 - confidence, 1.0 - hits, design, most=1)

    def up_to(self, expected_loss: float) -> Self:
        """The evidence on the rows of which the model expects no more than this loss."""
        blanks, tested = self.on_blanks <= expected_loss, self.expected <= expected_loss
        return replace(
            self,
            on_blanks=self.on_blanks[blanks],
            variances=self.variances[blanks],
            expected=self.expected[tested],
            observed=self.observed[tested],
            design=self.design.within(tested, blanks),
        )

    def mean_loss(self) -> MeanLoss:
        return self._bounded(self._after_choices(self._on_random_rows()))

    def mean_outcome(self) -> MeanLoss:
        """Where what is observed is no loss, but whether a row is of one class, or its number."""
        found, removed = self._on_random_rows(), self._left_with_the_chosen()
        return self._bounded(
            MeanLoss(found.mean - removed, found.variance + (removed / 2) ** 2, found.n_labels)
        )

    def _bounded(self, loss: MeanLoss) -> MeanLoss:
        if np.isinf(self.most):
            return loss
        margin = _LEAST_ERRORS * self.most / (loss.n_labels + 1)  # no estimate is a certainty
        mean = float(np.clip(loss.mean, margin, self.most - margin))
        return MeanLoss(mean, max(loss.variance, margin / (loss.n_labels + 1)), loss.n_labels)

    def _on_random_rows(self) -> MeanLoss:
        design, model_variance = self.design, float(self.variances.mean())
        n_random, bias, bias_variance = self._bias(model_variance)
        label_weight, n_labels = 1.0, n_random
        if design.trusts_model:
            label_weight = n_random / (n_random + self.labels_at_half_weight)
            n_labels += _ASKED_WORTH * design.is_asked.sum() + _PRIOR_WORTH
        model_weight = 1 - label_weight

        variance = label_weight * self.inflation * bias_variance
        variance += model_weight * _CALIBRATED * model_variance / max(n_labels, 1)
        # Where the labels disagree with the model beyond chance, it may be misled by that much.
        # It cannot be too gloomy by more than the loss that it expects.
        misled = max(bias, -abs(float(self.on_blanks.mean())))
        variance += model_weight**2 * max(misled**2 - _BY_CHANCE * bias_variance, 0)
        variance += model_variance / design.n_blanks
        variance += float(_NOVELTY_DOUBT * design.novelty.mean()) ** 2
        if len(self.on_blanks) < design.n_blanks:
            variance += float(self.on_blanks.var()) / len(self.on_blanks)
        mean = float(self.on_blanks.mean()) + label_weight * bias
        return MeanLoss(mean, variance, float(n_labels))

    def _bias(self, model_variance: float) -> tuple[float, float, float]:
        """The number of random labels, their mean residual, and its variance."""
        weights, residuals = self.design.weights, self.observed - self.expected
        if not weights.any():
            return 0.0, 0.0, self.most**2 / 4
        n_random = effective_size(len(residuals), weights) / self.design.effect(residuals)
        observed_variance = float(np.average(residuals**2, weights=weights))
        bias = float(np.average(residuals, weights=weights))
        return n_random, bias, max(observed_variance, model_variance) / n_random

    def _after_choices(self, loss: MeanLoss) -> MeanLoss:
        """Allow for the rows that the user picked, which are often the model's mistakes.

        Those mistakes are no longer among the blanks. And each was picked for contradicting the
        other labels, which then look worse when they are held out than the model is.
        """
        is_chosen = self.design.is_chosen
        if not is_chosen.any():
            return loss
        removed = self._left_with_the_chosen()
        distortion = min(float(is_chosen.mean()), _MOST_DISTORTION) * loss.mean
        mean = max(loss.mean - removed, _LEAST_LEFT * loss.mean)
        return MeanLoss(mean, loss.variance + (removed / 2) ** 2 + distortion**2, loss.n_labels)

    def _left_with_the_chosen(self) -> float:
        """The part of the blanks' mean residual that went with the rows that the user picked."""
        residuals = (self.observed - self.expected)[self.design.is_chosen]
        return float(residuals.sum()) / self.design.n_blanks
