"""Weighing the members by their out-of-fold predictions."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from fewlabel.calibration import fit_sharpness
from fewlabel.core import Array

# Tuned on the tables named in `fewlabel.auto.members`. Few steps from the prior, averaged over
# bootstrap draws, keep a hundred noisy labels from crowning one lucky member.
_STEPS, _DRAWS = 20, 30
_MOST_ROWS = 2_000
_NEGLIGIBLE = 0.005


@dataclass(frozen=True)
class ClassBlend:
    """``softmax(final · log Σ_m weights_m softmax(sharpness_m · scores_m) + offsets)``."""

    weights: Array
    sharpness: Array
    final: float
    offsets: Array

    @classmethod
    def fit(cls, scores: Array, codes: Array, prior: Array, spreads: Array) -> Self:
        """Fit to (n_members, n_rows, n_classes) scores. With no rows, the priors stand.

        ``spreads`` are the usual sizes of the members' scores, which need no labels.
        """
        rows = _thinned(len(codes), scores.shape[2])
        scores, codes = scores[:, rows] / spreads[:, None, None], codes[rows]
        sharpness = fit_sharpness(scores, codes, prior=1.0, strength=0.3)
        probabilities = softmax(scores * sharpness[:, None, None], axis=2)
        likelihoods = probabilities[:, np.arange(len(codes)), codes] + 1e-12
        weights = np.tile(prior / prior.sum(), (_DRAWS, 1))
        draws = _bootstrap(len(codes))
        for _ in range(_steps(len(codes))):  # EM for the weights of a mixture
            weights *= (draws / (weights @ likelihoods)) @ likelihoods.T
        return cls(_pruned(weights), sharpness / spreads, 1.0, np.zeros(scores.shape[2]))

    def mixture(self, scores: Array) -> Array:
        """The log of the weighted mean of the members' probabilities."""
        members = zip(self.weights, self.sharpness, scores, strict=True)
        mean = sum(w * softmax(b * s, axis=1) for w, b, s in members if w)
        return np.asarray(np.log(mean + 1e-12))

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
    def fit(cls, scores: Array, targets: Array, prior: Array) -> Self:
        """Fit to (n_members, n_rows, 1) predictions by exponentiated gradient steps."""
        rows = _thinned(len(targets), 1)
        errors = scores[:, rows, 0] - targets[rows]
        weights, draws = np.tile(prior / prior.sum(), (_DRAWS, 1)), _bootstrap(len(rows))
        for _ in range(_steps(len(rows))):
            residuals = weights @ errors
            loss = (draws * residuals**2).sum(axis=1, keepdims=True) + 1e-300
            slope = (draws * residuals) @ errors.T / loss - 1
            weights *= np.exp(-0.5 * np.clip(slope, -2, 2))
            weights /= weights.sum(axis=1, keepdims=True)
        return cls(_pruned(weights))

    def mixture(self, scores: Array) -> Array:
        return np.asarray(self.weights @ scores[:, :, 0])

    def __call__(self, scores: Array) -> Array:
        return self.mixture(scores)

    def of_members(self, kept: Array) -> Self:
        return replace(self, weights=self.weights[kept])


def _thinned(n: int, n_classes: int) -> Array:
    most = min(_MOST_ROWS, 100_000 // n_classes)
    return np.sort(np.random.default_rng(0).permutation(n)[:most])


def _steps(n: int) -> int:
    """More labels may move the weights further from the prior."""
    return round(_STEPS * min(n / 90, np.sqrt(n / 90)))


def _bootstrap(n: int) -> Array:
    draws = np.random.default_rng(0).exponential(size=(_DRAWS, n))
    return np.asarray(draws / draws.sum(axis=1, keepdims=True))


def _pruned(draws: Array) -> Array:
    weights = draws.mean(axis=0)
    weights[weights < _NEGLIGIBLE] = 0
    return np.asarray(weights / weights.sum())
