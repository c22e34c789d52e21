"""Weighing the members by their held-out predictions."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeAlias

import numpy as np
from scipy.special import softmax

from fewlabel.calibration import fit_sharpness
from fewlabel.core import Array

# Tuned with the members in `fewlabel.blend.roster`. Few steps from the prior, averaged over
# bootstrap draws, keep a hundred noisy labels from crowning one lucky member.
_STEPS, _LABELS_FOR_STEPS = 15, 90
_BOOTSTRAP_DRAWS = 30
_fit_member_sharpness = partial(fit_sharpness, prior=1.5, strength=4.0)
_LEARNING_RATE, _STEEPEST_SLOPE = 0.5, 2.0
_NEGLIGIBLE_WEIGHT = 0.01
_MOST_ROWS, _MOST_SCORES = 2_000, 100_000  # more would not move the weights
_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class ClassBlend:
    """``softmax(final · log Σ_m weights_m softmax(sharpness_m · scores_m) + offsets)``.

    The ``unlabeled_classes`` are known to the first member alone, so it gives their probabilities,
    and the others share what is left. ``floor`` is added before the logarithm.
    """

    weights: Array
    sharpness: Array
    final: float
    offsets: Array
    unlabeled_classes: tuple[int, ...] = ()
    floor: float = _LEAST_PROBABILITY

    @classmethod
    def fit(
        cls, scores: Array, codes: Array, priors: Array, spreads: Array, sample_weight: Array
    ) -> Self:
        """Fit to (n_members, n_rows, n_classes) scores. With no rows, the priors stand.

        ``spreads`` are the usual sizes of the members' scores, which need no labels.
        """
        n_classes = scores.shape[2]
        rows = _sample_rows(len(codes), n_classes)
        scores, codes = scores[:, rows] / spreads[:, None, None], codes[rows]
        sharpness = _fit_member_sharpness(scores, codes, sample_weight[rows])
        probabilities = _softmax_by_class(scores, sharpness)
        likelihoods = probabilities[:, codes, np.arange(len(codes))] + _LEAST_PROBABILITY

        weights, row_weights = _bootstrap(priors, sample_weight[rows])
        for _ in range(_n_steps(len(codes))):  # EM for the weights of a mixture
            weights *= (row_weights / (weights @ likelihoods)) @ likelihoods.T
        return cls(_pruned_mean(weights), sharpness / spreads, 1.0, np.zeros(n_classes))

    @property
    def n_scores(self) -> int:
        """How many numbers it takes for a row."""
        return len(self.weights) * len(self.offsets)

    def mixture(self, scores: Array) -> Array:
        """The log of the weighted mean of the members' probabilities."""
        probabilities = _softmax_by_class(scores, self.sharpness)
        mean = np.einsum("m,mkn->kn", self.weights, probabilities)
        if unlabeled := list(self.unlabeled_classes):
            mean[unlabeled] = 0
            left = np.maximum(1 - probabilities[0, unlabeled].sum(axis=0), 0)
            mean *= left / (mean.sum(axis=0) + self.floor)
            mean[unlabeled] = probabilities[0, unlabeled]
        return np.asarray(np.log(mean + self.floor).T)

    def calibrate(self, mixture: Array) -> Array:
        return np.asarray(softmax(self.final * mixture + self.offsets, axis=1))

    def __call__(self, scores: Array) -> Array:
        return self.calibrate(self.mixture(scores))

    def of_members(self, kept: Array) -> Self:
        return replace(self, weights=self.weights[kept], sharpness=self.sharpness[kept])


@dataclass(frozen=True)
class NumberBlend:
    """A weighted mean of the members' predictions."""

    weights: Array

    @classmethod
    def fit(cls, scores: Array, targets: Array, priors: Array, sample_weight: Array) -> Self:
        """Fit to (n_members, n_rows, 1) predictions by exponentiated gradient steps."""
        rows = _sample_rows(len(targets), 1)
        errors = scores[:, rows, 0] - targets[rows]
        weights, row_weights = _bootstrap(priors, sample_weight[rows])
        for _ in range(_n_steps(len(rows))):
            residuals = weights @ errors
            loss = (row_weights * residuals**2).sum(axis=1, keepdims=True) + 1e-300
            slope = (row_weights * residuals) @ errors.T / loss - 1
            weights *= np.exp(-_LEARNING_RATE * np.clip(slope, -_STEEPEST_SLOPE, _STEEPEST_SLOPE))
            weights /= weights.sum(axis=1, keepdims=True)
        return cls(_pruned_mean(weights))

    @property
    def n_scores(self) -> int:
        return len(self.weights)

    def __call__(self, scores: Array) -> Array:
        return np.asarray(self.weights @ scores[:, :, 0])

    def of_members(self, kept: Array) -> Self:
        return replace(self, weights=self.weights[kept])


Blend: TypeAlias = ClassBlend | NumberBlend


def _softmax_by_class(scores: Array, sharpness: Array) -> Array:
    """Probabilities of shape (n_members, n_classes, n_rows), in which NumPy sums classes fast."""
    by_class = np.ascontiguousarray(scores.transpose(0, 2, 1))
    return np.asarray(softmax(by_class * sharpness[:, None, None], axis=1))


def _sample_rows(n_rows: int, n_outputs: int) -> Array:
    most = min(_MOST_ROWS, _MOST_SCORES // n_outputs)
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:most])


def _n_steps(n_labels: int) -> int:
    """More labels may move the weights further from the prior."""
    evidence = n_labels / _LABELS_FOR_STEPS
    return round(_STEPS * min(evidence, float(np.sqrt(evidence))))


def _bootstrap(priors: Array, sample_weight: Array) -> tuple[Array, Array]:
    """For each Bayesian bootstrap draw, the members' first weights and the rows' weights."""
    weights = np.tile(priors / priors.sum(), (_BOOTSTRAP_DRAWS, 1))
    shape = _BOOTSTRAP_DRAWS, len(sample_weight)
    row_weights = sample_weight * np.random.default_rng(0).exponential(size=shape)
    return weights, row_weights / row_weights.sum(axis=1, keepdims=True)


def _pruned_mean(draws: Array) -> Array:
    weights = draws.mean(axis=0)
    weights[weights < _NEGLIGIBLE_WEIGHT] = 0
    return np.asarray(weights / weights.sum())
